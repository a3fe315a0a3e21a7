test_that("the planned variants deliver the scores' recovery", {
  set.seed(1)
  plan <- hetpca_plan(40, NULL, fst = 0.02, recovery = 0.7, target = "scores")
  side <- rep(c(-1, 1), 20)
  delivered <- replicate(60, {
    p <- runif(plan$d, 0.2, 0.8)
    shift <- outer(side, rnorm(plan$d, sd = sqrt(0.01 * p * (1 - p))))
    x <- matrix(rbinom(40 * plan$d, 2, pmin(pmax(rep(p, each = 40) + shift, 0), 1)), 40)
    cor(prcomp(x, scale. = TRUE, rank. = 1)$x, side)^2
  })
  expect_near(mean(delivered), 0.7, 0.05)
  expect_equal(plan$theta, sqrt(plan$d * 0.02))
  expect_output(print(plan), "score recovery of 0.7, you need [0-9,]+ independent")
  expect_true("Score recovery" %in% written(autoplot(plan)))
})

test_that("scores of any data are planned, by simulation and by the limit", {
  set.seed(2)
  simulated <- replicate(
    200, with(hetpca_data(100, 50, c(4, 2)), diag(cor(prcomp(x)$x[, 1:2], scores))^2)
  )
  expect_near(hetpca_plan(100, 50, c(4, 2), target = "scores")$recovery, rowMeans(simulated), 0.02)
  # (1 - d / (n theta^4)) / (1 + 1 / theta^2) is 0.8 at d = 900.
  expect_near(
    hetpca_plan(100, NULL, 3, recovery = 0.8, target = "scores", method = "limit")$d, 899.5, 0.6
  )
  grouped <- hetpca_plan(100, 50, 3, 1:2, target = "scores")
  expect_equal(grouped$recovery, hetpca_predict(2, 3, 1:2)$score_recovery)
  expect_refused(hetpca_plan(d = 100, theta = 1, recovery = 0.8, target = "scores"), "own noise")
  expect_refused(hetpca_plan(100, NULL, 3, recovery = 0.8), "only with `target")
  expect_refused(hetpca_plan(100, 50, 3, fst = 0.1), "only one")
})
