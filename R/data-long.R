#' Data as a long table of cells
#'
#' Lists the cells that were observed, one per entry. All others are gaps. Pass the result wherever
#' a matrix goes: time and memory then grow with the listed cells, not with the rows times the
#' columns. In a sparse `Matrix`, by contrast, the cells that are not stored are zeros.
#'
#' @param row,column Each cell's sample and variable. Numbers are positions, from 1. Names are
#'   sorted, and a factor's levels keep their order. Make identifiers that are numbers into a
#'   factor.
#' @param value Each cell's value. `NA` is a gap. A cell listed twice is an error.
#' @param x A result of `hetpca_cells()`.
#' @param row.names,optional,... Not used.
#' @return An object that has [dim()], [dimnames()] and `[`. [as.matrix()] gives the whole table,
#'   and [as.data.frame()] the cells.
#' @seealso [large_data]
#' @examples
#' chicks <- with(ChickWeight, hetpca_cells(Chick, factor(Time), log(weight)))
#' chicks
#' hetpca(chicks, rank. = 2)
#' @export
hetpca_cells <- function(row, column, value) {
  check_supplied(row, "row")
  check_supplied(column, "column")
  check_supplied(value, "value")
  sizes <- c(NROW(row), NROW(column), NROW(value))
  if (!is_constant(sizes) || sizes[1] == 0 || length(value) != sizes[1]) {
    fail(sprintf(
      "`row`, `column` and `value` must each have one entry per cell, but have %s.",
      enumerate(format_number(c(length(row), length(column), length(value))))
    ))
  }
  lines <- list(as_lines(row, "row"), as_lines(column, "column"))
  value <- as_data_matrix(new_frame(list(value = value), sizes[1]), "value", limited = FALSE)
  names <- lapply(lines, `[[`, "names")
  listed_cells(lines[[1]]$at, lines[[2]]$at, value, vapply(lines, `[[`, 1, "count"), names)
}

listed_cells <- function(row, column, value, dim, dimnames) {
  order <- order(column, row, method = "radix")
  row <- row[order]
  column <- column[order]
  repeated <- which(diff(row) == 0L)
  repeated <- repeated[column[repeated] == column[repeated + 1L]]
  if (length(repeated) > 0) {
    first <- repeated[1]
    fail(
      sprintf(
        "%s listed before. Entries %d and %d are both %s, %s.",
        paste(counted(length(repeated), "cell"), by_count(repeated, "was", "were")),
        order[first], order[first + 1], name_lines("row", row[first], dimnames[[1]]),
        name_lines("column", column[first], dimnames[[2]])
      ),
      "Average the repeats, or give repeated measurements rows of their own and use `subjects`."
    )
  }
  value <- value[order]
  listed <- if (anyNA(value)) function(v) v[!is.na(value)] else identity
  start <- c(0L, cumsum(tabulate(listed(column), dim[2])))
  new_compressed(dim, dimnames, start, listed(row) - 1L, listed(value), "gaps")
}

# Positions that leave more than this many lines for each cell, and over a million, are identifiers.
most_lines_per_cell <- 10

as_lines <- function(labels, arg) {
  labels <- plain_values(labels)
  if (!is.atomic(labels) || NCOL(labels) != 1) {
    fail(sprintf("`%s` must be numbers, names or a factor, not %s.", arg, describe(labels)))
  }
  is_text <- is.character(labels) || is.factor(labels)
  unknown <- which(if (is_text) labels %in% c(NA, "") else is.na(labels))
  if (length(unknown) > 0) fail(sprintf("`%s` is missing in %s.", arg, name_lines("cell", unknown)))
  if (is.factor(labels)) {
    return(list(at = as.integer(labels), names = levels(labels), count = nlevels(labels)))
  }
  if (is.numeric(labels)) {
    return(numbered_lines(labels, arg))
  }
  names <- sort(unique(labels), method = "radix")
  list(at = match(labels, names), names = as.character(names), count = length(names))
}

numbered_lines <- function(labels, arg) {
  most <- min(max(1e6, most_lines_per_cell * length(labels)), .Machine$integer.max)
  if (min(labels) < 1 || max(labels) > most || !rlang::is_integerish(labels)) {
    odd <- which(labels < 1 | labels > most | labels != round(labels))
    fail(
      sprintf("`%s` holds %s, which is no position in such a table.", arg, labels[odd[1]]),
      sprintf("Positions count from 1. If these are identifiers, pass `factor(%s)`.", arg)
    )
  }
  list(at = as.integer(labels), names = NULL, count = max(labels))
}

#' @export
`[.hetpca_cells` <- function(x, i, j, drop = FALSE) {
  pick <- function(index, side) {
    at <- unname(rlang::set_names(seq_len(dim(x)[side]), dimnames(x)[[side]])[index])
    if (anyNA(at) || anyDuplicated(at)) fail("Pick only lines of the table, and each once.")
    at
  }
  if (!missing(j)) x <- with_columns(x, pick(j, 2))
  if (missing(i)) {
    return(x)
  }
  rows <- pick(i, 1)
  row <- match(x$row + 1L, rows)
  kept <- which(!is.na(row))
  names <- list(rownames(x)[rows], colnames(x))
  listed_cells(row[kept], listed_columns(x)[kept], x$value[kept], c(length(rows), ncol(x)), names)
}

#' @rdname hetpca_cells
#' @export
as.data.frame.hetpca_cells <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  labels <- function(at, names) {
    if (is.null(names)) at else factor(at, seq_along(names), names)
  }
  data.frame(
    row = labels(x$row + 1L, rownames(x)), column = labels(listed_columns(x), colnames(x)),
    value = x$value
  )
}

#' @export
print.hetpca_cells <- function(x, ...) {
  say(sprintf(
    "A long table of %s in %s by %s. The other %s are gaps.", counted(length(x$value), "cell"),
    counted(nrow(x), "row"), counted(ncol(x), "column"),
    format_percent(1 - length(x$value) / prod(dim(x)))
  ))
  invisible(x)
}
