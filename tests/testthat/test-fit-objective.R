# With many rows the loadings are nearly certain. The bound is then the likelihood, plus a part that
# a few steps barely change, so its rise must follow that of the full covariance matrices.
test_that("the objective rises as the likelihood does, under every noise setting", {
  set.seed(1)
  groups <- rep(1:3, 200)
  x <- hide(planted(600, 10, c(5, 3), groups^0.5, runif(10, 0.7, 1.4))$x, 0.45)
  for (noise in noise_settings) {
    fit <- hetpca(x, 2, groups, noise)
    expect_equal(as.vector(logLik(fit)), naive_log_likelihood(fit, x))
    # Each of the 30 parameters costs about half the log of its information.
    cost <- naive_log_likelihood(fit, x) - tail(fit$objective, 1)
    expect_gt(cost, 0)
    if (!"row" %in% noise) expect_lt(cost, 30 * log(600))
  }
})

test_that("the fit is a fixed point of the textbook updates", {
  set.seed(2)
  x <- hide(planted(25, 9, c(6, 4))$x, 0.3)
  model <- hetpca(x, 2, converge_tol = 1e-9)$model
  y <- scale(x, model$columns$center, FALSE) / model$columns$unit
  noise <- model$row_prior[1]
  second <- function(j) {
    covariance <- matrix(model$covariance[j, c(1, 2, 4, 2, 3, 5, 4, 5, 6)], 3)
    tcrossprod(model$mean[j, ]) + covariance
  }
  rows <- lapply(1:25, function(i) {
    seen <- which(!is.na(y[i, ]))
    gram <- Reduce(`+`, lapply(seen, second))
    covariance <- solve(model$score_precision + gram[1:2, 1:2] / noise)
    g <- c(covariance %*% (y[i, seen] %*% model$mean[seen, 1:2] - gram[3, 1:2])[1, ] / noise, 1)
    moment <- tcrossprod(g) + rbind(cbind(covariance, 0), 0)
    squares <- sum(y[i, seen]^2) - 2 * sum(y[i, seen] * model$mean[seen, ] %*% g) +
      sum(gram * moment)
    list(g = g, moment = moment, squares = squares)
  })
  expect_equal(sum(sapply(rows, `[[`, "squares")) / sum(!is.na(y)), noise, tolerance = 1e-5)
  prior <- matrix(0, 3, 3)
  prior[1:2, 1:2] <- solve(Reduce(`+`, lapply(1:9, second))[1:2, 1:2] / 9)
  for (j in 1:9) {
    seen <- which(!is.na(y[, j]))
    gram <- Reduce(`+`, lapply(rows[seen], `[[`, "moment"))
    right <- sapply(rows[seen], `[[`, "g") %*% y[seen, j]
    expect_equal(solve(gram / noise + prior, right / noise)[, 1], model$mean[j, ], tolerance = 1e-3)
  }
})

# Only gains are recorded, so a step that lowered the objective would end the fit early instead.
test_that("each further iteration that is allowed raises the objective", {
  for (noise in c("equal", "column")) {
    after <- function(most) {
      quietly(hetpca(survey(0.6), 2, noise = noise, converge_tol = 1e-12, max_iter = most))
    }
    fit <- after(12)
    expect_length(fit$objective, 12)
    expect_true(all(diff(fit$objective) > 0))
  }
})
