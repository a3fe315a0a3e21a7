sheet <- withr::with_seed(
  1, data.frame(age = rnorm(90, 50, 10), site = gl(3, 30, labels = letters[1:3]))
)

test_that("complete data give lm()'s coefficients, and the PCA of its residuals", {
  x <- survey(0) + outer(sheet$age, 1:12 / 10)
  fit <- hetpca(x, 2, covariates = sheet)
  regression <- lm(x ~ age + site, sheet)
  plain <- prcomp(residuals(regression))
  expect_equal(coef(fit), coef(regression))
  expect_equal(abs(fit$x), abs(plain$x[, 1:2]), ignore_attr = TRUE)
  expect_equal(fit$sdev, plain$sdev)
  expect_equal(
    fitted(fit), fitted(regression) + tcrossprod(fit$x, fit$rotation), ignore_attr = TRUE
  )
  expect_equal(
    coef(hetpca(x, 2, center = FALSE, covariates = sheet)), coef(lm(x ~ 0 + age + site, sheet))
  )
})

test_that("with gaps, an offset stays out of the components and goes into the fills", {
  set.seed(2)
  drawn <- planted(300, 20, c(5, 3))
  site <- rep(c("a", "b"), c(200, 100))
  offset <- rnorm(20, sd = 3)
  full <- drawn$x + outer(site == "b", offset)
  x <- hide(full, 0.3)
  fit <- hetpca(x, 2, covariates = site)
  expect_gt(span(fit$rotation, drawn$axes), 0.97)
  expect_gt(cor(coef(fit)[2, ], offset), 0.99)
  expect_lt(rmse(hetpca_impute(fit)[is.na(x)], full[is.na(x)]), 1.2)
  expect_equal(predict(fit, x[291:300, ], covariates = site[291:300]), fit$x[291:300, ])
})

test_that("covariates may be columns, in a formula too, and are matched by name", {
  x <- survey()
  fit <- hetpca(x, 2, covariates = sheet)
  table <- data.frame(x, sheet)
  named <- hetpca(table, 2, covariates = c("age", "site"))
  expect_equal(named$x, fit$x)
  expect_equal(predict(named, table[5:9, ]), fit$x[5:9, ])
  expect_equal(hetpca(~., table, rank. = 2, covariates = c("age", "site"))$x, fit$x)
  expect_equal(hetpca(x, 2, covariates = table[90:1, 13:14])$x, fit$x)
  older <- table$age > 45
  expect_equal(
    hetpca(~., table[1:12], rank. = 2, covariates = sheet, subset = older)$x,
    hetpca(x[older, ], 2, covariates = sheet[older, ])$x
  )
})

test_that("a column that one site never measured gets no wild effect", {
  x <- survey()
  x[sheet$site == "c", 1] <- NA
  filled <- NULL
  expect_caution(filled <- hetpca_impute(hetpca(x, 2, covariates = sheet)), "`v1`.*`site`")
  expect_lt(max(abs(filled[, 1] - 5)), 1.5 * max(abs(x[, 1] - 5), na.rm = TRUE))
})

test_that("covariates' faults are named", {
  x <- survey()
  expect_refused(hetpca(x, 2, covariates = replace(sheet$age, 4, NA)), "no value for row 4")
  expect_refused(hetpca(x, 2, covariates = paste0("id", 1:90)), "too many")
  expect_refused(hetpca(x, 2, covariates = "agee"), "`agee`")
  expect_caution(hetpca(x, 2, covariates = cbind(sheet, months = 12 * sheet$age)), "`months`")
  fit <- hetpca(x, 2, covariates = sheet)
  expect_refused(predict(fit, x[1:2, ]), "need `covariates`.*`age`")
  expect_refused(predict(fit, x[1, ], covariates = data.frame(age = 1, site = "z")), "\"z\"")
})

test_that("a numeric covariate stays one where no new row has a value", {
  fit <- hetpca(iris[1:3], 1, covariates = iris[[4]])
  expect_identical(dim(predict(fit, iris[0, 1:3], covariates = numeric())), c(0L, 1L))
  blank <- iris[1:2, 1:3] * NA
  expect_true(all(is.na(quietly(predict(fit, blank, covariates = 1:2)))))
})
