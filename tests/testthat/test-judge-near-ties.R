test_that("the laws of the turn agree with simulated gaps", {
  set.seed(1)
  noise <- complex(real = rnorm(2e5), imaginary = rnorm(2e5))
  turn <- function(point) sin(Arg(point) / 2)^2
  for (gap in c(0, 1, 3)) expect_near(turn_at_gap(gap), mean(turn(gap + noise)), 0.003)
  expect_near(seen_gap(turn_at_gap(c(0.3, 2, 20))), c(0.3, 2, 20), 0.01)
  # Gaps spread over 8 standard errors, and ties as likely as 2 of them.
  seen <- pmax(runif(2e5, -2, 8), 0) + noise
  for (gap in 1:3) {
    expect_near(turn_given_gap(gap, 2), mean(turn(seen[abs(Mod(seen) - gap) < 0.1])), 0.012)
  }
})

test_that("nearly tied components are reported near their truth, whether or not both are fitted", {
  set.seed(2)
  found <- replicate(25, {
    x <- planted(100, 10, c(10, 9.4))$x
    vapply(1:2, function(rank) {
      fit <- hetpca(x, rank)
      estimate_recovery(refit_agreements(fit, training_problem(fit, 1), 30, 1))$recovery[1]
    }, 1)
  })
  truth <- mean(replicate(500, naive_trial(100, 10, c(10, 9.4))[1]))
  expect_near(rowMeans(found), truth, 0.06)
})

test_that("a clear gap needs no allowance", {
  set.seed(3)
  fit <- hetpca(planted(300, 20, c(10, 5))$x, 2)
  expect_near(refit_agreements(fit, training_problem(fit, 1), 30, 1)$whole$allowance, 1, 0.002)
})
