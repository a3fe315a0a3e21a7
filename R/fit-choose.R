# The call without a rank: every setting that it leaves out is chosen here, each by one rule. A rule
# reads the problem and a fit under the settings so far. It gives a choice, or NULL to stay plain.

# `typed` is an expression for a value that is too long to show as it is.
new_choice <- function(value, reason, typed = NULL) {
  list(value = value, reason = reason, typed = typed)
}

# By argument, in the order that they are tried. Wild cells would mislead the other rules.
early_rules <- function() list(robust = choose_robust, scale. = choose_scale, gaps = choose_gaps)

# `open` names the arguments that the call left out, and `test` runs the rank test on a problem.
# Gives the `problem` under the `choices`, the test's result as `found`, the `rank` and its `fit`.
choose_settings <- function(problem, open, test) {
  state <- list(problem = problem, choices = as.list(problem$choices))
  if ("family" %in% open && !are_genotypes(problem$spec)) state <- choose_genotypes(state, open)
  # No other setting has a meaning for them.
  if (are_genotypes(state$problem$spec)) {
    return(with_rank(state, test, "noise"))
  }
  checks_values <- "robust" %in% open || problem$spec$robust
  if (checks_values) refuse_unknown_layout(problem)
  if ("family" %in% open) state <- with_abundance_choice(state, open)
  # Among abundances that span decades, a zero is a value too low to be seen.
  if (checks_values && identical(state$problem$coding, problem$coding)) refuse_code(problem)
  # No other setting has a meaning for counts.
  if (!is_all_counts(state$problem$spec)) state <- with_early_choices(state, open)
  with_late_choices(with_rank(with_time_choice(state), test, open), test, open)
}

# These are judged by a fit at the chosen rank.
with_late_choices <- function(state, test, open) {
  if ("family" %in% open) state <- choose_ordinal(state, test, open)
  if ("noise" %in% open) state <- weigh_instead_of_scaling(state)
  may_resist <- "robust" %in% open && !weighs_time(state$problem$spec)
  choice <- if (may_resist) choose_robust_by_fit(state)
  if (!is.null(choice)) state <- with_rank(with_choice(state, "robust", choice), test, open)
  if ("noise" %in% open) with_noise_choices(state) else state
}

with_abundance_choice <- function(state, open) {
  cause <- describe_genes_in_rows(state$problem)
  if (!is.null(cause)) fail(cause[1], cause[-1])
  for (rule in c(choose_counts, choose_shares, choose_lognormal)) state <- rule(state, open)
  state
}

with_early_choices <- function(state, open) {
  pilot <- NULL
  if (weighs_time(state$problem$spec)) open <- setdiff(open, c("robust", "gaps"))
  for (arg in intersect(names(early_rules()), open)) {
    pilot <- pilot %||% pilot_fit(state$problem)
    choice <- early_rules()[[arg]](state$problem, pilot)
    if (is.null(choice)) next
    state <- with_choice(state, arg, choice)
    pilot <- NULL
  }
  state
}

with_choice <- function(state, arg, choice) {
  state$choices[[arg]] <- choice
  setting <- switch(arg,
    scale. = list(scale = choice$value),
    noise = list(noise = as_noise(choice$value, TRUE)),
    rlang::set_names(list(choice$value), arg)
  )
  refuse_large_weighing(state$problem, arg, choice)
  state$problem <- with_settings(state$problem, setting)
  state
}

with_test <- function(state, test, open, ...) {
  state$found <- test(state$problem, if (!"noise" %in% open) state$problem$spec$noise, ...)
  state
}

with_rank <- function(state, test, open) {
  problem <- state$problem
  state <- with_test(state, test, open)
  state$rank <- state$found$rank
  while (!is_identified(problem, problem$spec$noise, state$rank)) state$rank <- state$rank - 1L
  state$fit <- solve_problem(problem, state$rank)
  # Where columns are sums of others, the test can pass a component that has no variance left.
  if (state$fit$solution$empty_components > 0) {
    state$rank <- state$rank - as.integer(state$fit$solution$empty_components)
    state$fit <- solve_problem(problem, state$rank)
  }
  state
}

pilot_fit <- function(problem, rank = min(leading_components, countable_rank(problem))) {
  problem$spec[names(rough_stopping)] <- rough_stopping
  solve_problem(problem, rank)
}

as_they_are <- "If the values are right as they are, say `robust = FALSE`, or give `rank.`."

refuse_unknown_layout <- function(problem) {
  cause <- describe_square(problem$data$x) %||% describe_totals(problem)
  if (!is.null(cause)) fail(cause[1], cause[-1], as_they_are)
}

refuse_code <- function(problem) {
  code <- find_code(problem)
  if (code$found) fail(code$detail, code$advice, as_they_are)
}

# Gaps that say something take time for every cell, which in a long table may be days.
refuse_large_weighing <- function(problem, arg, choice) {
  x <- problem$data$x
  if (arg == "gaps" && is_long(x) && prod(dim(x)) > cell_limit()) {
    fail(
      paste(choice$reason, "Allowing for that takes time for every cell, listed or not."),
      "Say `gaps = \"low\"` to spend it, or `gaps = \"random\"` to fit the values as they are."
    )
  }
}

# Beyond this share of the columns' variance, wild cells blur every component.
heavy_wild_burden <- 0.15

choose_robust <- function(problem, pilot) {
  burden <- if (is.null(problem$data[["se"]])) wild_burden(problem) else 0
  if (burden > heavy_wild_burden) {
    new_choice(TRUE, sprintf(
      "Wild cells hold %s of the variance, so they get less weight.",
      format_percent(round(burden, 2))
    ))
  }
}

# A few wild cells matter only if they decide a leading component of the fit itself.
choose_robust_by_fit <- function(state) {
  if (is_all_counts(state$problem$spec)) {
    return(choose_robust_counts(state))
  }
  wild <- find_wild_cells(state$fit$fit, state$problem, "wild_share")
  if (any(wild$components <= leading_components)) {
    new_choice(TRUE, paste(wild$detail, "Such cells get less weight."))
  }
}

choose_scale <- function(problem, pilot) {
  owners <- if (has_only_numbers(problem$spec)) owning_columns(pilot$fit, problem)
  if (length(owners) > 0) {
    new_choice(TRUE, paste0(describe_owners(owners, problem), ", so all columns are scaled."))
  }
}

# One detection curve needs one scale.
choose_gaps <- function(problem, pilot) {
  low <- find_low_gaps(problem, pilot$solution$gap_heights)
  if (!low$found) {
    return(NULL)
  }
  spread <- problem$columns$spread[problem$columns$active]
  level <- problem$columns$mean[problem$columns$active]
  has_units <- !isFALSE(problem$spec$scale) && max(spread) > most_noise_ratio * min(spread) &&
    stats::cor(rank(abs(level)), rank(spread)) > 0.5
  if (!has_units) {
    return(new_choice("low", paste(low$detail, "They are taken as values too low to be seen.")))
  }
  low <- find_low_gaps(problem, pilot$solution$gap_heights, share_a_scale = FALSE)
  if (low$found) {
    fail(
      paste(low$detail, "But the columns do not share a scale."),
      "Give each column's detection limit in `limit`, or fit logarithms.",
      "If the gaps have another cause, say `gaps = \"random\"`."
    )
  }
}
