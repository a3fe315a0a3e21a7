# Names the columns that are not measurements, and guesses from their values what went wrong.
# Following a hint must give the clean table, so each needs evidence that rules out the others.

# A title row or a wrong separator spoils many columns, so the first few tell the story.
columns_examined <- 6

refuse_columns <- function(table, bad, arg) {
  columns <- unclass(table)
  kinds <- unique(vapply(columns[bad], describe, ""))
  texts <- Filter(function(v) is.null(dim(v)) && (is.character(v) || is.factor(v)), columns[bad])
  texts <- lapply(texts, as_text)
  hints <- separator_hint(texts, table) %||% header_hint(texts, table) %||% c(
    footer_hint(texts, table) %||% lapply(utils::head(texts, columns_examined), column_hint, table),
    marker_hint(texts), if (any(vapply(columns[bad], holds_dates, NA))) date_hint,
    if (length(texts) < length(bad)) leave_out_hint
  )
  hints <- as.character(unlist(hints))
  fail(
    sprintf(
      "%s of `%s` %s %s, not numbers.", name_lines("Column", bad, names(columns)), arg,
      by_count(bad, "is", "are"), enumerate(kinds, "or")
    ),
    hints[!duplicated(sub("^One value is \".*\"\\. ", "", hints))]
  )
}

refuse_matrix <- function(x, arg) {
  if (!is.character(x)) fail(sprintf("`%s` must hold numbers, not %s values.", arg, typeof(x)))
  columns <- lapply(rlang::set_names(seq_len(ncol(x)), colnames(x) %||% ""), function(j) x[, j])
  wordy <- which(vapply(columns, function(text) any(is_word(as_text(text))), NA))
  refuse_columns(
    new_frame(columns, nrow(x)), if (length(wordy) > 0) wordy else seq_along(columns), arg
  )
}

date_hint <- "If dates say when each row was measured, name their column in `time`."

leave_out_hint <- paste(
  "Name columns that are not measurements in `supplementary`, or a batch in `groups`.",
  "To fit one as a category, give it in `family`."
)

with_example <- function(value, advice) {
  sprintf("One value is %s. %s", quoted(strtrim(encodeString(value), 40)), advice)
}

reads_as_number <- function(text) !is.na(suppressWarnings(as.double(text)))

is_blank <- function(text) is.na(text) | trimws(text) %in% c("", "NA")

is_word <- function(text) !is_blank(text) & !reads_as_number(text)

is_marker <- function(text) {
  markers <- "^(n/?a|n\\.a\\.|nan|n\\.?d\\.?|null|none|missing|unknown|#.*|[-.?*\u2013\u2014]+)$"
  is_word(text) & grepl(markers, trimws(text), ignore.case = TRUE)
}

is_prose <- function(text) is_word(text) & !is_number_like(text) & !is_marker(text)

# In any locale's spelling, with or without a unit.
is_number_like <- function(text) {
  reads_as_number(text) | grepl("^[^[:alpha:]]*[0-9][^[:alpha:]]*([eE][-+]?[0-9]+)?$", text)
}

# `na.strings` replaces the default, so the hint lists "NA" and every marker in the table.
marker_hint <- function(texts) {
  numeric <- Filter(function(v) all(is_number_like(v) | is_marker(v) | is_blank(v)), texts)
  markers <- unique(unlist(lapply(numeric, function(text) text[is_marker(text)])))
  if (length(markers) > 0) {
    with_example(markers[1], sprintf(
      "If it means \"missing\", read the file with `na.strings = c(%s)`.",
      toString(encodeString(c("NA", markers), quote = "\""))
    ))
  }
}

column_hint <- function(text, table) {
  if (!any(is_word(text))) {
    return(conversion_hint(text))
  }
  if (reads_as_dates(text)) {
    return(leave_out_hint)
  }
  text <- text[!is_blank(text)]
  words <- trimws(text[is_word(text) & !is_marker(text)])
  if (length(words) == 0) {
    return(NULL)
  }
  matching <- function(pattern) grep(pattern, words, value = TRUE, ignore.case = TRUE)
  clues <- c(mark_clues(text, matching, table), list(
    "If it stands for a value beyond a limit, decide what number or gap to put there." =
      matching("^[<>]=? ?[-0-9.,]+$"),
    "Replace its long dash by a plain minus sign." = matching("^[\u2212\u2013][0-9.,]+$"),
    "Remove the units or symbols from the numbers." =
      matching("^[^[:alpha:]]*[0-9][^[:alpha:]]*[%\u20ac]$|^[-(]?[$\u20ac\u00a3]"),
    "Correct it, or list it in `na.strings` if it means \"missing\"." =
      if (length(words) < sum(reads_as_number(text))) words,
    "The file was read as one column, so check `sep` and `skip`." = if (ncol(table) == 1) words,
    "If it names the samples, give it in `supplementary`, or read the file with `row.names`." =
      if (!anyDuplicated(text) && length(text) == nrow(table)) words
  ))
  found <- which(lengths(clues) > 0)[1]
  if (is.na(found)) {
    return(with_example(words[1], leave_out_hint))
  }
  with_example(clues[[found]][1], names(found))
}

conversion_hint <- function(text) {
  if (any(grepl("^ +NA *$|^NA +$", text))) {
    return("Spaces hide the gaps' \"NA\". Read the file with `strip.white = TRUE`.")
  }
  paste(
    "The values read as numbers. If they are measurements, use `as.numeric(as.character(x))`.",
    "If they are labels, give the column in `supplementary` or `subjects`."
  )
}

# `dec = ","` would spoil every number in the table that has a point.
mark_clues <- function(text, matching, table) {
  commas <- matching("^[-+]?[0-9]*,[0-9]+(e[-+]?[0-9]+)?$")
  thousands <- matching("^[-+]?[0-9]{1,3}([,. '\u00a0\u202f][0-9]{3})+([.,][0-9]+)?$")
  if (!all(thousands %in% commas)) commas <- NULL
  fractional <- function(v) is.numeric(v) && any(as_doubles(v) %% 1 != 0, na.rm = TRUE)
  points <- any(grepl(".", text, fixed = TRUE), vapply(table, fractional, NA))
  list(
    "Read the file with `dec = \",\"`, unless the commas mark thousands." = if (!points) commas,
    "Decimal commas and points are mixed. Replace the commas, as with `sub(\",\", \".\", x)`." =
      setdiff(commas, thousands),
    "Remove the thousands marks from the numbers." = thousands
  )
}
