test_that("the means of Hong, Balzano and Fessler's figure 1 are predicted", {
  clean <- c(0, 0.1, 0.4, 0.8)
  found <- hetpca_predict(10, 1, c(1.8, 0.2), cbind(1 - clean, clean), d = 100)
  expect_near(found$recovery, c(0.150, 0.167, 0.234, 0.557), 0.008)
  expect_equal(found$limit, hetpca_predict(10, 1, c(1.8, 0.2), cbind(1 - clean, clean))$recovery)
})

test_that("the mean and the range match full matrices, with neighbours and gaps", {
  set.seed(1)
  check <- function(n, d, theta, missing) {
    said <- hetpca_predict(n / d, theta, missing = missing, d = d)
    naive <- replicate(300, naive_trial(n, d, theta, missing = missing))
    for (c in seq_along(theta)) {
      expect_near(said$recovery[c], mean(naive[c, ]), 0.005 + 3 * sd(naive[c, ]) / sqrt(300))
      expect_near(mean(naive[c, ] >= said$lower[c] & naive[c, ] <= said$upper[c]), 0.9, 0.06)
    }
  }
  # The exact sampler, whole data sets for two reasons, and the stand-in.
  check(40, 20, c(3, 2.8), 0)
  check(60, 15, 4, 0.7)
  check(80, 70, 6, 0.5)
  check(80, 70, 2.5, 0.5)
})

test_that("zeros in the gaps tilt the axis, however many rows there are", {
  set.seed(1)
  tilted <- replicate(2000, {
    u <- prop.table(rnorm(12)^2)
    sum(eigen(tcrossprod(sqrt(u)) + diag(0.7 / 0.3 * u))$vectors[, 1] * sqrt(u))^2
  })
  said <- missing_pca_predict(1e9, 4, 0.7, d = 12, trials = 100)
  expect_near(said$recovery, mean(tilted), 0.03)
  expect_output(print(said), "approximate")
})

test_that("a rare group is in its share of the studies", {
  mean_of <- function(prop) hetpca_predict(1, 4, c(1, 50), prop, d = 20)$recovery
  expect_near(mean_of(c(0.99, 0.01)), 0.8 * mean_of(1:0) + 0.2 * mean_of(c(0.95, 0.05)), 0.02)
  # A study that lacks the noiseless group weighs the other.
  weighted <- hetpca_predict(1, 4, 1:0, c(0.99, 0.01), weights = "inverse", d = 20)
  expect_near(weighted$recovery, 0.8 * mean_of(1:0) + 0.2, 0.01)
})

test_that("predictions repeat on any number of threads, rise, and leave R's stream alone", {
  set.seed(1)
  before <- .Random.seed
  curve <- function(threads) hetpca_predict(10:20 / 10, 1, d = 50, threads = threads)
  expect_identical(curve(1), curve(2))
  expect_false(is.unsorted(curve(2)$recovery))
  expect_identical(.Random.seed, before)
})

test_that("an endless d is the limit, and a bad one is refused", {
  found <- hetpca_predict(2, c(3, 1), d = c(1e12, Inf))
  expect_near(found$recovery, found$limit, 1e-4)
  expect_false("limit" %in% names(hetpca_predict(2, 3)))
  for (bad in list(0, 2.5, NA, "ten", 1e16)) expect_refused(hetpca_predict(2, 3, d = bad), "`d`")
  expect_refused(hetpca_predict(0.01, 3, d = 10), "number of samples")
  expect_refused(missing_pca_predict(9, 1:3, d = 2), "`snr` has 3 components")
  expect_refused(hetpca_predict(2, 3, trials = 100), "only with a finite `d`")
})
