test_that("a forecast matches what the larger study gives", {
  set.seed(1)
  forecasts <- replicate(8, {
    hetpca_forecast(hetpca(hetpca_data(100, 150, 2.5, missing = 0.2)$x, 1), n = 400)$recovery
  })
  truth <- summary(missing_pca_sim(400, 150, 2.5^2, 0.2, estimator = "em"))$mean
  expect_near(mean(forecasts), truth, 0.04)
})

test_that("it passes through the pilot, and the two directions agree", {
  fit <- hetpca(survey(sigma = 1.5), 2)
  expect_equal(hetpca_forecast(fit, n = 90)$recovery, hetpca_reliability(fit)$recovery)
  needed <- hetpca_forecast(fit, recovery = 0.99)
  around <- hetpca_forecast(fit, n = needed$n[2] - 1:0)
  expect_equal(around$recovery[around$component == 2] >= 0.99, c(FALSE, TRUE))
  expect_output(print(needed), "and 0.99 with")
})

test_that("noise and impossible targets get no number", {
  fit <- hetpca(survey(d = 40), 3)
  found <- NULL
  expect_message(found <- hetpca_forecast(fit, n = 500), "Component 3 .* noise")
  expect_equal(found$recovery > 0, c(TRUE, TRUE, FALSE))
  expect_equal(suppressMessages(hetpca_forecast(fit, recovery = 0.9))$n[3], NA_real_)
  expect_refused(hetpca_forecast(fit, recovery = 1), "recovery")
  expect_refused(hetpca_forecast(fit), "Exactly one")
  expect_refused(hetpca_forecast(fit, 10, sed = 2), "sed = 2")
})

test_that("the interval holds the forecast, in both directions", {
  fit <- hetpca(survey(sigma = 1.5), 2)
  needed <- hetpca_forecast(fit, recovery = 0.95)
  expect_true(all(needed$lower < needed$n & needed$n < needed$upper))
  at_pilot <- hetpca_forecast(fit, n = 90)
  expect_equal(at_pilot[c("lower", "upper")], hetpca_reliability(fit)[c("lower", "upper")])
})
