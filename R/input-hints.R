# Names the columns that are not measurements, and guesses from their values what went wrong.
# Following a hint must give the clean table, so each needs evidence that rules out the others.

# A title row or a wrong separator spoils many columns, so the first few tell the story.
columns_examined <- 6
# A header that was read as data lies within this many rows of the top.
header_depth <- 5

refuse_columns <- function(table, bad, arg) {
  columns <- unclass(table)
  kinds <- unique(vapply(columns[bad], describe, ""))
  texts <- Filter(function(v) is.null(dim(v)) && (is.character(v) || is.factor(v)), columns[bad])
  texts <- lapply(texts, as_text)
  hints <- separator_hint(texts, table) %||% header_hint(texts, table) %||% c(
    footer_hint(texts, table) %||% lapply(utils::head(texts, columns_examined), column_hint, table),
    marker_hint(texts), if (length(texts) < length(bad)) leave_out_hint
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

leave_out_hint <- "Leave out columns that are not measurements, or name a batch column in `groups`."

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

# In any locale's spelling, with or without a unit.
is_number_like <- function(text) {
  reads_as_number(text) | grepl("^[^[:alpha:]]*[0-9][^[:alpha:]]*([eE][-+]?[0-9]+)?$", text)
}

# The wrong separator leaves whole lines in one column, or pieces of them in every column. A list
# such as "A1;B1" beside proper columns is no sign of it.
separator_hint <- function(texts, table) {
  filled <- vapply(table, function(v) !all(is.na(v)), NA)
  if (length(texts) == 0 || length(texts) < sum(filled)) {
    return(NULL)
  }
  lines <- texts[[1]][!is_blank(texts[[1]])]
  holds <- function(text, mark) mean(grepl(mark, text[!is_blank(text)], fixed = TRUE)) > 0.5
  in_all <- function(mark) isTRUE(all(vapply(texts, holds, NA, mark)))
  mark <- Find(in_all, c(";", "\t", "|", if (ncol(table) == 1) c(",", " ")))
  if (is.null(mark)) {
    return(NULL)
  }
  fields <- unlist(strsplit(lines, mark, fixed = TRUE))
  # Decimal commas make read.csv() cut a line, and take the piece before the cut as the row's name.
  was_cut <- length(texts) > 1 || .row_names_info(table) > 0
  points <- any(grepl("^ *[-+]?[0-9]*[.][0-9]+ *$", fields))
  commas <- mark != "," && !points && (was_cut || any(grepl("^ *[-+]?[0-9]*,[0-9]+ *$", fields)))
  with_example(lines[length(lines)], paste0(
    sprintf("Read the file with `sep = \"%s\"`", if (mark == " ") "" else encodeString(mark)),
    sprintf(" and `dec = \"%s\"`", if (commas) "," else "."),
    if (commas && mark == ";") ", as `read.csv2()` does", "."
  ))
}

# Words that most columns have in the same row, above their numbers or repeated among them.
header_hint <- function(texts, table) {
  numeric <- Filter(function(text) mean(is_number_like(text) | is_blank(text)) > 0.5, texts)
  if (length(numeric) == 0 || length(numeric) < ncol(table) / 2) {
    return(NULL)
  }
  wordy <- lapply(numeric, function(text) is_word(text) & !is_number_like(text) & !is_marker(text))
  rows <- which(Reduce(`+`, wordy) > max(1, length(numeric) / 2))
  if (length(rows) == 0) {
    return(NULL)
  }
  last <- max(rows)
  words <- vapply(numeric, `[`, "", last)
  is_repeat <- all(make.names(words) == make.names(as_text(names(numeric))))
  if (!is_repeat && last > header_depth) {
    return(NULL)
  }
  unnamed <- all(grepl("^(X[.0-9]*|V[0-9]+|[.]{3}[0-9]+|)$", as_text(names(table))[-1]))
  with_example(words[!is_blank(words)][1], if (unnamed && last == 1 && names(table)[1] == "V1") {
    "It looks like a header. Read the file with `header = TRUE`."
  } else if (unnamed) {
    "It looks like a header. Pass over the lines above it with `skip` when you read the file."
  } else {
    sprintf(
      "It looks like %s. Remove it with `type.convert(x[-c(%s), ], as.is = TRUE)`.",
      if (is_repeat) "the header again" else "a row of units", toString(rows)
    )
  })
}

# Totals or a note below the data. As a missing value or a row name, it would stay as a sample.
footer_hint <- function(texts, table) {
  summary <- "^\\W*((grand|column) )?(totals?|sum|summe|gesamt|mean|average)\\W*$"
  for (text in utils::head(texts, columns_examined)) {
    words <- which(is_word(text) & !is_number_like(text) & !is_marker(text))
    last <- max(0, which(!is_blank(text)))
    in_numbers <- length(words) < sum(!is_blank(text)) / 2
    first <- if (in_numbers) words[1] else words[grepl(summary, text[words], TRUE)][1]
    if (is.na(first) || !all(is_word(text[first:last]) | is_blank(text[first:last]))) next
    is_note <- all(vapply(table[first, , drop = FALSE], function(v) all(is_blank(as_text(v))), NA) |
      vapply(table[first, , drop = FALSE], function(v) identical(as_text(v), text[first]), NA))
    if (last - first < header_depth &&
      (is_note || grepl(summary, text[first], TRUE) || ends_in_totals(table))) {
      return(with_example(text[first], sprintf(
        "It looks like totals or a note, not a sample. Read the file with `nrows = %d`.", first - 1
      )))
    }
  }
  NULL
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
  text <- text[!is_blank(text)]
  if (!any(is_word(text))) {
    return("The values read as numbers. If they are, convert with `as.numeric(as.character(x))`.")
  }
  words <- trimws(text[is_word(text) & !is_marker(text)])
  if (length(words) == 0) {
    return(NULL)
  }
  matching <- function(pattern) grep(pattern, words, value = TRUE, ignore.case = TRUE)
  commas <- matching("^[-+]?[0-9]*,[0-9]+(e[-+]?[0-9]+)?$")
  thousands <- matching("^[-+]?[0-9]{1,3}([,. '\u00a0\u202f][0-9]{3})+([.,][0-9]+)?$")
  fractional <- function(v) is.numeric(v) && any(as_doubles(v) %% 1 != 0, na.rm = TRUE)
  points <- any(grepl(".", text, fixed = TRUE)) || any(vapply(table, fractional, NA))
  clues <- list(
    "Read the file with `dec = \",\"`, unless the commas mark thousands." =
      if (!points && all(thousands %in% commas)) commas,
    "Decimal commas and points are mixed. Replace the commas, as with `sub(\",\", \".\", x)`." =
      if (all(thousands %in% commas)) setdiff(commas, thousands),
    "Remove the thousands marks from the numbers." = thousands,
    "If it stands for a value beyond a limit, decide what number or gap to put there." =
      matching("^[<>]=? ?[-0-9.,]+$"),
    "Replace its long dash by a plain minus sign." = matching("^[\u2212\u2013][0-9.,]+$"),
    "Remove the units or symbols from the numbers." =
      matching("^[^[:alpha:]]*[0-9][^[:alpha:]]*[%\u20ac]$|^[-(]?[$\u20ac\u00a3]"),
    "Correct it, or list it in `na.strings` if it means \"missing\"." =
      if (length(words) < sum(reads_as_number(text))) words,
    "The file was read as one column, so check `sep` and `skip`." = if (ncol(table) == 1) words,
    "If it names the samples, read the file with `row.names`, or leave the column out." =
      if (!anyDuplicated(text) && length(text) == nrow(table)) words
  )
  found <- which(lengths(clues) > 0)[1]
  if (is.na(found)) {
    return(with_example(words[1], leave_out_hint))
  }
  with_example(clues[[found]][1], names(found))
}
