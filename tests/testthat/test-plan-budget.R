test_that("in the limit, no purchase on a grid does better", {
  set.seed(1)
  for (case in 1:15) {
    cost <- sample(9, 3)
    sigma <- runif(3, 0.4, 2)
    missing <- runif(3, 0, 0.5)
    available <- sample(c(20, 60, Inf))
    found <- hetpca_budget(300, cost, 10, 1.5, sigma, missing, available, method = "limit")
    expect_lte(sum(found$n * cost), 300)
    expect_true(all(found$n <= available))
    most <- pmin(available, 300 %/% cost)
    grid <- as.matrix(expand.grid(0:most[1], 0:most[2]))
    grid <- cbind(grid, pmin(most[3], (300 - grid %*% cost[1:2]) %/% cost[3]))
    grid <- rbind(found$n, grid[grid[, 3] >= 0, ])
    n <- rowSums(grid)
    recovery <- hetpca_predict(n / 10, 1.5, sigma, grid / n, missing, "optimal")$recovery
    expect_equal(found$recovery, rep(recovery[1], 3))
    expect_near(recovery[1], max(recovery), 1e-4)
  }
})

test_that("several strengths get what is best for the worst recovered", {
  buy <- function(...) hetpca_budget(1200, c(1, 10), 40, c(3, 2.8), c(2, 0.4), ...)
  worst <- function(n) {
    studies <- hetpca_sim(sum(n), 40, c(3, 2.8), c(2, 0.4), n / sum(n), 0, "optimal", 1000)
    min(summary(studies)$mean)
  }
  set.seed(1)
  found <- buy()
  expect_equal(found$component, c(1, 1, 2, 2))
  expect_lte(sum(found$spend[1:2]), 1200)
  expect_near(min(found$recovery), worst(found$n[1:2]), 0.03)
  # Close neighbours need many samples, where the limit asks only for clean ones.
  expect_gt(worst(found$n[1:2]), worst(buy(method = "limit")$n[1:2]) + 0.05)
  expect_output(print(found), "spends 1,200 of 1,200")
  expect_length(drawn(autoplot(found), "GeomCol")$x, 2)
  expect_refused(hetpca_budget(9, 1, 9, cbind(1:2), 1), "one scenario")
})

test_that("the answer is given in words, and a hopeless budget says so", {
  expect_output(print(hetpca_budget(100, c(lab = 2), 10, 1, 1)), "Buy 50 from source \"lab\"")
  expect_message(hetpca_budget(5, 1, 100, 1, 1), "No purchase")
  expect_refused(hetpca_budget(5, 0, 100, 1, 1), "cost")
})

test_that("named values follow their names", {
  buy <- function(...) hetpca_budget(2000, c(a = 10, b = 1), 100, 1, ...)
  expect_equal(buy(c(b = 2, a = 0.5)), buy(c(0.5, 2)))
  expect_refused(buy(c(b = 2, A = 0.5)), "names of `sigma`")
  expect_refused(buy(c(0.5, 2), available = c(b = 100)), "names of `available`")
  named <- hetpca_predict(5, 2, c(a = 1, b = 2), c(b = 0.8, a = 0.2))
  expect_equal(named$recovery, 0.7045, tolerance = 1e-4)
})
