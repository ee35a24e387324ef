# What R's terms() and model.matrix() make of many formulas:
#   Rscript spec/data/model_matrices.R > spec/data/model_matrices.lua
# A column is known by its name and its least-squares coefficient, which any change to it would move.
# The predictions are for new rows, some of which lie outside the range of the fit's.

library(splines)

formulas <- r"---(
a + b + g
a * b * g
g * h * k
(a + b + g)^2 - a:b
(a + b + c)**2
(a + g)**2 + I(c**2)
a:g
g + a:g
g:a + a
b:a + a + b
a/b
g/a
a/g
g/h
g/h/a
g/(a + b)
g/(a * b)
(g + h)/a
(a + b)/c
(a + b)/(c + n)
g * h/a
g/a * b
g/a + b
a:b/c
a/b:c
a/b - a
g/(a + b)^2
(g/a)^2
a %in% g
g + a %in% g
g + h %in% g
(a + b) %in% g
a %in% (b + c)
a + b %in% a
a %in% b %in% c
a:b %in% c
a * b %in% c
a/b %in% c
(a + b + c)^2 - a %in% b
poly(a)
poly(a, 1)
poly(a, 2)
poly(a, 6)
poly(a, degree = 3)
poly(degree = 2, x = a)
poly(a, 3, raw = TRUE)
poly(a, 2, raw = T)
poly(a, degree = 2, raw = FALSE)
poly(a, 1, raw = TRUE)
poly(log(c), 2)
poly(a + 2 * b, 1 + 1)
poly(I(a^2), 2) + a
poly(n, 4)
poly(year, 3)
poly(a, 2) * g
g * poly(a, 2)
poly(a, 2):g
g/poly(a, 2)
poly(a, 2) * poly(b, 3)
poly(a, 2):b
poly(a, 1) * g
ns(a)
ns(a, 1)
ns(a, 2)
ns(a, df = 3)
ns(a, df = 4)
ns(a, df = 9)
splines::ns(a, 3)
ns(log(c), df = 3)
ns(year, 4)
ns(n, 3)
ns(a, knots = 0)
ns(a, knots = c(0.5, -0.5))
ns(a, knots = c(0, 0, 0.5))
ns(a, knots = c(-1/2, 0, 1), Boundary.knots = c(-4, 4))
ns(a, df = 3, Boundary.knots = c(-1, 1))
ns(a, df = 3) * g
g/ns(a, 2)
ns(a, 2) * ns(b, 3)
ns(a, 3) * poly(b, 2) + c
. + ns(a, df = 3) - a
I(a > 0)
I(a>=b)
I(a < -0.5)
I(n <= 2)
I(n == 2)
I(n != 2)
I(a + b > c/2)
I(log(c) > 0)
I(a > 0 & b > 0)
I(a > 0 | b > 0 & c < 1)
I((a > 0 | b > 0) & c < 1)
I(!(a > 0))
I(!a > 0 & b > 0)
I(n & a > 0)
I(g == "p")
I(g != 'q')
I(g == h)
I(n == "2")
I(g %in% c("p", "r"))
I(n %in% c(0, 3, -1))
I(!g %in% "p")
I(flag == TRUE)
I(!flag & a > 0)
I((a > 0) == (b > 0))
I((a > 0) * a)
I((a - 0.5) * (a > 0.5)) + a
I((a > 0) + (b > 0))
I(b * (g == "q"))
I(a > 0) * b
I(a > 0):b
I(a > 0) * g
I(a > 0)/b
factor(a > 0)
ns(a * (b > 0), 2)
factor(n) + log(c):k
)---"

set.seed(1)
make_rows <- function(n, spread) {
  draw <- function(levels) factor(sample(rep_len(levels, n)), levels)
  data.frame(
    y = round(rnorm(n), 2), a = round(spread * rnorm(n), 2), b = round(spread * rnorm(n), 2),
    c = round(exp(rnorm(n)), 2), n = sample(rep_len(0:4, n)), year = 2000 + round(10 * spread * rnorm(n)),
    g = draw(c("p", "q", "r")), h = draw(c("p", "q", "r")), k = draw(c("u", "v")), flag = draw(c("FALSE", "TRUE")) == "TRUE"
  )
}
rows <- make_rows(120, 1)
new_rows <- make_rows(5, 3)

quoted <- function(text) encodeString(text, quote = '"')
write_rows <- function(name, data) {
  lines <- capture.output(write.csv(data, row.names = FALSE, quote = FALSE))
  cat("  ", name, " = [[\n", paste0(lines, "\n"), "]],\n", sep = "")
}
write_list <- function(name, items) {
  lines <- split(items, cumsum(nchar(items) + 2) %/% 72)
  cat("    ", name, " = {\n", sprintf("      %s,\n", sapply(lines, paste, collapse = ", ")), "    },\n", sep = "")
}

cat("-- Written by model_matrices.R, with ", R.version.string, ".\nreturn {\n", sep = "")
write_rows("rows", rows)
write_rows("new_rows", new_rows)
for (right in strsplit(trimws(formulas), "\n")[[1]]) {
  formula <- paste("y ~", right)
  model <- lm(as.formula(formula), rows)
  columns <- colnames(model.matrix(model))[-1]
  cat("  {\n    formula = ", quoted(formula), ",\n", sep = "")
  write_list("terms", quoted(labels(terms(model))))
  write_list("predictions", sprintf("%.11g", predict(model, new_rows)))
  cat(sprintf("    { %s, %.11g },\n", quoted(columns), coef(model)[columns]), sep = "")
  cat("  },\n")
}
cat("}\n")
