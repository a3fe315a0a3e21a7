# How often hetpca_rank() finds the planted rank, with 30% missing.

source("bench/shared/common.R")
set.seed(1)

hit_rate <- function(n, d, theta2, noisy_rows = 0, noisy_columns = 0, draws = 400) {
  levels <- function(size, noisy) c(runif(noisy, 2, 4), rep(1, size - noisy))
  found <- replicate(draws, {
    signal <- hetpca_data(n, d, sqrt(theta2), sigma = 0)$x
    noise <- outer(levels(n, noisy_rows), levels(d, noisy_columns)) * rnorm(n * d)
    hetpca_rank(hide(signal + noise, 0.3), seed = sample.int(1e6, 1))$rank
  })
  rank <- sum(theta2 > 0)
  data.frame(
    n, d, theta2 = toString(theta2), noisy_rows, noisy_columns,
    too_few = mean(found < rank), right = mean(found == rank), too_many = mean(found > rank)
  )
}

report(list(
  hit_rate(200, 80, 0), hit_rate(200, 80, 0, 5), hit_rate(200, 80, 0, 0, 5),
  hit_rate(50, 600, 0), hit_rate(50, 600, 0, 5), hit_rate(50, 600, 0, 0, 5),
  hit_rate(200, 80, c(12, 6, 3)), hit_rate(200, 80, c(12, 6, 3), 10),
  hit_rate(200, 80, c(400, 6, 3)), hit_rate(200, 80, c(400, 6, 3), 10)
))

items <- psychTools::spi[-(1:10)]
time <- system.time(found <- hetpca_rank(items, scale. = TRUE))[["elapsed"]]
cat("\nspi, 4000 x 135: rank", found$rank, "in", signif(time, 2), "s; capped:", found$capped, "\n")
