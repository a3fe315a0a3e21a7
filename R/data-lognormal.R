# Columns of the lognormal family are fitted by their logarithms, and a zero is a value too low to
# be seen. Their coding has each one's least positive value in place of its levels.

has_logs <- function(coding) "lognormal" %in% coding$family

log_columns <- function(coding) which(column_families(coding) == "lognormal")

least_positive <- function(values) {
  values <- if (holds_numbers(values)) as_doubles(values)
  min(values[which(values > 0)], Inf)
}

# Zeros become gaps, whose limits are noted as `below`.
with_logs <- function(x, coding, arg) {
  columns <- log_columns(coding)
  values <- x[, columns, drop = FALSE]
  negative <- columns[colSums(values < 0, na.rm = TRUE) > 0]
  if (length(negative) > 0) {
    fail(
      sprintf(
        "%s of `%s` %s negative values, which have no logarithm.",
        name_lines("Column", negative, colnames(x)), arg, by_count(negative, "has", "have")
      ),
      "Give the values as they were measured. If they are logarithms already, leave out `family`."
    )
  }
  zeros <- which(values == 0, arr.ind = TRUE)
  x[, columns] <- log(replace(values, zeros, NA))
  if (nrow(zeros) > 0) {
    least <- log(unlist(coding$levels[coding$owner[columns]]))
    least <- replace(least, least == Inf, NA)[zeros[, 2]]
    attr(x, "below") <- replace(x * NA, cbind(zeros[, 1], columns[zeros[, 2]]), least)
  }
  x
}

# Many columns share a detection curve, which low gaps fit. Each of a few has its own limit.
with_low_zeros <- function(spec, coding, x, open) {
  is_wide <- all(coding$family == "lognormal") && length(coding$family) > few_columns
  if ("gaps" %in% open && is_wide && !is.null(attr(x, "below"))) spec$gaps <- "low"
  spec
}

with_zero_limits <- function(data, spec) {
  below <- attr(data$x, "below")
  if (!is.null(below)) {
    attr(data$x, "below") <- NULL
    if (spec$gaps != "low") data$limit <- below
  }
  data
}

# For values in these of the fit's `columns`.
from_logs <- function(values, columns, fit) {
  is_logged <- rep_len(columns %in% log_columns(fit$model[["coding"]]), length(values))
  replace(values, is_logged, exp(values[is_logged]))
}
