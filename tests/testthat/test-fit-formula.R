test_that("a formula fit keeps what it took from the caller, and nothing else", {
  build <- function() {
    bulk <- rnorm(1e6)
    wind <- airquality$Wind
    unit <- 10
    hetpca(~ Ozone + I(Temp / unit) + wind, airquality, 1, subset = Month > 5 & length(bulk) > 0)
  }
  saved <- serialize(build(), NULL)
  expect_lt(length(saved), 1e5)
  plain <- hetpca(with(airquality, cbind(Ozone, Temp / 10, Wind)[Month > 5, ]), 1)
  expect_equal(residuals(unserialize(saved)), residuals(plain), ignore_attr = TRUE)
})

test_that("a formula's faults are named", {
  expect_refused(hetpca(~ . - Mnth, airquality, 2), "`Mnth`")
  expect_refused(hetpca(~., airquality, 2, subset = Foo > 1), "`subset`.*Foo")
  expect_refused(hetpca(~., airquality, 2, subset = c(TRUE, FALSE)), "`subset` has 2 values")
  expect_refused(hetpca(~ log(Species) + Sepal.Width, iris, 1), "`Species`.*factor")
})

test_that("new rows with no names follow the formula's order", {
  fit <- hetpca(~ Wind + log(Ozone) + Temp, airquality, 1)
  rows <- unname(as.matrix(airquality[c("Wind", "Ozone", "Temp")]))
  expect_equal(predict(fit, rows), fit$x)
  expect_refused(predict(fit, rows[, 1:2]), "`Wind`, `Ozone` and `Temp`")
})
