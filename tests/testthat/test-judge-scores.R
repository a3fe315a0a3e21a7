# Reported less true score recovery, on average.
score_error <- function(n, d, theta, row_sd = 1, missing = 0, rank = length(theta), ...) {
  settings <- list(...)
  rowMeans(rbind(replicate(6, {
    drawn <- planted(n, d, theta, row_sd)
    fit <- do.call(hetpca, c(list(hide(drawn$x, missing), rank), settings))
    truth <- diag(cor(fit$x, drawn$signal %*% drawn$axes[, seq_len(rank)]))^2
    hetpca_reliability(fit, 8)$score_recovery - truth
  })))
}

test_that("score recovery is calibrated for wide and tall data, gaps and noisy rows", {
  set.seed(1)
  expect_near(score_error(20, 600, 6), 0, 0.04)
  expect_near(score_error(300, 12, c(3, 1.5), missing = 0.2), 0, 0.04)
  expect_near(score_error(100, 30, 2.5, c(0.5, 2), noise = "row"), 0, 0.04)
})

test_that("scores that mix with a component beyond the rank are not trusted", {
  set.seed(2)
  # Two sets of scores with exactly equal variance, and next to no noise.
  scores <- qr.Q(qr(scale(matrix(rnorm(40), 20))))
  x <- 5 * scores %*% matrix(rnorm(1000), 2) + rnorm(1e4)
  expect_lt(hetpca_reliability(hetpca(x, 1), 10)$score_recovery, 0.75)
})

test_that("rotated factors' scores are judged", {
  set.seed(3)
  factors <- matrix(rnorm(6000), 3000)
  x <- factors[, rep(1:2, each = 6)] * rep(c(1, 0.6), each = 18000) + rnorm(36000)
  fit <- hetpca_rotate(hetpca(x, 2))
  expect_near(hetpca_reliability(fit, 4)$score_recovery, diag(cor(fit$x, factors))^2, 0.03)
})

test_that("the printout and the plot say whether loadings or scores can be trusted", {
  set.seed(4)
  judged <- function(...) hetpca_reliability(hetpca(planted(...)$x, 1), 20)
  wide <- judged(12, 2000, 12)
  expect_output(print(wide), "trust the scores, but not the loadings")
  expect_output(print(judged(500, 8, 1.3)), "trust the loadings, but not")
  expect_output(print(judged(200, 20, 5)), "So are the scores")
  expect_equal(judged(60, 20, 0)$score_recovery, 0)
  heights <- lapply(ggplot2::ggplot_build(autoplot(wide))$data, `[[`, "y")
  expect_true(wide$score_recovery %in% unlist(heights))
  # As saved by an earlier version.
  earlier <- new_result(as.list(wide)[names(wide) != "score_recovery"], "hetpca_reliability")
  expect_no_match(capture.output(earlier), "scores")
  expect_no_match(written(autoplot(earlier)), "scores")
})
