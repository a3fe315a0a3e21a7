# Whether the rows are a series, and what that changes for the functions that judge a fit.

# Shorter tables cannot show that their rows persist.
fewest_series_rows <- 8
# Persistence is read in as many columns as hold this many cells, within these bounds.
persistence_sample <- c(cells = 1e5, fewest = 12, most = 200)

# The core's account of how the rows persist, in the problem's `time` or else in their own order.
# NULL if they are independent.
find_series <- function(problem) {
  data <- problem$data
  rows <- which(data$used)
  is_known <- has_time(data)
  # Subjects already stand for rows that belong together.
  is_told <- isFALSE(data[["time"]]) || !is_known &&
    (!is.null(data$subjects) || is_mostly_levels(problem))
  if (is_told || length(rows) < fewest_series_rows) {
    return(NULL)
  }
  x <- source_columns(data$x, persistence_columns(problem))
  if (length(rows) < nrow(x)) x <- x[rows, , drop = FALSE]
  found <- cpp_persistence(x, lapply(timeline(data), `[`, rows), is_known)
  if (found$is_series) found
}

# A table of this many levels of categories, and this share of its columns, is sorted by them if its
# rows persist. Its few numbers say little of its components.
many_levels <- c(count = 60, share = 2 / 3)

is_mostly_levels <- function(problem) {
  is_level <- problem$spec[["family"]][problem$columns$active] == "nominal"
  sum(is_level) >= many_levels[["count"]] && mean(is_level) > many_levels[["share"]]
}

has_slow_noise <- function(problem) isTRUE(problem[["series"]]$has_slow_noise)

# Categories are often a design, whose levels come in runs. They are read only if the rows are known
# to be in time.
persistence_columns <- function(problem) {
  nominal <- which(problem$spec[["family"]] == "nominal")
  read <- setdiff(problem$columns$active, if (!has_time(problem$data)) nominal)
  count <- clamp(persistence_sample[["cells"]] %/% nrow(problem$data$x), persistence_sample[-1])
  readable(evenly_spaced(read, count), problem)
}

# A fit that has not looked at its rows yet does so now.
fit_series <- function(fit, problem = training_problem(fit, default_threads())) {
  if (!is.null(fit$details[["series"]])) {
    return(if (fit$details$series$is_series) fit$details$series)
  }
  if (!is.null(fit[["data"]])) find_series(problem)
}

with_series <- function(fit, series) {
  fit$details$series <- series %||% list(is_series = FALSE)
  fit
}

# A block of this many times the rows' memory is nearly independent of the next. Quarters of the
# blocks are refitted, so there must be some.
block_memories <- 5
fewest_blocks <- 12

# Labels for stretches of time. Enough subjects stay whole, since each has a level of its own.
time_blocks <- function(data, series) {
  if (nlevels(data$subjects) >= fewest_blocks) {
    return(data$subjects)
  }
  line <- timeline(data)
  place <- stats::ave(ifelse(data$used, line$time, Inf), line$series, FUN = rank)
  length <- clamp(block_memories * (series$memory + 1), c(1, sum(data$used) / fewest_blocks))
  block <- line$series * as.double(nrow(data$x)) + (place - 1) %/% max(length, 1)
  factor(block, unique(block[data$used]))
}

# The `fit` and its `problem` as they are judged: a series is split by blocks, and counts for its
# effective rows.
as_judged <- function(fit, threads) {
  problem <- training_problem(fit, threads)
  series <- problem$series <- fit_series(fit, problem)
  if (!is.null(series)) {
    problem$data$blocks <- time_blocks(problem$data, series)
    share <- series$effective_rows / sum(problem$data$used)
    fit$details$effective_rows <- max(share * fit$details$effective_rows, fit$rank + 2)
    fit$details$blocks <- nlevels(problem$data$blocks)
  }
  list(fit = fit, problem = problem)
}

describe_series <- function(series) {
  if (isTRUE(series$is_series)) {
    rows <- format_number(signif(round(series$effective_rows), 2))
    c(
      sprintf("The rows are a series, worth about %s independent ones.", rows),
      if (series$wanders) wandering
    )
  }
}

wandering <- paste(
  "It wanders without a level, as unrelated series that share a trend by chance do.",
  "Fit the differences, `diff(x)`, to see what moves together."
)

# Only what the fit's own call has not said.
tell_series <- function(fit, series) {
  if (!is.null(series) && is.null(fit$details[["series"]])) {
    tell(
      describe_series(series)[1], "That is allowed for. If it is not so, fit with `time = FALSE`."
    )
  }
}
