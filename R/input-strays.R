# Finds numbers that are not measurements: a row of totals, or a column that numbers the rows.

# Whether the last row is the sum of the others, in the first few columns of numbers. A sum of
# fewer than three values matches too easily by chance.
ends_in_totals <- function(x) {
  sums <- 0
  for (j in seq_len(min(ncol(x), columns_examined))) {
    values <- column_of(x, j)
    if (!is.numeric(values) || !is.null(dim(values))) next
    values <- as_doubles(values)
    others <- stats::na.omit(values[-length(values)])
    if (is.na(values[length(values)]) || sum(others != 0) < 3) next
    if (!isTRUE(abs(values[length(values)] / sum(others) - 1) < totals_tolerance)) {
      return(FALSE)
    }
    sums <- sums + 1
  }
  sums >= 2
}

# A spreadsheet adds up the values before it rounds them for saving.
totals_tolerance <- 1e-3

# write.csv() saves row numbers in a column with no name, and they would dominate the fit.
check_row_numbers <- function(x) {
  if (is_bioconductor_frame(x)) x <- from_bioconductor_frame(x)
  if (!any(is.data.frame(x), is.matrix(x), inherits(x, "Matrix"))) {
    return(invisible())
  }
  warn_about_totals(x)
  names <- colnames(x)
  numbers <- function(j) {
    values <- column_of(x, j)
    if (is.numeric(values)) stats::na.omit(as_doubles(values))
  }
  # fread() calls that column V1, and a table that was sorted has its row numbers out of order.
  blanks <- c("X", "...1", "Unnamed..0", if (!"" %in% names[-1]) "", if (!"V2" %in% names) "V1")
  if (isTRUE(names[1] %in% blanks) && numbers_rows(numbers(1))) {
    fail(
      sprintf("%s of `x` looks like row numbers.", name_lines("Column", 1, names)),
      "Read the file with `row.names = 1`. If it is a measurement, give it another name."
    )
  }
  labels <- grep("(^|[._ ])(id|index)$", names, ignore.case = TRUE, perl = TRUE, useBytes = TRUE)
  labels <- Filter(function(j) numbers_rows(numbers(j)), labels)
  if (length(labels) > 0) {
    caution(
      sprintf("%s of `x` may only number the samples.", name_lines("Column", labels, names)),
      "It was fitted as a measurement. If it is not one, leave it out."
    )
  }
}

warn_about_totals <- function(x) {
  # A table with text is about to be refused, with a hint of its own.
  has_text <- is.data.frame(x) && any(vapply(x, function(v) is.character(v) || is.factor(v), NA))
  if (!has_text && nrow(x) > 0 && ends_in_totals(x)) {
    caution(
      "The last row of `x` is the sum of the others.",
      "It was fitted as a sample. If it holds totals, leave it out with `head(x, -1)`."
    )
  }
}

numbers_rows <- function(values) {
  length(values) > 4 && all(values == round(values)) &&
    (all(diff(values) > 0) || all(sort(values) == seq_along(values)))
}
