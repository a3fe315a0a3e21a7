# The rules for `supplementary` and `subjects`: which columns the call without a rank sets aside.

# `named` holds the columns that the call names, by argument, and `fitted` those that it asks to
# fit. Gives the choices, by argument.
choose_columns <- function(x, named, subjects, fitted) {
  spoken_for <- c(named_positions(named, x), which(colnames(x) %in% fitted))
  roles <- column_roles(x, spoken_for)
  # What is left of a misread file, or a line below the table, has errors of its own.
  is_left <- roles == "" & !seq_along(roles) %in% named_positions(named, x)
  if (all(roles == "") || sum(column_widths(x)[is_left]) < 2 || has_footer(x, roles == "label")) {
    return(list())
  }
  subject <- if (is.null(subjects)) likeliest_subject(x, which(roles == "subject"))
  aside <- setdiff(which(roles != ""), subject)
  names <- colnames(x)
  Filter(Negate(is.null), list(
    supplementary = if (length(aside) > 0) {
      all <- sort(c(named_positions(named["supplementary"], x), aside))
      new_choice(names_or_positions(all, names), describe_roles(roles[aside], aside, names))
    },
    subjects = if (length(subject) > 0) {
      new_choice(names[subject], sprintf(
        "Rows with the same %s are taken as one subject, and not as independent samples.",
        backticked(names[subject])
      ))
    }
  ))
}

has_footer <- function(x, is_label) {
  texts <- if (is.data.frame(x)) Filter(is_text, unclass(x)[is_label])
  !is.null(footer_hint(lapply(texts, as_text), x))
}

# A person goes before a site or a batch, and otherwise the column with the most labels.
likeliest_subject <- function(x, columns) {
  columns <- columns[!colnames(x)[columns] %in% colnames(x)[duplicated(colnames(x))]]
  is_person <- grepl(paste0("^id$|", subject_words), as_words(colnames(x)[columns]))
  labels <- vapply(columns, function(j) length(unique(one_column(x, j))), 1)
  utils::head(columns[order(!is_person, -labels)], 1)
}

describe_roles <- function(roles, positions, names) {
  roles[roles == "subject"] <- "label"
  verbs <- list(
    label = c("labels the rows", "label the rows"), date = c("holds dates", "hold dates"),
    other = c("holds no numbers", "hold no numbers")
  )
  parts <- vapply(unique(roles), function(role) {
    own <- positions[roles == role]
    paste(name_columns(own, names), by_count(own, verbs[[role]][1], verbs[[role]][2]))
  }, "")
  sprintf("%s, so %s set aside.", enumerate(parts), by_count(positions, "it is", "they are"))
}

with_chosen_columns <- function(named, choices) {
  replace(named, names(choices), lapply(choices, `[[`, "value"))
}

# With a rank, numbers that only label the rows are fitted as told. A large table is not read for
# them.
check_fitted_labels <- function(x, fitted) {
  is_read <- storage_of(x) == "memory"
  roles <- if (is_read) column_roles(x, which(colnames(x) %in% fitted))
  labels <- Filter(function(j) is.numeric(decoded(one_column(x, j))), which(roles != ""))
  if (1 %in% labels && starts_with_row_numbers(x) && tolower(colnames(x)[1]) != "index") {
    fail(
      sprintf("%s of `x` looks like row numbers.", name_lines("Column", 1, colnames(x))),
      "Read the file with `row.names = 1`. If it is a measurement, give it another name."
    )
  }
  if (length(labels) > 0) {
    caution(
      sprintf(
        "%s of `x` may only number the samples, but %s fitted as measured.",
        name_lines("Column", labels, colnames(x)), by_count(labels, "was", "were")
      ),
      "Give a label in `supplementary`, or in `subjects` if it repeats."
    )
  }
}
