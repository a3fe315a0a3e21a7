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
