# Plans by simulation: the setting at which the mean study, or a given share, reaches the target.

# At an assurance of 0.8 these leave standard errors of 0.04 and 0.006 in the share that succeeds.
trial_range <- c(100, 4000)
# Whole data sets are dear, and this many leave a mean a standard error of 0.005 even where
# components mix.
most_fits <- 1500
# A rare group's rows are coarse steps, which far fewer studies tell apart.
most_stepped_fits <- 200
# Studies in the rarer outcome, success or failure, that it takes to place a quantile.
least_in_tail <- 10
# Beyond this factor of the noise, more or less signal changes nothing that single precision sees.
signal_range <- 1e4
least_observed <- 1e-4

plan_by_simulation <- function(plan, scenarios, unknown, analysis, effort) {
  check_study_shape(scenarios, analysis)
  found <- if (unknown == "recovery") {
    designs <- as_designs(as_studied(scenarios, analysis), analysis)
    least <- least_trials(scenarios[["assurance"]])
    studies <- sample_studies(designs, effort$threads, least = least, trials = effort$trials)
    recovery <- by_component(studies)
    levels <- vapply(seq_along(recovery), function(at) {
      study_level(recovery[[at]], plan[["assurance"]][at])
    }, 1)
    approximate <- rep(is_approximate(designs), each = ncol(scenarios$theta))
    list(value = levels, recovery = recovery, approximate = approximate)
  } else {
    search_rows(plan, scenarios, unknown, analysis, effort)
  }
  plan <- set_input(plan, unknown, found$value)
  summary <- summarise_studies(lapply(found$recovery, cbind))
  cbind(
    plan,
    achieved = summary$recovery,
    chance = mapply(function(studies, goal) mean(studies >= goal), found$recovery, plan$recovery),
    summary[-1], limit = plan_limit(plan), trials = as.double(lengths(found$recovery)),
    approximate = found$approximate
  )
}

least_trials <- function(assurance) {
  if (is.null(assurance)) {
    return(0)
  }
  pmax(trial_range[1], round(least_in_tail / pmin(assurance, 1 - assurance)))
}

# Each search starts from the limit's answer.
search_rows <- function(plan, scenarios, unknown, analysis, effort) {
  starts <- solve_by_limit(plan, scenarios, unknown)
  answers <- lapply(cli::cli_progress_along(starts, "Planning"), function(at) {
    row <- plan[at, ]
    scenario <- pick_scenarios(scenarios, row$scenario)
    design_at <- function(value) {
      as_designs(as_studied(set_input(scenario, unknown, value), analysis), analysis)
    }
    rare <- if (unknown == "n") deciding_share_of(scenario, row$component) else 0
    study <- planned_study(design_at, row$component, row[["assurance"]], effort, rare)
    scale <- search_scale(scenario, unknown, starts[at], fewest_samples(scenario, analysis))
    scale$round_up <- with_whole_group(scale$round_up, rare)
    found <- search_studies(study, scale, row$recovery, row[["assurance"]])
    if (!is.null(found$reached)) refuse_simulated(plan, at, unknown, found)
    c(found, approximate = is_approximate(design_at(found$value)))
  })
  list(
    value = vapply(answers, `[[`, 1, "value"), recovery = lapply(answers, `[[`, "recovery"),
    approximate = vapply(answers, `[[`, NA, "approximate")
  )
}

# Gives one component's recoveries at a value of the unknown, from a `share` of the studies that can
# be afforded there. Each call takes new ones.
planned_study <- function(design_at, component, assurance, effort, rare) {
  used <- 0
  function(value, share, least) {
    design <- c(design_at(value), only = component)
    trials <- effort$trials %||% {
      affordable <- work_per_call / ncol(design$theta)^0.5 / trial_cost(design, effort$threads)
      if (is.null(assurance) && design$route == "direct") affordable <- min(affordable, most_fits)
      if (design$route == "direct" && is_stepped(design$n, rare)) {
        affordable <- min(affordable, most_stepped_fits)
      }
      max(floor(clamp(affordable, trial_range)), least_trials(assurance))
    }
    count <- max(least, ceiling(share * trials))
    used <<- used + count
    draw_studies(design, used - count, count, effort$threads)[[1]][, component]
  }
}

# Each unknown is searched on a log scale along which recovery rises. `value` leads back from it,
# and `least` is the answer when even the lower bound is enough.
search_scale <- function(scenario, unknown, start, fewest) {
  if (unknown %in% c("n", "d")) {
    # Variables that bring no signal lower the recovery.
    way <- if (unknown == "d" && is.null(scenario[["fst"]])) -1 else 1
    bounds <- sort(way * log(c(fewest, max_count)))
    return(list(
      start = if (is.na(start)) bounds[2] else way * log(start), bounds = bounds,
      value = function(x) min(signif(exp(way * x), 13), max_count),
      round_up = function(x) way * log(way * ceiling(way * signif(exp(way * x), 13)))
    ))
  }
  if (unknown == "theta") {
    unit <- if (isTRUE(start > 0)) start else max(scenario$sigma, 1)
    bounds <- log(unit) + c(-1, 1) * log(signal_range)
    return(list(start = log(unit), bounds = bounds, value = exp, round_up = identity, least = 0))
  }
  # Finite studies can beat the limit, so a simulation has the last word on complete data.
  list(
    start = if (is.na(start)) 0 else log1p(-start), bounds = c(log(least_observed), 0),
    value = function(x) 1 - exp(x), round_up = identity
  )
}

# A rare group decides a plan if it has no more than this `share` of the rows, at least this much of
# their `weight`, and fewer than this many `rows`.
deciding_group <- c(share = 0.1, weight = 0.25, rows = 20)

# That group's share of the rows, or 0.
deciding_share_of <- function(scenario, component) {
  share <- drop(scenario$prop)
  weight <- proportions(share * formula_weights(scenario)[component, ])
  max(0, share[which(share <= deciding_group[["share"]] & weight >= deciding_group[["weight"]])])
}

is_stepped <- function(n, rare) rare > 0 && n * rare <= deciding_group[["rows"]]

# Recovery then rises in steps, one for each of that group's rows, and a root could lie anywhere on
# a step. So the answer is the next size at which the group has exactly its share.
with_whole_group <- function(round_up, rare) {
  force(round_up)
  function(x) {
    round_up(if (is_stepped(exp(x), rare)) log(ceiling(signif(exp(x) * rare, 12)) / rare) else x)
  }
}

refuse_simulated <- function(plan, at, unknown, found) {
  row <- plan[at, ]
  assured <- is_assured(row)
  fail(
    sprintf(
      "A `recovery` of %s%s cannot be reached by choosing `%s`%s.", format_number(row$recovery, 8),
      if (assured) paste(" in", format_percent(row$assurance), "of studies") else "", unknown,
      name_plan_row(plan, at)
    ),
    sprintf(
      "%s reaches about %s, with %s.", if (assured) "That share" else "The mean study",
      format_number(round(found$reached, 3), 2), at_best[[unknown]]
    ),
    switch(if (is_for_scores(plan)) "scores" else unknown,
      scores = scores_advice,
      n = "No signal, components of equal strength, or gaps among few variables hold it back.",
      theta = "Too few samples, or gaps among few variables, hold it back however strong it is.",
      missing = "Raise `n`."
    ),
    sprintf("A lower `recovery`%s may be within reach.", if (assured) " or `assurance`" else "")
  )
}
