#' Plan a study
#'
#' Works like [power.t.test()]: leave exactly one of `n`, `theta`, `missing` and `recovery` as
#' `NULL`, and it is solved for. It rests on [hetpca_predict()], so it is a best case. If you have
#' pilot data, [hetpca_forecast()] is closer to what real data give.
#'
#' @inheritSection hetpca_predict Scenarios
#' @inheritParams hetpca_sim
#' @param missing Probability that an entry is missing. When it is solved for, all groups share it.
#' @param recovery The target, above 0 and below 1, one per scenario. One that cannot be reached is
#'   an error that says what can.
#' @return A data frame with one row per scenario and component, which
#'   [autoplot()][plot_plans] draws. It holds the inputs, `n` (rounded up), `theta`, `missing`
#'   (averaged over groups) and `recovery`. `achieved` is the recovery after rounding, and `solved`
#'   names the column that was solved for.
#' @examples
#' hetpca_plan(d = 200, theta = 2, missing = 0.3, recovery = 0.8)
#' hetpca_plan(n = 1000, d = 200, theta = 2, missing = NULL, recovery = 0.8)
#' autoplot(hetpca_plan(d = 200, theta = 2, missing = cbind(0:8 / 10), recovery = 0.8))
#' @export
hetpca_plan <- function(n = NULL, d, theta = NULL, sigma = 1, prop = NULL, missing = 0,
                        recovery = NULL, weights = "uniform") {
  unknown <- the_unknown(list(n = n, theta = theta, missing = missing, recovery = recovery))
  sizes <- c(check_shape(n %||% 1, d), list(recovery = check_target(recovery %||% 0.5)))
  scenarios <- as_scenarios(sizes, theta %||% 1, sigma, prop, missing %||% 0, weights)
  plan <- scenario_columns(scenarios, names(sizes))
  if (scenarios$weights == "given") {
    plan <- c(plan, group_columns(scenarios$given[plan$scenario, , drop = FALSE], "weight"))
  }
  plan <- list2DF(plan)
  if (unknown != "recovery") {
    value <- cpp_solve_for(scenarios, ratio_of(scenarios), scenarios$recovery, unknown)
    if (unknown == "n") value <- pmax(1, ceiling(value * plan$d * (1 - 1e-12)))
    out_of_reach <- which(is.na(value) | (unknown == "n" & value > max_count))
    if (length(out_of_reach) > 0) refuse_target(plan, out_of_reach[1], unknown)
    plan <- set_input(plan, unknown, value)
  }
  plan$missing <- rowSums(group_matrix(plan, "missing") * group_matrix(plan, "prop"))
  plan$achieved <- predict_rows(plan)$recovery
  plan$achieved[at_noiseless_limit(plan, unknown)] <- 1
  if (unknown == "recovery") plan$recovery <- plan$achieved
  first <- c("scenario", "component", "n", "d", "theta", "missing", "recovery", "achieved")
  solved <- rep(unknown, nrow(plan))
  new_result(c(plan[union(first, names(plan))], list(solved = solved)), "hetpca_plan")
}

# Without noise there is no least signal or most missing, and the answer is a limit.
at_noiseless_limit <- function(plan, unknown) {
  (unknown == "theta" & plan$theta == 0) | (unknown == "missing" & plan$missing > 1 - 1e-12)
}

the_unknown <- function(values) {
  unknown <- names(Filter(is.null, values))
  if (length(unknown) != 1) {
    fail(sprintf(
      "Exactly one of %s must be NULL, but %s.", enumerate(backticked(names(values))),
      if (length(unknown) == 0) "none is" else paste(enumerate(backticked(unknown)), "are")
    ))
  }
  unknown
}

check_target <- function(recovery) as.vector(check_numbers(recovery, "recovery", 0, 1, open = TRUE))

# "missing" stands for the rate of every group.
set_input <- function(table, name, value) {
  for (column in grep(paste0("^", name, "(_[0-9]+)?$"), names(table))) table[[column]] <- value
  table
}

refuse_target <- function(plan, at, unknown) {
  row <- plan[at, ]
  where <- sprintf(" for component %d of scenario %d", row$component, row$scenario)
  best <- set_input(row, unknown, switch(unknown, n = max_count, theta = 1e40, missing = 0))
  reached <- predict_rows(best)$recovery
  fail(
    sprintf(
      "A `recovery` of %s cannot be reached by choosing `%s`%s.",
      format_number(row$recovery, 8), unknown, if (nrow(plan) > 1) where else ""
    ),
    sprintf(
      "The most that can is %s, with %s.", format_number(reached),
      switch(unknown, n = "1e15 samples", theta = "any signal", missing = "nothing missing")
    ),
    if (unknown == "missing") {
      "Raise `n`, or lower the target."
    } else {
      "Some rows must have signal (`theta` above 0) and be observed (`missing` below 1)."
    }
  )
}

plan_inputs <- function(plan) {
  inputs <- c(setdiff(input_columns(plan), "missing"), "recovery")
  inputs[!sub("_[0-9]+$", "", inputs) %in% plan$solved]
}

print_plan <- function(x) {
  if (nrow(x) == 1) {
    say(plan_sentence(x))
    say("Given ", describe_inputs(as.data.frame(x)[setdiff(plan_inputs(x), "recovery")]), ".")
  } else {
    print_heading(x, switch(x$solved[1],
      n = "Samples needed",
      theta = "Least signal needed",
      missing = "Most that may be missing",
      recovery = "Recovery to expect"
    ))
    print_scenarios(x, unique(x$solved), plan_inputs(x))
  }
}

plan_sentence <- function(row) {
  target <- sprintf("For a recovery of %s, ", format_number(row$recovery, 6))
  if (at_noiseless_limit(row, row$solved)) {
    enough <- c(theta = "any signal above 0", missing = "any missing rate below 100%")
    return(paste0(target, enough[[row$solved]], " will do in the limit, since there is no noise."))
  }
  switch(row$solved,
    n = paste0(target, "you need ", counted(row$n, "sample"), "."),
    theta = paste0(target, "the signal must be at least theta = ", format_number(row$theta), "."),
    missing = paste0(target, "up to ", format_percent(row$missing), " of entries may be missing."),
    recovery = sprintf(
      "With %s, expect a recovery of %s%s.",
      counted(row$n, "sample"), format_recovery(row$recovery),
      if (row$recovery == 0) ": the component is below the threshold" else ""
    )
  )
}
