test_that("each type of plot draws the fit's own numbers", {
  fit <- hetpca(survey(), 2, rep(1:2, 45))
  expect_equal(drawn(autoplot(fit), "GeomPoint")$y, unname(fit$x[, 2]))
  bars <- drawn(autoplot(fit, "loadings"), "GeomCol")
  expect_setequal(bars$ymin + bars$ymax, as.vector(fit$rotation))
  expect_equal(drawn(autoplot(fit, "scree"), "GeomCol")$y, fit$sdev[1:2]^2)
  expect_equal(drawn(autoplot(fit, "noise"), "GeomPoint")$y, unname(fit$row_sigma))
  expect_equal(drawn(autoplot(fit, "convergence"), "GeomPoint")$y, fit$objective)
})

test_that("users' names stay text", {
  odd <- c("stop('x')", "a b{c}", "50% `q`")
  x <- stats::setNames(as.data.frame(survey(0)[, 1:3]), odd)
  fit <- hetpca(x, 2)
  expect_true(all(odd %in% written(autoplot(fit, "loadings"))))
  expect_true(all(odd %in% written(autoplot(fit, colour = odd[1], loadings = TRUE))))
  expect_refused(autoplot(fit, colour = "absent"), "colour")
})

test_that("judgements are drawn with their evidence", {
  rank <- hetpca_rank(survey())
  expect_equal(10^drawn(autoplot(rank), "GeomPoint")$y, rank$evidence$statistic)
  judged <- hetpca_reliability(hetpca(survey(d = 30), 3))
  expect_equal(drawn(autoplot(judged), "GeomLinerange")$ymax, judged$upper)
  expect_true(all(c("reliable", "noise") %in% written(autoplot(judged))))
})

test_that("a user's labs() replace the titles", {
  fit <- hetpca(survey(), 2, rep(1:2, 45))
  results <- list(
    hetpca_rank(survey()), hetpca_reliability(fit), hetpca_forecast(fit, 200),
    hetpca_compare_groups(fit), hetpca_budget(100, 1:2, 10, 2, 2:1), missing_pca_predict(1:9, 2),
    hetpca_predict(rep(1:8, 8), cbind(rep(1:8, each = 8)))
  )
  for (plot in c(lapply(fit_plot_types, autoplot, object = fit), lapply(results, autoplot))) {
    texts <- written(plot + ggplot2::labs(x = "own x", y = "own y"))
    expect_true(all(c("own x", "own y") %in% texts))
  }
})
