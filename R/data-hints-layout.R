# Hints for a file whose layout was misread. Each takes the columns of text and the whole table, and
# gives NULL where it sees no such fault.

# Headers and footers lie within this many rows of the table's ends.
margin_rows <- 5

# The wrong separator leaves whole lines in one column, or pieces of them in every column. A list
# such as "A1;B1" beside proper columns is no sign of it.
separator_hint <- function(texts, table) {
  filled <- vapply(table, function(v) !all(is.na(v)), NA)
  if (length(texts) < max(1, sum(filled))) {
    return(NULL)
  }
  holds <- function(text, mark) mean(grepl(mark, text[!is_blank(text)], fixed = TRUE)) > 0.5
  in_all <- function(mark) isTRUE(all(vapply(texts, holds, NA, mark)))
  mark <- Find(in_all, c(";", "\t", "|", if (ncol(table) == 1) c(",", " ")))
  if (is.null(mark)) {
    return(NULL)
  }
  lines <- texts[[1]][!is_blank(texts[[1]])]
  # Decimal commas make read.csv() cut a line, and take the piece before the cut as the row's name.
  was_cut <- length(texts) > 1 | .row_names_info(table) > 0
  dec <- decimal_mark(lines, mark, was_cut)
  with_example(lines[length(lines)], sprintf(
    "Read the file with `sep = \"%s\"` and `dec = \"%s\"`%s.", trimws(encodeString(mark)), dec,
    if (paste(mark, dec) == "; ,") ", as `read.csv2()` does" else ""
  ))
}

decimal_mark <- function(lines, separator, was_cut) {
  fields <- unlist(strsplit(lines, separator, fixed = TRUE))
  has <- function(mark) any(grepl(sprintf("^ *[-+]?[0-9]*[%s][0-9]+ *$", mark), fields))
  if (separator != "," && !has(".") && (was_cut || has(","))) "," else "."
}

# Words that most columns have in the same row, above their numbers or repeated among them.
header_hint <- function(texts, table) {
  numeric <- Filter(function(text) mean(is_number_like(text) | is_blank(text)) > 0.5, texts)
  if (length(numeric) < max(2, ncol(table) / 2)) {
    return(NULL)
  }
  count <- function(test) Reduce(`+`, lapply(numeric, test))
  # A dash stands for "no unit" too, but a row of nothing else is a sample with no value.
  words <- count(function(text) is_prose(text) | is_marker(text))
  rows <- which(count(is_prose) > 0 & words > length(numeric) / 2)
  if (length(rows) == 0) {
    return(NULL)
  }
  found <- vapply(numeric, `[`, "", max(rows))
  is_repeat <- all(make.names(found) == make.names(as_text(names(numeric))))
  if (is_repeat || max(rows) <= margin_rows) {
    with_example(found[is_prose(found)][1], header_advice(as_text(names(table)), rows))
  }
}

# `skip` would lose the names of a table that has them already.
header_advice <- function(names, rows) {
  invented <- grepl("^(X[.0-9]*|V[0-9]+|[.]{3}[0-9]+|)$", names)
  if (all(names == paste0("V", seq_along(names))) && max(rows) == 1) {
    "It looks like a header. Read the file with `header = TRUE`."
  } else if (mean(invented) >= 0.5 && max(rows) <= margin_rows) {
    "It looks like a header. Pass over the lines above it with `skip` when you read the file."
  } else {
    sprintf(
      "It looks like units or a second header. Remove it with `%s`.",
      sprintf("type.convert(x[-c(%s), ], as.is = TRUE)", toString(rows))
    )
  }
}

# Totals or a note below the data. As a missing value or a row name, it would stay as a sample.
footer_hint <- function(texts, table) {
  for (text in utils::head(texts, columns_examined)) {
    first <- footer_start(text)
    if (is.na(first)) next
    cells <- vapply(table, function(v) as_text(v[first])[1], "")
    if (sum(!is_blank(cells)) == 1 || is_summary_label(text[first]) || ends_in_totals(table)) {
      return(with_example(text[first], sprintf(
        "It looks like totals or a note, not a sample. Read the file with `nrows = %d`.", first - 1
      )))
    }
  }
  NULL
}

# The row from which a column holds only words, or NA. Among names, only a label gives it away.
footer_start <- function(text) {
  filled <- which(!is_blank(text))
  among_numbers <- sum(is_prose(text)) < length(filled) / 2
  first <- which(if (among_numbers) is_prose(text) else is_summary_label(text))[1]
  rest <- text[filled[filled >= first]]
  if (!is.na(first) && length(rest) <= margin_rows && all(is_word(rest))) first else NA
}

is_summary_label <- function(text) {
  grepl("^\\W*((grand|column) )?(totals?|sum|summe|gesamt|mean|average)\\W*$", text, TRUE)
}
