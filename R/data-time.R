# When each row was measured. `time` is NULL if nobody has said, FALSE for independent rows, TRUE
# for rows in order, and otherwise one date or number for each row.

# The times that a series object brings.
own_time <- function(x) {
  index <- if (inherits(x, "zoo")) attr(x, "index") else if (stats::is.ts(x)) c(stats::time(x))
  if (inherits(x, "xts")) index <- .POSIXct(c(index), "UTC")
  if (!is.null(index)) if (is_clock(index) && !anyDuplicated(index)) index else TRUE
}

is_clock <- function(values) {
  is.numeric(unclass(values)) && !is.factor(values) && is.null(dim(values))
}

# Text is read only if the year comes first, since 03/04 is March in one country and April in the
# next. NULL for what is no time.
read_time <- function(values) {
  values <- plain_values(values)
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (is_text(values) && reads_as_dates(values) && all(grepl("^\\d{4}", distinct_text(values)))) {
    text <- sub("^(\\d+)\\D(\\d+)\\D(\\d+)T?", "\\1-\\2-\\3 ", trimws(as_text(values)))
    values <- as.POSIXct(replace(text, !nzchar(text), NA), "UTC", optional = TRUE)
  }
  if (is_clock(values)) unname(values)
}

as_time <- function(time, data) {
  if (is.null(time) || rlang::is_bool(time)) {
    return(time)
  }
  time <- read_time(match_rows(time, rownames(data$x), "time"))
  if (length(time) != nrow(data$x)) {
    fail(
      sprintf(
        "`time` must be TRUE, FALSE, the name of a column, or a date or number for each of the %s.",
        counted(nrow(data$x), "row")
      ),
      "Dates in text must start with the year. Convert others with `as.Date()`."
    )
  }
  fault <- describe_time_fault(time, data)
  if (!is.null(fault)) fail(fault[1], fault[2])
  time
}

describe_time_fault <- function(time, data) {
  time <- as.double(time)
  unknown <- which(!is.finite(time) & data$used)
  if (length(unknown) > 0) {
    rows <- name_lines("row", unknown, rownames(data$x))
    return(c(sprintf("`time` is unknown for %s.", rows), "Give it, or leave such rows out."))
  }
  line <- timeline(replace(data, "time", list(time)))
  sorted <- order(line$series, time)
  repeated <- sorted[which(diff(time[sorted]) == 0 & diff(line$series[sorted]) == 0) + 1]
  if (length(repeated) > 0) {
    c(
      sprintf("`time` repeats, in %s.", name_lines("row", sort(repeated), rownames(data$x))),
      "Label the series in `subjects`, or give one row for each time."
    )
  }
}

has_time <- function(data) !is.null(data[["time"]]) && !isFALSE(data[["time"]])

# As the core takes it: each row's time, and its series.
timeline <- function(data) {
  n <- nrow(data$x)
  series <- as.integer(data[["subjects"]] %||% rep(1L, n))
  list(
    time = if (length(data[["time"]]) == n) as.double(data$time) else as.double(seq_len(n)),
    series = replace(series, is.na(series), 0L)
  )
}

no_timeline <- list(time = numeric(), series = integer())

# The first column of dates among those that are set aside: its `name` and `values`.
date_column <- function(x, aside) {
  for (name in if (is.data.frame(x) && is.character(aside)) aside) {
    values <- if (holds_dates(x[[name]])) read_time(x[[name]])
    if (!is.null(values)) {
      return(list(name = name, values = values))
    }
  }
}
