test_that("reported recovery is calibrated against planted truth, with heavy tails too", {
  set.seed(1)
  for (noise in list(rnorm, function(n) rt(n, 5) * sqrt(0.6))) {
    found <- do.call(rbind, replicate(20, simplify = FALSE, {
      drawn <- hetpca_data(150, 60, c(4, 2), sigma = 0)
      fit <- hetpca(hide(drawn$x + noise(9000), 0.3), 2)
      cbind(hetpca_reliability(fit, 30), truth = colSums(fit$rotation * drawn$rotation)^2)
    }))
    # Near the threshold the halves see less than the whole, so the error is on the safe side.
    bias <- tapply(found$recovery - found$truth, found$component, mean)
    expect_lt(mean(abs(bias)), 0.06)
    expect_lt(max(bias), 0.02)
    expect_gt(mean(found$lower <= found$truth & found$truth <= found$upper), 0.8)
  }
})

test_that("the verdicts tell reliable, mixed, weak and noise apart", {
  set.seed(2)
  drawn <- hetpca_data(300, 200, c(9, 5, 5, 1.5), missing = 0.1)
  x <- drawn$x
  fit <- hetpca(x, 5)
  found <- hetpca_reliability(fit)
  expect_equal(found$verdict, c("reliable", "mixed", "mixed", "weak", "noise"))
  expect_equal(found$span, c(NA, "2-3", "2-3", NA, NA))
  expect_gt(min(found$span_recovery[2:3], found$subspace[3]), 0.9)
  expect_equal(c(found$recovery[5], found$lower[5]), c(0, 0))
  actual <- colSums(fit$rotation[, 1:4] * drawn$rotation)^2
  expect_gte(sum(found$lower[1:4] <= actual & actual <= found$upper[1:4]), 3)
  formula <- hetpca_predict(1.5, fit$theta, fit$row_sigma[1], missing = mean(is.na(x)))
  expect_equal(found$model_recovery, formula$recovery)
  expect_output(print(found), "Components 2 and 3 are mixed")
  expect_length(capture.output(print(found[1, ])), 1)
})

test_that("noise is reported as noise, and so is a noisy row's component", {
  set.seed(3)
  x <- hide(matrix(rnorm(150 * 50), 150), 0.2)
  expect_equal(hetpca_reliability(hetpca(x, 2))$verdict, c("noise", "noise"))
  x[1, ] <- 10 * x[1, ]
  expect_equal(hetpca_reliability(hetpca(x, 1))$verdict, "noise")
})

test_that("resampling keeps each group's share", {
  set.seed(4)
  # Only the two clean rows show the component, and each half must get one of them.
  x <- rbind(outer(c(6, -6), rep(1, 30)) + rnorm(60, sd = 0.1), matrix(rnorm(1200), 40))
  fit <- hetpca(x, 1, rep(1:2, c(2, 40)), noise = "equal", center = FALSE)
  refits <- refit_agreements(fit, training_problem(fit, 1), 30, 1)
  expect_gt(min(refits$whole$own, refits$halves$own), 0.9)
  # With four clean rows, so must each quarter.
  fit <- hetpca(rbind(x[1:2, ], x), 1, rep(1:2, c(4, 40)), noise = "equal", center = FALSE)
  refits <- refit_agreements(fit, training_problem(fit, 1), 30, 1)
  expect_gt(min(sapply(refits, `[[`, "own")), 0.9)
})

test_that("columns that a resample empties or makes constant are no error", {
  x <- cbind(survey(), rare = c(1, rep(0, 89)), seldom = c(1, 2, rep(NA, 88)))
  found <- hetpca_reliability(hetpca(x, 2, scale. = TRUE))
  expect_true(all(found$recovery > 0.5))
})

test_that("the seed fixes the result, and threads and units do not change it", {
  fit <- hetpca(survey(), 2)
  found <- hetpca_reliability(fit, 10, threads = 1)
  expect_identical(hetpca_reliability(fit, 10, threads = 2), found)
  expect_equal(hetpca_reliability(hetpca(survey() * 1e100, 2), 10), found, tolerance = 1e-5)
  expect_false(identical(hetpca_reliability(fit, 10, seed = 2), found))
  expect_refused(hetpca_reliability(prcomp(USArrests)), "hetpca")
  expect_refused(hetpca_reliability(fit, 1), "replicates")
})

test_that("a component that wild rows push out of order is not reported as recovered", {
  set.seed(5)
  drawn <- hetpca_data(200, 60, 5)
  x <- drawn$x
  x[1:2, ] <- 20 * rbind(x[1, ], x[2, ] / 1.2)
  fit <- hetpca(x, 3)
  expect_gt(sum(fit$rotation[, 3] * drawn$rotation)^2, 0.5)
  found <- hetpca_reliability(fit)
  expect_equal(found$verdict, c("noise", "noise", "weak"))
  expect_equal(found$recovery, c(0, 0, 0))
  expect_output(print(found), "Component 3 is real, but pushed out of order")
  expect_match(capture_messages(hetpca_forecast(fit, 400))[2], "Component 3 came behind")
  expect_equal(hetpca_reliability(hetpca(x, 1, noise = "row"))$verdict, "reliable")
})

test_that("a noisy column's component is noise, but repeats, so later ones keep their place", {
  set.seed(6)
  x <- cbind(hetpca_data(200, 60, 5)$x, rnorm(200, sd = 20))
  expect_equal(hetpca_reliability(hetpca(x, 2))$verdict, c("noise", "reliable"))
})

test_that("groups of one row each are resampled as if there were none", {
  x <- survey()
  expect_equal(
    hetpca_reliability(hetpca(x, 2, 1:90, "equal"), 10), hetpca_reliability(hetpca(x, 2), 10)
  )
})

test_that("the fall in the odds of error from quarters to halves is extended, within 1 and 3", {
  extend <- function(quarters, halves) {
    agree <- function(odds) 1 / (1 + odds)^2
    from_halves(agree(halves), agree(halves), agree(quarters))
  }
  expect_equal(extend(0.6, 0.3), 1 / 1.15)
  expect_equal(extend(Inf, 0.3), 1 / 1.1)
  expect_equal(extend(0.2, 0.3), 1 / 1.3)
  expect_equal(c(extend(0, 0), extend(Inf, Inf)), c(1, 0))
})

test_that("a subject's rows stay together", {
  set.seed(7)
  id <- rep(1:60, 4)
  found <- rowMeans(replicate(10, {
    drawn <- planted(60, 40, 2)
    x <- unname(drawn$x[id, ]) + rnorm(9600, sd = 0.2)
    judge <- function(...) hetpca_reliability(hetpca(x, 1, ...), 20)$recovery
    c(span(hetpca(x, 1)$rotation, drawn$axes), judge(subjects = id), judge())
  }))
  expect_near(found[2], found[1], 0.07)
  expect_gt(found[3], found[1] + 0.12)
})

test_that("wide data give the same answer from their principal coordinates", {
  set.seed(8)
  x <- planted(24, 200, c(12, 8))$x
  # An error of 0 takes the general path.
  direct <- hetpca_reliability(hetpca(x, 2, se = 0), 10)
  expect_near(hetpca_reliability(hetpca(x, 2), 10)$recovery, direct$recovery, 0.01)
})

test_that("a verdict that the seed could change is called borderline", {
  set.seed(9)
  for (draw in 1:4) {
    fit <- hetpca(planted(50, 10, c(2.4, 1.4))$x, 2)
    judged <- lapply(1:5, function(seed) hetpca_reliability(fit, seed = seed))
    firm <- unlist(lapply(judged, function(x) x$verdict[1][!x$borderline[1]]))
    expect_lte(length(unique(firm)), 1)
  }
})

test_that("only a fit with low gaps says that its reliability rests on a normal tail", {
  set.seed(1)
  x <- planted(120, 20, 6)$x
  x[x < -2] <- NA
  shown <- function(...) {
    paste(capture.output(hetpca_reliability(quietly(hetpca(x, 1, ...)), 4)), collapse = " ")
  }
  expect_match(shown(limit = -2), "normal tail")
  expect_match(shown(gaps = "low"), "normal tail")
  expect_no_match(shown(), "normal tail")
})

test_that("blocks that share no column are not judged, unless one is nearly all", {
  set.seed(21)
  x <- planted(120, 60, 6)$x
  split_at <- function(column) replace(x, (row(x) <= 100) != (col(x) <= column), NA)
  expect_refused(hetpca_reliability(quietly(hetpca(split_at(30), 1))), "2 blocks")
  expect_gt(hetpca_reliability(quietly(hetpca(split_at(58), 1)), 5)$recovery, 0.8)
})
