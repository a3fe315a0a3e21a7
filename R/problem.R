# A problem is a data set that is checked and ready for the core, with its `spec` and the core's
# survey of its `columns`.

as_problem <- function(x, groups, spec, threads) {
  check_table(x, "x")
  group_column <- if (is_column_name(groups, x)) groups
  if (!is.null(group_column)) {
    groups <- column_of(x, group_column)
    x <- select_columns(x, -match(group_column, colnames(x)))
  }
  check_row_numbers(x)
  problem <- survey_data(list(x = as_source(x, "x"), groups = groups), spec, threads)
  warn_left_out(problem)
  c(problem, list(group_column = group_column))
}

survey_data <- function(data, spec, threads) {
  x <- data$x
  if (nrow(x) < 2) fail(sprintf("`x` has %s, and PCA needs at least 2.", counted(nrow(x), "row")))
  if (ncol(x) < 2) {
    fail(sprintf(
      "`x` has %s, and at least 2 are needed to tell signal from noise.", counted(ncol(x), "column")
    ))
  }
  job <- list(data = core_data(list(x = x)), spec = core_spec(spec, ncol(x)), rank = 0)
  columns <- run_core(cpp_survey, job, threads, "Reading")
  if (any(columns$low == -Inf | columns$high == Inf)) check_finite(x)
  check_variation(columns, isTRUE(spec$scale), colnames(x))
  data$used <- columns$row_count > 0
  data["groups"] <- list(as_labels(data$groups, data$used, rownames(x), "groups"))
  list(data = data, spec = spec, columns = columns, threads = threads)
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

warn_left_out <- function(problem) {
  sparse <- which(problem$columns$count < 2)
  if (length(sparse) > 0) {
    caution(sprintf(
      "%s of `x` %s fewer than two values, and %s left out, with NA loadings.",
      name_lines("Column", sparse, colnames(problem$data$x)), by_count(sparse, "has", "have"),
      by_count(sparse, "is", "are")
    ))
  }
  warn_empty_rows(problem$data$used, rownames(problem$data$x), "x", "NA scores")
}

problem_job <- function(problem, rank, noise = problem$spec$noise, ...) {
  shape <- dim(problem$data$x)
  # With gaps, each row and each column has a covariance matrix of its own.
  is_complete <- all(problem$columns$count[problem$columns$active] == sum(problem$data$used))
  check_cells(sum(shape), if (is_complete) rank else (rank + 1) * (rank + 2) / 2, "This `rank.`")
  spec <- replace(problem$spec, "noise", list(noise))
  list(
    data = core_data(problem$data), spec = core_spec(spec, shape[2]), columns = problem$columns,
    rank = rank, ...
  )
}

# The rows and columns that are fitted.
problem_shape <- function(problem) c(sum(problem$data$used), length(problem$columns$active))

largest_rank <- function(problem) min(problem_shape(problem) - 1:0, ncol(problem$data$x) - 1)
