# Finds the columns that go with the rows and measure nothing: labels, subjects and dates.

# Each column's role: "label", "subject", "date", "other", or "" for one to fit. The columns at
# `spoken_for` have been given a meaning by the call.
column_roles <- function(x, spoken_for = integer()) {
  if (is_bioconductor_frame(x)) x <- from_bioconductor_frame(x)
  names <- colnames(x) %||% character(ncol(x))
  may_number <- !shows_fractions(x)
  is_named <- replace(may_number, may_number, names_an_identifier(names[may_number]))
  is_number <- if (is.data.frame(x)) vapply(x, holds_numbers, NA) else !is.character(x)
  is_number <- rep_len(is_number, ncol(x))
  roles <- character(ncol(x))
  for (j in which(replace(is_named | !is_number, spoken_for, FALSE))) {
    roles[j] <- role_of(plain_values(one_column(x, j)), is_named[j])
  }
  if (!1 %in% spoken_for && starts_with_row_numbers(x)) roles[1] <- "label"
  is_open <- is_number & may_number & roles == "" & column_widths(x) == 1
  replace(roles, running_numbers(x, which(replace(is_open, spoken_for, FALSE))), "label")
}

# Two rows show that most columns of a matrix of measurements can number nothing.
shows_fractions <- function(x) {
  if (!is.matrix(x) || !is.double(x) || is.object(x)) {
    return(logical(ncol(x)))
  }
  first <- x[seq_len(min(nrow(x), 2)), , drop = FALSE]
  .colSums(first != trunc(first), nrow(first), ncol(x), na.rm = TRUE) > 0
}

holds_numbers <- function(values) is.numeric(values) || is.logical(values)

one_column <- function(x, j) {
  is_frame <- is.data.frame(x) || is_bioconductor_frame(x)
  if (is_frame) x[[j]] else c(read_table(x, seq_len(nrow(x)), j))
}

read_table <- function(x, rows, columns) {
  reading(x, "x", as.matrix(x[rows, columns, drop = FALSE]))
}

# Fewer cannot be split into the quarters that the reliability compares.
fewest_subjects <- 4

role_of <- function(values, is_named) {
  if (holds_dates(values)) {
    "date"
  } else if (any(!is.atomic(values), is.complex(values), is.raw(values))) {
    "other"
  } else if (length(dim(values)) > 1) {
    ""
  } else if (is_named && can_identify(values)) {
    labels <- values[!is.na(values)]
    if (anyDuplicated(labels) && length(unique(labels)) >= fewest_subjects) "subject" else "label"
  } else {
    if (labels_rows(values)) "label" else ""
  }
}

holds_dates <- function(values) {
  inherits(values, c("Date", "POSIXt")) || is_text(values) && reads_as_dates(values)
}

# With two values, a column such as `patient` says who is one.
can_identify <- function(values) {
  labels <- unique(values[!is.na(values)])
  length(labels) > 2 && (!is.numeric(labels) || all(labels == round(labels)))
}

labels_rows <- function(values) {
  is_text(values) && !is.ordered(values) && is_identifier(values) && !is_misread(values)
}

reads_as_dates <- function(values) {
  day <- "(\\d{4}([-/.])\\d\\d?\\2\\d\\d?|\\d\\d?([-/.])\\d\\d?\\3(\\d\\d)?\\d\\d)"
  text <- distinct_text(values)
  length(text) > 0 && all(grepl(paste0("^", day, "([ T]\\d\\d?:.*)?$"), text, perl = TRUE))
}

# Those who are measured, perhaps more than once.
subject_words <- "subject|subj|patient|participant|person|respondent|individual|animal|donor"

# "SubjectID" and "subject.id" both become "subject id".
as_words <- function(names) {
  trimws(tolower(gsub("(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+", " ", as_text(names), perl = TRUE)))
}

# Such as `id`, `PatientID`, `id_no`, `subject` or `sample_number`, but not `lipid` or
# `patient_age`.
names_an_identifier <- function(names) {
  pattern <- sprintf(
    "(^| )(id|identifier)$|^id |^(%1$s)$|^(%1$s|sample|case|record|row|obs|user|pat|pt|id) ?%2$s$",
    subject_words, "(id|no|nr|num|number|code)"
  )
  is_named <- grepl(paste0("id|n[oru]|code|", subject_words), names, TRUE, TRUE, useBytes = TRUE)
  replace(is_named, is_named, grepl(pattern, as_words(names[is_named]), perl = TRUE))
}

# The first rows rule out nearly every column.
first_rows_read <- 30
# Among small counts, a column may run through all the numbers of a range by chance.
most_running_chance <- 1e-3
# More such columns than this are rankings.
most_running_columns <- 2

# Which of the `columns` number the rows: each whole number of a range, once and in any order.
running_numbers <- function(x, columns) {
  n <- nrow(x)
  chance <- exp(c(sorted = 0, shuffled = lfactorial(n)) - n * log(n)) * length(columns)
  if (length(columns) == 0 || !isTRUE(chance[["sorted"]] < most_running_chance)) {
    return(integer())
  }
  room <- max(min(usual_block_cells, cell_limit()) %/% ncol(x), 2)
  rows <- seq_len(min(n, first_rows_read, room))
  read <- function(rows, columns) {
    if (is.data.frame(x)) {
      vapply(unclass(x)[columns], function(values) as_doubles(values[rows]), rows + 0)
    } else {
      as_data_matrix(read_table(x, rows, columns), limited = FALSE)
    }
  }
  for (some in list(1:2, rows)) {
    if (length(columns) == 0) break
    first <- read(some, columns)
    distinct <- cpp_whole_levels(list(x = first, picked = seq_along(columns)), length(some))
    is_near <- colSums(abs(first - rep(first[1, ], each = length(some))) < n) == length(some)
    columns <- columns[which(distinct == length(some) & is_near)]
  }
  found <- Filter(function(j) {
    values <- as_doubles(one_column(x, j))
    if (chance[["shuffled"]] < most_running_chance) values <- sort(values, na.last = TRUE)
    isTRUE(all(diff(values) == 1))
  }, columns)
  if (length(found) <= most_running_columns) found else integer()
}
