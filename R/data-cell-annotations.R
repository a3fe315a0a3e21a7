# What the user knows of single cells: standard errors and detection limits. Each becomes a matrix
# with the columns of `x`, and either its rows or one row that stands for all.

with_cell_annotations <- function(data, arg = "x") {
  data["limit"] <- list(per_cell(data$limit, data$x, "limit", arg))
  data["se"] <- list(per_cell(data[["se"]], data$x, "se", arg))
  if (!is.null(data$limit)) check_limits(data$limit, data$x)
  if (is.null(data[["se"]])) {
    return(data)
  }
  check_errors(data$se, data$x)
  if (max(data$se, 0, na.rm = TRUE) < Inf) {
    return(data)
  }
  without_cells(data, which(for_every_row(data$se, data$x) == Inf))
}

# Makes random gaps of some cells: a value that is set aside is not one below its limit.
without_cells <- function(data, cells) {
  cells <- cells[!is.na(data$x[cells])]
  if (length(cells) == 0) {
    return(data)
  }
  data$x[cells] <- NA
  if (!is.null(data$limit)) data$limit <- replace(for_every_row(data$limit, data$x), cells, NA)
  data
}

# Which rows have a value in the `active` columns, or a gap below a limit, which says as much.
has_evidence <- function(counts, data, active) {
  used <- counts > 0
  if (is.null(data$limit) || all(used)) {
    return(used)
  }
  rows <- if (nrow(data$limit) == 1) rep(1, sum(!used)) else which(!used)
  replace(used, !used, rowSums(is.finite(data$limit[rows, active, drop = FALSE])) > 0)
}

# Laboratories report some values below their limit, but not most.
check_limits_hold <- function(data) {
  below <- if (!is.null(data$limit)) cpp_mostly_below(data$x, data$limit)
  if (length(below) > 0) {
    fail(
      sprintf(
        "Most values in %s lie below their `limit`, so it cannot be why others are missing.",
        name_lines("column", below, colnames(data$x))
      ),
      "Limits must be in the units and the order of `x`. If that holds logarithms, so must `limit`."
    )
  }
}

# A vector becomes one row, and a single number one for each column of `x`.
annotation_table <- function(value, x, arg) {
  if (length(dim(value)) == 2) {
    return(value)
  }
  value <- plain_numbers(value)
  if (!is.atomic(value)) fail(sprintf("`%s` must be numbers, not %s.", arg, describe(value)))
  t(if (length(value) == 1 && is.null(names(value))) rep(value, ncol(x)) else c(value))
}

# Errors or limits that go by position follow the user's own columns, of which `source` has the
# fit's among `offered`. Where a column is absent, no limit says that its values are low.
in_fit_order <- function(value, rows, offered, arg) {
  value <- annotation_table(value, rows$x, arg)
  named <- cell_columns(value, rows$x[, !is.na(rows$source), drop = FALSE], arg)
  places <- if (named$by_name) {
    replace(rows$source, !is.na(rows$source), seq_len(ncol(named$value)))
  } else if (ncol(value) == offered) {
    rows$source
  } else if (ncol(value) == sum(!is.na(rows$source))) {
    rank(rows$source, na.last = "keep")
  } else {
    return(value)
  }
  value <- as_data_matrix(named$value, arg)[, places, drop = FALSE]
  `colnames<-`(value, colnames(rows$x))
}

per_cell <- function(value, x, arg, data_arg) {
  if (is.null(value)) {
    return(NULL)
  }
  value <- annotation_table(value, x, arg)
  if (nrow(value) > 1) value <- match_rows(value, rownames(x), arg)
  value <- as_data_matrix(cell_columns(value, x, arg)$value, arg)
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

# Columns go by name if `value` has any of them. Files of errors often rename every column, as
# "Fe_sd" for "Fe". Other names say nothing, and go by position.
cell_columns <- function(value, x, arg) {
  wanted <- colnames(x)
  offered <- variable_names(value)
  if (!any(wanted %in% offered)) offered <- without_affix(offered, wanted)
  if (is.null(wanted) || anyDuplicated(wanted) || !any(wanted %in% offered)) {
    return(list(value = value, by_name = FALSE))
  }
  absent <- which(!wanted %in% offered)
  if (length(absent) > 0) {
    fail(
      sprintf("`%s` lacks %s.", arg, name_lines("column", absent, wanted)),
      "Give such a column NA for no limit, or 0 for no error."
    )
  }
  if (!identical(wanted, offered)) value <- select_columns(value, match(wanted, offered))
  list(value = value, by_name = TRUE)
}

# `offered`, with the `wanted` names in place of those that add one prefix and suffix to them.
without_affix <- function(offered, wanted) {
  if (length(wanted) == 0 || !nzchar(wanted[1])) {
    return(offered)
  }
  text <- as_text(offered)
  for (name in grep(as_text(wanted[1]), text, fixed = TRUE, value = TRUE)) {
    affix <- regmatches(name, regexpr(as_text(wanted[1]), name, fixed = TRUE), invert = TRUE)[[1]]
    at <- match(paste0(affix[1], as_text(wanted), affix[2]), text)
    if (!anyNA(at)) {
      return(replace(offered, at, wanted))
    }
  }
  offered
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
