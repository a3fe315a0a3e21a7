# How far, on each axis, new rows fall short of where training rows of the same kind lie.

# A component's eigenvalue counts as at least this share above any of the noise's, since the
# correction grows without bound as they meet.
least_eigenvalue_gap <- 0.05

# `inward` is the ratio of training rows' to new rows' least-squares scores. Gaps leave the training
# scores at `shrinkage` times theirs.
score_bias <- function(fit, shrinkage, is_plain) {
  if (fit$rank == 0) {
    return(list(inward = numeric(), shrinkage = numeric()))
  }
  inward <- if (is_plain) inward_by_scree(fit) else inward_by_theory(fit)
  list(inward = inward, shrinkage = shrinkage)
}

# For eigenvalue e and the noise's eigenvalues l: 1 + sum(l / (e - l)) / (n - 1) (Lee, Zou and
# Wright, 2010).
inward_by_scree <- function(fit) {
  n <- fit$details$effective_rows
  variance <- (fit$sdev / fit$model$columns$unit)^2
  others <- variance[-seq_len(fit$rank)]
  vapply(pmax(variance[seq_len(fit$rank)], 1e-300), function(value) {
    1 + sum(others / pmax(value - others, least_eigenvalue_gap * value)) / (n - 1)
  }, 1)
}

# A training row of noise level v lies beta / (beta - v) times as far out as a new one.
inward_by_theory <- function(fit) {
  scenario <- fit_scenario(fit)
  scenario$theta[] <- pmax(scenario$theta, 1e-3 * min(scenario$sigma))
  limits <- predict_limits(scenario)
  seen <- drop(scenario$prop * (1 - scenario$missing))
  level <- t(limits$weight) * drop((1 - scenario$missing) * scenario$sigma^2)
  share <- t(t(level) / pmax(limits$beta, limits$alpha, na.rm = TRUE))
  colSums(seen / pmax(1 - share, least_eigenvalue_gap, na.rm = TRUE)) / sum(seen)
}
