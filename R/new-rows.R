# Lines up new data with a fit. The result has the matrix `x` in the fit's column order, the
# `source` of each of those columns among the new data's variables, and the rows' `groups`.

training_rows <- function(fit, groups = NULL) {
  data <- training_data(fit)
  x <- training_matrix(fit)
  if (is_column_name(groups, data)) groups <- column_of(data, groups)
  source <- if (is.null(fit$terms)) {
    setdiff(seq_len(sum(column_widths(data))), match(fit$details$group_column, variable_names(data)))
  } else {
    match(colnames(x), variable_names(data))
  }
  finish_rows(list(x = x, source = source), fit, groups %||% fit$groups)
}

new_rows <- function(fit, newdata, groups) {
  check_table(newdata, "newdata")
  if (is.null(groups) && any(fit$details$group_column %in% colnames(newdata))) {
    groups <- fit$details$group_column
  }
  if (is_column_name(groups, newdata)) groups <- column_of(newdata, groups)
  rows <- if (is.null(fit$terms)) match_columns(fit, newdata) else match_terms(fit, newdata)
  check_finite(rows$x, "newdata")
  finish_rows(rows, fit, groups)
}

finish_rows <- function(rows, fit, groups) {
  rows$used <- rowSums(!is.na(rows$x[, active_columns(fit), drop = FALSE])) > 0
  rows$groups <- as_labels(groups, rows$used, rownames(rows$x), "groups")
  rows
}

# One sample may come as a plain vector.
as_table <- function(newdata) {
  if (is.null(dim(newdata)) && (is.numeric(newdata) || is.logical(newdata))) t(newdata) else newdata
}

match_columns <- function(fit, newdata) {
  wanted <- rownames(fit$rotation)
  offered <- variable_names(newdata)
  owner <- rep(seq_len(ncol(newdata)), column_widths(newdata))
  distinct <- function(names) !is.null(names) && !anyDuplicated(names)
  if (distinct(wanted) && distinct(offered[offered %in% wanted])) {
    source <- match(wanted, offered)
    report_absent(wanted, is.na(source), is.na(fit$column_sigma))
  } else {
    source <- setdiff(seq_along(owner), match(fit$details$group_column, offered))
    if (length(source) != nrow(fit$rotation)) {
      fail(
        sprintf(
          "`newdata` has %s, but the fit has %d.", counted(length(source), "column"),
          nrow(fit$rotation)
        ),
        "Columns are matched by position when their names are absent or duplicated."
      )
    }
    check_positions(wanted, offered[source])
  }
  needed <- which(seq_len(ncol(newdata)) %in% owner[source])
  x <- as_data_matrix(select_columns(newdata, needed), "newdata")
  x <- x[, match(source, which(owner %in% needed)), drop = FALSE]
  colnames(x) <- wanted
  list(x = x, source = source)
}

# Where a name does single out a column, it must not contradict the position.
check_positions <- function(wanted, offered) {
  repeated <- unique(c(wanted[duplicated(wanted)], offered[duplicated(offered)]))
  moved <- which(match(offered, wanted, incomparables = repeated) != seq_along(offered))
  if (length(moved) > 0) {
    fail(
      sprintf(
        "`newdata` cannot be matched by name, since %s repeats, or by position, since %s moved.",
        backticked(repeated[1]), backticked(offered[moved[1]])
      ),
      "Give the columns distinct names, or the fit's order."
    )
  }
}

match_terms <- function(fit, newdata) {
  wanted <- names(formula_inputs(fit))
  if (is.null(colnames(newdata))) {
    if (ncol(newdata) != length(wanted)) {
      fail(sprintf("`newdata` needs the formula's columns: %s.", enumerate(backticked(wanted))))
    }
    colnames(newdata) <- wanted
  }
  data <- as_frame(newdata)
  absent <- !wanted %in% names(data)
  report_absent(wanted, absent, FALSE)
  data[wanted[absent]] <- rep(list(rep(NA_real_, nrow(data))), sum(absent))
  list(
    x = as_data_matrix(formula_columns(fit$terms, data), "newdata"),
    source = match(rownames(fit$rotation), variable_names(newdata))
  )
}

report_absent <- function(names, absent, left_out) {
  if (all(absent)) {
    fail(
      sprintf("`newdata` has none of the fit's columns: %s.", enumerate(backticked(names))),
      "Columns are matched by name. To match them by position, remove the names."
    )
  }
  lost <- which(absent & !left_out)
  if (length(lost) > 0) {
    caution(sprintf(
      "%s %s absent from `newdata`, and treated as missing.",
      name_lines("Column", lost, names), by_count(lost, "is", "are")
    ))
  }
}
