# How right the scores are. They err by the noise of each row's own cells, which more rows do not
# remove, and by mixing with other components' scores, which more columns do not.

# The squared correlation of each component's scores with the true ones. `whole` holds the halves'
# agreements with the fit, and `real` says which components stand above the noise.
score_recovery <- function(fit, problem, whole, real) {
  if (fit$rank == 0) {
    return(numeric())
  }
  if (are_genotypes(fit$spec)) {
    return(genome_score_recovery(fit, problem))
  }
  if (has_tables(fit)) {
    return(tables_score_recovery(fit, whole, real))
  }
  plain <- unrotated(fit)
  own <- own_rows_model(plain)
  rows <- training_rows(plain, threads = problem$threads)
  weights <- (fit$weights %||% rep(1, nrow(fit$x)))[rows$used]
  mean_of <- function(values) colSums(weights * values) / sum(weights)
  signal <- posterior_signal(plain, own$model, rows, problem$threads)
  scores <- plain$x[rows$used, , drop = FALSE] / fit$model$columns$unit
  # The posterior mean follows the truth best, and all that the scores share with it is theirs.
  as_best <- mean_of(scores * signal$mean)^2 / mean_of(scores^2) / mean_of(signal$mean^2)
  by_axis <- own$firm * (1 - mean_of(signal$unknown)) * pmax(as_best, 0, na.rm = TRUE)
  by_axis <- by_axis * unmixed_with_unfitted(plain, problem)
  turn <- solve(score_turn(plain), score_turn(fit))^2
  seen <- mean_of(scores^2)
  true <- (plain$theta / fit$model$columns$unit)^2
  by_factor <- (sqrt(by_axis * seen * true) %*% turn)^2 / (seen %*% turn) / (true %*% turn)
  pmin(pmax(c(by_factor), 0, na.rm = TRUE), 1) * unmixed_with_fitted(fit, whole, real)
}

# An axis that turns by odds o towards another mixes its scores by o times their signals' ratio.
unmixed_share <- function(turn, variance_ratio) {
  1 / (1 + rowSums(pmax(turn / (1 - turn) * variance_ratio, 0, na.rm = TRUE)))
}

unmixed_with_fitted <- function(fit, whole, real) {
  own <- diag(whole$mean)
  crossed <- whole$mean + t(whole$mean)
  turn <- pmin(crossed / pmax(crossed + outer(own, own, "+"), 1e-12), 1 / 2)
  if (!whole$rotated) turn[] <- turn_given_gap(seen_gap(turn))
  turn[, !real] <- diag(turn) <- 0
  variance <- (fit$theta / fit$model$columns$unit)^2
  unmixed_share(turn, outer(1 / variance, variance))
}

# The refits hold no component beyond the rank. So a few more are fitted once, and their gaps get
# the standard errors of normal scores: 2 sqrt(variance * variance / n).
unmixed_with_unfitted <- function(fit, problem) {
  rank <- min(fit$rank + further_tested, problem_shape(problem) - c(2, 1))
  if (rank <= fit$rank) {
    return(1)
  }
  problem$spec$converge_tol <- max(problem$spec$converge_tol, rough_stopping$converge_tol)
  scenario <- own_rows_model(solve_problem(problem, rank)$fit)$scenario
  unit <- fit$model$columns$unit
  signal <- sort(drop(scenario$theta / unit)^2, decreasing = TRUE)
  noise <- 1 / sum(scenario$prop * (1 - scenario$missing) / (scenario$sigma / unit)^2)
  own <- signal[fit$model$order]
  further <- signal[-seq_len(fit$rank)]
  error <- 2 * sqrt(outer(own + noise, further + noise) / independent_units(fit))
  turn <- turn_given_gap(pmax(outer(own, further, "-") / error, 0, na.rm = TRUE))
  unmixed_share(matrix(turn, fit$rank), outer(1 / own, further))
}
