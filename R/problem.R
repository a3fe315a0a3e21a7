# A problem is the user's data, checked and ready for the core. It holds the matrix `x` of the rows
# that have values, `used` to mark those among all rows, their `groups`, and the core's `columns`.

as_problem <- function(x, groups, center, scale, threads) {
  check_table(x, "x")
  group_column <- if (is_column_name(groups, x)) groups
  if (!is.null(group_column)) {
    groups <- column_of(x, group_column)
    x <- select_columns(x, -match(group_column, colnames(x)))
  }
  check_row_numbers(x)
  problem <- survey_data(as_data_matrix(x), groups, center, scale, threads)
  warn_left_out(problem)
  c(problem, list(group_column = group_column))
}

is_column_name <- function(groups, x) {
  if (!rlang::is_string(groups) || (nrow(x) == 1 && !groups %in% colnames(x))) {
    return(FALSE)
  }
  if (!groups %in% colnames(x)) {
    fail(sprintf("`groups` names a column %s, but the data have none.", backticked(groups)))
  }
  TRUE
}

survey_data <- function(x, groups, center, scale, threads) {
  if (nrow(x) < 2) fail(sprintf("`x` has %s, and PCA needs at least 2.", counted(nrow(x), "row")))
  if (ncol(x) < 2) {
    fail(sprintf(
      "`x` has %s, and at least 2 are needed to tell signal from noise.", counted(ncol(x), "column")
    ))
  }
  scaling <- as_scaling(center, scale, x)
  columns <- run_core(cpp_survey, c(list(x = x), scaling), threads, "Reading")
  if (columns$infinite) check_finite(x)
  check_variation(columns, isTRUE(scale), colnames(x))
  used <- columns$row_count > 0
  groups <- as_groups(groups, used)
  list(
    x = if (all(used)) x else x[used, , drop = FALSE], used = used, row_names = rownames(x),
    groups = groups, scaling = scaling, columns = columns, threads = threads
  )
}

# For the core, a scale of NA is taken from the data.
as_scaling <- function(center, scale, x) {
  per_column <- function(value, arg, if_true, if_false, lower) {
    if (rlang::is_bool(value)) {
      return(rep(if (value) if_true else if_false, ncol(x)))
    }
    if (!is.numeric(value) || length(value) != ncol(x)) {
      fail(sprintf("`%s` must be TRUE, FALSE or %d numbers, one per column.", arg, ncol(x)))
    }
    as.vector(check_numbers(value, arg, lower, open = TRUE))
  }
  list(
    fit_mean = isTRUE(center),
    center = per_column(center, "center", 0, 0, -Inf),
    scale = per_column(scale, "scale.", NA_real_, 1, 0)
  )
}

check_variation <- function(columns, scaled, names) {
  constant <- which(replace(columns$count >= 2, columns$active, FALSE))
  if (scaled && length(constant) > 0) {
    fail(
      sprintf(
        "%s of `x` %s constant, and cannot be scaled to unit variance.",
        name_lines("Column", constant, names), by_count(constant, "is", "are")
      ),
      "Leave out constant columns."
    )
  }
  if (length(columns$active) == 0) {
    fail("No column of `x` has two different values, so there is nothing to fit.")
  }
  if (!is.finite(columns$unit) || !is.finite(1 / columns$unit)) {
    fail("The values of `x` are too large or too small to add up.", "Change their units.")
  }
}

# A factor with one label per row. Only rows that are not `used` may lack one.
as_groups <- function(groups, used) {
  if (is.null(groups)) {
    return(NULL)
  }
  if (!is.atomic(groups) || length(groups) != length(used)) {
    fail(sprintf(
      "`groups` must be the name of a column, or a vector with one label for each of the %s.",
      counted(length(used), "row")
    ))
  }
  if (inherits(groups, "haven_labelled")) groups <- as.vector(unclass(groups))
  groups <- factor(unname(groups), exclude = c(NA, NaN, ""))
  unlabelled <- which(is.na(groups) & used)
  if (length(unlabelled) > 0) {
    fail(
      sprintf("`groups` has no label for %s.", name_lines("row", unlabelled)),
      "Give such rows a label of their own, such as \"unknown\"."
    )
  }
  factor(groups, levels(droplevels(groups[used])))
}

warn_left_out <- function(problem) {
  sparse <- which(problem$columns$count < 2)
  if (length(sparse) > 0) {
    caution(sprintf(
      "%s of `x` %s fewer than two values, and %s left out, with NA loadings.",
      name_lines("Column", sparse, colnames(problem$x)), by_count(sparse, "has", "have"),
      by_count(sparse, "is", "are")
    ))
  }
  warn_empty_rows(problem$used, problem$row_names, "x", "NA scores")
}

warn_empty_rows <- function(used, names, arg, outcome) {
  empty <- which(!used)
  if (length(empty) > 0) {
    caution(sprintf(
      "%s of `%s` %s no usable value, and %s %s.", name_lines("Row", empty, names), arg,
      by_count(empty, "has", "have"), by_count(empty, "gets", "get"), outcome
    ))
  }
}

# Some of "equal", "group", "row" and "column", with the rows' setting first.
as_noise <- function(noise, groups) {
  noise <- noise %||% if (is.null(groups)) "equal" else "group"
  allowed <- list(
    "equal", "group", "row", "column", c("group", "column"), c("row", "column")
  )
  found <- Find(function(setting) is.character(noise) && setequal(setting, noise), allowed)
  if (is.null(found)) {
    fail(
      "`noise` must be \"equal\", \"group\", \"row\" or \"column\".",
      "\"column\" may be combined with \"group\" or \"row\", as in `c(\"row\", \"column\")`."
    )
  }
  if ("group" %in% found && is.null(groups)) {
    fail("`noise = \"group\"` needs `groups`.", "Without labels, use `noise = \"row\"`.")
  }
  found
}

noise_job <- function(noise, groups) {
  list(
    row_noise = if (noise[1] == "column") "equal" else noise[1],
    column_noise = "column" %in% noise,
    group = as.integer(groups) - 1L
  )
}

problem_job <- function(problem, rank, noise, ...) {
  # Each column, and each pair of components, has a sum of its own.
  check_cells(max(dim(problem$x)), min(rank^2 / 2, min(dim(problem$x))), "This `rank.`")
  c(
    problem[c("x", "columns")], problem$scaling, list(rank = rank, ...),
    noise_job(noise, problem$groups[problem$used])
  )
}

largest_rank <- function(problem) {
  min(nrow(problem$x) - 1, ncol(problem$x) - 1, length(problem$columns$active))
}
