# How far, on each axis, new rows fall short of where training rows of the same kind lie.

# A component's eigenvalue counts as at least this share above any of the noise's, since the
# correction grows without bound as they meet.
least_eigenvalue_gap <- 0.05

# `inward` is the ratio of training rows' to new rows' scores, for eigenvalue e and the noise's
# eigenvalues l: 1 + sum(l / (e - l)) / (n - 1) (Lee, Zou and Wright, 2010). Gaps act as noise, and
# leave the training scores shrunk by `shrinkage`.
score_pull <- function(fit) {
  if (fit$rank == 0) {
    return(list(inward = numeric(), shrinkage = numeric()))
  }
  model <- fit$model
  unit <- model$columns$unit
  n <- nobs.hetpca(fit)
  d <- length(model$columns$active)
  seen <- sum(fit$details$row_count) / n / d
  level <- fit$row_sigma * root_mean_square(fit$column_sigma[model$columns$active]) / unit
  # The fit weights rows and columns, so the theory applies to data of evened noise.
  noise <- 1 / mean(level^-2, na.rm = TRUE) / seen * n / (n - 1)
  evened <- colSums(model$rotation^2 * mean(model$column_variance) / model$column_variance)
  signal <- model$theta^2 * n / (n - 1)
  places <- min(n - 1, d) - fit$rank
  others <- if (identical(fit$spec$noise, new_noise())) {
    utils::head((fit$sdev[-seq_len(fit$rank)] / unit)^2, places) / seen
  } else {
    rep(noise * (d - fit$rank) / places, places)
  }
  inward <- vapply(signal * evened + noise, function(value) {
    1 + sum(others / pmax(value - others, least_eigenvalue_gap * value)) / (n - 1)
  }, 1)
  spread <- sqrt(colSums((fit$x / unit)^2, na.rm = TRUE) / (n - 1))
  shrinkage <- if (seen == 1) 1 else pmin(unname(spread) / sqrt(signal + noise / evened), 1)
  list(inward = inward, shrinkage = rep_len(shrinkage, fit$rank))
}
