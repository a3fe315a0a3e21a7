by_limit <- function(...) hetpca_plan(..., method = "limit")

test_that("by the limit, each unknown matches its closed form", {
  # R = (c S^2 - 1) / (S + c S^2), for S = (1 - m) theta^2.
  snr <- 0.7 * 4
  n <- 200 * (1 + 0.8 * snr) / (0.2 * snr^2)
  expect_equal(by_limit(d = 200, theta = 2, missing = 0.3, recovery = 0.8)$n, ceiling(n))
  least <- max(Re(polyroot(c(-1, -0.8, 5 * 0.2))))
  expect_equal(by_limit(1000, 200, recovery = 0.8)$theta, sqrt(least))
  expect_equal(by_limit(1000, 200, 2, missing = NULL, recovery = 0.8)$missing, 1 - least / 4)
  expect_equal(by_limit(1000, 200, 2)$recovery, 79 / 84)
})

test_that("a planned study reaches its target in simulation", {
  set.seed(1)
  setting <- list(d = 300, theta = 1.5, sigma = c(0.7, 2), prop = c(0.3, 0.7), weights = "optimal")
  plan <- do.call(by_limit, c(setting, recovery = 0.75))
  expect_near(mean(do.call(hetpca_sim, c(setting, n = plan$n))$recovery), 0.75, 0.015)
  expect_output(print(plan), "you need .* samples")
})

test_that("a target out of reach says what can be reached", {
  expect_refused(by_limit(100, 100, 2, missing = NULL, recovery = 0.9), "most that can is 0.75")
  expect_refused(by_limit(d = 100, theta = 0, recovery = 0.5), "cannot be reached")
  expect_refused(by_limit(d = 100, theta = 1), "Exactly one")
})

test_that("without noise the answer is a limit, and says so", {
  plan <- by_limit(100, 200, sigma = 0, recovery = 0.9)
  expect_equal(c(plan$theta, plan$achieved), c(0, 1))
  expect_output(print(plan), "any signal above 0")
  expect_output(print(by_limit(100, 200, 2, 0, missing = NULL, recovery = 0.9)), "below 100%")
})

test_that("a plan by the limit says that it is a best case, and why it may mislead", {
  printed <- function(...) paste(capture.output(print(by_limit(...))), collapse = " ")
  sound <- printed(d = 1000, theta = c(4, 2), missing = 0.2, recovery = 0.8)
  expect_match(sound, "best case")
  expect_false(grepl("finite", sound))
  expect_match(printed(d = 1000, theta = c(2, 5, 1.98), recovery = 0.8), "strength mix.*finite")
  expect_match(printed(1000, 200, sqrt(20), missing = 0.95), "gaps among few.*finite")
  expect_match(printed(1000, 1000, 1.02), "threshold.*finite")
  expect_match(printed(d = 25, theta = 2, recovery = 0.9), "small studies.*finite")
  # Separate scenarios are not neighbours.
  expect_false(grepl("finite", printed(d = 1000, theta = cbind(c(2, 1.98)), recovery = 0.8)))
})
