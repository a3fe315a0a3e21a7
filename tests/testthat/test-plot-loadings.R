named_fit <- function(names) hetpca(`colnames<-`(survey(d = length(names)), names), 2)

test_that("intervals are those of hetpca_loadings(), at its level", {
  fit <- hetpca(survey(), 2)
  found <- hetpca_loadings(fit)
  expect_equal(drawn(autoplot(fit, "loadings", se = TRUE), "GeomLinerange")$ymin, found$lower)
  expect_equal(drawn(autoplot(found), "GeomLinerange")$ymax, found$upper)
  expect_true("Lines: 50% intervals." %in% written(autoplot(hetpca_loadings(fit, 0.5))))
  found$note[found$component == 2] <- "mixed"
  expect_true("Component 2\n[mixed]" %in% written(autoplot(found)))
  second <- found[found$component == 2, ]
  expect_equal(drawn(autoplot(second), "GeomLinerange")$y, second$loading)
})

test_that("of many columns, each component's leading ones are named", {
  fit <- named_fit(paste0("gene", 1:500))
  plot <- autoplot(fit, "loadings", top = 4)
  leading <- apply(abs(fit$rotation), 2, \(x) names(sort(-x))[1:4])
  expect_setequal(grep("^gene", written(plot), value = TRUE), c(leading))
  bars <- drawn(plot, "GeomCol")
  expect_setequal((bars$ymin + bars$ymax)[bars$PANEL == 2], fit$rotation[leading[, 2], 2])
})

test_that("wavelengths give curves, and identifiers do not", {
  at <- seq(900, 1098, by = 2)
  for (names in list(at, paste(at, "nm"), make.names(at))) {
    fit <- named_fit(names)
    curve <- drawn(autoplot(fit, "loadings"), "GeomLine")
    expect_equal(curve$x, rep(at, 2))
    expect_equal(curve$y, as.vector(fit$rotation))
  }
  for (names in list(paste0("X", 1:100), c(1:99, 5000), rep(c("1", "2"), 50))) {
    expect_equal(nrow(drawn(autoplot(named_fit(names), "loadings"), "GeomCol")), 24)
  }
})
