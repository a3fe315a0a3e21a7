test_that("sdev goes on with prcomp()'s values for ten places", {
  set.seed(1)
  for (shape in list(c(60, 9), c(200, 90), c(30, 400), c(900, 800))) {
    x <- planted(shape[1], shape[2], c(6, 4))$x
    places <- seq_len(min(12, shape[2]))
    exact <- svd(scale(x, TRUE, FALSE), 0, 0)$d / sqrt(shape[1] - 1)
    expect_equal(hetpca(x, 2)$sdev[places], exact[places], tolerance = 1e-6)
  }
})

test_that("sdev never rises, and its squares add up to the data's variance", {
  set.seed(2)
  for (noise in noise_settings) {
    for (missing in c(0, 0.3)) {
      sd <- exp(rnorm(80, sd = 0.5))
      x <- hide(planted(80, 14, c(3, 2, 1.5), sd, exp(rnorm(14, sd = 0.7)))$x, missing)
      fit <- quietly(hetpca(x, 4, rep(1:2, 40), noise))
      expect_false(is.unsorted(-signif(fit$sdev, 10)))
      expect_equal(sum(fit$sdev^2), sum(apply(x, 2, var, na.rm = TRUE)))
      if (missing == 0) expect_equal(fit$sdev[1:4], unname(apply(fit$x, 2, sd)))
    }
  }
})

test_that("gaps do not hide a component beyond the fit", {
  set.seed(3)
  x <- planted(500, 60, c(8, 6, 5, 4))$x
  expect_equal(hetpca(hide(x, 0.3), 2)$sdev[1:4], prcomp(x)$sdev[1:4], tolerance = 0.05)
})

test_that("what is left fills the lowest places, and gets more if it outweighs the components", {
  expect_equal(whole_scree(9, c(5, 1), 12, 6), c(9, 5, rep(1.75, 4)))
  expect_equal(whole_scree(c(9, 2), 7, 7, 4), c(9, 2, 3.5, 3.5))
})
