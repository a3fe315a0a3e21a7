# Lines up new data with a fit. The result is a data set whose `x` is in the fit's column order,
# with the `source` of each of those columns among the new data's variables.

# The rows of `newdata`, or the training rows if it is NULL. `given` holds the user's facts.
rows_for <- function(fit, newdata, given) {
  given <- Filter(Negate(is.null), given)
  if (is.null(newdata)) training_rows(fit, given) else new_rows(fit, as_table(newdata), given)
}

training_rows <- function(fit, given = list()) {
  data <- training_data(fit)
  x <- training_matrix(fit)
  offered <- variable_names(data)
  source <- if (is.null(fit$terms)) {
    setdiff(seq_len(sum(column_widths(data))), match(unlist(fit$details$fact_columns), offered))
  } else {
    match(colnames(x), offered)
  }
  given <- read_fact_columns(given, fact_columns(given, data), data)
  own <- unclass(fit)[setdiff(facts, names(given))]
  finish_rows(c(list(x = x, source = source), given, own), fit)
}

new_rows <- function(fit, newdata, given) {
  check_table(newdata, "newdata")
  known <- c(fit$details$fact_columns, fit$model$by_column)
  known$covariates <- names(fit$model$design$levels)
  is_there <- function(fact) !is.character(fact) || all(fact %in% colnames(newdata))
  given <- c(given, Filter(is_there, known[setdiff(names(known), c(names(given), "subjects"))]))
  given <- read_fact_columns(given, fact_columns(given, newdata), newdata)
  rows <- if (is.null(fit$terms)) match_columns(fit, newdata) else match_terms(fit, newdata)
  check_finite(rows$x, "newdata")
  lacking <- setdiff(fit$model$per_cell, names(given))
  if (length(lacking) > 0) {
    caution(
      sprintf("The fit had %s, but the new rows have none.", enumerate(backticked(lacking))),
      "Their values are taken to have no known error, and their gaps to be random."
    )
  }
  finish_rows(c(rows, given), fit)
}

finish_rows <- function(rows, fit) {
  design <- fit$model$design
  if (is.null(design) && !is.null(rows$covariates)) fail("The fit had no `covariates`.")
  if (fit$spec$gaps == "low" && !is.null(rows$limit)) {
    fail("The fit has `gaps = \"low\"`, which cannot be combined with `limit`.")
  }
  rows <- with_cell_facts(rows, "newdata")
  rows$used <- rowSums(!is.na(rows$x[, active_columns(fit), drop = FALSE])) > 0
  rows <- with_row_facts(rows)
  if (!is.null(design)) rows$covariates <- match_covariates(rows$covariates, design, rows$used)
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
    source <- setdiff(seq_along(owner), match(unlist(fit$details$fact_columns), offered))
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
