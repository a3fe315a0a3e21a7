below <- function(x, limit) hetpca(replace(x, x < limit, NA), 2, limit = limit)

test_that("a normal tail keeps its intervals", {
  set.seed(1)
  judged <- hetpca_reliability(below(planted(200, 30, c(3, 2))$x, -1.2), 20)
  expect_false(anyNA(judged$lower))
})

test_that("ratings below a limit get no intervals, and each result says why", {
  set.seed(2)
  fit <- quietly(below(items(300, 12, c(-1, 0, 1))$x + 0, 0.5))
  judged <- hetpca_reliability(fit, 10)
  expect_true(is.na(judged$lower[1]) && is.na(judged$upper[1]) && judged$recovery[1] > 0.5)
  expect_output(print(judged), "no interval")
  loadings <- subset(as.data.frame(hetpca_loadings(fit, replicates = 10)), component == 1)
  expect_true(all(is.na(loadings$lower) & loadings$note == "lost tail"))
  forecast <- quietly(hetpca_forecast(fit, n = 900, replicates = 10))
  expect_true(is.na(forecast$lower[1]))
  expect_no_match(capture.output(forecast)[2], "NA")
  for (result in list(judged, forecast)) expect_no_warning(written(autoplot(result)))
})

test_that("a component that only the tail makes is not reliable", {
  set.seed(3)
  # The first three columns' lost values all lie just below the limit.
  x <- planted(500, 10, 1.3)$x
  x[, 1:3] <- pmax(1.5 * (rnorm(500) + matrix(rnorm(1500, sd = 0.3), 500)), 0.99)
  limit <- rep(c(1, NA), c(3, 7))
  fit <- quietly(hetpca(replace(x, which(x < limit[col(x)]), NA), 1, limit = limit))
  expect_lt(span(fit$rotation, prcomp(x)$rotation[, 1, drop = FALSE]), 0.5)
  expect_equal(hetpca_reliability(fit, 10)$verdict, "weak")
})
