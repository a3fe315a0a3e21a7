test_that("gaps get their conditional means, in the data's own units and container", {
  fit <- hetpca(airquality[1:4], 2, scale. = TRUE, time = FALSE)
  expected <- t(t(naive_completion(fit, airquality[1:4])) * fit$scale + fit$center)
  expect_equal(as.matrix(quietly(hetpca_impute(fit))), expected, ignore_attr = TRUE)
  given <- tibble::as_tibble(airquality[6:1])
  filled <- quietly(hetpca_impute(fit, given))
  expect_s3_class(filled, "tbl_df")
  expect_identical(filled[1:4], given[1:4])
  expect_equal(filled$Ozone, expected[, 1], ignore_attr = TRUE)
})

test_that("hidden survey answers are imputed to an error of 1.25", {
  skip_if_not_installed("psych")
  set.seed(1)
  items <- as.matrix(psych::bfi[1:25])
  later <- na.omit(items[-(1:2200), ])
  shown <- hide(later, 0.5)
  filled <- hetpca_impute(hetpca(items[1:2200, ], 5), shown)
  expect_lt(sqrt(mean((filled - later)[is.na(shown)]^2)), 1.25)
})

test_that("pooled draws give intervals that cover", {
  set.seed(2)
  covered <- replicate(200, {
    x <- outer(rnorm(100), rep(1, 6)) + rnorm(600)
    tables <- quietly(hetpca_impute(hetpca(hide(x, 0.35), 1), draws = 10))
    means <- vapply(tables, function(table) mean(table[, 1]), 1)
    within <- mean(vapply(tables, function(table) var(table[, 1]) / 100, 1))
    abs(mean(means)) < 2 * sqrt(within + 1.1 * var(means))
  })
  expect_gt(mean(covered), 0.9)
})

test_that("draws follow the seed, keep the values, and vary as the data do", {
  x <- rbind(survey(0.4, n = 400), NA)
  fit <- quietly(hetpca(x, 2))
  draw <- function(...) quietly(hetpca_impute(fit, draws = 3, ...))
  tables <- draw(threads = 1)
  expect_identical(draw(threads = 2), tables)
  expect_false(identical(draw(seed = 2), tables))
  expect_equal(tables[[3]][!is.na(x)], x[!is.na(x)])
  expect_equal(apply(tables[[1]], 2, sd), apply(x, 2, sd, na.rm = TRUE), tolerance = 0.05)
})

test_that("bounds hold the fills, and impossible ones are pointed out", {
  fit <- hetpca(airquality[1:4], 2, scale. = TRUE)
  free <- NULL
  expect_message(free <- hetpca_impute(fit), "`Ozone`.*negative")
  expect_equal(hetpca_impute(fit, bounds = c(0, Inf))$Ozone, pmax(free$Ozone, 0))
  expect_equal(hetpca_impute(fit, bounds = "observed")$Ozone, pmax(free$Ozone, 1))
  ranges <- sapply(airquality[1:4], range, na.rm = TRUE)
  for (bounds in list(ranges, t(ranges), list(Ozone = c(1, 168)))) {
    expect_equal(hetpca_impute(fit, bounds = bounds)$Ozone, pmax(free$Ozone, 1))
  }
  expect_refused(hetpca_impute(fit, bounds = c(1, 0)), "lower end")
  expect_refused(hetpca_impute(fit, bounds = list(Ozon = 0:1)), "`Ozon`")
})
