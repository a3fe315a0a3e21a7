test_that("rotations are those of stats, and leave the fitted values alone", {
  fit <- hetpca(mtcars, 3, scale. = TRUE)
  for (method in c("varimax", "promax")) {
    rotated <- hetpca_rotate(fit, method)
    expected <- unclass(get(method)(t(fit$sdev[1:3] * t(fit$rotation)))$loadings)
    partner <- max.col(abs(cor(rotated$loadings, expected)))
    expected <- expected[, partner]
    expect_equal(abs(rotated$loadings), abs(expected), ignore_attr = TRUE, tolerance = 1e-6)
    expect_equal(unname(colSums(rotated$rotation^2)), rep(1, 3))
    expect_equal(fitted(rotated), fitted(fit))
    expect_equal(cor(rotated$x), rotated$rotated$correlation)
    expect_equal(sum(rotated$sdev^2), 11)
    expect_equal(predict(rotated, mtcars[1:5, ]), rotated$x[1:5, ])
    expect_equal(hetpca_rotate(rotated)$loadings, hetpca_rotate(fit)$loadings)
  }
})

test_that("tied factors are reliable once rotated", {
  set.seed(1)
  truth <- diag(3)[rep(1:3, each = 8), ] / sqrt(8)
  fit <- hetpca(hide(matrix(rnorm(600, sd = 3), 200) %*% t(truth) + rnorm(4800), 0.2), 3)
  expect_true("mixed" %in% hetpca_reliability(fit)$verdict)
  rotated <- hetpca_rotate(fit)
  judged <- hetpca_reliability(rotated)
  expect_equal(judged$verdict, rep("reliable", 3))
  expect_near(judged$recovery, apply(crossprod(truth, rotated$rotation)^2, 2, max), 0.03)
  expect_equal(hetpca_impute(rotated), hetpca_impute(fit))
  expect_equal(unique(hetpca_loadings(rotated)$note), "")
})

test_that("oblimin is GPArotation's", {
  skip_unless_installed("GPArotation", "psych")
  for (fit in list(hetpca(mtcars, 3, scale. = TRUE), hetpca(psych::bfi[1:25], 5))) {
    rotated <- hetpca_rotate(fit, "oblimin")
    theirs <- GPArotation::oblimin(t(fit$sdev[1:fit$rank] * t(fit$rotation)), maxit = 5000)
    partner <- max.col(abs(cor(rotated$loadings, theirs$loadings)))
    expect_near(abs(rotated$loadings), abs(unclass(theirs$loadings)[, partner]), 1e-3)
    expect_near(abs(rotated$rotated$correlation), abs(theirs$Phi[partner, partner]), 1e-3)
    expect_equal(fitted(rotated), fitted(fit))
  }
  expect_equal(hetpca_reliability(rotated, 10)$verdict, rep("reliable", 5))
})
