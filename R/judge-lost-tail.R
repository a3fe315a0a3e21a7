# With low gaps or limits, a fit takes the lost values to be the tail of a normal distribution.
# Every refit does so too, so resampling cannot show what that costs. A fit with the shortest tail
# can.

has_lost_tail <- function(fit) !is.null(fit[["limit"]]) || identical(fit$spec$gaps, "low")

# An interval is given only if the tail moves its axis by less than this share of the sampling
# error. Nine in ten of the normal tables of bench/coverage.R stay below it.
most_tail_share <- 0.25
# Values in so few steps, as ratings are, have no normal tail.
most_tail_steps <- 20

# For each component: whether it `holds` its direction under another tail, and whether it is so
# `firm` that its intervals stand.
tail_verdicts <- function(fit, problem, recovery) {
  if (!has_lost_tail(fit) || fit$rank == 0) {
    return(list(holds = rep(TRUE, fit$rank), firm = rep(TRUE, fit$rank)))
  }
  agreement <- tail_agreement(fit, problem)
  is_small <- 1 - agreement <= most_tail_share * (1 - recovery)
  list(
    holds = is.na(agreement) | agreement >= good_recovery,
    firm = is_small %in% TRUE & !comes_in_steps(problem)
  )
}

comes_in_steps <- function(problem) {
  some <- source_columns(problem$data$x, sampled_columns(problem))
  steps <- apply(some, 2, function(values) length(unique(values)))
  stats::median(steps) <= min(most_tail_steps, stats::median(colSums(!is.na(some))) / 2)
}

# Each axis's squared cosine to its like, were no lost value below the least that its column has. NA
# for a table that is too large to fill.
tail_agreement <- function(fit, problem) {
  if (prod(dim(problem$data$x)) > min(most_untied_cells, cell_limit())) {
    return(rep(NA_real_, fit$rank))
  }
  rows <- training_rows(fit, threads = problem$threads, whole = whole_request("Filling", NULL))
  is_fitted <- outer(problem$data$used, !is.na(fit$column_sigma))
  at <- which(is.na(rows$x) & is_fitted, arr.ind = TRUE, useNames = FALSE)
  fills <- expected_gaps(fit, rows, at, problem$threads)
  problem$data$x <- replace(rows$x, at, pmax(fills, problem$columns$low[at[, 2]]))
  problem$data[c("se", "limit")] <- list(if (NROW(rows[["se"]]) == 1) rows$se, NULL)
  others <- judged_axes(solve_problem(with_settings(problem, list(gaps = "random")), fit$rank)$fit)
  cosines <- crossprod(others, judged_axes(fit))
  # Rotated factors have no order, and are held against the whole span.
  if (rotation_method(fit) == "none") diag(cosines)^2 else colSums(cosines^2)
}

# For the components whose interval is NA.
describe_lost_tail <- function(components) {
  if (length(components) > 0) {
    sprintf(
      "%s %s no interval: it would depend on how low the lost values are, which is unknown.",
      name_components(components), by_count(components, "has", "have")
    )
  }
}
