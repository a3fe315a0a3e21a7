# Goes through any source some whole columns at a time, with a table that has a number for each of
# its cells. A slab holds the columns' `values` one after the other, the numbers `beside` them, the
# `start` of each of its `columns`, and `places()`, which finds its cells in the whole table. A long
# table's slab has only the listed cells.

# `beside` is a source of the same shape, or has one row for all. Joins what `visit` gives.
by_slabs <- function(x, beside, visit, columns = seq_len(ncol(x))) {
  if (is_long(x)) {
    return(visit(listed_slab(x, beside, columns)))
  }
  cells <- min(if (is_file(x)) most_block_cells else usual_block_cells, cell_limit())
  groups <- split(columns, (seq_along(columns) - 1) %/% max(cells %/% nrow(x), 1))
  unlist(lapply(groups, function(some) visit(full_slab(x, beside, some))), use.names = FALSE)
}

full_slab <- function(x, beside, columns) {
  n <- as.double(nrow(x))
  numbers <- source_columns(beside, columns)
  list(
    values = source_columns(x, columns),
    beside = if (nrow(beside) == n) numbers else rep(numbers, each = n),
    start = n * (0:length(columns)), columns = columns,
    places = function(at) (at - 1) %% n + 1 + n * (columns[(at - 1) %/% n + 1] - 1)
  )
}

listed_slab <- function(x, beside, columns) {
  some <- with_columns(x, columns)
  column <- columns[listed_columns(some)]
  places <- some$row + 1 + as.double(nrow(x)) * (column - 1)
  numbers <- if (is.matrix(beside)) {
    beside[if (nrow(beside) == 1) column else places]
  } else {
    at <- match(places, listed_places(beside))
    replace(beside$value[at], is.na(at), if (is_long(beside)) NA else 0)
  }
  list(
    values = some$value, beside = numbers, start = as.double(some$start), columns = columns,
    places = function(at) places[at]
  )
}

# The places of the cells for which holds(values, beside).
cells_where <- function(x, beside, holds, columns = seq_len(ncol(x))) {
  by_slabs(x, beside, function(slab) slab$places(which(holds(slab$values, slab$beside))), columns)
}

# The least and the greatest of 0 and a source's values.
source_range <- function(x) {
  values <- if (is.matrix(x)) x else if (is_file(x)) x$survey[[2]][2:3, ] else x$value
  # A file's empty column has its ends the wrong way round.
  if (is_file(x)) values <- values[, x$survey[[2]][1, ] > 0]
  c(min(values, 0, na.rm = TRUE), max(values, 0, na.rm = TRUE))
}

has_gaps <- function(x) {
  if (is_file(x)) {
    any(x$survey[[2]][1, ] < nrow(x))
  } else {
    is_long(x) || anyNA(if (is.matrix(x)) x else x$value)
  }
}
