#' Sparse, long and file-backed data, and Bioconductor's containers
#'
#' [hetpca()], [hetpca_rank()] and `newdata` take each of these in place of a matrix, and give the
#' matrix's answer without building it. Reliability, loadings and forecasts work on their fits.
#'
#' | `x` | How it is used |
#' |:--|:--|
#' | A sparse `Matrix` | Cells that are not stored are zeros. A stored `NA` is a gap. |
#' | [hetpca_cells()] | Cells that are not listed are gaps. |
#' | A `DelayedMatrix`, or any other object with `dim()` and `[` | It is read in blocks. |
#' | [hetpca_genotypes()], a `SnpMatrix` or a `genlight` | It is held at two bits a cell. |
#' | `SummarizedExperiment`, `ExpressionSet` | Samples are its columns. |
#' | edgeR's `DGEList`, a Seurat object | Samples are its columns, and its values are counts. |
#' | phyloseq's `otu_table` | Samples are turned into rows. |
#'
#' A table that is small, or over a quarter full, is held as a matrix while a call runs, since that
#' is faster. Small is up to 1e6 cells, or 2e7 for a file, and no more than the option
#' `hetpca.max_cells`. A sparse matrix of [counts][hetpca_counts] stays sparse however full it is.
#'
#' @section Containers:
#' `assay` picks the values. It may be left out if there is one assay, or one is `"logcounts"`,
#' or `"counts"` for `family = "count"`. For Seurat it is `"counts"` or `"data"`, of the default
#' assay. The assay may itself be sparse or in a file. `groups`, `covariates`, `subjects` and the
#' plots' `colour` may name columns of the sample table. `se` and `limit` have the container's
#' shape, or name an assay.
#'
#' @section Kinds of cell:
#' `robust`, `se`, `limit`, low gaps, categories and `weights` all work on these tables, in memory
#' that grows with the stored cells or with a block. `se` and `limit` may be one value for each
#' column, a matrix, or a table of the same kind as `x`.
#'
#' All but `weights` take time for every cell of a sparse matrix, stored or not. In a long table
#' only `limit`, low gaps, factors and counts do, since only they learn from the gaps.
#'
#' @section Files:
#' A plain fit takes one pass for each iteration and about ten more. It takes two for each with
#' `groups`, or if the table is wide or its chunks too tall to be read by rows. Other kinds of cell
#' take three, and `robust` two more for every 3e7 cells. The rank test and the reliability take
#' hundreds, though refits share theirs, so give `rank.` and few `replicates` for a large file.
#' Counts are always read by rows, so their chunks should not be tall.
#'
#' Under a [future::plan()] each worker reads its own blocks and returns their sums, with the
#' identical result. The file must be at the same path for all of them. That holds for plain cells,
#' factors, `weights` and tables of counts. The main process reads for the other kinds of cell, and
#' for the rank test's copies unless they are of counts.
#'
#' In a tall table of measurements, what travels in an iteration does not grow with the rows, but
#' for each one's variance if that is free. The rows' scores travel in every pass for counts, and
#' for measurements in a wide table or in tall chunks.
#'
#' The fit holds the handle and a checksum, not the data. Functions that read the data again give
#' an error if the file has moved or changed.
#'
#' @section Limits:
#' * [hetpca_impute()], [hetpca_denoise()], [hetpca_outliers()] and `residuals()` hold the table as
#'   a matrix, up to `hetpca.max_cells`. Beyond that, pass some rows at a time as `newdata`. A file
#'   is filled into a matrix, and never written to.
#' * With gaps, each column has a covariance matrix, so memory grows with their number times the
#'   square of the rank. So has each row in the rank test, in a wide table, with `groups`, and if
#'   the cells are not plain.
#' * The rank test of a sparse matrix flips only the stored cells, scaled up to stand for the zeros
#'   too. So a component near a threshold may be judged differently than in the dense matrix.
#' * `sdev` beyond the rank is found in fewer passes in a file, and in a complete matrix whose cells
#'   times its shorter side pass 1e10, such as 10,000 by 1,000. It may then be about 2% low. The
#'   axes of such a matrix are found to `converge_tol`, and those of a smaller one to its square.
#'
#' @name large_data
#' @examplesIf requireNamespace("Matrix", quietly = TRUE)
#' set.seed(1)
#' rate <- 0.02 * exp(outer(rnorm(2000), rnorm(1000, sd = 0.5)))
#' counts <- Matrix::Matrix(rpois(length(rate), rate), 2000, sparse = TRUE)
#' fit <- hetpca(log1p(counts), rank. = 1, noise = "column")
#' head(predict(fit, log1p(counts[1:3, ])))
NULL

# A source holds a table's cells as the core reads them: a double matrix, a compressed list of
# cells (data-source-compressed.R) or a handle on a file (data-source-file.R). Each has dim() and
# dimnames().

# `columns` picks and orders the columns, with NA for one that is all gaps.
as_source <- function(x, arg, threads, columns = NULL) {
  switch(storage_of(x),
    memory = dense_source(x, arg, columns),
    sparse = with_columns(from_sparse(x), columns),
    compressed = with_columns(x, columns),
    file = if (is_file(x) && is.null(columns)) x else file_source(x, arg, threads, columns)
  )
}

storage_of <- function(x) {
  if (inherits(x, "hetpca_compressed")) {
    "compressed"
  } else if (isS4(x) && inherits(x, "Matrix")) {
    if (inherits(x, "sparseMatrix")) "sparse" else "memory"
  } else if (is.matrix(x) || is.data.frame(x) || is_bioconductor_frame(x)) {
    "memory"
  } else {
    "file"
  }
}

# Columns that are not asked for are not read, so they may hold anything.
dense_source <- function(x, arg, columns) {
  if (is.null(columns)) {
    return(as_data_matrix(x, arg))
  }
  owner <- rep(seq_len(ncol(x)), column_widths(x))
  needed <- which(seq_len(ncol(x)) %in% owner[columns])
  x <- as_data_matrix(select_columns(x, needed), arg)
  x[, match(columns, which(owner %in% needed)), drop = FALSE]
}

is_file <- function(source) inherits(source, "hetpca_file")

is_long <- function(source) inherits(source, "hetpca_cells")

# The form to work on: a matrix if that is worth holding, or if `whole` needs one. Counts are read
# by whole rows, with their gaps.
working_form <- function(source, whole = NULL, are_counts = FALSE) {
  if (is.matrix(source)) {
    source
  } else if (!is.null(whole) || is_worth_holding(source, are_counts)) {
    as_matrix(source)
  } else if (are_counts && is_long(source)) {
    in_blocks(file_source(source, "x", default_threads()), 1)
  } else if (are_counts && is_file(source)) {
    in_blocks(source, 1)
  } else {
    source
  }
}

as_matrix <- function(source) {
  x <- if (is_file(source)) read_whole(source) else as.matrix(source)
  with_blank_rows(x, blank_rows(source))
}

# Makes some rows all gaps. A source only notes them, and they are not `used`.
with_blank_rows <- function(x, rows) {
  if (length(rows) == 0) {
    return(x)
  }
  if (is.matrix(x)) x[rows, ] <- NA else x$blank <- union(x$blank, rows)
  x
}

blank_rows <- function(x) if (!is.matrix(x)) x[["blank"]]

is_shown <- function(x) replace(rep(TRUE, nrow(x)), blank_rows(x), FALSE)

# Up to these sizes a matrix takes little memory, and allows every check.
most_held_cells <- c(listed = 1e6, file = 2e7)

# The core has the one rule for which cells are better listed. Counts always are.
is_worth_holding <- function(source, are_counts) {
  cells <- prod(dim(source))
  is_small <- cells <= most_held_cells[[if (is_file(source)) "file" else "listed"]]
  is_full <- !is_file(source) && !cpp_is_listed(length(source$value) / cells)
  !is_packed(source) && cells <= cell_limit() &&
    (is_small || is_full && (is_long(source) || !are_counts))
}

# A request that needs every cell in memory, and what to do instead.
whole_request <- function(what, instead) list(what = what, instead = instead)

judging_every_cell <- function() {
  whole_request("Judging every cell", "Fit a sample of the rows, or fewer columns.")
}

check_whole <- function(x, whole) {
  if (!is.null(whole)) check_cells(nrow(x), ncol(x), whole$what, whole$instead)
}

# Some columns as a matrix.
source_columns <- function(source, picked) {
  if (is.matrix(source)) {
    if (identical(picked, seq_len(ncol(source)))) source else source[, picked, drop = FALSE]
  } else if (is_file(source)) {
    with_blank_rows(read_cells(source, seq_len(nrow(source)), picked), blank_rows(source))
  } else {
    with_blank_rows(as.matrix(with_columns(source, picked)), blank_rows(source))
  }
}

# Some rows, in their order, as a matrix.
source_rows <- function(source, rows) {
  if (is.matrix(source)) {
    return(if (length(rows) == nrow(source)) source else source[rows, , drop = FALSE])
  }
  if (is_file(source)) {
    return(read_whole(source, rows))
  }
  place <- replace(integer(nrow(source)), rows, seq_along(rows))
  kept <- which(place[source$row + 1L] > 0)
  source$start <- findInterval(source$start, kept)
  source$row <- place[source$row[kept] + 1L] - 1L
  source$value <- source$value[kept]
  source$dim[1] <- length(rows)
  source["dimnames"] <- list(NULL)
  as.matrix(source)
}

#' @export
dim.hetpca_source <- function(x) x$dim

#' @export
dimnames.hetpca_source <- function(x) x$dimnames

#' @export
`dimnames<-.hetpca_source` <- function(x, value) {
  if (!all(lengths(value) == 0 | lengths(value) == x$dim)) {
    fail("There must be one name for each row, or for each column.")
  }
  x["dimnames"] <- list(value)
  x
}

check_finite <- function(x, arg = "x") {
  found <- if (is.matrix(x)) {
    infinite <- which(is.infinite(x))
    list(count = length(infinite), at = arrayInd(infinite[1], dim(x)))
  } else if (is_file(x)) {
    infinite_in_file(x)
  } else {
    infinite <- which(is.infinite(x$value))
    at <- c(x$row[infinite[1]] + 1, findInterval(infinite[1] - 1, x$start))
    list(count = length(infinite), at = at)
  }
  if (found$count == 0) {
    return(invisible())
  }
  at <- found$at
  fail(
    sprintf(
      "`%s` has %s%s. The first, %s, is in row %d, column %s.", arg, found$bound %||% "",
      counted(found$count, "infinite value"), source_columns(x, at[2])[at[1]], at[1],
      paste(c(at[2], sprintf("(`%s`)", as_text(colnames(x)[at[2]]))), collapse = " ")
    ),
    "`log(0)` and division by zero give `Inf`. Use `NA` for a value that is unknown."
  )
}
