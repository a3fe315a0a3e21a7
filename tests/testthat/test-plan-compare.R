test_that("in the limit, each strategy matches the naive formula", {
  sigma <- c(2, 0.7, 1)
  found <- hetpca_compare(900, 100, 1.2, sigma, method = "limit")
  expect_equal(found$strategy, c("pool", "inverse", "optimal", "drop_1", "drop_2"))
  expect_equal(found$recovery, c(
    naive_recovery(9, 1.2, sigma, 1 / 3),
    naive_recovery(9, 1.2, sigma, 1 / 3, weights = 1 / sigma^2),
    naive_recovery(9, 1.2, sigma, 1 / 3, weights = 1 / (sigma^2 * (1.2^2 + sigma^2))),
    naive_recovery(6, 1.2, c(0.7, 1), 1 / 2),
    naive_recovery(3, 1.2, 0.7, 1)
  ))
  expect_output(print(found), "Keep every group and weight them")
})

test_that("a grouped fit gives the comparison of the truth behind it", {
  set.seed(1)
  drawn <- hetpca_data(2000, 200, 1.5, c(0.7, 1.8), c(0.4, 0.6), c(0.1, 0.3))
  found <- hetpca_compare_groups(hetpca(drawn$x, 1, c("lab", "field")[drawn$groups]))
  truth <- hetpca_compare(2000, 200, 1.5, c(0.7, 1.8), c(0.4, 0.6), c(0.1, 0.3))
  expect_near(found$recovery, truth$recovery, 0.05)
  expect_equal(found$dropped[4], "field")
  expect_refused(hetpca_compare_groups(hetpca(survey(), 1)), "groups")
})

test_that("at finite size each strategy gives what hetpca() reaches", {
  set.seed(1)
  found <- hetpca_compare(80, 20, 2, c(1, 2.5))
  fitted <- function(...) mean(fitted_recoveries(d = 20, theta = 2, ..., trials = 100))
  expect_near(found$recovery[-2], c(
    fitted(n = 80, sigma = c(1, 2.5)), fitted(n = 80, sigma = c(1, 2.5), grouped = TRUE),
    fitted(n = 40)
  ), 0.05)
  expect_equal(found$recovery[2], found$recovery[3])
  expect_equal(found$limit, hetpca_compare(80, 20, 2, c(1, 2.5), method = "limit")$recovery)
  expect_refused(hetpca_compare(80, 20, 2, 1:2, method = "exact"), "`method`")
})
