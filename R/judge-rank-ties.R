# Columns that are tied by construction correlate without any component. The rank test is run on a
# table in which that is allowed for.

# For columns that have one, the numbers by which they add up to a constant: a matrix with a column
# for each sum.
exact_sums <- function(problem, columns = problem$columns$active) {
  x <- problem$data$x
  if (is.matrix(x)) cpp_exact_sums(list(x = x, picked = columns)) else matrix(0, ncol(x), 0)
}

# Each column's set of dummies, from 1, or 0.
dummy_sets <- function(problem) {
  columns <- problem$columns
  set <- factor_labels(problem$coding, length(columns$count))
  binary <- intersect(which(columns$low == 0 & columns$high == 1), measured_columns(problem))
  if (length(binary) < 2 || !is.matrix(problem$data$x)) {
    return(set)
  }
  found <- cpp_dummy_sets(list(x = problem$data$x, picked = binary))
  ifelse(found > 0, found + max(set), set)
}

# The `problem` to test and its `noise`, the sets of columns whose signs are flipped together, and
# the number of components that were `added` to release sums.
untied_problem <- function(problem, noise, seed) {
  active <- problem$columns$active
  set <- dummy_sets(problem)
  sums <- exact_sums(problem, setdiff(measured_columns(problem), which(set > 0)))
  can_release <- is.null(problem$data$limit) && problem$spec$gaps == "random"
  untied <- list(problem = problem, noise = noise, column_set = integer(), added = 0L)
  if (ncol(sums) > 0 && can_release) {
    untied$problem$data$x <- cpp_release_sums(problem$data$x, sums, seed)
    untied$added <- ncol(sums)
  }
  if (any(set > 0)) {
    # As in multiple correspondence analysis, this gives a factor equal variance in every direction.
    columns <- problem$columns
    scale <- ifelse(set > 0, sqrt(columns$mean), replace(columns$spread, columns$spread == 0, 1))
    scale[latent_columns(problem$spec)] <- 1
    untied$problem$columns[c("scale", "unit")] <- list(scale, 1)
    untied$noise <- new_noise()
    untied$column_set <- as.integer(ifelse(set > 0, set - 1, max(set) + seq_along(set))[active])
  }
  untied
}

# The test's axes and noise, in the units of the user's own problem.
in_own_units <- function(found, tested, problem) {
  units <- function(columns) (columns$scale * columns$unit)[columns$active]
  stretch <- units(tested$columns) / units(problem$columns)
  if (any(stretch != 1)) {
    found$axes <- qr.Q(qr(found$axes * stretch))
    found$column_variance <- found$column_variance[seq_along(stretch)] * stretch^2
  }
  found
}
