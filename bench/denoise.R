# The squared error of hetpca_denoise() on planted data, over that of shrinkage told the truth.

source("bench/shared/common.R")

# Each noise level's rows get, for each axis, the multiple of their least-squares scores that comes
# closest to the signal. The axes are the fit's.
told_the_truth <- function(fit, x, signal, row_sd, column_sd) {
  axes <- fit$rotation * if (isFALSE(fit$scale)) 1 else fit$scale
  scores <- matrix(t(apply(x, 1, function(row) {
    seen <- !is.na(row)
    qr.solve(axes[seen, , drop = FALSE] / column_sd[seen], row[seen] / column_sd[seen])
  })), nrow(x))
  wanted <- t(qr.solve(axes, t(signal)))
  for (rows in split(seq_len(nrow(x)), row_sd)) {
    own <- scores[rows, , drop = FALSE]
    scores[rows, ] <- t(t(own) * colSums(own * wanted[rows, ]) / colSums(own^2))
  }
  tcrossprod(scores, axes)
}

compare <- function(case, n, d, theta, ..., row_sd = 1, column_sd = 1, missing = 0,
                    rank = length(theta), draws = 20) {
  settings <- list(...)
  row_sd <- rep_len(row_sd, n)
  column_sd <- rep_len(column_sd, d)
  errors <- averaged(draws, function() {
    loadings <- t(qr.Q(qr(matrix(stats::rnorm(d * length(theta)), d)))) * theta
    draw <- function() {
      signal <- matrix(stats::rnorm(n * length(theta)), n) %*% loadings
      x <- hide(signal + outer(row_sd, column_sd) * stats::rnorm(n * d), missing)
      list(x = x, signal = signal)
    }
    own <- draw()
    new <- draw()
    fit <- do.call(hetpca, c(list(own$x, rank, center = FALSE), settings))
    error <- function(values, rows) mean((values - rows$signal)^2)
    best <- function(rows) error(told_the_truth(fit, rows$x, rows$signal, row_sd, column_sd), rows)
    c(
      fitted = error(fitted(fit), own), own = error(hetpca_denoise(fit), own), best = best(own),
      new = error(hetpca_denoise(fit, new$x, settings$groups), new), best_new = best(new)
    )
  })
  data.frame(
    case, n, d,
    fitted = errors$fitted / errors$best, denoised = errors$own / errors$best,
    new_rows = errors$new / errors$best_new
  )
}

part("planted", 1, list(
  compare("tall", 1000, 50, 1),
  compare("wide", 100, 1000, c(5, 2.5)),
  compare("few rows", 12, 2000, c(16, 9)),
  compare("few columns", 300, 8, c(3, 1.5)),
  compare("small", 30, 20, c(4, 2)),
  compare("near the threshold", 200, 200, 1.25),
  compare("three too many", 100, 300, 3, rank = 4),
  compare("few rows, two too many", 12, 2000, 12, rank = 3),
  compare("gaps", 300, 100, c(3, 2), missing = 0.4),
  compare("gaps, wide", 50, 1000, c(8, 5), missing = 0.3),
  compare("gaps, few rows", 12, 2000, 12, missing = 0.15),
  compare("gaps, near the threshold", 200, 200, 1.6, missing = 0.4),
  compare("gaps, three too many", 100, 300, 3, missing = 0.3, rank = 4),
  compare("most missing", 300, 200, c(6, 4), missing = 0.8),
  compare("groups", 400, 200, 2, groups = rep(1:2, 200), row_sd = c(0.5, 3)),
  compare("rows", 400, 200, 2, noise = "row", row_sd = c(0.5, 3)),
  compare("rows, gaps", 200, 200, c(3, 1.5), noise = "row", row_sd = c(0.5, 1, 3), missing = 0.3),
  compare("columns", 200, 100, c(3, 1.5), noise = "column", column_sd = c(0.5, 3)),
  compare("columns, weak", 100, 400, 1.5, noise = "column", column_sd = c(0.5, 1, 3)),
  compare(
    "rows, columns, gaps", 200, 200, c(4, 2),
    noise = c("row", "column"), row_sd = c(0.5, 2), column_sd = c(0.5, 1, 2), missing = 0.3
  )
))
