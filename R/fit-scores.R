# Has the core apply a fit's model to rows that are lined up with it.

# Each row's noise variance is known, or NA to be estimated.
scoring_job <- function(fit, rows, ...) {
  spec <- fit$spec
  if (spec$noise$rows == "group" && is.null(rows$groups)) spec$noise$rows <- "row"
  variance <- switch(spec$noise$rows,
    equal = fit$model$row_prior[1],
    group = fit$model$group_variance[match(rows$groups, names(fit$model$group_variance))],
    row = NA_real_
  )
  list(
    data = core_data(rows, fit$model$design), spec = core_spec(spec, ncol(rows$x)),
    columns = fit$model$columns, rank = fit$rank, model = fit$model,
    row_variance = rep_len(variance, nrow(rows$x))[rows$used], ...
  )
}

# A list of the rows' scores, `fit`, and their errors, `se.fit`, in the units of the fit's own.
score_rows <- function(fit, rows, threads, errors = FALSE, adjust = FALSE, is_training = FALSE) {
  blank <- matrix(
    NA_real_, nrow(rows$x), fit$rank,
    dimnames = list(rownames(rows$x), colnames(fit$rotation))
  )
  found <- list(fit = blank, se.fit = blank)
  if (!any(rows$used) || fit$rank == 0) {
    return(found)
  }
  bias <- fit$model$score_bias
  stretch <- if (adjust) bias$shrinkage * (if (is_training) 1 else bias$inward) else 1
  turn <- score_turn(fit)
  # Least squares would make up scores for the components of a table that a row lacks.
  job <- scoring_job(
    fit, rows,
    turn = stretch * turn, least_squares = adjust && !has_tables(fit), errors = errors
  )
  scored <- run_core(cpp_score, job, check_threads(threads), "Scoring")
  unit <- fit$model$columns$unit
  found$fit[rows$used, ] <- scored$fit * unit
  if (errors) {
    # A training row's noise helped to make the axes, and so makes up a share of its own score.
    share <- pmax(1 - 1 / (bias$inward * if (adjust) 1 else bias$shrinkage), 0)
    if (!is_training) share <- share * adjust * adjustment_error
    offset <- scored$fit %*% solve(turn, share * turn)
    found$se.fit[rows$used, ] <- sqrt(
      scored$se.fit^2 * linked_noise(fit, rows, threads) + offset^2
    ) * unit
  }
  found
}

# The correction for new rows is asymptotic, and is taken to be off by this share of itself.
adjustment_error <- 0.15

# Takes scores along the model's axes to those of `rotation`, which may be rotated, or have had a
# sign changed by the user.
score_turn <- function(fit) {
  axes <- fit$rotation[active_columns(fit), , drop = FALSE]
  unname(t(solve(crossprod(fit$model$rotation, axes))))
}
