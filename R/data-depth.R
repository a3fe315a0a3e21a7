# A row's depth: how deeply it was read, which multiplies all of its expected counts.

# The core reads such a table by whole rows.
is_mostly_counts <- function(spec) isTRUE(mean(spec[["family"]] == "count") > 0.5)

is_all_counts <- function(spec) length(spec[["family"]]) > 0 && all(spec[["family"]] == "count")

count_columns <- function(spec) which(spec[["family"]] == "count")

# One count column's total is that count, and would leave nothing to fit.
default_depth <- function(spec) if (length(count_columns(spec)) == 1) 1

# One number per row, or NULL if the depths are to be fitted.
as_depth <- function(depth, x, spec) {
  if (is.null(depth)) {
    return(NULL)
  }
  if (!has_family(spec, "count")) {
    fail("`depth` is only for counts.", "Leave it out, or give `family = \"count\"`.")
  }
  if (length(depth) != 1) depth <- match_rows(depth, rownames(x), "depth")
  depth <- plain_numbers(depth)
  if (!is.numeric(depth) || !length(depth) %in% c(1, nrow(x)) || NCOL(depth) != 1) {
    fail(sprintf(
      "`depth` must be the name of a column, one number for each of the %s, or 1 for equal depths.",
      counted(nrow(x), "row")
    ))
  }
  rep_len(as_doubles(depth), nrow(x))
}

# Single precision holds counts up to this.
largest_count <- 1e15

# `columns` is the core's survey of `x`.
check_counts_hold <- function(columns, spec, x, arg) {
  counts <- count_columns(spec)
  negative <- intersect(counts, which(columns$low < 0))
  if (length(negative) > 0) {
    fail(
      sprintf(
        "%s of `%s` %s negative values, such as %s, and counts are never negative.",
        name_lines("Column", negative, colnames(x)), arg, by_count(negative, "has", "have"),
        format_number(columns$low[negative[1]])
      ),
      "Give the counts as they were read, with no logarithm, scaling or code for \"missing\"."
    )
  }
  huge <- intersect(counts, which(columns$high > largest_count))
  if (length(huge) > 0) {
    fail(sprintf(
      "%s of `%s` %s values above %s, which is too large for a count.",
      name_lines("Column", huge, colnames(x)), arg, by_count(huge, "has", "have"),
      format(largest_count)
    ))
  }
}

row_totals <- function(x, columns, threads) {
  job <- list(data = core_data(list(x = x)), picked = columns)
  run_core(cpp_row_totals, job, threads, "Reading")
}

# Which of the `used` rows say something. A row of zeros does only if it is known how deep it is.
rows_with_depth <- function(data, used, spec, active, threads) {
  counts <- intersect(count_columns(spec), active)
  depth <- data[["depth"]]
  is_known <- if (is.null(depth)) FALSE else is.finite(depth) & depth > 0
  if (length(counts) == 0 || all(is_known | !used) || is.null(depth) && !is_all_counts(spec)) {
    return(used)
  }
  is_zero <- row_totals(data$x, counts, threads) == 0
  bad <- which(used & !is_known & !(is_zero & depth %in% c(0, NA)))
  if (!is.null(depth) && length(bad) > 0) {
    fail(
      sprintf("`depth` is %s for %s.", format(depth[bad[1]]), name_lines("row", bad)),
      "A row with counts needs a finite depth above 0. Give depths, and not their logarithms."
    )
  }
  if (is_all_counts(spec)) used & (is_known | !is_zero) else used
}

# A row without counts may have no depth, and gets one at which it expects none.
core_offsets <- function(depth) {
  is_known <- is.finite(depth) & depth > 0
  log(replace(as.double(depth), !is_known, 1e-12 * min(depth[is_known], 1)))
}

# What new rows get for `depth`, given what the user said.
new_depth <- function(fit, depth) {
  kind <- fit$model[["depth"]]
  if (identical(kind, "fitted") && !is.null(depth)) {
    caution(
      "The fit took each row's depth from its counts, so `depth` cannot be put on the same scale.",
      "These rows' depths come from their counts too. To use known depths, give them to the fit."
    )
    return(NULL)
  }
  if (identical(kind, "given") && is.null(depth)) {
    caution(
      "The fit had `depth`, but the new rows have none.",
      "Their depths are taken from their counts."
    )
  }
  depth %||% if (is.numeric(kind)) kind
}
