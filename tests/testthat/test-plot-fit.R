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

test_that("a borderline verdict has a ring", {
  judged <- hetpca_reliability(hetpca(survey(), 2))
  judged$borderline <- c(FALSE, TRUE)
  plot <- autoplot(judged)
  expect_equal(ggplot2::layer_data(plot, 5)$y, judged$recovery[2])
  expect_match(written(autoplot(hetpca(survey(), 2), reliability = judged)), "border", all = FALSE)
})

test_that("the scree goes on with the data's own values, over the noise's average", {
  for (x in list(survey(0, d = 30), survey(0, n = 20, d = 300))) {
    variances <- prcomp(x)$sdev^2
    plot <- autoplot(hetpca(x, 2), "scree")
    expect_equal(ggplot2::layer_data(plot, 2)$y, variances[3:12], tolerance = 1e-3)
    rest <- variances[3:min(nrow(x) - 1, ncol(x))]
    expect_equal(drawn(plot, "GeomHline")$yintercept, mean(rest), tolerance = 0.06)
  }
})

test_that("the detection curve is the one that hid the values, in the data's units", {
  set.seed(1)
  x <- intensities(40, 400, middle = 19, width = 1)$x
  plot <- autoplot(hetpca(x, 2, gaps = "low"), "detection")
  curve <- drawn(plot, "GeomLine")
  expect_near(curve$y, pnorm(curve$x, 19, 1), 0.06)
  expect_equal(drawn(plot, "GeomPoint")$y, unname(colMeans(!is.na(x))))
})

one_table_types <- setdiff(fit_plot_types, "blocks")

test_that("every type draws for saved, rotated, rank-1 and holed fits", {
  saved <- lapply(readRDS(test_path("fixtures", "fit-format-1.rds")), `[[`, "fit")
  holed <- quietly(hetpca(rbind(cbind(survey(), empty = NA, flat = 1), NA), 2))
  withr::local_pdf(NULL)
  for (fit in c(saved, list(holed, hetpca_rotate(holed), hetpca(survey(), 1)))) {
    for (type in one_table_types) expect_silent(ggplot2::ggplotGrob(autoplot(fit, type)))
    expect_silent(screeplot(fit))
    expect_silent(biplot(fit))
  }
})

test_that("a user's labs() replace the titles", {
  fit <- hetpca(survey(), 2, rep(1:2, 45))
  results <- list(
    hetpca_rank(survey()), hetpca_reliability(fit), hetpca_forecast(fit, 200),
    hetpca_compare_groups(fit), hetpca_budget(100, 1:2, 10, 2, 2:1), missing_pca_predict(1:9, 2),
    hetpca_predict(rep(1:8, 8), cbind(rep(1:8, each = 8)))
  )
  for (plot in c(lapply(one_table_types, autoplot, object = fit), lapply(results, autoplot))) {
    texts <- written(plot + ggplot2::labs(x = "own x", y = "own y"))
    expect_true(all(c("own x", "own y") %in% texts))
  }
})
