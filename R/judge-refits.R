# What the functions that refit parts of the rows have in common.

refit_job <- function(fit, problem, seed, ...) {
  problem_job(
    problem, fit$rank,
    axes = judged_axes(fit), order = fit$model$order[fit_alignment(fit)$order] - 1L,
    rotation = rotation_method(fit), key = seed, ...
  )
}

# A cosine is a mean over the columns. So many for each row, and at least the second figure, give it
# and the rows' scores nearly as all do.
agreeing_columns <- c(per_row = 300, least = 3000)

# Other wide tables are reduced in the core, or have columns that few rows see.
agreement_job <- function(fit, problem, seed) {
  x <- problem$data$x
  most <- max(agreeing_columns * c(nrow(x), 1))
  if (!is_all_counts(fit$spec) || length(problem$columns$active) <= most || is_file(x)) {
    return(refit_job(fit, problem, seed))
  }
  # Taken evenly by their size, they hold their share of the few large loadings.
  active <- problem$columns$active
  some <- sort(evenly_spaced(active[order(rowSums(fit$rotation[active, , drop = FALSE]^2))], most))
  problem$data$x <- if (is.matrix(x)) x[, some] else with_columns(x, some)
  problem$spec$family <- problem$spec$family[some]
  problem$columns <- survey_data(problem$data, problem$spec, problem$threads)$columns
  axes <- fit$rotation[some, , drop = FALSE]
  fit$rotation <- t(t(axes) / sqrt(colSums(axes^2)))
  refit_job(fit, problem, seed)
}

judged_axes <- function(fit) unname(replace(fit$rotation, is.na(fit$rotation), 0))

# Rows, or subjects or blocks of time where there are any.
independent_units <- function(fit) {
  subjects <- if (!is.null(fit$subjects)) nlevels(fit$subjects)
  min(fit$details$effective_rows, fit$details[["blocks"]] %||% subjects)
}

# A component is real if this much of it lies in the span that the rank test accepts.
least_inside <- 0.25
# That test allows for unequal noise, and so may order components differently. It goes this far on.
further_tested <- 2
# It can see little in this many columns or fewer.
few_columns <- 20

# Whether each component stands above the noise, and whether the test's word on that was close.
# `repeats` says which components the refits agree on closely.
stands_above_noise <- function(fit, problem, repeats, seed) {
  if (fit$rank == 0) {
    return(list(real = logical(), close = logical()))
  }
  if (has_tables(fit)) {
    return(list(real = fit$theta > 0, close = logical(fit$rank)))
  }
  active <- problem$columns$active
  axes <- judged_axes(fit)[active, , drop = FALSE]
  test_up_to <- function(most) {
    found <- test_rank(problem, max_rank = most, seed = seed)
    c(found, list(inside = colSums(cpp_cross_product(found$axes, axes)^2)))
  }
  # The test that chose the rank may be remembered, and will do unless it was cut short.
  found <- if (!is.null(fit$details[["chosen"]])) test_up_to(usual_max_rank)
  if (is.null(found) || found$capped && any(found$inside < least_inside)) {
    found <- test_up_to(fit$rank + further_tested)
  }
  vouched <- found$rank > 0 & length(active) <= few_columns & repeats
  # A test that ran to nearly all of its copies could have gone either way.
  long <- found$evidence$component[found$evidence$copies >= 2.5 / found$level]
  list(
    real = found$inside >= least_inside | vouched, close = seq_len(fit$rank) %in% long & !vouched
  )
}

wild_components <- function(fit) unlist(lapply(fit_findings(fit), `[[`, "components"))
