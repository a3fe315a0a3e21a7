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

test_that("terms are computed before `subset`, as in prcomp()", {
  form <- ~ scale(mpg) + I(hp - mean(hp)) + rank(wt)
  fit <- hetpca(form, mtcars, 2, subset = cyl == 4)
  expected <- prcomp(form, mtcars, subset = cyl == 4)
  expect_equal(fit$center, expected$center)
  expect_equal(abs(fit$x), abs(expected$x[, 1:2]))
  expect_equal(colMeans(formula_matrix(fit)), expected$center)
  for (rows in list(-(1:20), rownames(mtcars)[21:32])) {
    fit <- hetpca(form, mtcars, 1, subset = rows, groups = mtcars$am)
    expect_equal(as.character(fit$groups), as.character(mtcars$am[21:32]))
  }
  expect_refused(hetpca(form, mtcars, 1, subset = 30:40), "`subset` picks rows")
})

test_that("variables may come from a container, a list or an environment", {
  expected <- prcomp(~ mtcars$mpg + mtcars[["hp"]] + datasets::mtcars$wt)
  fit <- hetpca(~ mtcars$mpg + mtcars[["hp"]] + datasets::mtcars$wt, rank. = 1)
  expect_equal(abs(fit$rotation[, 1]), abs(expected$rotation[, 1]))
  settings <- list(unit = 1)
  for (data in list(as.list(mtcars), list2env(mtcars, parent = environment()))) {
    fit <- hetpca(~ mpg + I(hp / settings$unit) + wt, data, 1)
    expect_equal(fit$sdev[1], expected$sdev[1])
  }
})

test_that("a local function brings what it uses, and not its frame", {
  build <- function(unused) {
    bulk <- rnorm(1e6)
    unit <- 2
    halve <- function(v, times) if (times == 0) v else halve(v / unit, times - 1)
    quarter <- function(v) halve(v, 2)
    do.call(hetpca, list(~ quarter(mpg) + wt + hp, quote(mtcars), 1))
  }
  saved <- serialize(build(), NULL)
  expect_lt(length(saved), 1e5)
  expected <- hetpca(with(mtcars, cbind(mpg / 4, wt, hp)), 1)$x
  expect_equal(predict(unserialize(saved), mtcars), expected, ignore_attr = TRUE)
})

test_that("a formula fit of the first saved format gives its matrix", {
  fit <- check_fit(readRDS(test_path("fixtures", "fit-format-1.rds"))[[3]]$fit)
  expected <- model.frame(fit$terms, airquality, na.action = na.pass)
  expect_equal(formula_matrix(fit), as.matrix(expected), ignore_attr = TRUE)
  expect_named(formula_inputs(fit), all.vars(fit$terms))
})
