test_that("update() changes arguments however they were given", {
  fit <- hetpca(~ mpg + hp + wt, mtcars, 1, scale = TRUE, subset = cyl > 4)
  expected <- prcomp(~ mpg + hp + wt, mtcars, scale. = TRUE, subset = cyl > 4)
  expect_equal(abs(update(fit, rank = 2)$x), abs(expected$x[, 1:2]))
  expect_equal(nobs(update(fit, subset = NULL, noise = NULL)), 32)
  expect_equal(nobs(update(fit, subset = am == 1)), sum(mtcars$am))
  expect_equal(rownames(update(fit, ~ . - hp + log(disp))$rotation), c("mpg", "wt", "log(disp)"))
  expect_equal(rownames(update(fit, . ~ . - hp)$rotation), c("mpg", "wt"))
  expect_refused(update(fit, 2), "rank. = 2")
  expect_refused(update(replace(fit, "call", list(NULL)), rank. = 2), "call")
  taken <- hetpca(~ mtcars$mpg + mtcars$hp, rank. = 1)
  expect_equal(update(taken, ~ . + mtcars$wt)$center, colMeans(mtcars[c(1, 4, 6)]),
    ignore_attr = TRUE
  )
})

test_that("nobs() and model.frame() describe the fitted rows", {
  form <- ~ log(Ozone) + Wind
  expected <- model.frame(form, airquality, subset = Month > 6, na.action = na.pass)
  fit <- hetpca(form, airquality, 1, subset = Month > 6)
  expect_equal(model.frame(fit), expected, ignore_attr = "terms")
  expect_equal(nobs(fit), nrow(expected))
  expect_equal(model.frame(hetpca(USArrests, 1)), USArrests)
  expect_equal(nobs(suppressWarnings(hetpca(rbind(USArrests, NA), 1))), 50)
})
