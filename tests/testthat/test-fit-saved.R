# Each file holds fits beside what they gave when they were saved. tools/save-fits.R writes them.
saved_files <- dir(test_path("fixtures"), "^fit-format-[0-9]+.*[.]rds$", full.names = TRUE)

test_that("every released format has saved fits", {
  expect_setequal(as.integer(sub(".*format-([0-9]+).*", "\\1", saved_files)), seq_len(fit_format))
})

test_that("saved fits open whole", {
  withr::local_timezone("UTC")
  skip_unless_installed("Matrix", "recipes")
  for (saved in do.call(c, lapply(saved_files, readRDS))) {
    new <- saved$new %||% airquality[1:9, ]
    if (!is.null(saved$recipe)) {
      expect_equal(recipes::bake(saved$recipe, new), saved$baked)
      next
    }
    fit <- saved$fit
    scores <- quietly(predict(fit, new, se.fit = TRUE))
    expect_equal(scores$fit, saved$scores$fit)
    # Format 1 left the uncertainty of a row's own noise level out of its errors.
    if (fit$format_version > 1) expect_equal(scores$se.fit, saved$scores$se.fit)
    expect_equal(quietly(hetpca_impute(fit)), saved$imputed)
    expect_equal(summary(fit)$importance, saved$importance)
    expect_equal(logLik(fit), saved$likelihood)
    kept <- setdiff(names(fit), c("theta", "spec", "model", "details", "format_version"))
    expect_identical(check_fit(fit)[kept], fit[kept])
    expect_gt(quietly(hetpca_reliability(fit, 10))$recovery[1], 0.8)
    expect_equal(drawn(autoplot(fit), "GeomPoint")$x, unname(fit$x[, 1]))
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
    expect_equal(nrow(hetpca_check(saved$fit)), 9)
    expect_false(anyNA(hetpca_impute(saved$fit, draws = 1, bounds = "observed")[[1]]))
  }
})
