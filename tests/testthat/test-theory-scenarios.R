test_that("each bad value is refused by the name of its argument", {
  good <- list(ratio = 2, theta = 1, sigma = 1, prop = 1, missing = 0, weights = 1)
  for (arg in names(good)) {
    for (bad in list(-1, NA, NaN, Inf, numeric(), "1", factor(1))) {
      expect_refused(do.call(hetpca_predict, replace(good, arg, list(bad))), arg)
    }
  }
  expect_refused(hetpca_predict(2), "theta")
  expect_refused(missing_pca_predict(2, -1), "snr")
  expect_refused(hetpca_sim(10.5, 5, 1), "`n`")
  expect_refused(hetpca_sim(10, 5, 1, trials = 0), "trials")
  expect_refused(hetpca_sim(10, 5, 1, threads = NA), "threads")
  expect_refused(hetpca_sim(10, 5, 1, distribution = "cauchy"), "distribution")
})

test_that("lengths and shares must fit together", {
  expect_refused(hetpca_predict(1:3, cbind(1:2)), "`ratio` has 3 scenarios, but `theta` has 2")
  expect_refused(hetpca_predict(1, 1, 1:3, c(0.5, 0.5)), "`sigma` has 3 groups")
  expect_refused(hetpca_predict(1, 1, missing = c(0.1, 0.2)), "cbind")
  expect_refused(hetpca_predict(1, 1, 1:2, c(0.5, 0.4)), "`prop` must sum to 1")
  expect_refused(hetpca_sim(10, 5, 1, 1:2, c(0.999, 0.001)), "`prop`.*too small")
})

test_that("sizes past the limits are refused", {
  expect_refused(hetpca_data(1e6, 1e6, 1), "limit")
  expect_refused(hetpca_sim(1e6, 1e6, 1, missing = 0.1), "limit")
  expect_refused(hetpca_sim(10, 10, 1, trials = 1e9), "1e8")
  withr::local_options(hetpca.max_cells = 100)
  expect_refused(hetpca(matrix(0, 20, 20), 1), "limit of 100 cells")
})
