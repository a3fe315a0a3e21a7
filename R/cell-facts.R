# What the user knows of single cells: standard errors and detection limits. Each becomes a matrix
# with the columns of `x`, and either its rows or one row that stands for all.

with_cell_facts <- function(data, arg = "x") {
  data["limit"] <- list(per_cell(data$limit, data$x, "limit", arg))
  data["se"] <- list(per_cell(data[["se"]], data$x, "se", arg))
  if (!is.null(data$limit)) check_limits(data$limit, data$x)
  if (is.null(data[["se"]])) {
    return(data)
  }
  check_errors(data$se, data$x)
  if (max(data$se, 0, na.rm = TRUE) == Inf) data$x[for_every_row(data$se, data$x) == Inf] <- NA
  data
}

per_cell <- function(value, x, arg, data_arg) {
  if (is.null(value)) {
    return(NULL)
  }
  value <- if (length(dim(value)) == 2) {
    if (nrow(value) > 1) match_rows(value, rownames(x), arg) else value
  } else {
    if (!is.atomic(value)) fail(sprintf("`%s` must be numbers, not %s.", arg, describe(value)))
    t(if (length(value) == 1 && is.null(names(value))) rep(value, ncol(x)) else c(value))
  }
  value <- as_data_matrix(cell_columns(value, x, arg), arg)
  if (ncol(value) != ncol(x) || !nrow(value) %in% c(1, nrow(x))) {
    fail(
      sprintf(
        "`%s` is %d by %d, but `%s` is %d by %d.", arg, nrow(value), ncol(value), data_arg, nrow(x),
        ncol(x)
      ),
      "Give one value per cell, one per column, or one for all."
    )
  }
  value
}

# Columns go by name if `value` has all of them. Files of errors often rename every column, as
# "Fe_sd" for "Fe", and then they go by position.
cell_columns <- function(value, x, arg) {
  wanted <- colnames(x)
  offered <- variable_names(value)
  if (is.null(wanted) || anyDuplicated(wanted) || !any(wanted %in% offered)) {
    return(value)
  }
  absent <- which(!wanted %in% offered)
  if (length(absent) > 0) {
    fail(
      sprintf("`%s` lacks %s.", arg, name_lines("column", absent, wanted)),
      "Give such a column NA for no limit, or 0 for no error."
    )
  }
  if (identical(wanted, offered)) value else select_columns(value, match(wanted, offered))
}

for_every_row <- function(value, x) {
  if (nrow(value) == nrow(x)) value else value[rep(1, nrow(x)), , drop = FALSE]
}

check_errors <- function(se, x) {
  if (min(se, 0, na.rm = TRUE) < 0) {
    refuse_cell(for_every_row(se < 0, x), x, "`se` is negative", "A standard error is 0 or more.")
  }
  if (anyNA(se)) {
    refuse_cell(
      for_every_row(is.na(se), x) & !is.na(x), x, "`se` is NA beside a value",
      "Use 0 for a value with no known error, or Inf to leave the value out."
    )
  }
}

check_limits <- function(limit, x) {
  if (min(limit, 0, na.rm = TRUE) == -Inf) {
    refuse_cell(
      for_every_row(limit == -Inf, x), x, "`limit` is -Inf",
      "No gap lies below that. Use NA where there is no limit, as for the logarithm of 0."
    )
  }
}

refuse_cell <- function(bad, x, problem, hint) {
  cells <- which(bad)
  if (length(cells) > 0) {
    at <- arrayInd(cells[1], dim(x))
    fail(
      sprintf(
        "%s in %s. The first is in %s, %s.", problem, counted(length(cells), "cell"),
        name_lines("row", at[1], rownames(x)), name_lines("column", at[2], colnames(x))
      ),
      hint
    )
  }
}
