test_that("predictions match values computed in 200-bit arithmetic", {
  reference <- read.csv(test_path("fixtures", "predictions.csv"), colClasses = "character")
  numbers <- function(text) as.double(strsplit(text, " ")[[1]])
  for (i in seq_len(nrow(reference))) {
    row <- reference[i, ]
    found <- hetpca_predict(
      numbers(row$ratio), numbers(row$theta), numbers(row$sigma), numbers(row$prop),
      numbers(row$missing), if (grepl("^[a-z]", row$weights)) row$weights else numbers(row$weights)
    )
    for (name in names(row)[-(1:6)]) {
      expect_equal(found[[name]], as.double(row[[name]]), tolerance = 1e-8, label = paste(name, i))
    }
  }
})

test_that("random settings match the naive formula, in any units and order", {
  set.seed(1)
  for (case in 1:25) {
    groups <- sample(5, 1)
    ratio <- exp(runif(1, -2, 3))
    theta <- runif(1, 0.5, 4)
    by_group <- list(
      sigma = runif(groups, 0.2, 2), prop = prop.table(runif(groups)),
      missing = runif(groups, 0, 0.7), weights = runif(groups)
    )
    expected <- do.call(naive_recovery, c(list(ratio, theta), by_group))
    expect_equal(do.call(hetpca_predict, c(list(ratio, theta), by_group))$recovery, expected)
    unit <- 10^runif(1, -100, 100)
    turned <- lapply(by_group, rev)
    turned$sigma <- turned$sigma * unit
    expect_equal(do.call(hetpca_predict, c(list(ratio, theta * unit), turned))$recovery, expected)
  }
})

test_that("the law for missing entries and its rivals have their closed forms", {
  law <- function(ratio, snr) pmax(0, (ratio * snr^2 - 1) / (snr + ratio * snr^2))
  m <- 0:9 / 10
  found <- missing_pca_predict(2, 4, m)
  expect_equal(found$recovery, law(2, 4 * (1 - m)))
  expect_equal(found$recovery_fewer_rows, law(2 * (1 - m), 4))
  expect_equal(found$recovery_fewer_pairs, law(2 * (1 - m)^2, 4))
  expect_equal(found$recovery_complete, rep(law(2, 4), 10))
  expect_equal(round(missing_pca_predict(2 / 3, c(20, 5))$critical_missing, 2), c(0.94, 0.76))
})

test_that("optimal weights solve their own equation, and beat the others", {
  snr <- 1.2^2 * c(0.9, 0.5) / c(0.5, 2)^2
  equation <- function(x) 1 - 3 * sum(c(0.2, 0.8) * snr * (1 - x) / (1 / snr + x))
  found <- vapply(c("optimal", "inverse", "uniform"), function(weights) {
    hetpca_predict(3, 1.2, c(0.5, 2), c(0.2, 0.8), c(0.1, 0.5), weights)$recovery
  }, 1)
  expect_equal(found[[1]], uniroot(equation, 0:1, tol = 1e-12)$root)
  expect_true(all(found[1] > found[-1]))
})

test_that("edge values take their limits", {
  expect_equal(hetpca_predict(2, 1, sigma = 0)$recovery, 1)
  expect_equal(hetpca_predict(2, 0)$recovery, 0)
  expect_equal(hetpca_predict(2, 0)$beta, NA_real_)
  expect_equal(hetpca_predict(2, 1, missing = 1)$recovery, 0)
  expect_equal(hetpca_predict(2, 3, c(1, 99), c(1, 0))$recovery, hetpca_predict(2, 3)$recovery)
})

test_that("results have a row per scenario and component, and say so", {
  found <- hetpca_predict(c(1, 2, 3), c(3, 2), c(1, 2))
  expect_equal(found$scenario, rep(1:3, each = 2))
  expect_equal(found$theta, rep(c(3, 2), 3))
  expect_equal(found$recovery[6], naive_recovery(3, 2, c(1, 2), 0.5))
  expect_output(print(found), "3 scenarios, 2 groups, 2 components")
  expect_s3_class(found[1:2, ], "hetpca_prediction")
  expect_identical(class(found[c("ratio", "recovery")]), "data.frame")
})
