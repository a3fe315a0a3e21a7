# Calibration of `score_recovery` in hetpca_reliability(), on planted and real data.

source("bench/shared/common.R")

# `draw` gives the table `x` and the `true` scores, of which `rank` are judged.
calibrate <- function(case, draw, rank, ..., draws = 30) {
  settings <- list(...)
  studies <- do.call(rbind, lapply(seq_len(sized(draws)), function(i) {
    made <- draw()
    fit <- do.call(hetpca, c(list(made$x, rank), settings))
    judged <- hetpca_reliability(fit, 20, new_seed())
    true <- stats::cor(fit$x, made$true[, seq_len(rank)], use = "complete.obs")
    data.frame(judged[c("component", "recovery", "score_recovery")], truth = diag(true)^2)
  }))
  studies$high_but_wrong <- studies$score_recovery >= 0.8 & studies$truth < 0.5
  data.frame(case, stats::aggregate(studies[-1], studies[1], mean))
}

planted <- function(n, d, theta, row_sd = 1, column_sd = 1, missing = 0) {
  function() {
    true <- matrix(stats::rnorm(n * length(theta)), n)
    axes <- qr.Q(qr(matrix(stats::rnorm(d * length(theta)), d)))
    noise <- outer(rep_len(row_sd, n), rep_len(column_sd, d)) * stats::rnorm(n * d)
    list(x = hide(true %*% (theta * t(axes)) + noise, missing), true = true)
  }
}

part("planted", 1, list(
  calibrate("12 x 2000", planted(12, 2000, c(20, 10)), 2),
  calibrate("20 x 2000, gaps", planted(20, 2000, 8, missing = 0.2), 1),
  calibrate("20 x 2000, nearly tied", planted(20, 2000, c(12, 11)), 2),
  calibrate("the same at rank 1", planted(20, 2000, c(12, 11)), 1),
  calibrate("400 x 12, gaps", planted(400, 12, c(3, 1.5), missing = 0.2), 2),
  calibrate("100 x 300", planted(100, 300, c(4, 2)), 2),
  calibrate("noisy rows", planted(150, 60, c(4, 2), row_sd = c(0.5, 2)), 2, noise = "row"),
  calibrate("the same, unheeded", planted(150, 60, c(4, 2), row_sd = c(0.5, 2)), 2),
  calibrate("noisy columns", planted(150, 30, 3, column_sd = c(0.5, 2)), 1, noise = "column"),
  calibrate("the same, unheeded", planted(150, 30, 3, column_sd = c(0.5, 2)), 1)
))

# A study has some of a real table's rows and columns. Its noise-free values are what the leading
# components of the other columns predict, over all rows, and its true scores are their components.
subsampled <- function(x, n, d, missing = 0, predictors = 20) {
  x <- scale(x, scale = FALSE)
  offered <- sample(ncol(x), min(2 * d, ncol(x) / 3))
  others <- svd(x[, -offered], predictors, 0)$u
  function() {
    columns <- sample(offered, d)
    true <- others %*% svd(crossprod(others, x[, columns]), 2, 0)$u
    rows <- sample(nrow(x), n)
    list(x = hide(x[rows, columns], missing), true = true[rows, ])
  }
}

part("real", 2, list(
  calibrate("leukaemia, 12 x 2000", subsampled(leukaemia_expression(), 12, 2000), 2),
  calibrate("leukaemia, 40 x 100, gaps", subsampled(leukaemia_expression(), 40, 100, 0.2), 2),
  calibrate("bladder, 12 x 2000", subsampled(bladder_expression(), 12, 2000), 2),
  calibrate("bladder, 20 x 30", subsampled(bladder_expression(), 20, 30), 2),
  calibrate("spi, 300 x 40", subsampled(psychTools::spi[-(1:10)], 300, 40), 2),
  calibrate("msq, 200 x 20", subsampled(stats::na.omit(psychTools::msq[1:67]), 200, 20, 0.2), 2)
))
