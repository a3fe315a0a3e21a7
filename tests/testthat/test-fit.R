expect_matches_prcomp <- function(x, rank, ...) {
  fit <- hetpca(x, rank, ...)
  plain <- prcomp(x, rank. = rank, ...)
  signs <- sign(colSums(fit$rotation * plain$rotation))
  expect_equal(t(signs * t(fit$rotation)), plain$rotation, tolerance = 1e-7)
  expect_equal(t(signs * t(fit$x)), plain$x, tolerance = 1e-7)
  expect_equal(fit$sdev[1:rank], plain$sdev[1:rank])
  expect_equal(sum(fit$sdev^2), sum(plain$sdev^2))
  expect_equal(fit[c("center", "scale")], unclass(plain)[c("center", "scale")])
}

test_that("complete data with equal noise give prcomp()'s answer", {
  set.seed(1)
  expect_matches_prcomp(USArrests, 3, scale. = TRUE)
  expect_matches_prcomp(mtcars, 4, center = FALSE)
  expect_matches_prcomp(state.x77, 7)
  for (shape in list(c(301, 37, 5), c(23, 530, 3), c(90, 70, 20), c(3, 2, 1), c(7, 9, 6))) {
    x <- matrix(rnorm(shape[1] * shape[2]), shape[1])
    expect_matches_prcomp(x, shape[3])
    for (path in narrower_paths) with_vector_path(path, expect_matches_prcomp(x, shape[3]))
  }
})

test_that("every copy of a repeated eigenvalue is found", {
  set.seed(2)
  x <- poly(1:200, 20) %*% diag(c(5, 5, 5, 5, 4, runif(15)))
  x <- cbind(x, x[, 6:20] / 2, x[, 6:20] / 3)
  expect_equal(hetpca(x, 5)$sdev[1:5], prcomp(x)$sdev[1:5])
})

test_that("the likelihood and the scores are those of a row at a time", {
  groups <- rep(1:3, 30)
  for (x in list(survey(), survey(0.8, d = 60))) {
    for (noise in noise_settings) {
      fit <- hetpca(x, 2, groups, noise)
      expect_true(fit$converged)
      expect_equal(as.vector(logLik(fit)), naive_log_likelihood(fit, x))
      expect_equal(unname(fit$x), unname(naive_completion(fit, x) %*% fit$rotation))
    }
  }
})

test_that("with many rows, a general optimiser can barely improve on the likelihood", {
  x <- survey(n = 400, d = 5)
  x <- x[rowSums(!is.na(x)) > 0, ]
  fit <- hetpca(x, 1, converge_tol = 1e-8)
  # A row's covariance is s^2 (I + w w'), whose inverse and determinant have closed forms.
  likelihood <- function(p) {
    w <- p[1:5] / p[11]
    z <- replace(sweep(x, 2, p[6:10]) / p[11], is.na(x), 0)
    gain <- 1 + (!is.na(x)) %*% w^2
    -(sum(!is.na(x)) * log(2 * pi * p[11]^2) + sum(z^2) + sum(log(gain) - (z %*% w)^2 / gain)) / 2
  }
  start <- c(fit$rotation * fit$theta, fit$center, fit$row_sigma[1]) + 0.1
  best <- optim(start, likelihood, method = "BFGS", control = list(fnscale = -1))
  expect_near(best$value, logLik(fit), 0.05)
})

test_that("weighting reaches the optimal limit, and 90% may be missing", {
  set.seed(3)
  two <- hetpca_data(2000, 500, sqrt(c(8, 6, 4)), sqrt(c(0.25, 6)), c(0.2, 0.8), 0.5)
  fit <- hetpca(two$x, 3, two$groups)
  expect_gt(overlap(fit$rotation, two$rotation), 0.88)
  expect_equal(range(fit$row_sigma), sqrt(c(0.25, 6)), tolerance = 0.02)
  sparse <- hetpca_data(2000, 500, sqrt(c(40, 25, 15)), missing = 0.9)
  expect_gt(overlap(hetpca(sparse$x, 3)$rotation, sparse$rotation), 0.82)
})

test_that("free noise levels do as well as PCA that is told them", {
  set.seed(4)
  signal <- hetpca_data(400, 120, sqrt(c(12, 8, 5)), sigma = 0)
  rows <- exp(rnorm(400, sd = 0.6))
  columns <- exp(rnorm(120, sd = 0.6))
  x <- hide(signal$x + outer(rows, columns) * rnorm(48000), 0.3)
  told <- columns * svd(replace(x, is.na(x), 0) / outer(rows, columns), 0, 3)$v
  fit <- hetpca(x, 3, noise = c("row", "column"))
  expect_gt(overlap(fit$rotation, signal$rotation), overlap(qr.Q(qr(told)), signal$rotation) - 0.02)
  expect_gt(min(cor(fit$row_sigma, rows), cor(fit$column_sigma, columns)), 0.97)
})

test_that("threads, paths, units and the order of rows and columns change nothing", {
  set.seed(5)
  for (noise in noise_settings) {
    shape <- sample(c(40, 600))
    x <- hetpca_data(shape[1], shape[2], c(12, 8), missing = sample(c(0.3, 0.8), 1))$x
    groups <- rep_len(1:2, nrow(x))
    fit <- hetpca(x, 2, groups, noise, threads = 1)
    expect_identical(hetpca(x, 2, groups, noise, threads = 2), fit)
    # The paths round differently, so they meet only once both have converged.
    converged <- function() hetpca(x, 2, groups, noise, converge_tol = 1e-8)$rotation
    for (path in narrower_paths) expect_near(with_vector_path(path, converged()), converged(), 1e-4)
    i <- sample(nrow(x))
    j <- sample(ncol(x))
    moved <- hetpca(1e-9 * x[i, j] + 1e-5, 2, groups[i], noise)
    # A prior is fixed before the fit has converged, so it keeps a trace of the start. That shows
    # only when a column's variance rests on a handful of values.
    few_values <- "column" %in% noise && mean(colSums(!is.na(x))) < 10
    expect_near(moved$rotation, fit$rotation[j, ], if (few_values) 5e-3 else 1e-4)
    expect_equal(1e9 * moved$sdev, fit$sdev, tolerance = 1e-3)
  }
})

test_that("a fit leaves the random stream alone", {
  x <- survey()
  set.seed(6)
  before <- get(".Random.seed")
  suppressMessages(hetpca_forecast(hetpca(x), n = 100))
  expect_identical(get(".Random.seed"), before)
})

test_that("not converging warns and says what to do", {
  fit <- NULL
  expect_caution(fit <- hetpca(survey(0.5), 3, max_iter = 2), "max_iter")
  expect_false(fit$converged)
})

test_that("the formula interface keeps rows with gaps", {
  fit <- hetpca(~ . - Day, airquality, rank. = 2, groups = "Month", scale. = TRUE)
  expect_equal(fit$x, hetpca(airquality[1:4], 2, airquality$Month, scale. = TRUE)$x)
  expect_equal(predict(fit, airquality[1:5]), fit$x)
  logged <- hetpca(~ log(Ozone) + Wind + Temp, airquality, rank. = 1)
  expect_equal(predict(logged, airquality), logged$x)
  expect_refused(hetpca(Ozone ~ ., airquality), "response")
})

test_that("bad arguments are refused", {
  x <- survey()
  for (rank in list(0, -1, 1.5, 12, NA)) expect_refused(hetpca(x, rank), "from 1 to 11")
  expect_refused(hetpca(x, 2, noise = c("row", "group")), "noise")
  expect_refused(hetpca(x, 2, noise = "group"), "groups")
  expect_refused(hetpca(x, 2, groups = 1:3), "groups")
  expect_refused(hetpca(x, 2, groups = c(NA, rep(1, 89))), "no label for row 1")
  expect_refused(hetpca(x, 2, centre = TRUE), "centre = TRUE")
})

test_that("components that are too weak to find do not stall the fit at a saddle", {
  set.seed(8)
  steps <- replicate(10, {
    x <- hetpca_data(100, 2000, c(6, 3, 2), missing = 0.5)$x
    length(hetpca(x, 5)$objective)
  })
  expect_lt(max(steps), 250)
})
