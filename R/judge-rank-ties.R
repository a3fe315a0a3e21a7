# Columns that are tied by construction correlate without any component. The rank test is run on a
# table in which they are not.

# Ties show in this many rows.
rows_showing_ties <- 2000
# A table that is not held as a matrix is untied in a copy of as many rows as fill this many cells.
most_copied_cells <- function() min(5e7, cell_limit())

# Evenly spaced ones, as many as a matrix may hold. A matrix gives them all.
rows_to_hold <- function(problem, most = Inf) {
  x <- problem$data$x
  rows <- which(problem$data$used)
  room <- most_copied_cells() %/% ncol(x)
  if (is.matrix(x)) seq_len(nrow(x)) else evenly_spaced(rows, min(most, room))
}

# In a wider table ties are few beside the noise, and the rows that can be held show too little.
can_untie <- function(problem) {
  rows <- length(rows_to_hold(problem))
  rows >= min(ncol(problem$data$x), sum(problem$data$used))
}

# For columns that have one, the numbers by which they add up to a constant: a matrix with a column
# for each sum.
exact_sums <- function(problem, columns = problem$columns$active) {
  x <- problem$data$x
  if (!can_untie(problem)) {
    return(matrix(0, ncol(x), 0))
  }
  some <- source_rows(x, rows_to_hold(problem, rows_showing_ties))
  cpp_exact_sums(list(x = some, picked = columns))
}

# Each column's set of dummies, from 1, or 0.
dummy_sets <- function(problem) {
  columns <- problem$columns
  set <- factor_labels(problem$coding, length(columns$count))
  set[-columns$active] <- 0
  binary <- intersect(which(columns$low == 0 & columns$high == 1), measured_columns(problem))
  if (length(binary) < 2 || !can_untie(problem)) {
    return(set)
  }
  some <- source_rows(problem$data$x, rows_to_hold(problem))
  found <- cpp_dummy_sets(list(x = some, picked = binary))
  ifelse(found > 0, found + max(set), set)
}

# The `problem` to test, its `noise`, and the number of components that were `added` to release
# sums. `sets` and `covariances` lead from contrasts back to dummies.
untied_problem <- function(problem, noise, seed) {
  untied <- list(problem = problem, noise = noise, added = 0L)
  if (are_genotypes(problem$spec)) {
    return(untied)
  }
  set <- dummy_sets(problem)
  sums <- exact_sums(problem, setdiff(measured_columns(problem), which(set > 0)))
  # Limits and low gaps speak of the values as they are.
  may_change <- is.null(problem$data$limit) && problem$spec$gaps == "random" && can_untie(problem)
  if (may_change && (ncol(sums) > 0 || any(set > 0))) {
    untied$problem <- held_as_matrix(problem)
    untied$problem$data$x <- cpp_release_sums(untied$problem$data$x, sums, seed)
    untied$added <- ncol(sums)
    if (any(set > 0)) untied <- with_contrasts(untied, unname(split(which(set > 0), set[set > 0])))
  }
  untied$problem <- with_column_sets(untied$problem, set)
  untied
}

# Null copies flip the signs of a set's columns together.
with_column_sets <- function(problem, set) {
  if (any(set > 0)) problem$data$column_set <- ifelse(set > 0, set - 1, max(set) + seq_along(set))
  problem
}

held_as_matrix <- function(problem) {
  if (is.matrix(problem$data$x)) {
    return(problem)
  }
  rows <- rows_to_hold(problem)
  data <- problem$data
  take <- function(value) {
    if (NROW(value) < 2) value else if (is.null(dim(value))) value[rows] else take_rows(value, rows)
  }
  by_row <- c("used", "blocks", row_annotations)
  problem$data[by_row] <- lapply(data[by_row], take)
  problem$data$x <- source_rows(data$x, rows)
  if (NROW(data[["se"]]) > 1) problem$data$se <- source_rows(data$se, rows)
  with_settings(with_design(problem), list())
}

with_contrasts <- function(untied, sets) {
  problem <- untied$problem
  data <- problem$data
  found <- cpp_contrasts(data$x, sets, (data$weights %||% 1) * data$used)
  problem$data$x <- found$x
  # As levels, contrasts are never taken for wild cells.
  family <- problem$spec[["family"]] %||% rep("gaussian", ncol(data$x))
  problem$spec$family <- replace(family, unlist(sets), "nominal")
  problem$spec[c("center", "scale")] <- TRUE
  problem$columns <- survey_data(problem$data, problem$spec, problem$threads)$columns
  list(
    problem = problem, noise = new_noise(columns = TRUE), added = untied$added, sets = sets,
    covariances = found$covariances
  )
}

# The test's axes and noise, in the columns and units of the user's own problem.
in_own_columns <- function(found, untied, problem) {
  tested <- untied$problem$columns
  if (identical(tested, problem$columns)) {
    return(found)
  }
  units <- function(columns) (columns$scale * columns$unit)[columns$active]
  in_data <- function(values) {
    spread_out(values * units(tested), tested$active, NULL, length(tested$count), 0)
  }
  axes <- in_data(found$axes)
  variance <- in_data(sqrt(found$column_variance[seq_along(tested$active)]))^2
  for (s in seq_along(untied$sets)) {
    set <- untied$sets[[s]]
    axes[set, ] <- untied$covariances[[s]] %*% axes[set, , drop = FALSE]
    variance[set] <- untied$covariances[[s]]^2 %*% variance[set]
  }
  own <- problem$columns
  found$axes <- qr.Q(qr(axes[own$active, , drop = FALSE] / units(own)))
  found$column_variance <- variance[own$active] / units(own)^2
  # Rows that were not tested have the usual noise.
  if (sum(untied$problem$data$used) < sum(problem$data$used)) {
    found$row_variance <- rep(stats::median(found$row_variance), sum(problem$data$used))
  }
  found
}
