five <- c(-0.75, -0.25, 0.25, 0.75)

test_that("ordinal columns give the PCA of the values behind them", {
  set.seed(1)
  for (made in list(items(2000, 20), items(2000, 5, five))) {
    fit <- quietly(hetpca(hide(made$x, 0.05), 1, family = "ordinal"))
    truth <- prcomp(made$y, scale. = TRUE)
    expect_gt(overlap(fit$rotation, truth$rotation[, 1, drop = FALSE]), 0.997)
    expect_equal(fit$sdev[1], truth$sdev[1], tolerance = 0.025)
    expect_equal(sum(fit$sdev^2), ncol(made$x))
  }
})

test_that("a real questionnaire agrees with its polychoric correlations, beyond the rank too", {
  skip_if_not_installed("psych")
  x <- psych::bfi[1:1000, c(1:10, 16:20)]
  truth <- eigen(quietly(psych::polychoric(x, progress = FALSE))$rho)
  fit <- hetpca(x, 2, family = "ordinal")
  expect_gt(overlap(fit$rotation, truth$vectors[, 1:2]), 0.99)
  expect_near(fit$sdev[1:4]^2 / truth$values[1:4], 1, 0.06)
})

test_that("only the levels' order counts, and neither threads nor the order of rows and columns", {
  set.seed(2)
  x <- hide(items(200, 8, five)$x, 0.1)
  fit <- hetpca(x, 1, family = "ordinal", threads = 1)
  expect_identical(hetpca(x^3 + 10, 1, family = "ordinal", threads = 2)$x, fit$x)
  words <- as.data.frame(lapply(as.data.frame(x), ordered, 0:5, letters[6:1]))
  expect_identical(hetpca(words, 1)$x, fit$x)
  expect_near(hetpca(x[200:1, 8:1], 1, family = "ordinal")$x[200:1], fit$x, 1e-3)
  expect_near(abs(hetpca(-x, 1, family = "ordinal")$x), abs(fit$x), 1e-3)
  expect_near(with_vector_path("plain", hetpca(x, 1, family = "ordinal"))$x, fit$x, 1e-3)
})

test_that("the call without a rank takes items as ordinal, and leaves other whole numbers", {
  set.seed(3)
  x <- items(1200, 20)$x
  expect_message(hetpca(x), "family = \"ordinal\"")
  constant <- quietly(hetpca(cbind(x, easy = c(NA, rep(1, 1199)))))
  expect_equal(c(constant$rank, constant$rotation["easy", ]), c(1, 0), ignore_attr = TRUE)
  expect_equal(hetpca_impute(constant)[[1, "easy"]], 1)
  expect_gt(quietly(hetpca(x, family = "gaussian"))$rank, 1)
  beside <- quietly(hetpca(data.frame(x, score = rowSums(x) + rnorm(1200, sd = 4))))
  expect_equal(unname(beside$family), rep(c("ordinal", "gaussian"), c(20, 1)))
  expect_equal(update(beside, rank. = 1)$family, beside$family)
  genotypes <- matrix(rbinom(2e4, 2, plogis(outer(c(-1, 1), rnorm(200))[rep(1:2, 50), ])), 100)
  for (x in list(mtcars, genotypes)) expect_setequal(quietly(hetpca(x))$family, "gaussian")
})

test_that("unrelated ratings seldom give a component", {
  set.seed(4)
  draw <- function() matrix(sample(4, 1500, TRUE, c(6, 2, 1, 1)), 150)
  expect_lte(sum(replicate(100, hetpca_rank(draw(), family = "ordinal")$rank > 0)), 12)
})

test_that("fills and draws are the column's own values, and keep a rare answer rare", {
  set.seed(5)
  z <- rnorm(2000)
  ill <- z + rnorm(2000) > 2
  x <- data.frame(z + matrix(rnorm(6000, sd = 0.6), 2000), ill = hide(ill, 0.4))
  fit <- hetpca(x, 1, family = c(ill = "ordinal"))
  expect_type(hetpca_impute(fit)$ill, "logical")
  expect_gt(mean(hetpca_impute(fit)$ill == ill), mean(!ill))
  expect_near(mean(sapply(hetpca_impute(fit, draws = 5), `[[`, "ill")), mean(ill), 0.01)
  tens <- 10 * hide(items(100, 5, five)$x, 0.2)
  expect_setequal(quietly(hetpca_impute(hetpca(tens, 1, family = "ordinal"))), 0:4 * 10)
})

test_that("items that agree without fail, and ranks near the limit, fit soundly", {
  set.seed(6)
  x <- items(100, 4, five)$x
  for (rank in 1:4) {
    fit <- quietly(hetpca(cbind(x, copy = x[, 1], rare = 1:100 == 1), rank, family = "ordinal"))
    expect_equal(sum(fit$sdev^2), 6, tolerance = 0.02)
    expect_near(fit$rotation["copy", 1], fit$rotation["q1", 1], 0.01)
  }
  expect_true(all(is.finite(quietly(hetpca(flowers(), 6))$x)))
})
