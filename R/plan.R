#' Plan a study
#'
#' Works like [power.t.test()]: leave exactly one of `n`, `theta`, `missing` and `recovery` as
#' `NULL`, and it is solved for. Without `assurance` it rests on the limit of [hetpca_predict()], so
#' it is a best case, and the printout says where that misleads. If you have pilot data,
#' [hetpca_forecast()] is closer to what real data give.
#'
#' @section Assurance:
#' `assurance` is to `recovery` what power is to a test: with 0.8, the plan is the setting at which
#' 80% of studies reach the target. It is found with [hetpca_sim()] and follows [set.seed()]. So it
#' allows for chance, for few variables, and for components of similar strength, which mix. The
#' studies have Gaussian noise, and are analysed by PCA with zeros in the gaps.
#'
#' One component without gaps takes under a second at any size. Otherwise each row of the plan takes
#' a few seconds up to `n * d` of ten million, and beyond that its time grows in proportion.
#'
#' @inheritSection hetpca_predict Scenarios
#' @inheritParams hetpca_sim
#' @param missing Probability that an entry is missing. When it is solved for, all groups share it.
#' @param recovery The target, above 0 and below 1, one per scenario. One that cannot be reached is
#'   an error that says what can.
#' @param assurance The share of studies that must reach `recovery`, from 0.001 to 0.999, one per
#'   scenario. `NULL` plans by the limit.
#' @param trials Studies simulated near each answer, with `assurance`. By default from 100, for
#'   large studies, to 4,000. The share that succeeds has a standard error of about
#'   `sqrt(assurance * (1 - assurance) / trials)`.
#' @return A data frame with one row per scenario and component, which
#'   [autoplot()][plot_plans] draws. It holds the inputs, `n` (rounded up), `theta`, `missing`
#'   (averaged over groups) and `recovery`. `achieved` is the limit's recovery at that setting, and
#'   `solved` names the column that was solved for. `assurance` adds its own column and `trials`.
#' @examples
#' hetpca_plan(d = 200, theta = 2, missing = 0.3, recovery = 0.8)
#' hetpca_plan(n = 1000, d = 200, theta = 2, missing = NULL, recovery = 0.8)
#' autoplot(hetpca_plan(d = 200, theta = 2, missing = cbind(0:8 / 10), recovery = 0.8))
#'
#' # A close neighbour, which the limit knows nothing of.
#' hetpca_plan(d = 25, theta = c(2, 1.6), recovery = 0.9)
#' set.seed(1)
#' hetpca_plan(d = 25, theta = c(2, 1.6), recovery = 0.9, assurance = 0.8, trials = 500)
#' @export
hetpca_plan <- function(n = NULL, d, theta = NULL, sigma = 1, prop = NULL, missing = 0,
                        recovery = NULL, weights = "uniform", assurance = NULL, trials = NULL,
                        threads = getOption("hetpca.threads", 2)) {
  unknown <- the_unknown(list(n = n, theta = theta, missing = missing, recovery = recovery))
  sizes <- c(check_shape(n %||% 1, d), list(recovery = check_target(recovery %||% 0.5)))
  sizes$assurance <- check_assurance(assurance, trials)
  scenarios <- as_scenarios(sizes, theta %||% 1, sigma, prop, missing %||% 0, weights)
  plan <- scenario_columns(scenarios, names(sizes))
  if (scenarios$weights == "given") {
    plan <- c(plan, group_columns(scenarios$given[plan$scenario, , drop = FALSE], "weight"))
  }
  plan <- list2DF(plan)
  if (unknown != "recovery") plan <- solve_by_limit(plan, scenarios, unknown)
  if (!is.null(assurance)) plan <- solve_by_simulation(plan, scenarios, unknown, trials, threads)
  plan$missing <- rowSums(group_matrix(plan, "missing") * group_matrix(plan, "prop"))
  plan$achieved <- predict_rows(plan)$recovery
  if (is.null(assurance)) {
    plan$achieved[at_noiseless_limit(plan, unknown)] <- 1
    if (unknown == "recovery") plan$recovery <- plan$achieved
  }
  first <- c("scenario", "component", "n", "d", "theta", "missing", "recovery", "achieved")
  solved <- rep(unknown, nrow(plan))
  new_result(c(plan[union(first, names(plan))], list(solved = solved)), "hetpca_plan")
}

solve_by_limit <- function(plan, scenarios, unknown) {
  value <- cpp_solve_for(scenarios, ratio_of(scenarios), scenarios$recovery, unknown)
  if (unknown == "n") value <- pmax(1, ceiling(value * plan$d * (1 - 1e-12)))
  # Finite studies can beat the limit, so a simulation has the last word on complete data.
  if (unknown == "missing" && is_assured(plan)) value[is.na(value)] <- 0
  out_of_reach <- which(is.na(value) | (unknown == "n" & value > max_count))
  if (length(out_of_reach) > 0) refuse_target(plan, out_of_reach[1], unknown)
  set_input(plan, unknown, value)
}

is_assured <- function(plan) "assurance" %in% names(plan)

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
  best <- set_input(row, unknown, switch(unknown, n = max_count, theta = 1e40, missing = 0))
  reached <- predict_rows(best)$recovery
  fail(
    sprintf(
      "A `recovery` of %s cannot be reached by choosing `%s`%s.",
      format_number(row$recovery, 8), unknown, name_plan_row(plan, at)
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

name_plan_row <- function(plan, at) {
  if (nrow(plan) == 1) {
    return("")
  }
  sprintf(" for component %d of scenario %d", plan$component[at], plan$scenario[at])
}

plan_inputs <- function(plan) {
  inputs <- c(setdiff(input_columns(plan), "missing"), "recovery")
  if (is_assured(plan)) inputs <- c(inputs, "assurance")
  inputs[!sub("_[0-9]+$", "", inputs) %in% plan$solved]
}
