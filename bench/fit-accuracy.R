# Subspace recovery and imputation error, beside the peers.

source("bench/shared/common.R")
source("bench/shared/peers.R")

own_axes <- function(sets, noise) {
  lapply(sets, function(data) hetpca(data$x, 3, groups = data$groups, noise = noise)$rotation)
}

# `draw` gives x, its true rotation, and the noise level of each cell.
contest <- function(case, draw, noise = NULL, draws = 3) {
  sets <- replicate(sized(draws, 1), draw(), simplify = FALSE)
  flashier <- function(data) {
    flash_best(data$x, 3, c(noise, if (length(unique(data$groups)) > 1) "row"))$F_pm
  }
  axes <- c(
    list(
      hetpca = own_axes(sets, noise),
      told_the_noise = lapply(sets, told_the_noise), flashier = lapply(sets, flashier)
    ),
    lapply(peers, function(peer) lapply(sets, function(data) peer(data$x, 3)))
  )
  truths <- lapply(sets, `[[`, "rotation")
  data.frame(case, lapply(axes, function(found) mean(mapply(span_recovery, found, truths))))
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

part("groups", 1, list(
  contest("Two groups, 50% missing", grouped(c(8, 6, 4), c(0.25, 6), c(0.2, 0.8), 0.5))
))
part("sparse", 2, list(contest("90% missing", grouped(c(40, 25, 15), 1, 1, 0.9))))
part("rows", 3, list(contest("Noise by row", uneven(0.6, 0), "row", 6)))
part("columns", 4, list(contest("Noise by column", uneven(0, 0.6), "column", 6)))
part("both", 5, list(contest("Noise by both", uneven(0.6, 0.6), c("row", "column"), 6)))

fill_new_rows <- function() {
  items <- as.matrix(psych::bfi[1:25])
  later <- na.omit(items[-(1:2200), ])
  shown <- t(apply(later, 1, function(row) replace(row, sample(25, sample(12:13, 1)), NA)))
  error <- function(filled) rmse(filled[is.na(shown)], later[is.na(shown)])
  data.frame(
    hetpca = error(hetpca_impute(hetpca(items[1:2200, ], 5), shown)),
    means = error(colMeans(items[1:2200, ], na.rm = TRUE)[col(later)])
  )
}
part("new_rows", 6, list(fill_new_rows()))
