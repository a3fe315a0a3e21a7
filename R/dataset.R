# A data set is the user's cells `x`, with all that has one entry per row: `groups`, and `used` to
# mark the rows that have a value. The core subsets them together.

# Each container gives its cells as a source: something with dim() and dimnames() that the core
# can read.
as_source <- function(x, arg) UseMethod("as_source")

#' @export
as_source.default <- function(x, arg) as_data_matrix(x, arg)

is_column_name <- function(value, x, arg = "groups") {
  if (!rlang::is_string(value) || (nrow(x) == 1 && !value %in% colnames(x))) {
    return(FALSE)
  }
  if (!value %in% colnames(x)) {
    fail(sprintf("`%s` names a column %s, but the data have none.", arg, backticked(value)))
  }
  TRUE
}

# A factor with one label per row. Only rows that are not `used` may lack one.
as_labels <- function(labels, used, row_names, arg) {
  if (is.null(labels)) {
    return(NULL)
  }
  labels <- plain_values(match_rows(labels, row_names, arg))
  if (!is.atomic(labels) || length(labels) != length(used)) {
    fail(sprintf(
      "`%s` must be the name of a column, or a vector with one label for each of the %s.",
      arg, counted(length(used), "row")
    ))
  }
  labels <- factor(unname(labels), exclude = c(NA, NaN, ""))
  unlabelled <- which(is.na(labels) & used)
  if (length(unlabelled) > 0) {
    fail(
      sprintf("`%s` has no label for %s.", arg, name_lines("row", unlabelled)),
      "Give such rows a label of their own, such as \"unknown\"."
    )
  }
  factor(labels, levels(droplevels(labels[used])))
}

core_data <- function(data) {
  list(
    x = data$x, rows = if (all(data$used)) integer() else which(data$used) - 1L,
    covariates = matrix(0, nrow(data$x), 0),
    group = as.integer(data$groups) - 1L, subject = integer()
  )
}

warn_empty_rows <- function(used, names, arg, outcome) {
  empty <- which(!used)
  if (length(empty) > 0) {
    caution(sprintf(
      "%s of `%s` %s no usable value, and %s %s.", name_lines("Row", empty, names), arg,
      by_count(empty, "has", "have"), by_count(empty, "gets", "get"), outcome
    ))
  }
}
