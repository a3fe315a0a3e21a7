test_that("the protocol matches a naive version", {
  set.seed(1)
  x <- hetpca_data(60, 20, 3)$x
  whole <- prcomp(x, scale. = TRUE)
  noise <- mean(whole$sdev[-1]^2)
  found <- missing_pca_curve(x, c(0, 0.6), trials = 600)
  expect_equal(found$snr[1], whole$sdev[1]^2 / noise - 1)
  expect_near(found$agreement[found$missing == 0], 1, 1e-5)
  expect_equal(found$recovery, found$agreement * found$predicted[1])
  naive <- replicate(400, sum(svd(scale(x) * (runif(1200) > 0.6))$v[, 1] * whole$rotation[, 1])^2)
  expect_same_distribution(found$agreement[found$missing == 0.6], naive)
  noisier <- missing_pca_curve(as.data.frame(x), 0.2, added_noise = 2, estimator = "em")
  expect_equal(noisier$snr[1], (whole$sdev[1]^2 - noise) / (noise + 4))
})

test_that("data with gaps are refused by column", {
  expect_refused(missing_pca_curve(airquality, 0.5), "`Ozone` and `Solar.R`")
})
