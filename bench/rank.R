# How often hetpca_rank() finds the planted rank.

source("bench/shared/common.R")

hit_rate <- function(case, rank, draw, draws) {
  found <- vapply(seq_len(sized(draws)), function(i) hetpca_rank(draw(), seed = i)$rank, 1)
  data.frame(case, too_many = mean(found > rank), right = mean(found == rank))
}

gaussian <- function(n, d, theta2, noisy_rows = 0, noisy_columns = 0) {
  levels <- function(size, noisy) c(runif(noisy, 2, 4), rep(1, size - noisy))
  draw <- function() {
    signal <- hetpca_data(n, d, sqrt(theta2), sigma = 0)$x
    hide(signal + outer(levels(n, noisy_rows), levels(d, noisy_columns)) * rnorm(n * d), 0.3)
  }
  case <- sprintf(
    "%d x %d; %s; %d rows, %d columns noisy", n, d, toString(theta2), noisy_rows, noisy_columns
  )
  hit_rate(case, sum(theta2 > 0), draw, 200)
}

part("noise", 1, list(
  gaussian(200, 80, 0), gaussian(200, 80, 0, 5), gaussian(200, 80, 0, 0, 5),
  gaussian(50, 600, 0), gaussian(50, 600, 0, 5), gaussian(50, 600, 0, 0, 5)
))
part("signal", 2, list(
  gaussian(200, 80, c(12, 6, 3)), gaussian(200, 80, c(12, 6, 3), 10),
  gaussian(200, 80, c(400, 6, 3)), gaussian(200, 80, c(400, 6, 3), 10),
  gaussian(200, 80, c(12, 6, 1.5))
))

# Independent columns, so that every component is false.
skewed_cells <- list(
  "log-normal" = function(n, d) rlnorm(n * d),
  "zero-inflated" = function(n, d) rgamma(n * d, 2) * (runif(n * d) < 0.4),
  "Poisson" = function(n, d) rpois(n * d, rep(rlnorm(d), each = n)),
  "negative binomial" = function(n, d) rnbinom(n * d, 1, mu = rep(rlnorm(d, 1), each = n))
)

skewed <- function(n, d) {
  do.call(rbind, Map(function(name, cells) {
    hit_rate(sprintf("%d x %d; %s", n, d, name), 0, function() matrix(cells(n, d), n), 100)
  }, names(skewed_cells), skewed_cells))
}
part("skewed", 3, list(skewed(200, 80), skewed(2000, 12), skewed(40, 400)))
