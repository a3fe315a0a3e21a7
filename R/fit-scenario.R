# A fit's estimates as one scenario of the theory, with the rows pooled by `level`. The theory has
# no noisy columns, so they are first scaled to equal noise.
fit_scenario <- function(fit, level = noise_levels(fit)) {
  rows <- which(!is.na(fit$row_sigma))
  columns <- active_columns(fit)
  column_unit <- root_mean_square(as.vector(fit$column_sigma)[columns])
  pools <- unname(split(rows, level[rows], drop = TRUE))
  by_level <- function(values, summarise) vapply(pools, function(pool) summarise(values[pool]), 1)
  # Known errors and low gaps count as gaps, by the share of a plain cell's weight that they lack.
  gaps <- spread_out(1 - fit$details$row_weight / length(columns), rows, NULL, nrow(fit$x))
  gaps <- pmax(gaps, 0)
  as_scenarios(
    list(
      n = round(fit$details$effective_rows), d = round(length(columns) / linkage_inflation(fit))
    ),
    theta = fit$theta * evened_lengths(fit),
    sigma = by_level(fit$row_sigma, root_mean_square) * column_unit * sqrt(linkage_inflation(fit)),
    prop = lengths(pools) / length(rows), missing = by_level(gaps, mean), weights = "optimal"
  )
}

# Rows with noise levels of their own are pooled into 100 of equal size.
noise_levels <- function(fit) {
  n <- nrow(fit$x)
  switch(if (is_all_counts(fit$spec)) "row" else fit$spec$noise$rows,
    group = fit$groups,
    row = as.integer(ceiling(100 * rank(fit$row_sigma, ties.method = "first") / n)),
    rep(1L, n)
  )
}

# Each axis's length once the columns have equal noise.
evened_lengths <- function(fit) {
  columns <- active_columns(fit)
  sigma <- as.vector(fit$column_sigma)[columns]
  if (all(sigma == sigma[1])) {
    return(rep(1, fit$rank))
  }
  axes <- unname(fit$rotation)[columns, , drop = FALSE]
  sqrt(colSums((axes * (root_mean_square(sigma) / sigma))^2))
}

# A sample's eigenvalues overstate its components. These are the amplitudes for which the theory
# predicts the ones in `fit$theta`, and 0 for those that noise alone reaches.
true_amplitudes <- function(fit) {
  if (fit$rank == 0) {
    return(numeric())
  }
  scenario <- fit_scenario(fit)
  free <- max(scenario$n - (ncol(fit$model$mean) - fit$rank), 1)
  scenario$theta <- scenario$theta * sqrt(scenario$n / free)
  cpp_deflate(scenario, free / scenario$d) / evened_lengths(fit)
}

# The iteration's prior holds every amplitude near the threshold or above. One that the theory could
# not tell from noise is 0, as it is in the closed form.
detectable_amplitudes <- function(fit) {
  is_beyond_theory <- has_latent_columns(fit$spec) || weighs_time(fit$spec) || !is.null(
    fit$spec[["tables"]]
  )
  if (is_beyond_theory) fit$theta else fit$theta * (best_cases(fit) > 0)
}
