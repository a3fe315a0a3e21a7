# Finds numbers that are not measurements: a row of totals, or a column that numbers the rows.

# The row that is the sum of the others in the first few columns of numbers, if there is one. A sum
# of fewer than three values matches too easily by chance.
totals_row <- function(x) {
  rows <- seq_len(nrow(x))
  sums <- 0
  for (j in seq_len(min(ncol(x), columns_examined))) {
    values <- column_of(x, j)
    if (!is.numeric(values) || !is.null(dim(values))) next
    values <- as_doubles(values)
    if (sum(values != 0, na.rm = TRUE) < 4) next
    others <- sum(values, na.rm = TRUE) - values[rows]
    rows <- rows[is.na(others) | (abs(values[rows] / others - 1) < totals_tolerance) %in% TRUE]
    sums <- sums + !is.na(values)
  }
  rows[rep_len(sums, nrow(x))[rows] >= 2][1]
}

ends_in_totals <- function(x) identical(totals_row(x), nrow(x))

# A spreadsheet adds up the values before it rounds them for saving.
totals_tolerance <- 1e-3

# write.csv() saves row numbers in a column with no name. fread() calls that column V1, and a table
# that was sorted or filtered has its row numbers out of order or with holes.
starts_with_row_numbers <- function(x) {
  names <- colnames(x)
  blanks <- c("X", "...1", "Unnamed..0", if (!"" %in% names[-1]) "", if (!"V2" %in% names) "V1")
  isTRUE(names[1] %in% c(blanks, "index", "Index")) && numbers_rows(one_column(x, 1))
}

numbers_rows <- function(values) {
  values <- if (is.numeric(values)) stats::na.omit(as_doubles(values))
  length(values) > 4 && all(values == round(values)) &&
    (all(diff(values) > 0) || all(sort(values) == seq_along(values)))
}

describe_totals <- function(problem) {
  x <- problem$data$x
  summed <- setdiff(problem$columns$active, which(is_category(problem$spec[["family"]])))
  read <- readable(summed, problem, columns_examined)
  row <- totals_row(source_columns(x, read))
  if (!is.na(row)) {
    c(
      sprintf("%s of `x` is the sum of the others.", name_lines("Row", row, rownames(x))),
      sprintf("If it holds totals, leave it out with `x[-%d, ]`.", row)
    )
  }
}

# A symmetric table describes pairs, and its PCA is not that of the data behind it.
describe_square <- function(x) {
  if (!is.matrix(x) || nrow(x) != ncol(x) || nrow(x) < 3 || !isSymmetric(unname(x), tol = 1e-6)) {
    return(NULL)
  }
  if (isTRUE(all(diag(x) == 0))) {
    return(c(
      "`x` looks like a matrix of distances.", "Fit the data behind it, or use `cmdscale()`."
    ))
  }
  kind <- if (isTRUE(all(abs(diag(x) - 1) < 1e-6))) "correlation" else "covariance or similarity"
  c(
    sprintf("`x` looks like a %s matrix.", kind),
    "Fit the data behind it, with samples in rows. Without them, use `eigen(x)`."
  )
}
