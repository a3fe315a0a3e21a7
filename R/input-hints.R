# Names the columns that are not measurements, and guesses from their values what went wrong.

refuse_columns <- function(columns, bad, arg) {
  # A title row or a wrong separator spoils many columns, so the first few tell the story.
  hints <- unlist(lapply(columns[utils::head(bad, 6)], column_hint, ncol = length(columns)))
  kinds <- unique(vapply(columns[bad], describe, ""))
  fail(
    sprintf(
      "%s of `%s` %s %s, not numbers.", name_lines("Column", bad, names(columns)), arg,
      by_count(bad, "is", "are"), enumerate(kinds, "or")
    ),
    hints[!duplicated(sub("^.*\"\\. ", "", hints))]
  )
}

refuse_matrix <- function(x, arg) {
  if (!is.character(x)) fail(sprintf("`%s` must hold numbers, not %s values.", arg, typeof(x)))
  columns <- rlang::set_names(asplit(x, 2), colnames(x))
  wordy <- which(colSums(!is.na(x) & !reads_as_number(x)) > 0)
  refuse_columns(columns, if (length(wordy) > 0) wordy else seq_along(columns), arg)
}

reads_as_number <- function(text) !is.na(suppressWarnings(as.double(as_text(text))))

column_hint <- function(values, ncol) {
  leave_out <- "Leave out columns that are not measurements, or name a batch column in `groups`."
  if (!is.character(values) && !is.factor(values)) {
    return(leave_out)
  }
  text <- trimws(as_text(values))
  text <- text[!is.na(text) & !text %in% c("", "NA")]
  odd <- !reads_as_number(text)
  if (!any(odd)) {
    return("The values read as numbers. If they are, convert with `as.numeric(as.character(x))`.")
  }
  cause <- likely_cause(text, odd, ncol)
  sprintf("One value is %s. %s", quoted(strtrim(cause$value, 40)), cause$advice %||% leave_out)
}

likely_cause <- function(text, odd, ncol) {
  words <- text[odd]
  matching <- function(pattern) grep(pattern, words, value = TRUE, ignore.case = TRUE)
  markers <- "^(n/?a|n\\.a\\.|nan|n\\.?d\\.?|null|none|missing|unknown|#.*|[-.?*\u2013\u2014]+)$"
  few <- length(words) < length(text) / 2
  clues <- list(
    "Read the file with `sep = \";\"` and `dec = \",\"`, as `read.csv2()` does." = matching(";"),
    "Read the file with `sep = \"\\t\"`, as `read.delim()` does." = matching("\t"),
    "Read the file with `dec = \",\"`, unless the commas mark thousands." =
      matching("^[-+]?[0-9.]*,[0-9]+(e[-+]?[0-9]+)?$"),
    "If it means \"missing\", list it in `na.strings` when you read the file." = matching(markers),
    "Remove the units, symbols or thousands marks from the numbers." = matching(
      "^[^[:alpha:]]*[0-9][^[:alpha:]]*%$|^[$<>\u20ac\u00a3\u2212]|^[0-9]+([, ][0-9]{3})+"
    ),
    "It looks like a header. If the file has a title or units row, pass over it with `skip`." =
      if (few && max(which(odd)) <= 4 && !any(grepl("[0-9]{2}", words))) utils::tail(words, 1),
    "Correct it, or list it in `na.strings` if it means \"missing\"." = if (few) words,
    "The file was read as one column, so check `sep` and `skip`." = if (ncol == 1) words,
    "If it names the samples, read the file with `row.names`, or leave the column out." =
      if (!anyDuplicated(text)) words
  )
  found <- which(lengths(clues) > 0)[1]
  if (is.na(found)) {
    return(list(value = words[1]))
  }
  list(value = clues[[found]][1], advice = names(found))
}

# write.csv() saves row numbers in a column with no name, and they would dominate the fit.
check_row_numbers <- function(x) {
  names <- colnames(x)
  numbers <- function(j) {
    values <- column_of(x, j)
    if (is.numeric(values)) stats::na.omit(as_doubles(values))
  }
  # fread() calls that column V1, and a table that was sorted has its row numbers out of order.
  unnamed <- names[1] %in% c("X", "...1", "Unnamed..0", "", if (!"V2" %in% names) "V1")
  if (unnamed && numbers_rows(numbers(1))) {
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

numbers_rows <- function(values) {
  length(values) > 4 && all(values == round(values)) &&
    (all(diff(values) > 0) || all(sort(values) == seq_along(values)))
}
