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
    "The rows, %s, resemble their neighbours, so they are taken to follow each other in time.", order
  ))
  state
}

choose_time_noise <- function(state) {
  problem <- state$problem
  may_help <- has_slow_noise(problem) && state$rank > 0 &&
    is.null(against_time_noise(problem)) && problem$spec$noise$rows == "equal"
  if (!may_help || weighs_time(problem$spec)) {
    return(NULL)
  }
  # The later components of a series are seldom settled, whatever their weights.
  leading <- seq_len(min(state$rank, leading_components))
  if (any(share_inside(state$fit$fit, state$found$axes)[leading] < same_span)) {
    new_choice(
      c("time", "column"[problem$spec$noise$columns]),
      "Slow noise would take over a component, so its frequencies get less weight."
    )
  }
}

weighs_time <- function(spec) isTRUE(spec$noise[["time"]])

# Frequencies mix the rows, so no cell or row can have a model or a weight of its own.
against_time_noise <- function(problem) {
  spec <- problem$spec
  data <- problem$data
  obstacles <- c(
    "`time = FALSE`" = isFALSE(data[["time"]]), "ratings, categories or counts" = !has_only_numbers(spec),
    "`robust = TRUE`" = spec$robust, "`gaps = \"low\"`" = spec$gaps == "low",
    "`se`" = !is.null(data[["se"]]), "`limit`" = !is.null(data[["limit"]]),
    "`weights`" = !is.null(data[["weights"]]),
    "a sparse table or a file this large" = !is.matrix(data$x) && prod(dim(data$x)) > most_copied_cells()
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
