# Naive versions that read like the papers, for the fast code to be compared with.

naive_recovery <- function(ratio, theta, sigma, prop, missing = 0, weights = 1) {
  gain <- weights * (1 - missing)^2
  level <- weights * (1 - missing) * sigma^2
  a <- function(x) 1 - ratio * sum(prop * level^2 / (x - level)^2)
  b <- function(x) 1 - ratio * theta^2 * sum(prop * gain / (x - level))
  beta <- uniroot(b, max(level) + c(1e-12, 1e4), tol = 1e-14)$root
  max(0, a(beta) / (beta * ratio * theta^2 * sum(prop * gain / (beta - level)^2)))
}

# One trial on the full matrix. `sigma`, `missing` and `weights` have one value, or one per row.
naive_trial <- function(n, d, theta, sigma = 1, missing = 0, weights = 1, draw = rnorm) {
  k <- length(theta)
  u <- qr.Q(qr(matrix(draw(d * k), d)))
  y <- matrix(draw(n * k), n) %*% (theta * t(u)) + sigma * matrix(draw(n * d), n)
  found <- svd(sqrt(weights) * y * (runif(n * d) >= missing), 0, k)
  c(recovery = colSums(found$v * u)^2, eigenvalue = found$d[seq_len(k)]^2 / n)
}

# The likelihood's own amplitudes, which `fit$theta` corrects.
sample_amplitudes <- function(fit) fit$model$theta * fit$model$columns$unit

# A fit's mean, and the covariance of row i, in scaled units.
naive_row <- function(fit, x, i) {
  loadings <- fit$rotation %*% diag(sample_amplitudes(fit), fit$rank)
  list(
    value = scale(x, fit$center, fit$scale)[i, ],
    covariance = tcrossprod(loadings) + diag((fit$row_sigma[i] * fit$column_sigma)^2)
  )
}

naive_log_likelihood <- function(fit, x) {
  sum(vapply(seq_len(nrow(x)), function(i) {
    row <- naive_row(fit, x, i)
    seen <- !is.na(row$value)
    covariance <- row$covariance[seen, seen, drop = FALSE]
    distance <- sum(row$value[seen] * solve(covariance, row$value[seen]))
    -(determinant(2 * pi * covariance)$modulus[[1]] + distance) / 2
  }, 1))
}

# Each gap's mean under the posterior of its row's scores, given that of the loadings.
naive_completion <- function(fit, x) {
  model <- fit$model
  k <- seq_len(fit$rank)
  size <- ncol(model$mean)
  y <- scale(x, model$columns$center, model$columns$scale * model$columns$unit)
  variance <- (outer(fit$row_sigma, fit$column_sigma) / model$columns$unit)^2
  second_moment <- function(j) {
    upper <- replace(diag(size), upper.tri(diag(size), diag = TRUE), model$covariance[j, ])
    tcrossprod(model$mean[j, ]) + upper + t(upper) - diag(diag(upper))
  }
  for (i in seq_len(nrow(y))) {
    seen <- which(!is.na(y[i, ]))
    gram <- Reduce(`+`, lapply(seen, function(j) second_moment(j) / variance[i, j]))
    right <- crossprod(model$mean[seen, k, drop = FALSE], y[i, seen] / variance[i, seen])
    scores <- solve(model$score_precision + gram[k, k], right - gram[k, size])
    y[i, -seen] <- (model$mean %*% c(scores, 1))[-seen]
  }
  sweep(y, 2, model$mean[, size]) * model$columns$unit
}

# What hetpca() recovers from studies drawn in plain R, with one column per study. Groups are equal.
fitted_recoveries <- function(n, d, theta, sigma = 1, missing = 0, grouped = FALSE, trials = 200) {
  k <- length(theta)
  group <- rep_len(seq_along(sigma), n)
  rbind(replicate(trials, {
    u <- qr.Q(qr(matrix(rnorm(d * k), d)))
    x <- matrix(rnorm(n * k), n) %*% (theta * t(u)) + sigma[group] * rnorm(n * d)
    x[runif(n * d) < missing] <- NA
    fit <- suppressWarnings(suppressMessages(hetpca(x, k, if (grouped) group)))
    colSums(fit$rotation * u, na.rm = TRUE)^2
  }))
}
