# Subspace recovery and imputation error, beside the peers.

source("bench/shared/common.R")
source("bench/shared/peers.R")
source("bench/shared/release.R")
set.seed(1)

# `draw` gives x, its true rotation, and the noise level of each cell.
contest <- function(case, draw, noise = NULL, draws = 3) {
  found <- replicate(draws, {
    data <- draw()
    rank <- ncol(data$rotation)
    axes <- c(
      hetpca = list(hetpca(data$x, rank, groups = data$groups, noise = noise)$rotation),
      told_the_noise = list(told_the_noise(data)),
      release = list(in_release(function(...) hetpca(...)$rotation, data$x, rank, data$groups, noise)),
      flashier = list(flash_fit(data$x, rank, c(noise, if (any(data$groups != data$groups[1])) "row"))$F_pm),
      lapply(peers, function(peer) peer(data$x, rank))
    )
    vapply(axes, span_recovery, 1, data$rotation)
  })
  data.frame(case, t(rowMeans(found)))
}

# Zero-filled PCA on data divided by the true noise levels, with the axes scaled back.
told_the_noise <- function(data) {
  even <- t(t(data$x / data$row_sigma) / data$column_sigma)
  data$column_sigma * svd(replace(even, is.na(even), 0), 0, ncol(data$rotation))$v
}

grouped <- function(theta2, sigma2, prop, missing) {
  function() {
    data <- hetpca_data(2000, 500, sqrt(theta2), sqrt(sigma2), prop, missing)
    c(data, list(row_sigma = sqrt(sigma2)[data$groups], column_sigma = 1))
  }
}

uneven <- function(row_spread, column_spread) {
  function() {
    data <- hetpca_data(600, 200, sqrt(c(12, 8, 5)), sigma = 0)
    row_sigma <- exp(rnorm(600, sd = row_spread))
    column_sigma <- exp(rnorm(200, sd = column_spread))
    x <- hide(data$x + outer(row_sigma, column_sigma) * rnorm(600 * 200), 0.3)
    list(x = x, rotation = data$rotation, row_sigma = row_sigma, column_sigma = column_sigma)
  }
}

report(list(
  contest("Two groups, 50% missing", grouped(c(8, 6, 4), c(0.25, 6), c(0.2, 0.8), 0.5)),
  contest("90% missing", grouped(c(40, 25, 15), 1, 1, 0.9)),
  contest("Noise by row", uneven(0.6, 0), "row", 10),
  contest("Noise by column", uneven(0, 0.6), "column", 10),
  contest("Noise by both", uneven(0.6, 0.6), c("row", "column"), 10)
))

items <- as.matrix(psych::bfi[1:25])
later <- na.omit(items[-(1:2200), ])
shown <- t(apply(later, 1, function(row) replace(row, sample(25, sample(12:13, 1)), NA)))
rmse <- function(filled) signif(sqrt(mean((filled - later)[is.na(shown)]^2)), 4)
means <- colMeans(items[1:2200, ], na.rm = TRUE)[col(later)]
cat("\nbfi imputation RMSE:", rmse(hetpca_impute(hetpca(items[1:2200, ], 5), shown)))
cat("; column means:", rmse(means), "\n")
