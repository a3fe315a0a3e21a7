# A coding turns the user's variables into the core's columns. An ordinal variable becomes its
# level's number, and a nominal one a column of 0 and 1 for each level. It holds each variable's
# `names`, `family` and `levels`, and each column's `owner` among them. Tables of numbers have none.

families <- c("gaussian", "ordinal", "nominal", "count")

is_category <- function(family) family %in% c("ordinal", "nominal")

# Only the rows that `count` give levels.
new_coding <- function(x, family, count = TRUE) {
  if (is_bioconductor_frame(x)) x <- from_bioconductor_frame(x)
  names <- variable_names(x)
  asked <- asked_families(family, names, sum(column_widths(x)))
  has_factors <- is.data.frame(x) && any(vapply(x, is.factor, NA))
  if (!has_factors && !any(is_category(asked))) {
    return(if ("count" %in% asked) as_coding(names, replace(asked, is.na(asked), "gaussian")))
  }
  x <- table_to_code(x, "x")
  is_large <- inherits(x, "hetpca_source")
  variables <- if (is_large) column_values(x, is_category(asked), count) else variables_of(x)
  if (is_large) count <- TRUE
  family <- ifelse(is.na(asked), vapply(variables, default_family, ""), asked)
  levels <- Map(
    function(values, family, j) {
      if (is_category(family)) levels_of(values[count], family, j, names)
    },
    variables, family, seq_along(family)
  )
  family[is_category(family) & lengths(levels) == 0] <- "gaussian"
  if (any(family != "gaussian")) as_coding(names, family, levels)
}

# Counts are the core's columns as they are, so a table keeps its coding only for categories.
if_categories <- function(coding) if (any(is_category(coding$family))) coding

as_coding <- function(names, family, levels = vector("list", length(family))) {
  width <- replace(lengths(levels), family != "nominal", 1L)
  list(
    names = names, family = unname(family), levels = unname(levels),
    owner = rep(seq_along(family), width)
  )
}

# One per variable, or NA for its default.
asked_families <- function(family, names, count) {
  if (is.null(family)) {
    return(rep(NA_character_, count))
  }
  if (!is.character(family) || length(family) == 0) fail("`family` must be text.")
  for (value in unique(family)) check_choice(value, "family", families)
  if (is.null(names(family)) || identical(names(family), names)) {
    if (!length(family) %in% c(1, count)) {
      fail(
        sprintf("`family` has %d values, but `x` has %d columns.", length(family), count),
        "Give one for all, one for each, or name the columns: `family = c(sex = \"nominal\")`."
      )
    }
    return(rep_len(unname(family), count))
  }
  unknown <- setdiff(names(family), names)
  if (length(unknown) > 0) {
    fail(sprintf("`family` names %s, which `x` lacks.", enumerate(backticked(unknown))))
  }
  unname(family[match(names, names(family))])
}

# Any table in memory as a list of plain vectors.
variables_of <- function(x, arg = "x") {
  x <- as_base_table(x, arg)
  apart <- function(part) {
    part <- plain_values(part)
    if (is.null(dim(part))) list(part) else lapply(seq_len(ncol(part)), function(j) part[, j])
  }
  parts <- if (is.data.frame(x)) lapply(unclass(x), apart) else list(apart(unclass(x)))
  rlang::set_names(unlist(parts, FALSE, FALSE), variable_names(x))
}

# A factor that is no category stays "gaussian", and so is refused with the cause.
default_family <- function(values) {
  if (is.ordered(values)) {
    "ordinal"
  } else if (is.factor(values) && !is_misread(values) && !is_identifier(values)) {
    "nominal"
  } else {
    "gaussian"
  }
}

# Codes such as 4, 6 and 8 may be a category. More whole numbers than this are measurements.
most_numbered_levels <- 12

used_levels <- function(values) levels(values)[tabulate(values, nlevels(values)) > 0]

is_misread <- function(values) {
  text <- as_text(used_levels(values))
  if (!any(grepl("[0-9]", text, perl = TRUE))) {
    return(FALSE)
  }
  text <- trimws(text)
  text <- text[!is_blank(text)]
  signs <- "[-+\u2212<>$\u20ac\u00a3 ]*"
  is_number <- grepl(paste0("^", signs, "[0-9.,][0-9.,' ]*([eE][-+]?[0-9]+)?[ %\u20ac]*$"), text)
  is_odd <- is_number & !grepl("^-?[0-9]+$", text) | is_marker(text) | is_prose(text)
  sum(is_number) > length(text) / 2 && (any(is_odd) || length(text) > most_numbered_levels)
}

is_identifier <- function(values) length(used_levels(values)) > max(sum(!is.na(values)) / 2, 3)

# Such an order is what factor() gives text, and says nothing. Of two levels, either may be first.
is_alphabetical <- function(values) {
  levels <- levels(values)
  is_rising <- all(reads_as_number(levels)) && !is.unsorted(as.double(levels))
  !is.ordered(values) && length(levels) > 2 && !is.unsorted(levels) && !is_rising
}

levels_of <- function(values, family, j, names) {
  is_text <- is.character(values)
  is_unordered <- family == "ordinal" && (is_text || is_alphabetical(values))
  is_usable <- any(is_text, is.factor(values), is.numeric(values), is.logical(values))
  if (!is_usable || is_unordered) {
    fail(
      sprintf(
        "%s of `x` is %s, and cannot be %s.", name_lines("Column", j, names), describe(values),
        family
      ),
      if (is_unordered) "Give its levels an order, with `factor(levels = , ordered = TRUE)`."
    )
  }
  found <- if (is.factor(values)) used_levels(values) else sort(unique(values), method = "radix")
  if (is.character(found)) {
    return(found[has_text(found)])
  }
  if (family == "ordinal") warn_coded_level(found, name_lines("column", j, names))
  found
}

has_text <- function(text) grepl("[^ \t]", text, useBytes = TRUE)

warn_coded_level <- function(levels, column) {
  steps <- diff(levels)
  is_far <- steps[c(1, length(steps))] >= 2 * stats::median(steps)
  code <- intersect(range(levels)[is_far %in% TRUE], setdiff(usual_codes, 0))
  if (length(code) > 0 && length(levels) > 3) {
    caution(
      sprintf("The value %s in %s looks like a code for \"missing\".", format(code[1]), column),
      "It was fitted as a level. If it is a code, make it `NA`."
    )
  }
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
  x <- table_to_code(x, arg)
  if (inherits(x, "hetpca_source")) {
    return(encode_source(x, coding, source))
  }
  variables <- variables_of(x, arg)[source]
  variables[is.na(source)] <- list(rep(NA, nrow(x)))
  row_names <- if (!is.data.frame(x) || .row_names_info(x) > 0) rownames(x)
  check_cells(nrow(x), length(coding$owner), "A column for each level")
  out <- matrix(NA_real_, nrow(x), length(coding$owner))
  dimnames(out) <- list(row_names, coded_names(coding))
  is_number <- !is_category(coding$family)
  out[, is_number[coding$owner]] <- as_data_matrix(new_frame(variables[is_number], nrow(x)), arg)
  places <- split(seq_along(coding$owner), coding$owner)
  unseen <- cells <- NULL
  for (j in which(!is_number)) {
    levels <- coding$levels[[j]]
    level <- match(variables[[j]], levels)
    is_nominal <- coding$family[j] == "nominal"
    out[, places[[j]]] <- if (is_nominal) outer(level, seq_along(levels), "==") else level
    rows <- which(is.na(level) & !is.na(variables[[j]]))
    if (length(rows) == 0) next
    rows <- rows[has_text(variables[[j]][rows])]
    cells <- c(cells, outer(rows, nrow(x) * (places[[j]] - 1), "+"))
    unseen <- c(unseen, name_values(unique(variables[[j]][rows]), j, coding))
  }
  structure(out, unseen = if (length(unseen) > 0) list(values = unseen, cells = cells))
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
