# Lines up what a user says about the rows, such as a sample sheet, with the rows themselves.

# `value` is a vector, matrix or data frame. It comes back in the order of `row_names`, without the
# rows that those do not have. Where names cannot tell, it is unchanged, and the caller checks its
# length.
match_rows <- function(value, row_names, arg) {
  load_classes(value)
  if (!are_names(row_names)) {
    warn_sorted_sheet(value, arg)
    return(value)
  }
  is_table <- length(dim(value)) == 2
  is_automatic <- is.data.frame(value) && .row_names_info(value) < 0
  given <- if (!is_automatic) if (is_table) rownames(value) else names(value)
  positions <- if (are_names(given)) name_positions(row_names, given, arg)
  if (is_table && is.null(positions)) positions <- id_column_positions(value, row_names, arg)
  if (is.null(positions) || identical(positions, seq_len(NROW(value)))) {
    return(value)
  }
  if (is_table) take_rows(value, positions) else value[positions]
}

# Sorting a data frame leaves its old positions as row names.
warn_sorted_sheet <- function(value, arg) {
  names <- if (is.data.frame(value)) .row_names_info(value, 0L)
  if (is.integer(names) && !anyNA(names) && is.unsorted(names) && max(names) == length(names)) {
    caution(
      sprintf("`%s` was reordered, and is matched by position to rows with no names.", arg),
      "If only it was, put it back in order. If both were, remove its row names."
    )
  }
}

are_names <- function(names) length(names) > 0 && !anyNA(names) && all(nzchar(names))

# R's automatic row names come back as 1 to n from many functions.
count_up <- function(names) identical(names, as.character(seq_along(names)))

are_numbers <- function(names) all(grepl("^[0-9]+([.][0-9]+)?$", names, useBytes = TRUE))

# Where each wanted name is among the given ones, or NULL to go by position.
name_positions <- function(wanted, given, arg) {
  if (are_same_names(wanted, given)) {
    return(seq_along(given))
  }
  positions <- match(wanted, given)
  repeated <- intersect(wanted, given[duplicated(given)])
  if (!anyNA(positions) && length(repeated) == 0) {
    return(positions)
  }
  # Names that repeat and match nothing are labels of another kind, as `labels[batch]` leaves.
  # So are the row numbers that filtering leaves, beside names that are words.
  other_kind <- all(is.na(positions)) &&
    any(anyDuplicated(wanted) + anyDuplicated(given) > 0, are_numbers(wanted) != are_numbers(given))
  if (any(other_kind, count_up(wanted), count_up(given))) {
    return(NULL)
  }
  refuse_names(unique(wanted[is.na(positions)]), repeated, setdiff(given, wanted), arg)
}

# A data frame repairs the names that it takes from a matrix.
are_same_names <- function(a, b) {
  repaired <- function(names) make.names(as_text(names), unique = TRUE)
  length(a) == length(b) && (all(a == b) || (!setequal(a, b) && all(repaired(a) == repaired(b))))
}

refuse_names <- function(absent, repeated, unused, arg) {
  listed <- function(names) enumerate(backticked(names), most = 4)
  fail(
    if (length(absent) > 0) {
      sprintf("The names of `%s` do not match the rows' names: it lacks %s.", arg, listed(absent))
    } else {
      sprintf("`%s` cannot be matched to the rows by name: it repeats %s.", arg, listed(repeated))
    },
    if (length(absent) > 0 && length(unused) > 0) sprintf("It has %s instead.", listed(unused)),
    sprintf("Correct the names. If `%s` is in the rows' order already, remove its names.", arg)
  )
}

# A tibble has no row names, so it keeps the samples' names in a column.
id_column_positions <- function(table, row_names, arg) {
  if (is_bioconductor_frame(table)) table <- from_bioconductor_frame(table)
  if (!is.data.frame(table) || count_up(row_names) || anyDuplicated(row_names)) {
    return(NULL)
  }
  is_id <- function(column) is.character(column) || is.factor(column)
  ids <- Filter(is_id, as.list(table))
  ids <- Filter(function(id) all(row_names %in% id) && !anyDuplicated(id[id %in% row_names]), ids)
  orders <- lapply(ids, function(id) match(row_names, id))
  if (length(ids) == 0 || any(vapply(orders, identical, NA, seq_len(nrow(table))))) {
    return(NULL)
  }
  tell(sprintf("The rows of `%s` were matched by its column %s.", arg, backticked(names(ids)[1])))
  orders[[1]]
}

# Base R drops a column's attributes when it takes rows, and a variable's label is one of them.
take_rows <- function(table, positions) {
  taken <- table[positions, , drop = FALSE]
  if (is.data.frame(table)) {
    for (j in seq_along(table)) {
      label <- attr(table[[j]], "label", exact = TRUE)
      if (!is.null(label)) attr(taken[[j]], "label") <- label
    }
  }
  taken
}

# The table that describes a fit's rows, in their order.
sample_sheet <- function(fit, data) {
  if (is.null(data)) {
    return(fit[["tables"]]$sheet %||% row_table(training_data(fit), rownames(fit$x)))
  }
  if (is_survey_design(data)) data <- data$variables
  check_table(data, "data")
  sheet <- as_base_table(row_table(data), "data")
  if (has_unknown_order(sheet, rownames(fit$x)) && !repeats_fitted_data(sheet, fit)) {
    fail(
      "The fit's rows were reordered, and `data` has no row names to follow them by.",
      "If it is in the first order, sort it alike: `data[rownames(fit$x), , drop = FALSE]`.",
      "If it is in the fit's order, say so: `rownames(data) <- rownames(fit$x)`."
    )
  }
  match_rows(sheet, rownames(fit$x), "data")
}

# Sorting a data frame leaves its old positions as row names. A table without names may then be in
# either order.
has_unknown_order <- function(table, row_names) {
  is_sorted <- !count_up(row_names) && setequal(row_names, seq_len(nrow(table)))
  is_unnamed <- is.data.frame(table) && .row_names_info(table) < 0
  is_sorted && is_unnamed && is.null(suppressMessages(id_column_positions(table, row_names, "")))
}

# A column that both have shows that they are in one order.
repeats_fitted_data <- function(sheet, fit) {
  own <- fit[["data"]]
  is_same <- function(name) {
    !is_constant(sheet[[name]]) &&
      isTRUE(all.equal(sheet[[name]], column_of(own, name), check.attributes = FALSE))
  }
  !is.null(own) && storage_of(own) == "memory" &&
    !is.null(Find(is_same, intersect(names(sheet), colnames(own))))
}

supplementary_table <- function(fit) {
  table <- annotation_source(training_data(fit))
  as_frame(select_columns(table, named_positions(list(supplementary_columns(fit)), table)))
}

# A table's own description of its rows. Cells that were never in a matrix are left out of it.
row_table <- function(x, names = rownames(x)) {
  if (inherits(x, "hetpca_genotypes") && length(x$people) > 1) {
    return(new_frame(x$people["family"], nrow(x), if (!anyDuplicated(names)) names))
  }
  x <- annotation_source(x)
  storage <- storage_of(x)
  is_held <- storage == "memory" || (storage == "sparse" && prod(dim(x)) <= cell_limit())
  if (is_held) x else matrix(0, nrow(x), 0, dimnames = list(names, NULL))
}
