censored <- function() {
  full <- planted(200, 10, c(3, 2), 0.5)$x + 5
  limit <- apply(full, 2, quantile, 0.3)
  list(x = replace(full, full < rep(limit, each = 200), NA), full = full, limit = limit)
}

test_that("errors and limits follow their columns", {
  set.seed(1)
  x <- planted(50, 6, c(5, 3))$x
  fit <- hetpca(x, 2, se = 1:6 / 5)
  expect_near(predict(fit, x[, 6:1], se = 6:1 / 5), fit$x, 1e-3)
  made <- censored()
  fit <- hetpca(made$x, 2, limit = made$limit)
  expect_equal(
    quietly(predict(fit, made$x[, -1])),
    predict(fit, replace(made$x, 1:200, NA), limit = replace(made$limit, 1, NA))
  )
  expect_refused(hetpca(made$x, 2, limit = exp(made$limit)), "limit")
})

test_that("the scale allows for a limit, and ignores a value with a vast error", {
  set.seed(2)
  made <- censored()
  scale <- hetpca(made$x, 2, limit = made$limit, scale. = TRUE)$scale
  expect_near(scale / apply(made$full, 2, sd), 1, 0.15)
  with_error <- function(error) {
    hetpca(replace(made$full, 1, 1e6), 2, se = replace(0 * made$full, 1, error), scale. = TRUE)$sdev
  }
  expect_equal(with_error(1e6), with_error(Inf))
})

test_that("numbered batches are batches, and too many levels are refused at once", {
  set.seed(3)
  drawn <- planted(90, 12, c(5, 3))
  site <- rep(1:3, 30)
  x <- drawn$x + outer(site == 2, rnorm(12, sd = 4))
  expect_equal(
    hetpca(x, 2, groups = site, covariates = site)$x,
    hetpca(x, 2, groups = site, covariates = factor(site))$x
  )
  many <- factor(rep(1:50000, 2))
  expect_refused(hetpca(matrix(rnorm(3e5), 1e5), 1, covariates = many), "100")
})

test_that("new covariates in other units of time mean the same", {
  x <- survey(0)
  fit <- hetpca(x, 1, covariates = as.difftime(1:90 * 24, units = "hours"))
  days <- as.difftime(1:3, units = "days")
  expect_equal(predict(fit, x[1:3, ], covariates = days), fit$x[1:3, , drop = FALSE])
})

test_that("new rows on another scale are pointed out", {
  x <- abs(survey(0))
  expect_caution(predict(hetpca(log(x), 2), x), "unit|scale|transform")
})

test_that("adjusted new rows land among the training rows, with errors or noisy rows too", {
  set.seed(4)
  position <- function(row_sd, ...) {
    drawn <- planted(160, 800, 6, row_sd)
    old <- 1:60
    fit <- hetpca(drawn$x[old, ], 1, ...)
    truth <- drawn$signal %*% drawn$axes
    new <- predict(fit, drawn$x[-old, ], adjust = TRUE)
    coef(lm(new ~ truth[-old]))[[2]] / coef(lm(fit$x ~ truth[old]))[[2]]
  }
  found <- replicate(6, c(position(1, se = 0.99), position(c(2.2, 1, 1, 1), noise = "row")))
  expect_near(rowMeans(found), 1, 0.12)
})
