# Whether values are missing because they are low.

# Evidence of low gaps needs this many columns with gaps, and this many standard errors.
fewest_gappy_columns <- 8
low_gap_evidence <- 4.5
# And a size that matters: a rank correlation, or a drop in standard deviations of the signal.
low_gap_effect <- 0.25

# Columns' means can be compared only if they `share_a_scale`.
find_low_gaps <- function(problem, heights, share_a_scale = TRUE) {
  columns <- problem$columns
  n <- sum(problem$data$used)
  gaps <- n - columns$count[columns$active]
  spec <- problem$spec
  is_told <- any(spec$gaps == "low", !is.null(problem$data$limit), !has_only_numbers(spec))
  if (is_told || sum(gaps > 0) < fewest_gappy_columns || mean(gaps) < 0.02 * n) {
    return(finding("low_gaps"))
  }
  evidence <- function(read) {
    gappy <- read & gaps > 0
    if (sum(gappy) < fewest_gappy_columns) {
      NULL
    } else if (share_a_scale &&
                 low_columns_have_more_gaps(columns$mean[columns$active][read], gaps[read])) {
      "Gaps look low: columns with lower values have more of them."
    } else if (gaps_are_predicted_low(heights[gappy], gaps[gappy])) {
      "Gaps look low: they fall where the rest of their row predicts low values."
    }
  }
  detail <- if (!is.null(evidence(TRUE))) evidence(!are_lost_together(problem))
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

# In a missing assay, the gaps of this many columns side by side correlate by more than this.
lost_together <- c(columns = 7, correlation = 0.5)

are_lost_together <- function(problem) {
  rows <- evenly_spaced(rows_to_hold(problem, most_columns_sampled))
  lost <- scale(is.na(source_rows(problem$data$x, rows)[, problem$columns$active, drop = FALSE]))
  with_next <- pmax(
    colMeans(lost[, -1, drop = FALSE] * lost[, -ncol(lost), drop = FALSE]), 0, na.rm = TRUE
  )
  is_alike <- stats::runmed(
    with_next, lost_together[["columns"]], "constant"
  ) > lost_together[["correlation"]]
  c(is_alike, FALSE) | c(FALSE, is_alike)
}
