# One file per released format, holding fits beside what they gave when they were saved.
test_that("fits saved in every released format open whole", {
  files <- dir(test_path("fixtures"), "^fit-format-[0-9]+[.]rds$", full.names = TRUE)
  expect_length(files, fit_format)
  for (saved in do.call(c, lapply(files, readRDS))) {
    expect_equal(predict(saved$fit, airquality[1:9, ], se.fit = TRUE), saved$scores)
    expect_equal(hetpca_impute(saved$fit), saved$imputed)
    expect_equal(summary(saved$fit)$importance, saved$importance)
    expect_equal(logLik(saved$fit), saved$likelihood)
    expect_equal(hetpca_reliability(saved$fit)$verdict[1], "reliable")
    expect_equal(drawn(autoplot(saved$fit), "GeomPoint")$x, unname(saved$fit$x[, 1]))
  }
})

test_that("a fit from a later format is refused", {
  expect_refused(predict(replace(hetpca(survey(), 1), "format_version", 99)), "Update")
})

test_that("a fit without its data scores new rows, and says when it needs them", {
  x <- survey()
  fit <- hetpca(x, 2, keep_data = FALSE)
  expect_null(fit$data)
  expect_equal(predict(fit, x), hetpca(x, 2)$x)
  expect_equal(hetpca_impute(fit, x), hetpca_impute(hetpca(x, 2)))
  expect_output(print(summary(fit)), "Importance")
  readers <- c(hetpca_impute, hetpca_reliability, hetpca_loadings, hetpca_check, residuals)
  for (needs_data in readers) {
    expect_refused(needs_data(fit), "keep_data = TRUE")
  }
})

test_that("a fit of format 1 works in the functions that came later", {
  for (saved in readRDS(test_path("fixtures", "fit-format-1.rds"))) {
    expect_equal(fitted(hetpca_rotate(saved$fit)), fitted(saved$fit))
    expect_equal(hetpca_loadings(saved$fit, replicates = 5)$loading, as.vector(saved$fit$rotation))
    expect_equal(nrow(hetpca_check(saved$fit)), 8)
    expect_false(anyNA(hetpca_impute(saved$fit, draws = 1, bounds = "observed")[[1]]))
  }
})
