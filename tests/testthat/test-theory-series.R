test_that("a series is predicted as groups of frequencies are", {
  spectrum <- function(phi) (1 - phi^2) / (1 - 2 * phi * cos(pi * (1:4000 - 0.5) / 4000) + phi^2)
  for (phi in list(c(0.8, 0.8), c(0.9, 0), c(0, 0.6), c(-0.5, 0.3))) {
    signal <- spectrum(phi[1])
    by_groups <- hetpca_predict(4, 2.5, sqrt(spectrum(phi[2]) / signal), weights = signal)
    said <- hetpca_predict(4, 2.5, autocorrelation = c(noise = phi[2], signal = phi[1]))
    expect_near(said$recovery, by_groups$recovery, 1e-3)
    expect_equal(said$eigenvalue, by_groups$eigenvalue, tolerance = 2e-3)
  }
})

test_that("drawn series have the correlations that were asked for", {
  set.seed(1)
  made <- hetpca_data(5000, 10, 2, autocorrelation = c(signal = 0.9, noise = 0.4))
  noise <- made$x - 2 * tcrossprod(made$scores, made$rotation)
  lag_one <- function(x) mean(x[-1, ] * x[-5000, ]) / mean(x^2)
  expect_near(c(lag_one(made$scores), lag_one(noise), sd(noise)), c(0.9, 0.4, 1), 0.03)
})

test_that("predictions at finite size agree with simulated series, with groups and gaps too", {
  set.seed(2)
  studies <- list(
    list(200, 50, 2, autocorrelation = 0.8),
    list(3000, 100, 1.2, autocorrelation = c(signal = 0.9, noise = 0.7)),
    list(2000, 100, 2, c(1, 2), missing = 0.3, weights = "optimal", autocorrelation = 0.7)
  )
  for (study in studies) {
    said <- do.call(hetpca_predict, c(list(study[[1]] / study[[2]], d = study[[2]]), study[-1:-2]))
    expect_near(said$recovery, mean(do.call(hetpca_sim, c(study, trials = 600))$recovery), 0.02)
  }
})

test_that("a plan for a series delivers", {
  set.seed(3)
  n <- hetpca_plan(d = 20, theta = 2, recovery = 0.9, autocorrelation = 0.8)$n
  got <- replicate(150, with(hetpca_data(n, 20, 2, autocorrelation = 0.8), {
    overlap(prcomp(x, rank. = 1)$rotation, rotation)
  }))
  expect_near(mean(got), 0.9, 0.02)
})

test_that("autocorrelation is an input like any other", {
  swept <- hetpca_predict(4, 2, autocorrelation = c(0, 0.5, 0.9))
  expect_equal(swept$autocorrelation, c(0, 0.5, 0.9))
  expect_equal(predict_rows(swept)$recovery, swept$recovery)
  expect_equal(swept$recovery[1], hetpca_predict(4, 2)$recovery)
  expect_true("Lag-one correlation" %in% written(autoplot(swept)))
  expect_refused(hetpca_predict(4, 2, autocorrelation = 1), "below 1")
  expect_refused(hetpca_predict(4, 2, autocorrelation = c(signal = 0.5)), "both `signal` and")
  expect_refused(hetpca_sim(50, 9, 2, autocorrelation = 0.5, method = "reduced"), "rows in time")
})
