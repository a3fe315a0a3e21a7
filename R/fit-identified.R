# How many components the data can identify.

values_needed <- function(problem, rank) {
  shape <- as.double(problem_shape(problem))
  rank * (sum(shape) - rank - 1) + shape[2]
}

# The largest rank with no more parameters than the data have values.
countable_rank <- function(problem) {
  values <- sum(problem$columns$row_count)
  most <- largest_rank(problem)
  if (values == prod(problem_shape(problem))) {
    return(most)
  }
  sum(values_needed(problem, seq_len(most)) <= values)
}

# The number of rows, and of columns, that have a variance of their own.
free_lines <- function(problem, noise) {
  is_latent <- has_latent_columns(problem$spec)
  free_shape(problem)[c(noise$rows == "row", noise$columns || is_latent)]
}

# What is left of p lines' covariances after `rank` components and p variances (Ledermann, 1937).
dof_left <- function(lines, rank) ((lines - rank)^2 - lines - rank) / 2

is_identified <- function(problem, noise, rank) {
  all(dof_left(free_lines(problem, noise), rank) >= 0)
}

# A further component can be tested for as long as the fit before it leaves any dof.
testable_rank <- function(problem, noise) {
  most <- min(free_shape(problem) - 1, countable_rank(problem))
  for (lines in free_lines(problem, noise)) {
    most <- sum(dof_left(lines, seq_len(most) - 1) > 0)
  }
  most
}
