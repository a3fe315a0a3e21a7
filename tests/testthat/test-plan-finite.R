test_that("the mean study that hetpca() fits reaches the target, as often as the plan says", {
  set.seed(1)
  check <- function(model, weights = "uniform") {
    plan <- do.call(hetpca_plan, c(model, recovery = 0.85, weights = weights, trials = 500))
    last <- nrow(plan)
    model$grouped <- weights != "uniform"
    seen <- do.call(fitted_recoveries, c(model, n = plan$n[last], trials = 100))[last, ]
    expect_near(mean(seen), 0.85, 0.01 + 3 * sd(seen) / 10)
    expect_near(mean(seen >= 0.85), plan$chance[last], 0.15)
  }
  # Whole data sets, the exact sampler, and the stand-in.
  check(list(d = 20, theta = 3, missing = 0.8))
  check(list(d = 30, theta = c(4, 3)))
  check(list(d = 80, theta = 3, sigma = c(1, 3), missing = 0.4), "inverse")
})

test_that("a plan is the least whole number of samples", {
  # Two samples leave one after centring, which recovers 0.85 here, and three recover 0.95.
  plan <- hetpca_plan(d = 10, theta = 20, recovery = 0.9)
  expect_equal(plan$n, 3)
  set.seed(1)
  naive <- replicate(2000, naive_trial(2, 10, 20)[[1]])
  expect_near(c(plan$achieved, plan$chance), c(mean(naive), mean(naive >= 0.9)), 0.025)
  expect_output(print(plan), "you need 3 samples.*of studies reach.*assurance")
})

test_that("each unknown leads back to the target", {
  known <- list(n = 400, d = 100, theta = 2, missing = 0.2, recovery = 0.8)
  for (unknown in c("theta", "missing")) {
    plan <- do.call(hetpca_plan, replace(known, unknown, list(NULL)))
    expect_near(do.call(hetpca_plan, plan[setdiff(names(known), "recovery")])$recovery, 0.8, 0.005)
  }
})

test_that("a plan repeats on any number of threads, and leaves R's stream alone", {
  plan <- function(threads) {
    hetpca_plan(d = 20, theta = 2, missing = 0.1, recovery = 0.8, trials = 50, threads = threads)
  }
  set.seed(1)
  before <- .Random.seed
  expect_identical(plan(1), plan(2))
  expect_identical(.Random.seed, before)
})

test_that("a huge plan meets the limit, and one that cannot be simulated whole says so", {
  huge <- list(d = 1e9, theta = c(3, 2), sigma = 1:2, missing = 0.5, recovery = 0.8, trials = 100)
  expect_near(do.call(hetpca_plan, huge)$limit, 0.8, 1e-3)
  wide <- hetpca_plan(16, 1e5, 300, missing = 0.4, trials = 10)
  expect_output(print(wide), "approximate")
  set.seed(1)
  # So many variables matter only through theta^2 / d.
  seen <- fitted_recoveries(16, 2000, 300 * sqrt(0.02), missing = 0.4, trials = 30)
  expect_near(wide$recovery, mean(seen), 0.04)
})

test_that("a study that cannot be fitted, or a target out of reach, is refused", {
  expect_refused(hetpca_plan(2, 10, c(3, 2)), "`n` must be at least 3")
  expect_refused(hetpca_plan(d = 1, theta = c(3, 2), recovery = 0.5), "`d` must be at least 2")
  expect_refused(hetpca_plan(d = 99, theta = 1:31, recovery = 0.5), "limit of 30")
  expect_refused(hetpca_plan(100, 100, 2, missing = NULL, recovery = 0.9), "reaches about 0.7")
  expect_refused(hetpca_plan(d = 100, theta = 0, recovery = 0.5), "cannot be reached")
})

test_that("a rare, precise group is planned in whole rows, and the plan says how many", {
  plan <- function(...) {
    hetpca_plan(
      d = 50, theta = 2, sigma = c(3, 0.1), prop = c(0.99, 0.01), recovery = 0.9,
      weights = "optimal", ...
    )
  }
  # Fresh fits give 0.79 with three such rows, and 0.92 with four.
  expect_output(print(plan()), "400 samples. That is 396 in group 1 and 4 in")
  expect_true(plan(assurance = 0.8)$n %in% c(400, 500))
})

test_that("a series too short to leave a row after its mean recovers nothing", {
  plan <- hetpca_plan(
    2:4, 1e6, 5, c(0.5, 5), c(0.999, 0.001), 0.95, weights = "optimal", autocorrelation = 0.5
  )
  expect_lt(max(plan$recovery), 0.01)
})
