# Whether a factor or a column of text is a category, and what its levels are.

is_text <- function(values) is.character(values) || is.factor(values)

used_levels <- function(values) {
  if (is.factor(values)) {
    levels(values)[tabulate(values, nlevels(values)) > 0]
  } else {
    sort(unique(values), method = "radix")
  }
}

trimmed <- function(text) trimws(as_text(text), whitespace = "[\\h\\v]")

has_text <- function(text) grepl("[^ \t]", text, useBytes = TRUE)

distinct_text <- function(values) {
  text <- unique(trimmed(if (is.factor(values)) used_levels(values) else unique(values)))
  text[!is_blank(text)]
}

# Text that is no category stays "gaussian", and so is refused with the cause.
default_family <- function(values) {
  if (is.ordered(values)) {
    if (is_sorted_by_spelling(values)) "nominal" else "ordinal"
  } else if (is_text(values) && !is_misread(values) && !is_identifier(values)) {
    "nominal"
  } else {
    "gaussian"
  }
}

is_identifier <- function(values) {
  labels <- length(distinct_text(values))
  filled <- sum(has_text(values))
  labels > max(filled / 2, 3) || is.character(values) && labels == filled && labels > 1
}

# Doses or classes of size may be a category. More levels than this are measurements or codes.
most_numbered_levels <- 12

# Whether the text stands for numbers that a file's reader could not read.
is_misread <- function(values) {
  text <- distinct_text(values)
  if (any(length(text) < 2, !any(grepl("[0-9]", text, perl = TRUE)), are_codes(text, values))) {
    return(FALSE)
  }
  signs <- "[-+\u2212<>$\u20ac\u00a3 ]*"
  number <- paste0("^", signs, "[0-9.,][0-9.,' ]*([eE][-+]?[0-9]+)?[ %\u20ac]*")
  is_number <- grepl(paste0(number, "$"), text)
  is_many <- length(text) > most_numbered_levels || is_identifier(values)
  if (sum(is_number) <= length(text) / 2) {
    # Numbers that all have one unit.
    return(is_many && is_constant(sub(number, "", text)) && !reads_as_dates(values))
  }
  # Whoever made a factor of a few levels meant them, unless they show a reader's failure.
  any(is_many, is.character(values), is_marker(text), grepl("[0-9],[0-9]", text))
}

# Whole numbers that were made a factor, or kept as text for their leading zeros.
are_codes <- function(text, values) {
  all(grepl("^-?[0-9]+$", text)) && (is.factor(values) || any(grepl("^0[0-9]", text)))
}

# Such an order is what factor() gives text, and says nothing. Of two levels, either may be first.
is_alphabetical <- function(levels) {
  is_rising <- all(reads_as_number(levels)) && !is.unsorted(as.double(levels))
  length(levels) > 2 && !is.unsorted(levels) && !is_rising
}

# ordered() sorts words too, and puts "Disagree" between "Agree" and "Neutral". Grades, Roman
# numerals and labels with digits are in that order by design.
is_sorted_by_spelling <- function(values) {
  text <- distinct_text(values)
  is.ordered(values) && is_alphabetical(used_levels(values)) &&
    !any(grepl("[0-9]", text)) && !all(grepl("(^|\\W)(\\w|[IVX]+)(\\W|$)", text, perl = TRUE))
}

check_category <- function(values, family, j, names) {
  is_unordered <- family == "ordinal" && !is.ordered(values) &&
    (is.character(values) || is_alphabetical(levels(values)))
  is_usable <- any(is_text(values), is.numeric(values), is.logical(values))
  if (!is_usable || is_unordered) {
    fail(
      sprintf(
        "%s of `x` is %s, and cannot be %s.", name_lines("Column", j, names), describe(values),
        family
      ),
      if (is_unordered) "Give its levels an order, with `factor(levels = , ordered = TRUE)`."
    )
  }
}

# A factor has a column for each level, and the rank test turns those in time of their cube.
most_levels <- 1000

levels_of <- function(values, family, j, names) {
  check_category(values, family, j, names)
  found <- used_levels(values)
  if (family == "nominal" && length(found) > most_levels) {
    fail(
      sprintf(
        "%s of `x` has %s, and a category may have %s.", name_lines("Column", j, names),
        counted(length(found), "level"), format_number(most_levels)
      ),
      "Merge levels, or give the column in `supplementary` or `subjects`."
    )
  }
  if (is.character(found)) {
    return(without_padded_copies(found[has_text(found)]))
  }
  if (family == "ordinal") warn_coded_level(found, name_lines("column", j, names))
  found
}

# Of "a" and "a ", the level is the shorter.
without_padded_copies <- function(levels) {
  shortest <- order(nchar(levels, "bytes"))
  levels[sort(shortest[!duplicated(trimmed(levels)[shortest])])]
}

# Each value's level, or NA.
match_levels <- function(values, levels) {
  level <- match(values, levels)
  others <- which(is.na(level) & !is.na(values) & is.character(levels))
  replace(level, others, match(trimmed(values[others]), trimmed(levels)))
}

# "M" and "m" are one sex, but "AA" and "Aa" are two genotypes.
refuse_mixed_case <- function(levels, j, names) {
  lowered <- tolower(trimmed(levels))
  alike <- levels[lowered %in% lowered[duplicated(lowered)][1]]
  if (length(alike) > 0) {
    fail(
      sprintf(
        "%s of `x` has the levels %s, which differ only by case.", name_lines("Column", j, names),
        enumerate(quoted(alike))
      ),
      "If they are one level, spell them alike, as `tolower()` does.",
      "If not, name the column in `family`, as \"nominal\"."
    )
  }
}

warn_coded_level <- function(levels, column) {
  if (length(levels) <= 3) {
    return()
  }
  steps <- diff(levels)
  is_far <- steps[c(1, length(steps))] >= 2 * stats::median(steps)
  code <- intersect(range(levels)[is_far %in% TRUE], setdiff(usual_codes, 0))
  if (length(code) > 0) {
    caution(
      sprintf("The value %s in %s looks like a code for \"missing\".", format(code[1]), column),
      "It was fitted as a level. If it is a code, make it `NA`."
    )
  }
}

warn_sorted_by_spelling <- function(columns, names) {
  if (length(columns) > 0) {
    caution(
      sprintf(
        "%s of `x` %s ordered by the alphabet, which says nothing, so the order was not used.",
        name_lines("Column", columns, names), by_count(columns, "is", "are")
      ),
      "Give the order with `ordered(levels = )`, or confirm it with \"ordinal\" in `family`."
    )
  }
}
