# Whether a value stands for "missing", "not detected" or "not measured". Such a code is a column's
# least or greatest value, repeats, and lies apart from the others.

usual_codes <- c(0, -1, c(-1, 1) %o% c(7:9, 77, 88, 97:99, 777, 888, 997:999, 9998, 9999, 99999))
# A value that is the extreme of this share of the columns may be a code too.
shared_extreme <- 0.2
# Each column that is read holds the value, so a few settle whether it is a code.
most_code_columns <- 50
most_codes_tried <- 6
# A positive value is no code if it lies inside this many times as many columns as it ends. One that
# is not usual as a code has only its place at the end to speak for it.
most_ordinary_ratio <- c(usual = 20, other = 0.1)

find_code <- function(problem) {
  columns <- problem$columns
  active <- measured_columns(problem)
  some <- evenly_spaced(active)
  sampled <- c(columns$low[some], columns$high[some])
  is_shared <- tabulate(match(sampled, sampled)) >= max(3, shared_extreme * length(some))
  values <- unique(c(sampled[which(is_shared)], usual_codes))
  times <- tabulate(match(c(columns$low[active], columns$high[active]), values), length(values))
  for (value in utils::head(values[order(-times)], min(most_codes_tried, sum(times > 0)))) {
    # A code of one digit follows the answers.
    is_end <- columns$low[active] == value & !value %in% 7:9 | columns$high[active] == value
    holding <- active[is_end]
    coded <- if (length(holding) > 0) coded_columns(value, holding, problem)
    ordinary <- sum(columns$low[active] < value & value < columns$high[active])
    ratio <- most_ordinary_ratio[[if (value %in% usual_codes) "usual" else "other"]]
    is_rare <- length(coded) > 0 && (value <= 0 || ordinary < ratio * length(coded))
    if (is_rare && !is_end_of_scale(value, coded, problem)) {
      return(code_finding(value, coded, problem))
    }
  }
  finding("missing_code")
}

# The other columns place the rows at a scale's end at least this many standard deviations out, and
# this many standard errors.
least_placed <- c(size = 0.5, evidence = 3)

# A scale may have uneven steps, as cover classes and cylinders do. Its end is then a step that
# other columns pass on their way, or it goes with the rest of its rows, which a code does not.
is_end_of_scale <- function(value, coded, problem) {
  columns <- problem$columns
  coded <- readable(coded, problem, most_code_columns)
  own <- inspect_columns(cpp_isolation, problem, coded, value = value)
  passing <- which(columns$low < value & value < columns$high & !columns$high %in% usual_codes)
  passing <- readable(intersect(passing, measured_columns(problem)), problem)
  others <- inspect_columns(cpp_isolation, problem, passing, value = value)
  is_step <- others$count > 0 & others$nearest >= min(own$nearest)
  if (value > 0 && sum(is_step) >= fewest_skipping_columns) {
    return(TRUE)
  }
  is_near <- stats::median(own$nearest / own$farthest) <= 1 / 2
  if (!is_near || value == 0 && !is.null(raw_intensities(problem))) {
    return(FALSE)
  }
  read <- readable(union(coded, sampled_columns(problem)), problem)
  job <- list(x = source_columns(problem$data$x, read), picked = seq_along(coded), value = value)
  placed <- stats::weighted.mean(cpp_placed_at_end(job), own$count)
  isTRUE(placed > max(least_placed / c(1, sqrt(sum(own$count)))))
}

# A value that stands in fewer cells than this may be a typo, and is not called a code.
fewest_code_cells <- 3
# If this share of the columns that end in a value have it apart, it is a code in all of them.
agreeing_share <- 0.8
# A code that merely skips a step, as -1 before 1 to 5, must do so in this many columns.
fewest_skipping_columns <- 3
# Among many columns of counts that end in 8, some have it apart by chance. This share do not.
least_coded_share <- 0.4

# The value must skip one of the column's own steps, so neither the 1 of 0 and 1, nor the 8 of 4, 6
# and 8, is a code. It is far if the gap is over half of the other values' range.
coded_columns <- function(value, holding, problem) {
  read <- readable(holding, problem, most_code_columns)
  found <- inspect_columns(cpp_isolation, problem, read, value = value)
  skips <- is.finite(found$second) & found$nearest >= 2 * (found$second - found$nearest)
  far <- skips & found$nearest > (found$farthest - found$nearest) / 2
  repeats <- found$count >= fewest_code_cells
  is_usual <- value != 0 && value %in% usual_codes
  everywhere <- all(mean(far) >= agreeing_share, sum(found$count[far]) >= fewest_code_cells) ||
    all(is_usual, mean(skips) >= agreeing_share, sum(skips & repeats) >= fewest_skipping_columns)
  if (value == 0) {
    return(coded_zeros(everywhere, found, holding, problem))
  }
  has_own_sign <- value < 0 & problem$columns$low[read] == value & found$nearest > -value
  coded <- repeats & (far | skips & has_own_sign)
  is_chance <- value > 0 && mean(coded | far) < least_coded_share
  if (everywhere) holding else if (is_usual && !is_chance) read[coded]
}

# In counts, over this share of the rows have several cells at their least value above 0.
least_tied_share <- 0.25
# Beside true zeros, a step means something only among enough values. Chance sets one column in four
# apart, so two, and one in five, must have nothing else below this share of their largest value, as
# a blood pressure has.
fewest_nonzero_values <- 30
empty_share_of_range <- 0.15
# Raw intensities hide the gap above 0, and their zeros matter from this share on.
least_zero_share <- 0.02

coded_zeros <- function(everywhere, found, holding, problem) {
  read <- holding[seq_along(found$count)]
  count <- problem$columns$count[read]
  apart <- found$count >= fewest_code_cells & count - found$count >= fewest_nonzero_values &
    is.finite(found$second) &
    found$nearest >= 3 * (found$second - found$nearest)
  far <- apart & found$nearest >= empty_share_of_range * found$farthest
  undetected <- sum(found$count) * length(holding) / length(read) >=
    least_zero_share * sum(problem$columns$count) && !is.null(raw_intensities(problem))
  coded <- if (everywhere || undetected) {
    holding
  } else if (sum(far) >= max(2, length(read) / 5)) {
    read[apart]
  }
  if (length(coded) > 0 && !1 %in% found$nearest[read %in% coded] && !holds_counts(problem)) coded
}

holds_counts <- function(problem) {
  cpp_tied_above(0, source_columns(problem$data$x, sampled_columns(problem))) > least_tied_share
}

code_finding <- function(value, holding, problem) {
  shown <- format(value, digits = 15, scientific = FALSE, decimal.mark = ".")
  finding(
    "missing_code",
    sprintf(
      "The value %s looks like a code for \"missing\": it repeats, apart from all others, in %s.",
      shown, name_lines("column", holding, colnames(problem$data$x))
    ),
    c(
      sprintf("If it is one, make it a gap there, as in `x[x == %s] <- NA`.", shown),
      if (value == 0) "If it means \"not detected\", fit logarithms with `gaps = \"low\"`."
    )
  )
}
