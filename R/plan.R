#' Plan a study
#'
#' Works like [power.t.test()]: leave exactly one of `n`, `theta`, `missing` and `recovery` as
#' `NULL`, and it is solved for. The plan is for the study that you will run: of that size, with all
#' of its components, and analysed with [hetpca()]. The mean study reaches `recovery`, so about half
#' fall short of it; `assurance` asks for more. The model has Gaussian scores and noise, and real
#' data do worse. If you have pilot data, [hetpca_forecast()] is closer to what they give.
#'
#' @section Method:
#' `"finite"` searches among simulated studies. Their draws are fixed, so a plan repeats exactly and
#' leaves R's random stream alone. Each row of a plan takes up to a few seconds, at any size. One
#' group without gaps is simulated exactly. Otherwise whole data sets are drawn and fitted where
#' rows or columns keep few values, and complete data stand in for them where they keep many. A
#' large study with few values to a row or column gets an approximation, and the printout says so.
#' `vignette("methods")` gives the measured errors.
#'
#' The fit is `hetpca(x, rank.)`, with one component for each `theta`. It has equal noise under
#' `"uniform"` weights, is given `groups` under `"inverse"` and `"optimal"` alike, and takes numbers
#' as its own `weights`. Each group has its share of the rows, to the nearest row, and the
#' printout gives those counts. Rows that arrive at random do worse if a group is rare. Where the
#' weights rest on such a group, `n` is raised until that group has exactly its share.
#'
#' `"limit"` is the formula of [hetpca_predict()], for PCA with zeros in the gaps. It is instant,
#' but treats each component as if it were alone, in data without end. So it is a best case, and
#' the printout says where that misleads. With `assurance`, that PCA is simulated.
#'
#' @section Assurance:
#' `assurance` is to `recovery` what power is to a test: with 0.8, the plan is the setting at which
#' 80% of studies reach the target.
#'
#' @section Scores, and genotypes:
#' With `target = "scores"`, `recovery` is that of the samples' scores, as `score_recovery` is
#' elsewhere, and `d` may be the unknown. Under `fst` each variable adds signal, and the answer is
#' the fewest that will do. They must be independent variants: a fit of
#' [genotypes][hetpca_genotypes] prints how many its own count for. Under `theta` each adds only
#' noise, and the answer is the most that can be borne. Studies are simulated by their transposes,
#' which needs some dozens of variables. Several groups, or a series, get the limit.
#'
#' @inheritSection hetpca_predict Scenarios
#' @inheritParams hetpca_sim
#' @param missing Probability that an entry is missing. When it is solved for, all groups share it.
#' @param recovery The target, above 0 and below 1, one per scenario. One that cannot be reached is
#'   an error that says what can.
#' @param assurance The share of studies that must reach `recovery`, from 0.001 to 0.999, one per
#'   scenario. `NULL` plans for the mean study.
#' @param trials Studies simulated near each answer. By default from 100, for costly studies, to
#'   4,000. A share such as `chance` has a standard error of `sqrt(chance * (1 - chance) / trials)`.
#' @param method `"finite"`, for up to 30 components, or `"limit"`.
#' @param fst In place of `theta`: Hudson's Fst between two populations of equal size, one per
#'   scenario. Then `theta^2` is `d * fst`.
#' @param target Whether `recovery` is that of the `"axes"` or of the `"scores"`.
#' @return A data frame with one row per scenario and component, which
#'   [autoplot()][plot_plans] draws. It holds the inputs, `n` (rounded up), `theta`, `missing`
#'   (averaged over groups) and `recovery`. `achieved` is the method's recovery at that setting, and
#'   `solved` names the column that was solved for. Simulation adds `chance`, the share of studies
#'   that reach `recovery`, and `trials`. `"finite"` adds `lower` and `upper`, which hold 90% of
#'   studies, the standard error `se` of `achieved`, the formula's `limit`, and whether the answer
#'   is `approximate`.
#' @examples
#' hetpca_plan(d = 200, theta = 2, missing = 0.3, recovery = 0.8)
#' hetpca_plan(n = 1000, d = 200, theta = 2, missing = NULL, recovery = 0.8)
#' hetpca_plan(n = 80, d = NULL, fst = 0.004, recovery = 0.8, target = "scores")
#'
#' # A close neighbour, which the limit knows nothing of.
#' hetpca_plan(d = 25, theta = c(2, 1.6), recovery = 0.9, method = "limit")
#' hetpca_plan(d = 25, theta = c(2, 1.6), recovery = 0.9, assurance = 0.8)
#' autoplot(hetpca_plan(d = 25, theta = c(2, 1.6), recovery = 0.9))
#' @export
hetpca_plan <- function(n = NULL, d, theta = NULL, sigma = 1, prop = NULL, missing = 0,
                        recovery = NULL, weights = "uniform", assurance = NULL, trials = NULL,
                        threads = getOption("hetpca.threads", 2), method = "finite",
                        autocorrelation = 0, fst = NULL, target = c("axes", "scores")) {
  target <- check_choice(
    if (base::missing(target)) "axes" else target, "target", c("axes", "scores")
  )
  check_supplied(d, "d")
  if (!is.null(fst) && !is.null(theta)) fail("`fst` stands for `theta`, so give only one of them.")
  if (is.null(d) && target == "axes") fail("`d` can be solved for only with `target = \"scores\"`.")
  open <- list(n = n, d = d, theta = theta %||% fst, missing = missing, recovery = recovery)
  unknown <- the_unknown(open[c(TRUE, target == "scores", TRUE, TRUE, TRUE)])
  sizes <- c(
    check_shape(n %||% max_count, d %||% max_count),
    list(recovery = check_target(recovery %||% 0.5))
  )
  if (!is.null(fst)) sizes$fst <- as.vector(check_numbers(fst, "fst", 0, 1))
  if (target == "scores") sizes$target <- target
  if (!is.null(assurance)) {
    sizes$assurance <- as.vector(check_numbers(assurance, "assurance", 0.001, 0.999))
  }
  scenarios <- with_fst_signal(as_scenarios(
    sizes, theta %||% 1, sigma, prop, missing %||% 0, weights,
    autocorrelation = autocorrelation
  ))
  method <- possible_method(check_method(method), scenarios)
  simulated <- method == "finite" || !is.null(assurance)
  trials <- check_trials(trials, simulated, "`method = \"finite\"` or `assurance`")
  effort <- list(trials = trials, threads = check_threads(threads))
  plan <- scenario_columns(scenarios, names(sizes))
  if (scenarios$weights == "given") {
    plan <- c(plan, group_columns(scenarios$given[plan$scenario, , drop = FALSE], "weight"))
  }
  plan <- list2DF(plan)
  plan <- if (!simulated) {
    plan_by_limit(plan, scenarios, unknown)
  } else if (method == "finite") {
    plan_by_simulation(plan, scenarios, unknown, fit_analysis(scenarios$weights), effort)
  } else {
    found <- plan_by_simulation(plan, scenarios, unknown, "zero_fill", effort)
    cbind(found[c(names(plan), "chance", "trials")], achieved = found$limit)
  }
  plan$missing <- mean_missing(plan)
  first <- c("scenario", "component", "n", "d", "theta", "missing", "recovery", "achieved")
  solved <- rep(unknown, nrow(plan))
  new_result(
    c(plan[union(first, names(plan))], list(solved = solved)), "hetpca_plan",
    list(theta = scenarios$theta)
  )
}

check_method <- function(method) check_choice(method, "method", c("finite", "limit"))

possible_method <- function(method, scenarios) {
  if (!is_for_scores(scenarios) || can_transpose(scenarios)) {
    return(method)
  }
  if (!is.null(scenarios[["assurance"]])) {
    fail(
      "The scores of several groups, or of a series, are planned by the limit, with no `assurance`."
    )
  }
  "limit"
}

mean_missing <- function(plan) rowSums(group_matrix(plan, "missing") * group_matrix(plan, "prop"))

plan_by_limit <- function(plan, scenarios, unknown) {
  if (unknown != "recovery") {
    value <- solve_by_limit(plan, scenarios, unknown)
    out_of_reach <- which(is.na(value) | (unknown == "n" & value > max_count))
    if (length(out_of_reach) > 0) refuse_target(plan, out_of_reach[1], unknown)
    plan <- set_input(plan, unknown, value)
  }
  plan$achieved <- replace(plan_limit(plan), at_noiseless_limit(plan, unknown), 1)
  if (unknown == "recovery") plan$recovery <- plan$achieved
  plan
}

# One value per scenario and component, or NaN where none reaches the target.
solve_by_limit <- function(plan, scenarios, unknown) {
  if (is_for_scores(plan)) {
    return(solve_for_scores(plan, scenarios, unknown))
  }
  value <- cpp_solve_for(scenarios, ratio_of(scenarios), scenarios$recovery, unknown)
  d <- rep(scenarios$d, each = ncol(scenarios$theta))
  if (unknown == "n") pmax(1, ceiling(value * d * (1 - 1e-12))) else value
}

is_assured <- function(plan) "assurance" %in% names(plan)

# Without noise there is no least signal or most missing, and the answer is a limit.
at_noiseless_limit <- function(plan, unknown) {
  (unknown == "theta" & plan$theta == 0) | (unknown == "missing" & mean_missing(plan) > 1 - 1e-12)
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
  for (column in grep(paste0("^", name, "(_[0-9]+)?$"), names(table))) table[[column]][] <- value
  with_fst_signal(table)
}

at_best <- c(
  n = "1e15 samples", d = "any number of variables", theta = "any signal",
  missing = "nothing missing"
)

scores_advice <- "A sample's own noise limits its score. Only more signal mends that."

refuse_target <- function(plan, at, unknown) {
  row <- plan[at, ]
  best <- switch(
    unknown, n = max_count, d = if (is.null(row[["fst"]])) 1 else max_count, theta = 1e40,
    missing = 0
  )
  reached <- plan_limit(set_input(row, unknown, best))
  fail(
    sprintf(
      "A `recovery` of %s cannot be reached by choosing `%s`%s.",
      format_number(row$recovery, 8), unknown, name_plan_row(plan, at)
    ),
    sprintf(
      "The most that can is %s, with %s.", format_number(reached),
      at_best[[unknown]]
    ),
    if (is_for_scores(plan)) {
      scores_advice
    } else if (unknown == "missing") {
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
  inputs <- c(
    setdiff(input_columns(plan), c("missing", if (!is.null(plan[["fst"]])) "theta")), "recovery"
  )
  if (is_assured(plan)) inputs <- c(inputs, "assurance")
  inputs[!sub("_[0-9]+$", "", inputs) %in% plan$solved]
}
