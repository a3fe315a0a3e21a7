# Whether a few cells, far from their columns' other values, decide the fit.

# Far cells decide a component when their own squares give this share of its variance. A cluster of
# rows is far out in many columns at once, and so gives far less.
deciding_share <- 1 / 3
# A column whose far cells hold that share has at least this kurtosis.
least_kurtosis <- 4.5

# `counted` is "share" for all far cells, or "wild_share" for those that skew cannot explain.
find_wild_cells <- function(fit, problem, counted = "share") {
  columns <- problem$columns
  picked <- intersect(which(columns$kurtosis > least_kurtosis), measured_columns(problem))
  # With known errors a far value may be no surprise, and it has little weight.
  if (any(fit$spec$robust, !is.null(problem$data[["se"]]), fit$rank == 0, length(picked) == 0)) {
    return(finding("wild_cells"))
  }
  sdev <- rep(fit$sdev[seq_len(fit$rank)], each = length(picked))
  spread <- (columns$spread / columns$scale)[picked]
  reach <- (fit$rotation[picked, , drop = FALSE] * spread / sdev)^2
  read <- readable(order(-rowSums(reach)), problem)
  reach <- reach[read, , drop = FALSE]
  picked <- picked[read]
  if (!isTRUE(any(colSums(reach) > deciding_share))) {
    return(finding("wild_cells"))
  }
  far <- inspect_columns(cpp_far_cells, problem, picked)
  parts <- reach * far[[counted]]
  decided <- Filter(function(component) {
    some <- parts[, component] > least_part
    far_rows_share(fit$x[, component], problem, picked[some], far$count[some]) > deciding_share
  }, unname(which(colSums(parts) > deciding_share)))
  if (length(decided) == 0) {
    return(finding("wild_cells"))
  }
  worst <- which.max(parts[, decided[1]])
  x <- problem$data$x
  finding(
    "wild_cells",
    sprintf(
      "A few cells far from their columns' other values decide %s, such as %s in %s, %s.",
      name_lines("component", decided), format_number(far$farthest[worst], 6),
      name_lines("row", match(far$farthest[worst], source_columns(x, picked[worst])), rownames(x)),
      name_lines("column", picked[worst], colnames(x))
    ),
    "Correct them if they are mistakes, or fit with `robust = TRUE`. Skewed data may want logs.",
    decided
  )
}

# A column whose far cells give less of a component is not read again.
least_part <- 0.005

# Far cells that earlier components explain, as in series that trend together, leave their rows'
# scores ordinary. `counts` says how many cells of each picked column are far.
far_rows_share <- function(scores, problem, picked, counts) {
  cells <- source_columns(problem$data$x, picked)
  rows <- unique(unlist(lapply(seq_along(picked), function(j) {
    order(-abs(cells[, j] - stats::median(cells[, j], na.rm = TRUE)))[seq_len(counts[j])]
  })))
  squares <- (scores / root_mean_square(scores))^2
  sum(squares[rows]) / sum(squares, na.rm = TRUE)
}

# The wild cells' mean share of a column's sum of squares.
wild_burden <- function(problem) {
  columns <- problem$columns
  some <- sampled_columns(problem)
  some <- some[columns$low[some] < columns$high[some]]
  if (!any(columns$kurtosis[some] > least_kurtosis)) {
    return(0)
  }
  cpp_wild_burden(source_columns(problem$data$x, some))
}
