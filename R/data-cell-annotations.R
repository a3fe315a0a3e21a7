# What the user knows of single cells: standard errors and detection limits. Each becomes a source
# with the columns of `x`, and either its rows or, as a matrix, one row that stands for all.

with_cell_annotations <- function(data, arg = "x") {
  data["limit"] <- list(per_cell(data$limit, data$x, "limit", arg))
  data["se"] <- list(per_cell(data[["se"]], data$x, "se", arg))
  if (!is.null(data$limit)) check_limits(data$limit, data$x)
  if (is.null(data[["se"]])) {
    return(data)
  }
  check_errors(data$se, data$x)
  if (source_range(data$se)[2] < Inf) {
    return(data)
  }
  without_cells(data, cells_where(data$x, data$se, function(x, se) se == Inf & !is.na(x)))
}

without_useless_values <- function(data) {
  useless <- function(slab) slab$places(cpp_useless_values(slab))
  if (NROW(data[["se"]]) > 1) without_cells(data, by_slabs(data$x, data$se, useless)) else data
}

# Makes random gaps of some values: one that is set aside is not one below its limit. Where no table
# of limits can say so, they stay, with the little weight that their errors leave them.
without_cells <- function(data, cells) {
  x <- data$x
  if (length(cells) == 0 || !is.matrix(x) && !is.null(data$limit)) {
    return(data)
  }
  data$x <- if (is.matrix(x)) {
    replace(x, cells, NA)
  } else if (is_file(x)) {
    surveyed(replace(x, "hidden", list(rbind(x[["hidden"]], arrayInd(cells, dim(x))))))
  } else {
    with_listed_gaps(x, cells)
  }
  if (!is.null(data$limit)) data$limit <- replace(for_every_row(data$limit, x), cells, NA)
  data
}

# Which rows have a value in the fitted `columns`, or a gap below a limit, which says as much.
has_evidence <- function(counts, data, columns, threads) {
  used <- counts > 0
  if (!is.null(data$limit) && !all(used)) {
    limit <- data$limit
    if (is.matrix(limit)) limit[!is.finite(limit)] <- NA
    used <- used | row_counts(limit, columns, threads) > 0
  }
  used & is_shown(data$x)
}

row_counts <- function(x, columns, threads) {
  job <- list(data = core_data(list(x = x)), columns = columns)
  run_core(cpp_row_counts, job, threads, "Reading")
}

# Laboratories report some values below their limit, but not most.
check_limits_hold <- function(data, columns) {
  if (is.null(data$limit)) {
    return()
  }
  highest <- if (nrow(data$limit) == 1) data$limit[1, ] else source_range(data$limit)[2]
  doubted <- which(columns$count < nrow(data$x) & columns$low < highest)
  are_below <- function(slab) slab$columns[cpp_mostly_below(slab)]
  below <- by_slabs(data$x, data$limit, are_below, doubted)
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
  named <- annotation_places(value, colnames(rows$x)[!is.na(rows$source)], arg)
  places <- if (!is.null(named)) {
    replace(rows$source, !is.na(rows$source), named)
  } else if (ncol(value) == offered) {
    rows$source
  } else if (ncol(value) == sum(!is.na(rows$source))) {
    rank(rows$source, na.last = "keep")
  } else {
    return(value)
  }
  `colnames<-`(annotation_cells(value, rows$x, arg, places), colnames(rows$x))
}

# A table of errors or limits stays as it is stored where the core can read it beside `x`. `columns`
# is as for as_source().
annotation_cells <- function(value, x, arg, columns = NULL) {
  if (is_file(value)) {
    columns <- value$columns[columns %||% TRUE]
    value <- value$handle
  }
  source <- as_source(value, arg, default_threads(), columns)
  if (is.matrix(x) || nrow(source) == 1 || is_file(source) && !is_file(x)) {
    whole <- whole_request(backticked(arg), "Store it in the same way as `x`.")
    check_whole(source, whole)
    source <- working_form(source, whole)
  }
  source
}

# As a fit keeps it.
kept_annotation <- function(value) if (is_file(value)) value$handle else value

per_cell <- function(value, x, arg, data_arg) {
  if (is.null(value)) {
    return(NULL)
  }
  value <- annotation_table(value, x, arg)
  if (nrow(value) > 1) value <- match_rows(value, rownames(x), arg)
  named <- if (!identical(colnames(value), colnames(x))) annotation_places(value, colnames(x), arg)
  is_ready <- is_file(value) && is_file(x) && is.null(named)
  if (!is_ready) value <- annotation_cells(value, x, arg, named)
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

# The places of the `wanted` columns, if `value` has any of their names. Files of errors often
# rename every column, as "Fe_sd" for "Fe". Other names say nothing, and give NULL.
annotation_places <- function(value, wanted, arg) {
  offered <- variable_names(value)
  if (!any(wanted %in% offered)) offered <- without_affix(offered, wanted)
  if (is.null(wanted) || anyDuplicated(wanted) || !any(wanted %in% offered)) {
    return(NULL)
  }
  absent <- which(!wanted %in% offered)
  if (length(absent) > 0) {
    fail(
      sprintf("`%s` lacks %s.", arg, name_lines("column", absent, wanted)),
      "Give such a column NA for no limit, or 0 for no error."
    )
  }
  match(wanted, offered)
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

# The places of the cells of `x` whose number in `value` holds().
cells_with <- function(value, x, holds) {
  cells_where(if (nrow(value) == 1) x else value, value, function(values, beside) holds(beside))
}

check_errors <- function(se, x) {
  if (source_range(se)[1] < 0) {
    negative <- cells_with(se, x, function(se) se < 0)
    refuse_cell(negative, x, "`se` is negative", "A standard error is 0 or more.")
  }
  if (has_gaps(se)) {
    refuse_cell(
      cells_where(x, se, function(x, se) is.na(se) & !is.na(x)), x, "`se` is NA beside a value",
      "Use 0 for a value with no known error, or Inf to leave the value out."
    )
  }
}

check_limits <- function(limit, x) {
  if (source_range(limit)[1] == -Inf) {
    refuse_cell(
      cells_with(limit, x, function(limit) limit == -Inf), x, "`limit` is -Inf",
      "No gap lies below that. Use NA where there is no limit, as for the logarithm of 0."
    )
  }
}

refuse_cell <- function(cells, x, problem, hint) {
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
