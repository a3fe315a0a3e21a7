# The mean over the draws of what `analyse` gives, in each of some studies.
over_draws <- function(studies, make, analyse) {
  replicate(studies, {
    tables <- quietly(hetpca_impute(hetpca(make(), 1), draws = 8))
    mean(vapply(tables, analyse, 1))
  })
}

test_that("draws keep a slope that no component holds", {
  set.seed(1)
  make <- function() {
    x <- matrix(rnorm(1200), 300)
    data.frame(x, y = hide(0.3 * rowSums(x) + rnorm(300), 0.4))
  }
  slopes <- over_draws(12, make, function(table) mean(coef(lm(y ~ ., table))[-1]))
  expect_near(mean(slopes), 0.3, 0.03)
})

test_that("draws mend a mean whose gaps follow another column", {
  set.seed(2)
  make <- function() {
    z <- rnorm(1000)
    w <- 0.6 * z + rnorm(1000, sd = 0.8)
    v <- 0.9 * w + rnorm(1000, sd = 0.44)
    data.frame(z + matrix(rnorm(4000, sd = 0.7), 1000), w, v = replace(v, w > 0.3, NA))
  }
  expect_near(mean(over_draws(6, make, function(table) mean(table$v))), 0, 0.06)
})

test_that("a wide table's draws keep what two columns share", {
  set.seed(3)
  make <- function() {
    x <- planted(100, 300, 8)$x
    x[, 1] <- 0.8 * x[, 2] + rnorm(100, sd = 0.5)
    hide(x, 0.2)
  }
  slopes <- over_draws(4, make, function(table) coef(lm(table[, 1] ~ table[, 2]))[[2]])
  expect_near(mean(slopes), 0.8, 0.1)
})

test_that("a draw is a value that its column could hold", {
  set.seed(4)
  ratings <- hide(pmin(pmax(round(planted(200, 8, 3)$x + 3), 1), 5), 0.2)
  expect_setequal(unlist(hetpca_impute(hetpca(ratings, 1), draws = 3)), 1:5)
  full <- rnorm(300) + matrix(rnorm(1500, sd = 0.3), 300)
  fit <- hetpca(replace(full, full < -0.5, NA), 1, limit = -0.5)
  expect_near(fit$center, colMeans(full), 0.12)
  for (table in c(list(hetpca_impute(fit)), hetpca_impute(fit, draws = 2))) {
    expect_lte(max(table[full < -0.5]), -0.5)
  }
  low <- intensities(12, 300)
  drawn <- unlist(quietly(hetpca_impute(hetpca(low$x, 2, gaps = "low"), draws = 5)))
  expect_gt(min(drawn), min(low$full) - 5)
})

test_that("a column with one seen value is filled below its limit", {
  set.seed(5)
  x <- planted(60, 6, 4)$x
  x[, 1] <- replace(rep(NA, 60), 1:4, 2)
  filled <- quietly(hetpca_impute(hetpca(x, 1, limit = c(1, rep(NA, 5)))))
  expect_lte(max(filled[-(1:4), 1]), 1)
})

test_that("a subject keeps its own value, and draws hold a known error", {
  set.seed(6)
  id <- rep(1:40, each = 4)
  full <- data.frame(height = rnorm(40, 170, 9)[id], planted(160, 4, 2, 0.5)$x)
  x <- transform(full, height = replace(height, c(1:4, seq(6, 160, 4)), NA))
  fit <- hetpca(x, 1, subjects = id, scale. = TRUE)
  drawn <- quietly(hetpca_impute(fit, draws = 2))[[2]]$height
  expect_equal(drawn[-(1:4)], full$height[-(1:4)])
  expect_length(unique(drawn[1:4]), 1)
  error <- rep(c(0.2, 2, 1), 5)
  x <- hide(planted(300, 15, c(5, 3))$x + rep(error, each = 300) * rnorm(4500), 0.25)
  tables <- hetpca_impute(hetpca(x, 2, se = error), draws = 8)
  expect_equal(sd(sapply(tables, `[`, is.na(x[, 2]), 2)), sd(x[, 2], TRUE), tolerance = 0.15)
})

test_that("with() gives what mice::pool() takes, and new rows can be drawn", {
  skip_if_not_installed("mice")
  fit <- hetpca(airquality[1:4], 2, scale. = TRUE)
  tables <- quietly(hetpca_impute(fit, draws = 10))
  pooled <- summary(mice::pool(with(tables, lm(Ozone ~ Wind))))
  expect_equal(pooled$estimate, unname(coef(lm(Ozone ~ Wind, airquality))), tolerance = 0.1)
  expect_output(print(tables[1:2]), "2 filled tables")
  new <- quietly(hetpca_impute(fit, airquality[5:6, ], draws = 2))[[1]]
  expect_equal(new[3:6], airquality[5:6, 3:6])
  expect_false(anyNA(new))
})
