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

# "scores" or their "errors", in the units of the fit's own.
score_rows <- function(fit, rows, threads, wanted = "scores") {
  found <- matrix(
    NA_real_, nrow(rows$x), fit$rank,
    dimnames = list(rownames(rows$x), colnames(fit$rotation))
  )
  if (any(rows$used) && fit$rank > 0) {
    job <- scoring_job(fit, rows, wanted = wanted)
    scored <- run_core(cpp_score, job, check_threads(threads), "Scoring")
    if (wanted == "scores") scored <- t(axis_signs(fit) * t(scored))
    found[rows$used, ] <- scored * fit$model$columns$unit
  }
  found
}

# Users turn an axis round by changing its sign in `rotation`.
axis_signs <- function(fit) {
  sign(colSums(fit$model$rotation * fit$rotation[active_columns(fit), , drop = FALSE]))
}

# Each cell's conditional mean, in the data's own units.
expected_cells <- function(fit, rows, threads) {
  means <- reconstruct(fit, matrix(0, nrow(rows$x), fit$rank)) + covariate_part(fit, rows)
  if (any(rows$used)) {
    columns <- fit$model$columns
    found <- run_core(
      cpp_score, scoring_job(fit, rows, wanted = "cells"), check_threads(threads), "Filling"
    )
    size <- columns$scale[columns$active] * columns$unit
    means[rows$used, columns$active] <- t(t(found) * size + columns$center[columns$active])
  }
  means
}
