# Whether zeros stand for something else: "not detected" in a whole table, or "not measured" in
# some of its columns.

check_zeros <- function(problem) {
  columns <- problem$columns
  holding <- intersect(which(columns$low == 0), columns$active)
  if (length(holding) < 2) {
    return(finding("missing_code"))
  }
  read <- if (is.matrix(problem$data$x)) holding else readable(holding, problem)
  zeros <- inspect_columns(cpp_isolation, problem, read, value = 0)
  share <- mean(zeros$count) * length(holding) / sum(columns$count)
  undetected <- if (all(columns$low[columns$active] >= 0)) zeros_for_undetected(zeros, share)
  undetected %||% zeros_for_unmeasured(zeros, read, problem) %||% finding("missing_code")
}

# Counts have many ones beside their zeros. An instrument's least reading is rare beside them.
least_zero_share <- 0.02
zeros_per_neighbour <- 10
# Readings reach this many times their least. Ratings, where 0 is one step among few, do not.
least_reading_range <- 50
# After log(x + 1), the least reading is this many of the usual steps between values away from 0.
least_steps_from_zero <- 10

zeros_for_undetected <- function(zeros, share) {
  least <- min(zeros$nearest)
  is_raw <- max(zeros$farthest) > least_reading_range * least
  is_counted <- least == 1 || stats::median(zeros$nearest) == 1
  is_undetected <- if (is_raw) {
    !is_counted && sum(zeros$count) >= zeros_per_neighbour * zeros$neighbours
  } else {
    least > least_steps_from_zero * stats::median(zeros$second - zeros$nearest)
  }
  if (is_undetected && share >= least_zero_share) {
    finding(
      "missing_code",
      sprintf("%s of the values are 0, with hardly any just above.", format_percent(share)),
      sprintf(
        "If 0 means \"not detected\", use `x[x == 0] <- NA`%s and fit with `gaps = \"low\"`.",
        if (is_raw) ", take logarithms," else ""
      )
    )
  }
}

# A column's zeros lie apart when they repeat, and its next value is this many of its own steps
# away. A step means something only among enough values.
least_steps_apart <- 3
fewest_nonzero_values <- 30
# Chance sets one column in four apart like that. So two columns, and one in five of those with
# zeros, must have nothing else below this share of their largest value, as a blood pressure has.
empty_share_of_range <- 0.15

zeros_for_unmeasured <- function(zeros, read, problem) {
  apart <- zeros$count >= fewest_code_cells &
    problem$columns$count[read] - zeros$count >= fewest_nonzero_values &
    zeros$nearest >= least_steps_apart * (zeros$second - zeros$nearest)
  far <- apart & zeros$nearest >= empty_share_of_range * zeros$farthest
  if (sum(far) >= max(2, length(read) / 5)) {
    finding(
      "missing_code",
      sprintf(
        "The value 0 repeats, well below all others, in %s.",
        name_lines("column", read[apart], colnames(problem$data$x))
      ),
      "If it means \"not measured\" there, make it `NA` in those columns."
    )
  }
}
