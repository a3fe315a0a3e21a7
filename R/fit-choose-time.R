# The rules for `time`, and for weighting frequencies.

# A column of dates is tried first, and then the rows' own order.
with_time_choice <- function(state) {
  problem <- state$problem
  dates <- problem[["dates"]]
  is_open <- is.null(problem$data[["time"]])
  if (is_open && !is.null(dates) && is.null(describe_time_fault(dates$values, problem$data))) {
    dated <- problem
    dated$data$time <- dates$values
    dated$annotation_columns$time <- dates$name
    dated$series <- find_series(dated)
    if (!is.null(dated$series)) {
      return(with_time(state, dated, dates$name, paste("in the order of", backticked(dates$name))))
    }
  }
  state$problem$series <- problem$series <- find_series(problem)
  if (!is_open || is.null(problem$series)) {
    return(state)
  }
  problem$data$time <- TRUE
  with_time(state, problem, TRUE, "as they stand")
}

with_time <- function(state, problem, value, order) {
  state$problem <- problem
  state$choices$time <- new_choice(value, sprintf(
    "The rows, %s, resemble their neighbours, so they are taken to follow each other in time.",
    order
  ))
  state
}

# A component is taken over if less than this share of it is in the span that the rank test found.
# Weights for the frequencies must win as much back, since noisy columns can do the same.
taken_over <- 0.5

with_time_noise_choice <- function(state) {
  problem <- state$problem
  inside <- function(solved) {
    utils::head(share_inside(solved$fit, state$found$axes), leading_components)
  }
  # The noise's spectrum is read from what the components leave, which must be most of the table.
  leaves_noise <- state$rank > 0 && 2 * state$rank < length(problem$columns$active)
  may_help <- has_slow_noise(problem) && leaves_noise && is.null(against_time_noise(problem))
  if (!may_help || problem$spec$noise$rows != "equal" || all(inside(state$fit) >= taken_over)) {
    return(state)
  }
  reason <- "Slow noise would take over a component, so its frequencies get less weight."
  weighed <- with_choice(state, "noise", new_choice(
    c("time", "column"[problem$spec$noise$columns]),
    paste(c(state$choices$noise$reason, reason), collapse = " ")
  ))
  weighed$fit <- solve_problem(weighed$problem, state$rank)
  gain <- sum(inside(weighed$fit)) - sum(inside(state$fit))
  if (gain >= taken_over && all(inside(weighed$fit) >= taken_over)) weighed else state
}

weighs_time <- function(spec) isTRUE(spec$noise[["time"]])

# Frequencies mix the rows, so no cell or row can have a model or a weight of its own.
against_time_noise <- function(problem) {
  spec <- problem$spec
  data <- problem$data
  obstacles <- c(
    "`time = FALSE`" = isFALSE(data[["time"]]),
    "ratings, categories or counts" = !has_only_numbers(spec),
    "`robust = TRUE`" = spec$robust, "`gaps = \"low\"`" = spec$gaps == "low",
    "`se`" = !is.null(data[["se"]]), "`limit`" = !is.null(data[["limit"]]),
    "`weights`" = !is.null(data[["weights"]]),
    "a sparse table or a file this large" = !is.matrix(data$x) &&
      prod(dim(data$x)) > most_copied_cells()
  )
  if (any(obstacles)) names(which(obstacles))[1]
}

check_time_noise <- function(problem) {
  obstacle <- if (weighs_time(problem$spec)) against_time_noise(problem)
  if (!is.null(obstacle)) {
    fail(
      sprintf("`noise = \"time\"` cannot be used with %s.", obstacle),
      "Leave it out. With `time` alone, what judges the fit still allows for the series."
    )
  }
}
