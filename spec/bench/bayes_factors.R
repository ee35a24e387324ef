# Marginal likelihoods by importance sampling, for bayes_factors_bench.lua. They share nothing with varsel.
#
# The slopes have the prior Normal(0, g V0), where V0 is their covariance at the null model's fit. The intercept's
# prior is flat, and the negative binomial's 1 / theta is standard exponential. Cox's likelihood is the partial one.

DRAWS <- 4000
DEGREES <- 6

# Each takes a column of linear predictors for each draw, and that draw's log(1 / theta).
LOG_LIKELIHOODS <- list(
  binomial = function(data, eta, log_alpha) colSums(plogis((2 * data$y - 1) * eta, log.p = TRUE)),
  poisson = function(data, eta, log_alpha) colSums(data$y * eta - exp(eta)),
  negative_binomial = function(data, eta, log_alpha) {
    counts <- table(data$y)
    gammas <- outer(as.numeric(names(counts)), exp(-log_alpha), function(y, theta) lgamma(y + theta) - lgamma(theta))
    log_odds <- eta + rep(log_alpha, each = nrow(eta))
    theta <- rep(exp(-log_alpha), each = nrow(eta))
    colSums(c(counts) * gammas) + colSums(data$y * log_odds - (data$y + theta) * log1p(exp(log_odds))) +
      log_alpha - exp(log_alpha)
  },
  cox = function(data, eta, log_alpha) { # the rows have no ties, and the latest comes first
    colSums(data$y * (eta - log(apply(exp(eta), 2, cumsum))))
  })

NUISANCES <- c(binomial = 1, poisson = 1, negative_binomial = 2, cox = 0)

# A function of parameters, a column for each draw: any intercept and log(1 / theta), and then the slopes.
log_likelihood_of <- function(data, x, family) {
  nuisances <- NUISANCES[[family]]
  function(parameters) {
    parameters <- as.matrix(parameters)
    eta <- x %*% parameters[nuisances + seq_len(ncol(x)), , drop = FALSE]
    if (nuisances > 0) eta <- eta + rep(parameters[1, ], each = nrow(x))
    LOG_LIKELIHOODS[[family]](data, eta, if (nuisances == 2) parameters[2, ])
  }
}

find_mode <- function(log_density, count) {
  optim(numeric(count), function(parameters) -log_density(parameters), method = "BFGS", hessian = TRUE,
        control = list(reltol = 1e-12, maxit = 1000, parscale = rep(0.1, count)))
}

# The log integral and its standard error, from a Student's t about the mode.
integrate_density <- function(log_density, count) {
  if (count == 0) return(c(log_density(matrix(0, 0, 1)), 0))
  mode <- find_mode(log_density, count)
  root <- chol(mode$hessian)
  standard <- matrix(rnorm(count * DRAWS), count) / rep(sqrt(rchisq(DRAWS, DEGREES) / DEGREES), each = count)
  log_proposal <- lgamma((DEGREES + count) / 2) - lgamma(DEGREES / 2) - count / 2 * log(DEGREES * pi) +
    sum(log(diag(root))) - (DEGREES + count) / 2 * log1p(colSums(standard^2) / DEGREES)
  ratios <- exp(log_density(mode$par + backsolve(root, standard)) - log_proposal + mode$value)
  c(log(mean(ratios)) - mode$value, sd(ratios) / mean(ratios) / sqrt(DRAWS))
}

# The slopes' expected information at the null model, for centred columns.
null_information <- function(data, x, family) {
  if (family == "cox") return(-optimHess(numeric(ncol(x)), log_likelihood_of(data, x, family)))
  mean <- mean(data$y)
  alpha <- if (family == "negative_binomial") exp(find_mode(log_likelihood_of(data, x[, 0], family), 2)$par[2]) else 0
  crossprod(x) * if (family == "binomial") mean * (1 - mean) else mean / (1 + alpha * mean)
}

# Prints each model's log marginal likelihood and its standard error. Model m + 1 holds the columns of m's bits.
print_marginals <- function(data, family, terms) {
  set.seed(1)
  if (family == "cox") data <- data[order(-data$time), ]
  x <- scale(as.matrix(data[paste0("x", seq_len(terms))]), scale = FALSE)
  g <- if (family == "cox") sum(data$y) else nrow(data)
  precision <- null_information(data, x, family) / g
  for (model in seq_len(2^terms) - 1) {
    held <- which(bitwAnd(model, 2^(seq_len(terms) - 1)) > 0)
    own <- precision[held, held, drop = FALSE]
    log_likelihood <- log_likelihood_of(data, x[, held, drop = FALSE], family)
    log_density <- function(parameters) {
      slopes <- as.matrix(parameters)[NUISANCES[[family]] + seq_along(held), , drop = FALSE]
      log_likelihood(parameters) + (c(determinant(own / (2 * pi))$modulus) - colSums(slopes * (own %*% slopes))) / 2
    }
    cat(format(integrate_density(log_density, NUISANCES[[family]] + length(held)), digits = 12), "\n")
  }
}
