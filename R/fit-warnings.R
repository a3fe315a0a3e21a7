# What a fit says when its answer cannot be taken at face value.

warn_about_solution <- function(solution, problem) {
  rank <- length(solution$along)
  warn_unidentified(problem, rank)
  warn_single_rows(solution$model$rotation, problem)
  swamping <- swamping_columns(solution, problem)
  if (length(swamping) > 0) {
    caution(
      sprintf(
        "%s of `x` %s so much more than the others that the fit cannot resolve those.",
        name_lines("Column", swamping, colnames(problem$data$x)),
        by_count(swamping, "varies", "vary")
      ),
      "The noise level and the smaller components may be wrong. Use `scale. = TRUE`."
    )
  } else if (solution$empty_components > 0) {
    found <- rank - solution$empty_components
    caution(
      sprintf("`rank.` is %d, but the data have rank %d, as far as the fit resolves.", rank, found),
      sprintf("The later components are arbitrary. Use `rank. = %d`.", found),
      if (!isTRUE(problem$spec$center)) "A large offset can hide the rest, so try `center = TRUE`."
    )
  }
  if (!solution$converged) {
    caution(
      sprintf("The fit did not converge in %s.", counted(solution$iterations, "iteration")),
      if (solution$iterations >= problem$spec$max_iter) "Raise `max_iter`.",
      "Components that are too weak to find slow the fit, so try a lower `rank.`."
    )
  }
}

# A column this many times as wide as the narrower ones has nearly all the variance that the
# iteration can resolve.
swamping_ratio <- 1e4

# That is no sign of noiseless data.
swamping_columns <- function(solution, problem) {
  if (solution$empty_components == 0 && (solution$closed_form || !solution$noiseless)) {
    return(NULL)
  }
  columns <- problem$columns
  spread <- (columns$spread / columns$scale)[columns$active]
  columns$active[spread > swamping_ratio * stats::quantile(spread, 0.25, type = 1)]
}

warn_unidentified <- function(problem, k) {
  columns <- problem$columns
  if (length(columns$blocks) > 1) {
    caution(
      sprintf(
        "The fit is not identified: `x` falls into %d blocks of rows that share no column.",
        length(columns$blocks)
      ),
      "Fit each block on its own, or add rows that overlap them."
    )
  }
  if (k > countable_rank(problem)) {
    caution(
      sprintf(
        "The fit is not identified: `x` has too few values (%s) for rank %d, which needs %s.",
        format_number(sum(columns$row_count)), k, format_number(values_needed(problem, k))
      ),
      "Use a lower `rank.`, or leave out the emptiest rows and columns."
    )
  }
}

# A level has as much say as a whole column, however few its rows.
warn_single_rows <- function(axes, problem) {
  x <- problem$data$x
  owners <- problem$columns$active[rowSums(axes^2 > owned_share) > 0]
  levels <- owners[factor_labels(problem$coding, ncol(x))[owners] > 0]
  single <- Filter(function(j) sum(source_columns(x, j), na.rm = TRUE) == 1, levels)
  if (length(single) > 0) {
    caution(
      sprintf(
        "%s %s seen only once, and that row shapes a component by itself.",
        name_lines("Level", single, colnames(x)), by_count(single, "is", "are")
      ),
      "Merge rare levels, or make them `NA`."
    )
  }
}
