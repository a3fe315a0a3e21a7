with_age <- function(n, noise) {
  made <- sequenced(n, 50, 2)
  made$age <- 50 + 10 * made$scores[, 1]
  made$x <- cbind(made$x, age = made$age + noise * rnorm(n))
  made
}
fit_both <- function(x, ...) hetpca(x, 2, family = c(age = "gaussian", "count"), ...)

test_that("a measured column shares the scores of the counts, whatever its units", {
  set.seed(1)
  made <- with_age(200, 5)
  fit <- fit_both(made$x)
  expect_gt(span(fit$rotation[1:50, ], made$axes), 0.98)
  by_regression <- fitted(lm(made$x[, "age"] ~ made$scores))
  expect_lt(rmse(fitted(fit)[, "age"], by_regression), 1.5)
  made$x[, "age"] <- 12 * made$x[, "age"] - 1000
  expect_equal(fit_both(made$x)$x, fit$x, tolerance = 1e-3)
})

test_that("its gaps are filled from the counts, in new rows too", {
  set.seed(2)
  made <- with_age(200, 1)
  made$x[1:40, "age"] <- NA
  fit <- fit_both(made$x[21:200, ])
  expect_lt(rmse(quietly(hetpca_impute(fit))[1:20, "age"], made$age[21:40]), 3)
  expect_lt(rmse(quietly(hetpca_impute(fit, made$x[1:20, ]))[, "age"], made$age[1:20]), 3)
  expect_equal(predict(fit, made$x[21:200, ]), fit$x, tolerance = 1e-2)
})
