test_that("both samplers match full matrices, above and below the threshold", {
  set.seed(1)
  cases <- list(
    tall = list(rows = c(30, 30), d = 15, theta = 1.5, sigma = c(1.5, 0.5)),
    wide = list(rows = 12, d = 50, theta = 3, sigma = 1),
    below = list(rows = c(57, 3), d = 40, theta = 0.4, sigma = c(1, 1.5)),
    noiseless_group = list(rows = c(20, 10), d = 20, theta = 1, sigma = c(1, 0))
  )
  for (case in cases) {
    n <- sum(case$rows)
    naive <- replicate(500, naive_trial(n, case$d, case$theta, rep(case$sigma, case$rows)))
    for (method in c("reduced", "direct")) {
      found <- hetpca_sim(
        n, case$d, case$theta, case$sigma, case$rows / n,
        trials = 2000, method = method
      )
      expect_same_distribution(found$recovery, naive["recovery", ])
      expect_same_distribution(found$eigenvalue, naive["eigenvalue", ])
    }
  }
})

test_that("the reduced sampler matches full matrices for several components", {
  set.seed(11)
  cases <- list(
    near_tie = list(rows = 40, d = 25, theta = c(3, 2.8, 0.5), sigma = 1),
    few_columns = list(rows = c(30, 3), d = 7, theta = c(2, 1.5, 1), sigma = c(1, 2)),
    few_rows = list(rows = c(2, 3), d = 30, theta = c(6, 3), sigma = c(0, 1)),
    wide_band = list(rows = c(20, 20), d = 30, theta = 6:1, sigma = c(1, 0.5))
  )
  for (case in cases) {
    n <- sum(case$rows)
    naive <- replicate(400, naive_trial(n, case$d, case$theta, rep(case$sigma, case$rows)))
    found <- hetpca_sim(
      n, case$d, case$theta, case$sigma, case$rows / n,
      trials = 1000, method = "reduced"
    )
    k <- length(case$theta)
    for (c in c(1, k)) {
      expect_same_distribution(found$recovery[found$component == c], naive[c, ])
      expect_same_distribution(found$eigenvalue[found$component == c], naive[k + c, ])
    }
  }
  huge <- hetpca_sim(1e9, 1e8, c(1.6, 3), c(1, 2), c(0.2, 0.8), weights = "optimal", trials = 3)
  expect_near(huge$recovery, huge$predicted, 1e-3)
})

test_that("masks, weights and several components match full matrices, on both paths", {
  set.seed(2)
  by_row <- function(values) rep(values, each = 25)
  naive <- replicate(500, naive_trial(
    50, 21, c(3, 1), by_row(c(1, 2)), by_row(c(0.2, 0.6)), by_row(c(1.5, 0.5))
  ))
  simulate <- function() hetpca_sim(50, 21, c(3, 1), 1:2, NULL, c(0.2, 0.6), c(3, 1), trials = 1500)
  for (found in list(simulate(), with_vector_path("plain", simulate()))) {
    expect_same_distribution(found$recovery[found$component == 1], naive[1, ])
    expect_same_distribution(found$recovery[found$component == 2], naive[2, ])
    expect_same_distribution(found$eigenvalue[found$component == 1], naive[3, ])
  }
})

test_that("each rate of a sweep is distributed as if it were alone", {
  set.seed(3)
  found <- missing_pca_sim(40, 30, 6, c(0.1, 0.5, 0.9), trials = 1500)
  for (m in c(0.1, 0.5, 0.9)) {
    naive <- replicate(400, naive_trial(40, 30, sqrt(6), missing = m))
    expect_same_distribution(found$recovery[found$missing == m], naive["recovery", ])
  }
})

test_that("the other distributions match full matrices", {
  set.seed(4)
  draws <- list(
    rademacher = function(n) sample(c(-1, 1), n, TRUE),
    uniform = function(n) runif(n, -sqrt(3), sqrt(3)),
    laplace = function(n) (rexp(n) - rexp(n)) / sqrt(2)
  )
  for (name in names(draws)) {
    naive <- replicate(500, naive_trial(20, 10, 2, draw = draws[[name]]))
    found <- hetpca_sim(20, 10, 2, trials = 2000, distribution = name)
    expect_same_distribution(found$eigenvalue, naive["eigenvalue", ])
  }
})

test_that("the means of Hong, Balzano and Fessler's figure 1 are met", {
  set.seed(5)
  clean <- c(0, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1)
  expected <- list(
    "100" = c(0.150, 0.167, 0.182, 0.234, 0.334, 0.557, 0.749, 0.996),
    "1000" = c(0.066, 0.078, 0.099, 0.164, 0.320, 0.573, 0.751, 0.996)
  )
  for (d in c(100, 1000)) {
    found <- summary(hetpca_sim(10 * d, d, 1, c(1.8, 0.2), cbind(1 - clean, clean), trials = 3000))
    expect_near((found$mean - expected[[paste(d)]]) / (found$se + 0.001), 0, 3.5)
  }
  expect_near(found$predicted, c(0, 0.005, 0.053, 0.171, 0.333, 0.575, 0.751, 0.996), 6e-4)
})

test_that("Ipsen and Hansen's thresholds show at their size", {
  skip_on_cran()
  set.seed(6)
  found <- summary(missing_pca_sim(2000, 3000, c(20, 5), c(0.65, 0.82, 0.96), trials = 4))
  expect_near(found$mean, found$predicted, 0.06)
  expect_equal(found$mean > 0.1, c(TRUE, TRUE, TRUE, FALSE, FALSE, FALSE))
})

test_that("the reduced sampler reaches the limit past 2^31 rows", {
  set.seed(7)
  found <- hetpca_sim(1e10, 1e9, 1, c(1.8, 0.2), c(0.4, 0.6), trials = 5)
  expect_near(found$recovery, 0.3329, 1e-3)
  expect_refused(hetpca_sim(9, 9, 1, missing = 0.1, method = "reduced"), "missing entries")
})

test_that("a seed gives identical results on any number of threads, and in any units", {
  run <- function(threads, unit = 1) {
    set.seed(8)
    c(
      hetpca_sim(200, 50, unit, unit * 1:2, trials = 9, threads = threads)$recovery,
      hetpca_sim(60, 30, unit * 3:2, unit, missing = 0.3, trials = 9, threads = threads)$recovery,
      missing_pca_sim(60, 30, 9, 1:2 / 4, 5, estimator = "em", threads = threads)$recovery
    )
  }
  expect_identical(run(1), run(2))
  expect_equal(run(2, 1e-60), run(2), tolerance = 1e-4)
})

test_that("EM beats zero-filling where gaps act as noise", {
  set.seed(9)
  means <- vapply(c("zero_fill", "em"), function(estimator) {
    summary(missing_pca_sim(200, 30, 40, 0.7, estimator = estimator))$mean
  }, 1)
  expect_gt(means[["em"]], means[["zero_fill"]] + 0.02)
})

test_that("components are matched by strength, and equal ones warn", {
  set.seed(10)
  found <- summary(hetpca_sim(800, 100, c(1.5, 4), c(1, 2), weights = "optimal", trials = 20))
  expect_near(found$mean, found$predicted, 0.03)
  expect_caution(hetpca_sim(20, 10, c(2, 2), trials = 1), "span")
})

test_that("summary() gives the mean, its error and the quartiles", {
  found <- hetpca_sim(30, 10, 1, trials = 25)
  expect_equal(
    unname(unlist(summary(found)[c("mean", "se", "q25", "q75")])),
    with(found, c(mean(recovery), sd(recovery) / 5, unname(quantile(recovery, c(0.25, 0.75)))))
  )
  expect_output(print(found), "25 trials")
})

test_that("a weak component beside a huge one is right, or refused with the limit", {
  weak <- function(strong, ...) {
    set.seed(1)
    found <- hetpca_sim(200, 100, c(strong, 1), trials = 5, ...)
    as.data.frame(found)[found$component == 2, c("recovery", "eigenvalue")]
  }
  # The same draws, where the strong component is already too far above to matter.
  for (strong in c(1e4, 1e5, 1e6)) expect_equal(weak(strong), weak(300), tolerance = 0.01)
  expect_refused(weak(1e7), "component 2 of scenario 1.*limit is 1e\\+12")
  expect_refused(missing_pca_sim(50, 20, c(1e16, 9), 0.1, estimator = "em"), "`snr`")
  expect_lt(max(weak(1e7, missing = 0.3)$recovery), 0.2)
  expect_equal(summary(hetpca_sim(50, 20, c(3, 0), sigma = 0, trials = 2))$mean, c(1, 0))
})
