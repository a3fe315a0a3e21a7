# With low gaps or limits, a fit takes the lost values to be the tail of a normal distribution.
# Every refit does so too, so resampling cannot show what that costs. A fit with the shortest tail
# can.

has_lost_tail <- function(problem) !is.null(problem$data[["limit"]]) || problem$spec$gaps == "low"

# An interval is given only if the tail moves its axis by less than this share of the sampling
# error. Nine in ten of the normal tables of bench/coverage.R stay below it.
most_tail_share <- 0.25

# For each component: whether its `axis` and its `scores` hold under another tail, and whether it is
# so `firm` that its intervals stand.
tail_verdicts <- function(fit, problem, recovery) {
  if (!has_lost_tail(problem) || fit$rank == 0) {
    return(rlang::rep_named(c("axis", "scores", "firm"), list(rep(TRUE, fit$rank))))
  }
  agreement <- tail_agreement(fit, problem)
  is_small <- 1 - agreement$axis <= most_tail_share * (1 - recovery)
  c(
    lapply(agreement, function(own) is.na(own) | own >= good_recovery),
    list(firm = is_small %in% TRUE & has_normal_top(problem))
  )
}

# The typical column's shape may be off the normal one by this, on a log scale, plus the second
# figure over the root of the rows, which is what chance gives.
most_shape_error <- c(true = 0.05, chance = 2)

# A lower tail is not trusted to be normal where the upper one, which is seen, is not. Ratings,
# whose values are mostly tied, are not.
has_normal_top <- function(problem) {
  some <- source_columns(problem$data$x, sampled_columns(problem))
  some <- some[problem$data$used, , drop = FALSE]
  shape <- function(values) {
    steps <- diff(stats::quantile(replace(values, is.na(values), -Inf), c(0.5, 0.75, 0.95)))
    is_tied <- length(unique(values)) < min(sum(!is.na(values)) / 2, 20)
    if (is_tied) Inf else log(steps[[2]] / steps[[1]])
  }
  some <- some[, colMeans(is.na(some)) < 0.4, drop = FALSE]
  errors <- abs(apply(some, 2, shape) - shape(stats::qnorm(stats::ppoints(nrow(some)))))
  isTRUE(stats::median(errors) < sum(most_shape_error / c(1, sqrt(nrow(some)))))
}

# The squared cosines of each axis, and of its scores, to their like, were no lost value below the
# least that its column has. NA for a table that is too large to fill.
tail_agreement <- function(fit, problem) {
  if (prod(dim(problem$data$x)) > most_copied_cells()) {
    return(rlang::rep_named(c("axis", "scores"), list(rep(NA_real_, fit$rank))))
  }
  rows <- training_rows(fit, threads = problem$threads, whole = whole_request("Filling", NULL))
  is_fitted <- outer(problem$data$used, !is.na(fit$column_sigma))
  at <- which(is.na(rows$x) & is_fitted, arr.ind = TRUE, useNames = FALSE)
  fills <- expected_gaps(fit, rows, at, problem$threads)
  problem$data$x <- replace(rows$x, at, pmax(fills, problem$columns$low[at[, 2]]))
  problem$data[c("se", "limit")] <- list(if (NROW(rows[["se"]]) == 1) rows$se, NULL)
  other <- solve_problem(with_settings(problem, list(gaps = "random")), fit$rank)$fit
  scores <- function(fit) fit$x[problem$data$used, , drop = FALSE]
  cosines <- list(
    axis = crossprod(judged_axes(other), judged_axes(fit)),
    scores = suppressWarnings(stats::cor(scores(other), scores(fit)))
  )
  # Rotated factors have no order, and are held against the whole span.
  lapply(cosines, function(own) if (rotation_method(fit) == "none") diag(own)^2 else colSums(own^2))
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
