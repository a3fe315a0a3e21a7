# Shares that were made of counts are turned back into them: a row's least share above 0 is one
# count. Their coding says that they `are_shares`.

# A table that is too large to hold as a matrix is taken as it is.
with_share_coding <- function(coding, x, depth) {
  may_be <- all(
    !is.null(coding), coding$family == "count", is.null(depth),
    storage_of(x) == "memory" || prod(dim(x)) <= most_copied_cells()
  )
  if (may_be && are_scaled_counts(as_source(x, "x", 1L))) coding$are_shares <- TRUE
  coding
}

# They are not whole, have zeros, and have several cells at the least value of many rows.
are_scaled_counts <- function(x) {
  # A file's survey has its columns' largest values, which spares counts a pass.
  values <- if (is.matrix(x)) x else if (is_file(x)) x$survey[[2]][3, ] else x$value
  lacks_floor <- is.matrix(x) && isTRUE(suppressWarnings(min(x, na.rm = TRUE)) != 0)
  if (lacks_floor || all(values == round(values), na.rm = TRUE)) {
    return(FALSE)
  }
  some <- source_rows(x, evenly_spaced(seq_len(nrow(x))))
  min(some, Inf, na.rm = TRUE) == 0 && cpp_tied_above(0, some) > least_tied_share
}

# Each row's `unit` is noted, to give results in the user's own. New rows may be counts already.
as_counts <- function(x) {
  unit <- apply(x, 1, least_positive)
  unit[unit == Inf | rowSums(x != round(x), na.rm = TRUE) == 0] <- 1
  structure(x / unit, unit = unname(unit))
}

# For values of these `rows` and `columns` of the fit, where `unit` has each row's.
in_own_units <- function(values, rows, columns, fit, unit) {
  from_logs(values, columns, fit) * if (is.null(unit)) 1 else unit[rows]
}
