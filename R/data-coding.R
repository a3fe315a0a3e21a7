# A coding turns the user's variables into the core's columns. An ordinal variable becomes its
# level's number, and a nominal one a column of 0 and 1 for each level. It holds each variable's
# `names`, `family` and `levels`, and each column's `owner` among them. Tables of numbers have none.

families <- c("gaussian", "ordinal", "nominal", "count", "lognormal")

is_category <- function(family) family %in% c("ordinal", "nominal")

is_recoded <- function(family) is_category(family) | family %in% "lognormal"

# Only the rows that `count` give levels.
new_coding <- function(x, family, count = TRUE) {
  if (is_bioconductor_frame(x)) x <- from_bioconductor_frame(x)
  names <- variable_names(x)
  asked <- asked_families(family, names, sum(column_widths(x)))
  has_factors <- if (is.data.frame(x)) any(vapply(x, is_text, NA)) else is.character(x)
  if (!has_factors && !any(is_recoded(asked))) {
    return(if ("count" %in% asked) as_coding(names, replace(asked, is.na(asked), "gaussian")))
  }
  x <- table_to_code(x, "x", "lognormal" %in% asked)
  is_large <- inherits(x, "hetpca_source")
  variables <- if (is_large) column_values(x, is_category(asked), count) else variables_of(x)
  if (is_large) count <- TRUE
  family <- ifelse(is.na(asked), default_families(variables, nrow(x)), asked)
  levels <- Map(
    function(values, family, j) {
      switch(family,
        lognormal = least_positive(values[count]),
        ordinal = ,
        nominal = levels_of(values[count], family, j, names)
      )
    },
    variables, family, seq_along(family)
  )
  guessed <- which(is.na(asked) & family == "nominal")
  for (j in guessed) refuse_mixed_case(levels[[j]], j, names)
  warn_sorted_by_spelling(Filter(function(j) is.ordered(variables[[j]]), guessed), names)
  family[is_category(family) & lengths(levels) == 0] <- "gaussian"
  if (any(family != "gaussian")) as_coding(names, family, levels)
}

# Lines that were never split into fields repeat by chance, and are no category.
default_families <- function(variables, rows) {
  texts <- lapply(Filter(is.character, variables), as_text)
  is_unsplit <- length(texts) > 0 && !is.null(separator_hint(texts, new_frame(variables, rows)))
  if (is_unsplit) "gaussian" else vapply(variables, default_family, "")
}

# Counts are the core's columns as they are, so a table keeps its coding only for the others.
if_recoded <- function(coding) if (any(is_recoded(coding$family), coding$are_shares)) coding

as_coding <- function(names, family, levels = vector("list", length(family))) {
  width <- replace(lengths(levels), family != "nominal", 1L)
  list(
    names = names, family = unname(family), levels = unname(levels),
    owner = rep(seq_along(family), width)
  )
}

# One per variable, or NA for its default. Among named ones, one without a name is for the rest.
asked_families <- function(family, names, count) {
  if (is.null(family)) {
    return(rep(NA_character_, count))
  }
  if (!is.character(family) || length(family) == 0) fail("`family` must be text.")
  for (value in unique(family)) check_choice(value, "family", c(families, "genotype"))
  if (is.null(names(family)) || identical(names(family), names)) {
    if (!length(family) %in% c(1, count)) {
      fail(
        sprintf("`family` has %d values, but `x` has %d columns.", length(family), count),
        "Give one for all, one for each, or name the columns: `family = c(sex = \"nominal\")`."
      )
    }
    return(rep_len(unname(family), count))
  }
  unknown <- setdiff(names(family), c(names, if (sum(names(family) == "") == 1) ""))
  if (length(unknown) > 0) {
    fail(sprintf("`family` names %s, which `x` lacks.", enumerate(backticked(unknown))))
  }
  unname(family[match(names, names(family), match("", names(family)))])
}

# Any table in memory as a list of plain vectors.
variables_of <- function(x, arg = "x") {
  x <- as_base_table(x, arg)
  apart <- function(part) {
    part <- plain_values(part)
    if (length(dim(part)) == 1) dim(part) <- NULL
    if (is.null(dim(part))) list(part) else lapply(seq_len(ncol(part)), function(j) part[, j])
  }
  parts <- if (is.data.frame(x)) lapply(unclass(x), apart) else list(apart(unclass(x)))
  rlang::set_names(as.list(unlist(parts, FALSE, FALSE)), variable_names(x))
}

column_families <- function(coding) coding$family[coding$owner]

coded_names <- function(coding) {
  is_level <- column_families(coding) == "nominal"
  if (!any(is_level)) {
    return(coding$names)
  }
  names <- (coding$names %||% paste0("V", seq_along(coding$family)))[coding$owner]
  levels <- unlist(lapply(coding$levels[coding$family == "nominal"], as.character))
  replace(names, is_level, paste0(names[is_level], "=", levels))
}

# `source` has each of the coding's variables among those of `x`, or NA. Levels that the coding
# lacks become gaps, and are noted as `unseen`.
encode <- function(x, coding, arg = "x", source = seq_along(coding$family)) {
  if (is.null(coding)) {
    return(x)
  }
  x <- table_to_code(x, arg, any(has_logs(coding), coding$are_shares))
  if (inherits(x, "hetpca_source")) {
    return(encode_source(x, coding, source))
  }
  variables <- variables_of(x, arg)[source]
  variables[is.na(source)] <- list(rep(NA, nrow(x)))
  row_names <- if (!is.data.frame(x) || .row_names_info(x) > 0) rownames(x)
  is_number <- !is_category(coding$family)
  # A misread file shows in the whole table.
  unusable <- which(is_number & !vapply(variables, is_measured, NA))
  if (length(unusable) > 0) refuse_columns(new_frame(variables, nrow(x), row_names), unusable, arg)
  numbers <- as_data_matrix(new_frame(variables[is_number], nrow(x)), arg)
  check_cells(nrow(x), length(coding$owner), "A column for each level")
  out <- matrix(NA_real_, nrow(x), length(coding$owner))
  dimnames(out) <- list(row_names, coded_names(coding))
  out[, is_number[coding$owner]] <- numbers
  places <- split(seq_along(coding$owner), coding$owner)
  unseen <- cells <- NULL
  for (j in which(!is_number)) {
    levels <- coding$levels[[j]]
    level <- match_levels(variables[[j]], levels)
    known <- which(!is.na(level))
    if (coding$family[j] == "nominal") {
      out[known, places[[j]]] <- 0
      out[cbind(known, places[[j]][level[known]])] <- 1
    } else {
      out[, places[[j]]] <- level
    }
    rows <- which(is.na(level) & !is.na(variables[[j]]))
    if (length(rows) == 0) next
    rows <- rows[has_text(variables[[j]][rows])]
    cells <- c(cells, outer(rows, nrow(x) * (places[[j]] - 1), "+"))
    unseen <- c(unseen, name_values(unique(variables[[j]][rows]), j, coding))
  }
  out <- transformed(out, coding, arg)
  structure(out, unseen = if (length(unseen) > 0) list(values = unseen, cells = cells))
}

transformed <- function(x, coding, arg) {
  if (isTRUE(coding$are_shares)) x <- as_counts(x)
  if (has_logs(coding)) with_logs(x, coding, arg) else x
}

name_values <- function(values, j, coding) {
  sprintf("\"%s\" in %s", as_text(values), name_lines("column", j, coding$names))
}

# Takes off what encode() noted, and says it.
warn_unseen_values <- function(x, arg) {
  unseen <- attr(x, "unseen")
  if (!is.null(unseen)) {
    caution(sprintf(
      "`%s` has %s, which no row of the fit has. Such a level counts as a gap.", arg,
      enumerate(unseen$values)
    ))
    attr(x, "unseen") <- NULL
  }
  x
}

# Values for the cells `at`, by row and column, become one for each row and variable: the `row`, the
# `variable`, and the number or the level's number in `value`.
decode_cells <- function(coding, at, value) {
  variable <- coding$owner[at[, 2]]
  is_level <- coding$family[variable] == "nominal"
  likeliest <- order(variable, at[, 1], -value)
  kept <- likeliest[c(TRUE, diff(variable[likeliest]) != 0 | diff(at[likeliest, 1]) != 0)]
  value[is_level] <- sequence(tabulate(coding$owner))[at[is_level, 2]]
  list(row = at[kept, 1], variable = variable[kept], value = value[kept])
}
