# Plans by simulation: the setting at which a given share of studies reach the target.

# Cells that take about three seconds to draw and decompose.
cells_per_answer <- 1e9
# At an assurance of 0.8 these leave standard errors of 0.04 and 0.006 in the share that succeeds.
trial_range <- c(100, 4000)
# Studies in the rarer outcome, success or failure, that it takes to place a quantile.
least_in_tail <- 10
# The search for n gives up at studies of this many cells, or this multiple of the limit's answer
# if that is more, since each further step would take minutes.
most_searched_cells <- 3e7
most_searched_multiple <- 8
# Beyond this factor of the noise, more or less signal changes nothing that single precision sees.
signal_range <- 1e4
least_observed <- 1e-4
# However short it is, a row takes as long to draw as this many cells.
least_row_cost <- 25

drawing_cost <- function(n, d) n * max(d, least_row_cost)

check_assurance <- function(assurance, trials) {
  if (is.null(assurance)) {
    if (!is.null(trials)) fail("`trials` is used only with `assurance`.", "Add `assurance = 0.8`.")
    return(NULL)
  }
  if (!is.null(trials)) check_count(trials, "trials", lower = least_in_tail, max_repeats)
  as.vector(check_numbers(assurance, "assurance", 0.001, 0.999))
}

# `plan` holds the limit's answers, from which the searches start.
solve_by_simulation <- function(plan, scenarios, unknown, trials, threads) {
  warn_equal_strengths(scenarios$theta)
  rows <- cli::cli_progress_along(seq_len(nrow(plan)), "Planning")
  answers <- lapply(rows, function(at) {
    row <- plan[at, ]
    study <- planned_study(row, scenarios$theta[row$scenario, ], unknown, trials, threads)
    if (unknown == "recovery") {
      count <- study$trials_at(NULL)
      return(list(value = assured_level(study$run(NULL, count), row$assurance), trials = count))
    }
    found <- search_assured(study, search_scale(row, unknown, study), row$recovery, row$assurance)
    if (is.null(found$trials)) refuse_assurance(plan, at, unknown, found)
    found
  })
  plan$trials <- vapply(answers, `[[`, 1, "trials")
  set_input(plan, unknown, vapply(answers, `[[`, 1, "value"))
}

# One row of a plan, with all of its scenario's components planted. `run()` gives the recoveries of
# `count` studies at a value of the unknown, and `trials_at()` how many can be afforded there.
planned_study <- function(row, theta, unknown, trials, threads) {
  setting <- c(
    list(n = row$n, d = row$d, theta = theta),
    lapply(rlang::set_names(c("sigma", "prop", "missing")), group_matrix, table = row),
    list(weights = if (row$weights == "given") group_matrix(row, "weight") else row$weights)
  )
  needs_matrix <- length(theta) > 1 || unknown == "missing" || any(setting$missing > 0)
  setting_at <- function(value) utils::modifyList(setting, rlang::set_names(list(value), unknown))
  list(
    needs_matrix = needs_matrix,
    least_n = max(length(theta), ceiling(1 / setting$prop[setting$prop > 0])),
    trials_at = function(value) {
      cells <- needs_matrix * drawing_cost(setting_at(value)$n, row$d) * length(theta)
      affordable <- floor(clamp(cells_per_answer / cells, trial_range))
      trials %||% max(affordable, round(least_in_tail / min(row$assurance, 1 - row$assurance)))
    },
    run = function(value, count) {
      # The warning of equal strengths was given once, before the search.
      simulated <- suppressWarnings(
        do.call(hetpca_sim, c(setting_at(value), trials = count, threads = threads)),
        classes = "hetpca_warning"
      )
      simulated$recovery[simulated$component == row$component]
    }
  )
}

# Each unknown is searched on a log scale along which recovery rises. `value` leads back from it,
# and `least` is the answer when even the lower bound is enough.
search_scale <- function(row, unknown, study) {
  if (unknown == "n") {
    affordable <- most_searched_cells / drawing_cost(1, row$d)
    largest <- max(affordable, most_searched_multiple * row$n, study$least_n)
    if (!study$needs_matrix) largest <- max_count
    return(list(
      start = log(row$n), bounds = log(c(study$least_n, largest)),
      value = function(x) min(ceiling(exp(x) * (1 - 1e-12)), max_count)
    ))
  }
  if (unknown == "theta") {
    unit <- if (row$theta > 0) row$theta else max(group_matrix(row, "sigma"), 1)
    bounds <- log(unit) + c(-1, 1) * log(signal_range)
    return(list(start = log(unit), bounds = bounds, value = exp, least = 0))
  }
  list(
    start = log1p(-row$missing_1), bounds = c(log(least_observed), 0),
    value = function(x) 1 - exp(x)
  )
}

refuse_assurance <- function(plan, at, unknown, found) {
  row <- plan[at, ]
  best <- switch(unknown,
    n = paste0(counted(found$value, "sample"), ", the most that was tried"),
    theta = "any signal",
    missing = "nothing missing"
  )
  fail(
    sprintf(
      "A `recovery` of %s in %s of studies cannot be reached by choosing `%s`%s.",
      format_number(row$recovery, 8), format_percent(row$assurance), unknown,
      name_plan_row(plan, at)
    ),
    sprintf("That share reaches about %s, with %s.", format_number(found$reached), best),
    switch(unknown,
      n = "Components of nearly equal strength, or gaps among few variables, hold it back.",
      theta = "Gaps among few variables hold it back, however strong the signal.",
      missing = "Raise `n`."
    ),
    "A lower `recovery` or `assurance` may be within reach."
  )
}
