# Studies drawn and analysed by the papers' PCA in plain R, apart from the package's simulators.
share_succeeding <- function(n, d, theta, missing, recovery, component = 1) {
  mean(replicate(1000, {
    axes <- qr.Q(qr(matrix(rnorm(d * length(theta)), d)))
    x <- matrix(rnorm(n * length(theta)), n) %*% (theta * t(axes)) + rnorm(n * d)
    x[runif(n * d) < missing] <- 0
    sum(eigen(crossprod(x), TRUE)$vectors[, component] * axes[, component])^2 >= recovery
  }))
}

test_that("the assured share of studies succeeds, whichever is unknown", {
  set.seed(1)
  known <- list(n = 150, d = 12, theta = 2, missing = 0.2, recovery = 0.9)
  for (unknown in c("n", "theta", "missing", "recovery")) {
    asked <- replace(known, unknown, list(NULL))
    plan <- do.call(hetpca_plan, c(asked, assurance = 0.8, method = "limit"))
    expect_near(do.call(share_succeeding, plan[names(known)]), 0.8, 0.05)
    expect_output(print(plan), "80% of studies")
  }
})

test_that("each component is planned beside its neighbour", {
  set.seed(1)
  plan <- hetpca_plan(d = 10, theta = c(2, 1.6), recovery = 0.85, assurance = 0.9)
  for (k in 1:2) expect_near(share_succeeding(plan$n[k], 10, c(2, 1.6), 0, 0.85, k), 0.9, 0.04)
})

test_that("half of very large studies reach the limit, and more assurance takes more samples", {
  set.seed(1)
  setting <- list(d = 1e6, theta = 1.5, sigma = c(0.7, 2), weights = c(3, 1), recovery = 0.75)
  plan <- do.call(hetpca_plan, c(setting, list(assurance = c(0.5, 0.95), trials = 400)))
  expect_equal(plan$n[1], do.call(hetpca_plan, c(setting, method = "limit"))$n, tolerance = 1e-3)
  expect_gt(plan$n[2], plan$n[1])
  expect_equal(drawn(autoplot(plan), "GeomLine")$x, c(0.5, 0.95))
})

test_that("the search stops at the fewest samples that can be fitted, or at no signal", {
  expect_equal(hetpca_plan(d = 50, theta = 2, sigma = 0, recovery = 0.9, assurance = 0.8)$n, 2)
  rare <- hetpca_plan(NULL, 50, 100, 1:2, c(0.95, 0.05), 0, 0.5, assurance = 0.8, trials = 100)
  expect_equal(rare$n, 2)
  expect_output(print(hetpca_plan(9, 9, sigma = 0, recovery = 0.9, assurance = 0.8)), "any signal")
})

test_that("an assurance out of reach says what can be reached", {
  set.seed(1)
  assured <- function(...) hetpca_plan(..., assurance = 0.8, trials = 100)
  expect_refused(assured(100, 100, 2, missing = NULL, recovery = 0.9), "reaches about 0\\.[67]")
  expect_refused(assured(10, 10, missing = 0.7, recovery = 0.95), "with any signal")
  expect_refused(assured(d = 10, theta = c(2, 2), recovery = 0.9), "equal strength")
})

test_that("a bad assurance or trials is refused", {
  for (bad in list(0, 1, 80, NA, "high")) {
    expect_refused(hetpca_plan(100, 20, 2, assurance = bad), "`assurance` must be")
  }
  expect_refused(hetpca_plan(100, 20, 2, assurance = 0.8, trials = 2), "`trials` must be")
  expect_refused(hetpca_plan(100, 20, 2, trials = 100, method = "limit"), "only with")
})
