# Simulates loci, and fine-maps them with susie and susie_rss, for fine_mapping_bench.lua:
#
#   Rscript fine_mapping.R FOLDER susie|mosaic LOCI
#
# It leaves the data in FOLDER as doubles, and prints a line for each result. The first word is
# "size", "truth", "set" or "seconds".

suppressMessages(library(susieR))

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
loci <- as.integer(arguments[3])
set.seed(17)

# Li and Stephens's mosaic: each haplotype copies one of a few founders, and now and then changes to another.
mosaic_genotypes <- function(n, d, founders = 40) {
  on_founders <- matrix(0, founders, d)
  for (j in seq_len(d)) {
    # Nearby variants lie on one genealogy, so their carriers are runs in one order of the founders.
    if (j == 1 || runif(1) < 0.02) order <- sample(founders)
    carriers <- sample(2:(founders / 2), 1)
    on_founders[order[sample(founders - carriers + 1, 1) + seq_len(carriers) - 1], j] <- 1
  }
  copied <- sample(founders, 2 * n, replace = TRUE)
  genotypes <- matrix(0, n, d)
  for (j in seq_len(d)) {
    changes <- runif(2 * n) < 0.002
    copied[changes] <- sample(founders, sum(changes), replace = TRUE)
    alleles <- abs(on_founders[copied, j] - (runif(2 * n) < 0.001))
    genotypes[, j] <- alleles[seq_len(n)] + alleles[n + seq_len(n)]
  }
  genotypes
}

if (arguments[2] == "susie") {
  data(N3finemapping)
  x <- N3finemapping$X
} else {
  x <- mosaic_genotypes(2000, 5000)
}
n <- nrow(x)
correlation <- crossprod(scale(x)) / (n - 1)

save_doubles <- function(values, name) writeBin(as.double(values), file.path(folder, name))
say <- function(...) cat(..., "\n")

report <- function(method, locus, run) {
  seconds <- system.time(fit <- suppressMessages(suppressWarnings(run())))
  say("seconds", method, locus, seconds[["user.self"]] + seconds[["sys.self"]])
  for (set in fit$sets$cs) say("set", method, locus, set)
}

save_doubles(x, "x")
save_doubles(correlation, "correlation")
say("size", "-", 0, dim(x))

# As in Wang and others (2020): 1 to 5 signals of normal size, which explain 5% to 40% of the variance.
for (locus in seq_len(loci)) {
  signals <- sample(ncol(x), (locus - 1) %% 5 + 1)
  explained <- c(0.05, 0.1, 0.2, 0.4)[(locus - 1) %% 4 + 1]
  mean <- drop(x[, signals, drop = FALSE] %*% rnorm(length(signals)))
  y <- mean + rnorm(n, sd = sd(mean) * sqrt((1 - explained) / explained))
  r <- drop(cor(x, y))
  z <- r * sqrt((n - 2) / (1 - r^2))
  save_doubles(y, paste0("y", locus))
  save_doubles(z, paste0("z", locus))
  say("truth", "-", locus, signals)
  report("susie", locus, function() susie(x, y, L = 10))
  report("susie_rss", locus, function() susie_rss(z, correlation, n = n, L = 10, estimate_residual_variance = TRUE))
}
