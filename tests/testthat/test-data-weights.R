test_that("complete data give the PCA of cov.wt(), tall or wide", {
  set.seed(1)
  for (shape in list(c(60, 8), c(20, 50))) {
    x <- planted(shape[1], shape[2], c(6, 4))$x
    weights <- rlnorm(shape[1])
    truth <- cov.wt(x, weights, cor = TRUE)
    for (scaled in c(FALSE, TRUE)) {
      fit <- hetpca(x, 2, scale. = scaled, weights = 1e9 * weights)
      pairs <- eigen(if (scaled) truth$cor else truth$cov)
      expect_equal(fit$sdev[1:4]^2, pairs$values[1:4])
      expect_equal(abs(colSums(fit$rotation * pairs$vectors[, 1:2])), c(PC1 = 1, PC2 = 1))
      expect_equal(fit$center, truth$center)
    }
  }
})

test_that("whole weights act as copies of the rows, with gaps, covariates and every kind of cell", {
  set.seed(2)
  x <- unname(hide(planted(300, 8, c(5, 3))$x, 0.2))
  x[1:150, 1] <- NA
  weights <- rep(c(3, 1), each = 150)
  copies <- rep(1:300, weights)
  ratings <- sign(x) + sign(x - 1)
  kinds <- list(
    list(x), list(x, noise = "column"), list(x, robust = TRUE), list(x, se = 1:8 / 8),
    list(ratings, family = "ordinal"), list(x, covariates = rnorm(300))
  )
  for (kind in kinds) {
    fit <- quietly(do.call(hetpca, c(kind, list(rank. = 2, weights = weights))))
    kind[[1]] <- kind[[1]][copies, ]
    kind$covariates <- kind$covariates[copies]
    copied <- quietly(do.call(hetpca, c(kind, rank. = 2)))
    expect_near(fit$rotation, copied$rotation, 0.015)
    expect_equal(fit$sdev[1:3], copied$sdev[1:3], tolerance = 0.015)
  }
})

test_that("a row of weight 0 gets scores, and has no say", {
  x <- survey(0)
  fit <- hetpca(x, 2, weights = rep(0:1, c(10, 80)))
  rest <- hetpca(x[-(1:10), ], 2)
  expect_equal(fit$sdev[1:5], rest$sdev[1:5])
  expect_equal(fit$x, predict(rest, x))
})

test_that("a row of weight 0 is scored under the columns' limits, as new rows are", {
  x <- survey(0)
  x[x < -1] <- NA
  fit <- hetpca(x, 2, limit = -1, weights = rep(0:1, c(10, 80)))
  expected <- predict(hetpca(x[-(1:10), ], 2, limit = -1), x[1:10, ])
  expect_equal(fit$x[1:10, ], expected, tolerance = 1e-3)
  expect_equal(expect_silent(predict(fit, x[1:10, ])), expected, tolerance = 1e-3)
})

test_that("rows of weight 0 change no choice and no draw, and may have labels of their own", {
  set.seed(4)
  x <- flowers()
  weights <- rep(1:0, c(100, 50))
  x[101:150, 1:3] <- 999 + 100 * x[101:150, 1:3]
  site <- factor(rep(1:3, each = 50))
  fit <- quietly(hetpca(x, weights = weights, strata = site))
  rest <- quietly(hetpca(x[1:100, ], weights = weights[1:100]))
  fields <- c("rank", "sdev", "rotation", "spec")
  expect_equal(fit[fields], rest[fields])
  expect_false(anyNA(fit$x))
  expect_equal(nobs(fit), 100)
  drawn <- quietly(hetpca_impute(fit, draws = 2))[[1]]
  expect_lt(max(abs(drawn[1:100, 1:3])), 10)
  expect_equal(drawn$Species[!is.na(x$Species)], x$Species[!is.na(x$Species)])
  expect_false(any(quietly(hetpca_check(fit))$found))
  grouped <- quietly(hetpca(x[1:3], 1, groups = site, covariates = site, weights = weights))
  expect_equal(is.na(grouped$x[c(1, 150)]), c(FALSE, TRUE))
  expect_s3_class(quietly(hetpca_check(grouped)), "hetpca_check")
})

test_that("a survey design brings its weights, strata and clusters", {
  skip_if_not_installed("survey")
  api <- new.env()
  data("api", package = "survey", envir = api)
  formula <- ~ api00 + meals + ell + full
  design <- survey::svydesign(~1, strata = ~stype, weights = ~pw, data = api$apistrat)
  fit <- hetpca(formula, design, rank. = 2)
  by_hand <- hetpca(formula, api$apistrat, rank. = 2, weights = pw, strata = stype)
  expect_equal(fit[c("x", "strata", "weights")], by_hand[c("x", "strata", "weights")])
  expect_equal(update(fit, rank. = 1)$x, fit$x[, 1, drop = FALSE])
  expect_equal(predict(fit, design), fit$x)
  expect_caution(update(fit, data = api$apistrat), "weights")
  design <- survey::svydesign(~dnum, weights = ~pw, data = api$apiclus1)
  fit <- hetpca(formula, design, rank. = 1)
  expect_equal(nlevels(fit$subjects), 15)
  expect_refused(hetpca(design), "Name its variables")
  expect_refused(hetpca(formula, design, weights = pw), "its own `weights`")
  expect_refused(hetpca(formula, survey::as.svrepdesign(design)), "svydesign")
})

test_that("uneven weights seldom make a component, and reliability allows for them", {
  set.seed(3)
  noise <- function() hetpca_rank(matrix(rnorm(3000), 200), weights = rlnorm(200))$rank > 0
  expect_lte(sum(quietly(replicate(40, noise()))), 6)
  found <- replicate(15, {
    drawn <- planted(200, 20, 2)
    fit <- hetpca(drawn$x, 1, weights = rlnorm(200))
    c(overlap(fit$rotation, drawn$axes), hetpca_reliability(fit, 20)$recovery)
  })
  expect_near(mean(found[1, ]), mean(found[2, ]), 0.04)
})

test_that("bad weights are named", {
  x <- survey()
  with_first <- function(first, others = 1) hetpca(x, 1, weights = c(first, rep(others, 89)))
  for (bad in c(-1, NA, Inf)) expect_refused(with_first(bad), "`weights` is .* for row 1")
  expect_refused(with_first(1, 0), "so few rows.*`r1`")
  expect_refused(with_first(0, 0), "0 for every row")
  expect_refused(hetpca(x, 1, weights = 1:3), "90 rows")
})

test_that("clusters that are numbered anew in each stratum stay apart", {
  fit <- hetpca(survey(), 1, strata = rep(1:5, each = 18), subjects = rep(1:3, 30))
  expect_equal(nlevels(fit$subjects), 15)
  expect_equal(update(fit, rank. = 2)$subjects, fit$subjects)
})

test_that("a design's own columns are not fitted, and weights once removed stay so", {
  skip_if_not_installed("survey")
  people <- data.frame(survey(0)[, 1:4], school = rep(1:30, 3), pw = rep(1:3, 30))
  design <- survey::svydesign(~school, weights = ~pw, data = people)
  fit <- hetpca(~., design, rank. = 1, subset = v1 > min(v1))
  expect_equal(rownames(fit$rotation), names(people)[1:4])
  plain <- update(update(fit, weights = NULL), rank. = 2)
  expect_null(plain$weights)
  expect_equal(plain$subjects, fit$subjects)
  expect_equal(eval(plain$call)$x, plain$x)
})
