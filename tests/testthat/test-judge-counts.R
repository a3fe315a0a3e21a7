test_that("neither depth nor dispersion makes a component", {
  set.seed(1)
  for (dispersion in c(0, 2)) {
    ranks <- replicate(12, hetpca_rank(sequenced(60, 40, 0, dispersion)$x, family = "count")$rank)
    expect_lte(sum(ranks > 0), 2)
  }
  found <- hetpca_rank(sequenced(120, 60, 3, 0.3)$x, family = "count")
  expect_equal(c(found$rank, found$major), c(3, 3))
})

test_that("the rows of a subject are one piece of evidence", {
  set.seed(2)
  x <- thinned(sequenced(25, 60, 0, 0.5)$x[rep(1:25, 4), ], 0.5)
  expect_gt(hetpca_rank(x, family = "count", max_rank = 3)$rank, 2)
  expect_equal(hetpca_rank(x, family = "count", subjects = rep(1:25, 4))$rank, 0)
})

test_that("the reliability is that of planted studies", {
  set.seed(3)
  studies <- replicate(6, {
    made <- sequenced(100, 60, total = 150, effect = 0.3)
    fit <- fit_counts(made$x, 1)
    c(hetpca_reliability(fit, 8)$recovery, span(fit$rotation, made$axes))
  })
  expect_near(mean(studies[1, ]), mean(studies[2, ]), 0.08)
})

test_that("thinning is binomial, and the same for a sparse matrix", {
  x <- rep(c(40, 0, NA, 0.5), 2000)
  kept <- cpp_thin_counts(x, 0.25, 1)
  expect_near(c(mean(kept[x %in% 40]), var(kept[x %in% 40])), c(10, 7.5), 0.6)
  expect_near(mean(kept[x %in% 0.5]), 0.125, 0.02)
  expect_identical(cpp_thin_counts(x[!x %in% 0], 0.25, 1), kept[!x %in% 0])
})

test_that("depth helps where counting is the noise, and not where the rows differ", {
  set.seed(4)
  odds <- function(dispersion, total) {
    fit <- fit_counts(sequenced(150, 40, 1, dispersion, total, 0.4)$x, 1)
    forecast <- hetpca_forecast(fit, depth = c(0.5, 1, 4), replicates = 10)
    expect_equal(forecast$recovery[2], forecast$pilot_recovery[2])
    expect_equal(1 / forecast$recovery - 1, forecast$error_ratio * (1 / forecast$recovery[2] - 1))
    forecast$error_ratio
  }
  expect_near(log2(odds(0, 150)), c(1, 0, -1.7), 0.35)
  expect_near(odds(0.5, 1e5), 1, 0.1)
  fit <- fit_counts(sequenced(60, 20, total = 100)$x, 1)
  needed <- hetpca_forecast(fit, recovery = 0.99, depth = 1:2, replicates = 4)
  expect_lt(needed$n[2], needed$n[1])
  expect_true("Depth = 2" %in% written(autoplot(needed)))
  expect_output(print(needed), "at 2 times the depth")
  expect_refused(hetpca_forecast(fit, depth = 1e-6, replicates = 2), "less than one count")
  expect_refused(hetpca_forecast(hetpca(survey(), 1), depth = 2), "only for a fit of counts")
})

test_that("many rows of few unrelated counts give no component", {
  set.seed(21)
  draw <- function() matrix(rpois(6e4, rlnorm(5000, 0, 0.7) %o% rlnorm(12, 1)), 5000)
  expect_lte(sum(replicate(10, quietly(hetpca_rank(draw(), family = "count"))$rank > 0)), 2)
})

test_that("uneven weights on few rows of many counts seldom give a component", {
  set.seed(22)
  ranks <- replicate(10, quietly(
    hetpca_rank(sequenced(30, 300, 0, total = 1e5)$x, family = "count", weights = rlnorm(30))
  )$rank)
  expect_lte(sum(ranks > 0), 2)
})
