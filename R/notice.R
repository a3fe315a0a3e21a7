# What every fit looks out for, at little cost: wild cells, codes for "missing", and low gaps. Each
# check gives a finding, which hetpca_check() lists.

finding <- function(check, detail = NULL, advice = NULL, components = integer()) {
  list(
    check = check, found = length(detail) > 0, detail = paste(detail, collapse = " "),
    advice = paste(advice, collapse = " "), components = components
  )
}

notice <- function(fit, problem, gap_heights) {
  list(
    notice_wild_cells(fit, problem), notice_code(problem), notice_low_gaps(problem, gap_heights),
    check_units(fit, problem)
  )
}

# A code's cells are wild too, and are spoken of once. Units are the user's choice.
speak_up <- function(findings) {
  found <- Filter(function(finding) finding$found, findings)
  checks <- vapply(found, `[[`, "", "check")
  quiet <- c("units", if ("missing_code" %in% checks) "wild_cells")
  for (finding in found[!checks %in% quiet]) {
    tell(finding$detail, finding$advice, "`hetpca_check()` lists all that looks wrong.")
  }
}

inspect_columns <- function(core, problem, picked, ...) {
  data <- problem$data[c("x", "used")]
  if (inherits(data$x, "hetpca_file")) {
    data$x <- source_columns(data$x, picked)
    picked <- seq_along(picked)
  }
  run_core(core, list(data = core_data(data), picked = picked, ...), problem$threads, "Checking")
}

# Enough columns to tell wild cells by, and no more cells than a block of a file has.
most_columns_read <- 200

readable <- function(picked, problem, most = most_columns_read) {
  room <- if (!is.matrix(problem$data$x)) max(most_block_cells %/% nrow(problem$data$x), 1)
  utils::head(picked, min(most, room))
}

# This many columns show a trend or a typical value as well as all do.
most_columns_sampled <- 2000

evenly_spaced <- function(columns) {
  columns[round(seq(1, length(columns), length.out = min(length(columns), most_columns_sampled)))]
}

# Far cells decide a component when their own squares give this share of its variance. A cluster of
# rows is far out in many columns at once, and so gives far less.
deciding_share <- 1 / 3
# A column whose far cells hold that share has at least this kurtosis.
least_kurtosis <- 4.5

notice_wild_cells <- function(fit, problem) {
  columns <- problem$columns
  picked <- intersect(which(columns$kurtosis > least_kurtosis), columns$active)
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
  parts <- reach * far$share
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

usual_codes <- c(0, -1, c(-1, 1) %o% c(7:9, 77, 88, 97:99, 777, 888, 997:999, 9998, 9999, 99999))
# A value that is the extreme of this share of the columns may be a code too.
shared_extreme <- 0.2
# Each column that is read holds the value, so a few settle whether it is a code.
most_code_columns <- 50

notice_code <- function(problem) {
  columns <- problem$columns
  active <- columns$active
  some <- evenly_spaced(active)
  sampled <- c(columns$low[some], columns$high[some])
  is_shared <- tabulate(match(sampled, sampled)) >= max(3, shared_extreme * length(some))
  values <- unique(c(sampled[which(is_shared)], usual_codes))
  times <- tabulate(match(c(columns$low[active], columns$high[active]), values), length(values))
  for (value in utils::head(values[order(-times)], min(6, sum(times > 0)))) {
    holding <- active[columns$low[active] == value | columns$high[active] == value]
    if (is_code(value, problem, readable(holding, problem, most_code_columns))) {
      return(code_finding(value, holding, colnames(problem$data$x)))
    }
  }
  finding("missing_code")
}

# A value that stands in fewer cells than this may be a typo, and is not called a code.
fewest_code_cells <- 3

# A code repeats, and lies further from a column's other values than half of their range, and than
# two of their own steps. So neither the 1 of 0 and 1, nor the 8 of 4, 6 and 8, is a code.
is_code <- function(value, problem, picked) {
  found <- inspect_columns(cpp_isolation, problem, picked, value = value)
  apart <- found$nearest > (found$farthest - found$nearest) / 2 &
    found$nearest >= 2 * (found$second - found$nearest)
  mean(apart) >= 0.8 && sum(found$count[apart]) >= fewest_code_cells
}

code_finding <- function(value, holding, names) {
  shown <- format(value, digits = 15, scientific = FALSE, decimal.mark = ".")
  finding(
    "missing_code",
    sprintf(
      "The value %s looks like a code for \"missing\": it repeats, far from all others, in %s.",
      shown, name_lines("column", holding, names)
    ),
    sprintf("If it is one, make it a gap there, as in `x[x == %s] <- NA`.", shown)
  )
}

# Evidence of low gaps needs this many columns with gaps, and this many standard errors.
fewest_gappy_columns <- 8
low_gap_evidence <- 4.5
# And a size that matters: a rank correlation, or a drop in standard deviations of the signal.
low_gap_effect <- 0.25

notice_low_gaps <- function(problem, heights) {
  columns <- problem$columns
  n <- sum(problem$data$used)
  gaps <- n - columns$count[columns$active]
  is_told <- problem$spec$gaps == "low" || !is.null(problem$data$limit)
  if (is_told || sum(gaps > 0) < fewest_gappy_columns || mean(gaps) < 0.02 * n) {
    return(finding("low_gaps"))
  }
  detail <- if (low_columns_have_more_gaps(columns$mean[columns$active], gaps)) {
    "Gaps look low: columns with lower values have more of them."
  } else if (gaps_are_predicted_low(heights[gaps > 0], gaps[gaps > 0])) {
    "Gaps look low: they fall where the rest of their row predicts low values."
  }
  finding("low_gaps", detail, if (!is.null(detail)) {
    "Fit with `gaps = \"low\"` if the columns share one scale, or give known limits in `limit`."
  })
}

low_columns_have_more_gaps <- function(means, gaps) {
  some <- evenly_spaced(seq_along(gaps))
  if (is_constant(gaps[some]) || is_constant(means[some])) {
    return(FALSE)
  }
  trend <- -stats::cor(means[some], gaps[some], method = "spearman")
  trend > max(low_gap_effect, low_gap_evidence / sqrt(length(some)))
}

# Rows that lose many cells together move all columns at once, so the columns must also agree.
gaps_are_predicted_low <- function(heights, gaps) {
  drop <- -stats::weighted.mean(heights, gaps)
  isTRUE(drop > max(low_gap_effect, low_gap_evidence / sqrt(sum(gaps))) && mean(heights < 0) > 0.7)
}
