# Turns data as users hold them into a double matrix, or says why it cannot.

as_data_matrix <- function(x, arg = "x") {
  check_table(x, arg)
  if (is.data.frame(x)) {
    return(frame_to_matrix(x, arg))
  }
  if (isS4(x)) x <- as.matrix(x)
  if (!is.numeric(x) && !is.logical(x)) refuse_matrix(x, arg)
  if (is.object(x)) x <- matrix(as_doubles(x), nrow(x), ncol(x), dimnames = dimnames(x))
  if (!is.double(x)) storage.mode(x) <- "double"
  x
}

check_table <- function(x, arg) {
  check_supplied(x, arg)
  if (length(dim(x)) != 2) {
    fail(
      sprintf("`%s` must be a matrix or a data frame, not %s.", arg, describe(x)),
      "Rows are samples, and columns are variables."
    )
  }
  check_cells(nrow(x), ncol(x), backticked(arg))
}

frame_to_matrix <- function(x, arg) {
  columns <- unclass(x)
  usable <- vapply(columns, function(v) is.numeric(v) || (is.atomic(v) && all(is.na(v))), NA) |
    vapply(columns, is.logical, NA)
  if (!all(usable)) refuse_columns(columns, which(!usable), arg)
  special <- vapply(columns, is.object, NA) | vapply(columns, is.character, NA)
  columns[special] <- lapply(columns[special], as_doubles)
  values <- as.double(unlist(columns, use.names = FALSE))
  names <- variable_names(x)
  dim(values) <- c(nrow(x), length(names))
  dimnames(values) <- list(if (.row_names_info(x) > 0) row.names(x), names)
  values
}

as_doubles <- function(values) {
  if (inherits(values, "integer64")) {
    check_installed("bit64", "to read 64-bit integers")
    return(as.double(values))
  }
  numbers <- as.double(unclass(values))
  # Labelled survey columns may declare codes that mean "missing".
  codes <- attr(values, "na_range") %||% c(Inf, -Inf)
  declared <- numbers %in% attr(values, "na_values") | (numbers >= codes[1] & numbers <= codes[2])
  replace(numbers, which(declared), NA)
}

# A column of a data frame may itself be a matrix, as spectra often are.
variable_names <- function(x) {
  if (!is.data.frame(x)) {
    return(colnames(x))
  }
  names <- as.list(names(x))
  for (j in which(column_widths(x) != 1)) {
    names[[j]] <- sprintf("%s.%s", names[[j]], colnames(x[[j]]) %||% seq_len(ncol(x[[j]])))
  }
  as.character(unlist(names))
}

column_widths <- function(x) {
  if (is.data.frame(x)) vapply(x, NCOL, 1L, USE.NAMES = FALSE) else rep(1L, ncol(x))
}

# data.table and tibble each index in their own way, so go through a plain data frame.
select_columns <- function(x, positions) {
  if (!is.data.frame(x)) {
    return(x[, positions, drop = FALSE])
  }
  structure(
    .subset(x, positions),
    row.names = .row_names_info(x, 0L), class = "data.frame"
  )
}

# Any table as a plain data frame, with one row per score if `rows` is given.
as_frame <- function(data, rows = nrow(data)) {
  check_table(data, "data")
  if (nrow(data) != rows) {
    fail(sprintf("`data` has %s, but the fit has %d.", counted(nrow(data), "row"), rows))
  }
  as.data.frame(if (is.data.frame(data)) data else unclass(as.matrix(data)))
}

column_of <- function(x, name) if (is.data.frame(x)) x[[name]] else x[, name]

check_finite <- function(x, arg = "x") {
  infinite <- which(is.infinite(x))
  if (length(infinite) == 0) {
    return(invisible())
  }
  at <- arrayInd(infinite[1], dim(x))
  fail(
    sprintf(
      "`%s` has %s. The first, %s, is in row %d, column %s.", arg,
      counted(length(infinite), "infinite value"), x[at], at[1],
      paste(c(at[2], sprintf("(`%s`)", as_text(colnames(x)[at[2]]))), collapse = " ")
    ),
    "`log(0)` and division by zero give `Inf`. Use `NA` for a value that is unknown."
  )
}
