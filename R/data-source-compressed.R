# Cells listed column by column, as in a dgCMatrix: `start` and `row` count from 0. The cells that
# are `unlisted` are "zeros" or "gaps".

new_compressed <- function(dim, dimnames, start, row, value, unlisted) {
  if (all(lengths(dimnames) == 0)) dimnames <- NULL
  structure(
    list(
      dim = as.integer(dim), dimnames = dimnames, start = start, row = row, value = value,
      unlisted = unlisted
    ),
    class = c(if (unlisted == "gaps") "hetpca_cells", "hetpca_compressed", "hetpca_source")
  )
}

from_sparse <- function(x) {
  for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) x <- methods::as(x, class)
  new_compressed(dim(x), dimnames(x), x@p, x@i, x@x, "zeros")
}

listed_columns <- function(x) rep.int(seq_len(ncol(x)), diff(x$start))

# Their places in the matrix.
listed_places <- function(x) x$row + 1 + (listed_columns(x) - 1) * as.double(nrow(x))

# The cells at these places in the matrix become listed gaps.
with_listed_gaps <- function(x, cells) {
  places <- listed_places(x)
  all <- sort(union(places, cells))
  at <- arrayInd(all, dim(x))
  x$value <- replace(x$value[match(all, places)], all %in% cells, NA)
  x$row <- as.integer(at[, 1] - 1)
  x$start <- c(0L, cumsum(tabulate(at[, 2], ncol(x))))
  x
}

with_columns <- function(x, columns) {
  if (is.null(columns) || identical(as.integer(columns), seq_len(ncol(x)))) {
    return(x)
  }
  absent <- is.na(columns)
  first <- replace(x$start[columns], absent, length(x$row))
  # Among zeros, a column of gaps has to be listed.
  gaps <- if (x$unlisted == "zeros" && any(absent)) nrow(x) else 0L
  if (gaps > 0) {
    check_cells(gaps, sum(absent), "The absent columns", "Fit on the columns that both have.")
    x$row <- c(x$row, seq_len(gaps) - 1L)
  }
  count <- replace(diff(x$start)[columns], absent, gaps)
  at <- sequence(count, first + 1L)
  names <- list(rownames(x), colnames(x)[columns])
  new_compressed(
    c(nrow(x), length(columns)), names, c(0L, cumsum(count)), x$row[at], x$value[at], x$unlisted
  )
}

#' @export
as.matrix.hetpca_compressed <- function(x, ...) {
  check_dots(...)
  check_cells(nrow(x), ncol(x), "This table")
  background <- if (x$unlisted == "zeros") 0 else NA_real_
  out <- matrix(background, nrow(x), ncol(x), dimnames = dimnames(x))
  out[listed_places(x)] <- x$value
  out
}
