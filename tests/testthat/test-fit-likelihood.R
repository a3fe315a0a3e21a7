# A rank-1 fit's log-likelihood, by quadrature over the score. `density` takes a row's values, their
# means given the score, and the noise's standard deviation.
by_quadrature <- function(fit, x, density) {
  z <- seq(-6, 6, by = 0.02)
  means <- fit$center + outer(drop(fit$rotation) * sample_amplitudes(fit), z)
  sum(apply(x, 1, function(row) {
    log(0.02 * sum(dnorm(z) * apply(density(row + 0 * means, means, fit$row_sigma[1]), 2, prod)))
  }))
}

expect_tight_bound <- function(fit, exact, rows) {
  expect_lt(as.vector(logLik(fit)), exact + 1e-6)
  expect_gt(as.vector(logLik(fit)), exact - 0.2 * rows)
}

test_that("censored columns with no component get survreg()'s estimates and likelihood", {
  skip_if_not_installed("survival")
  set.seed(2)
  dose <- rnorm(2000)
  full <- 1 + outer(dose, c(1, -0.5, 0.2)) + rnorm(6000, sd = rep(c(1, 0.7, 1.3), each = 2000))
  x <- replace(full, full < 0.5, NA)
  fit <- quietly(hetpca(x, noise = "column", limit = 0.5, covariates = dose, robust = FALSE))
  tobits <- lapply(1:3, function(j) {
    seen <- survival::Surv(pmax(full[, j], 0.5), !is.na(x[, j]), type = "left")
    survival::survreg(seen ~ dose, dist = "gaussian")
  })
  expect_equal(fit$rank, 0)
  expect_near(coef(fit), sapply(tobits, coef), 0.01)
  expect_near(fit$column_sigma, sapply(tobits, `[[`, "scale"), 0.01)
  expect_near(as.vector(logLik(fit)), sum(sapply(tobits, logLik)), 0.1)
})

test_that("the likelihoods of limits and wild cells are tight lower bounds", {
  set.seed(2)
  full <- planted(200, 10, 3)$x
  x <- replace(full, full < -0.7, NA)
  fit <- hetpca(x, 1, limit = -0.7)
  censored <- function(x, mean, sd) ifelse(is.na(x), pnorm(-0.7, mean, sd), dnorm(x, mean, sd))
  expect_tight_bound(fit, by_quadrature(fit, x, censored), 200)

  x <- spoil(full, 0.02)$x
  fit <- hetpca(x, 1, robust = TRUE)
  share <- fit$model$cells$wild_share
  least <- sqrt(fit$model$cells$wild_variance) * fit$model$columns$unit
  mixture <- function(x, mean, sd) {
    sd <- pmax(sd, least)
    ((1 - share) * dt((x - mean) / sd, 10) + share * dcauchy((x - mean) / sd, scale = 10)) / sd
  }
  expect_tight_bound(fit, by_quadrature(fit, x, mixture), 200)
})

test_that("the likelihood of low gaps is that of the detection curve", {
  set.seed(3)
  full <- planted(200, 10, 3)$x
  x <- replace(full, full + rnorm(2000) < -1, NA)
  x <- x[rowSums(!is.na(x)) > 0, ]
  fit <- hetpca(x, 1, gaps = "low")
  curve <- fit$model$cells
  slope <- curve$slope / curve$width
  probit <- function(x) curve$mean_level + slope * (x - curve$center)
  selected <- function(x, mean, sd) {
    lost <- pnorm(-probit(mean) / sqrt(1 + (slope * sd)^2))
    ifelse(is.na(x), lost, dnorm(x, mean, sd) * pnorm(probit(x)))
  }
  # The fit also has a level for each row, which these data lack.
  expect_equal(as.vector(logLik(fit)), by_quadrature(fit, x, selected), tolerance = 0.01)
})
