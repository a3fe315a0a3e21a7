# Whether a table of numbers holds counts, or their logarithms, and how deep its rows are.

# Fewer columns say too little of a row's depth.
fewest_count_columns <- 8
# Counts vary at least as much as Poisson's do, also at a given depth, and sizes vary less. Up to
# the share of the columns may fall short, by more than chance.
least_count_variance <- 0.7
most_steady_share <- 0.2
# A scale, such as 0 to 10 or 0 to 100, has an end that this share of the columns come near.
ceiling_share <- 0.3
near_ceiling <- 0.8
# Counts are small somewhere: this share of the columns have a 0 or a 1, and a few have a 1. Or else
# they are all large, with means that lie far apart, and either the columns are many, or each varies
# by this share of its mean.
least_small_share <- 0.5
least_one_share <- 0.05
fewest_large_count_columns <- 50
least_log_mean_spread <- 0.5
least_count_variation <- 0.3
# Large counts are odd half of the time, and rounded sizes are not. A column is rounded if its even
# values outnumber its odd ones, plus three, this many times.
rounded_odds <- 6
most_rounded_share <- 0.1

looks_like_counts <- function(problem) {
  measured <- measured_columns(problem)
  columns <- lapply(problem$columns[c("count", "low", "high", "mean", "spread")], `[`, measured)
  ends <- c(columns$low, columns$high)
  if (any(length(measured) < fewest_count_columns, ends < 0, ends != round(ends))) {
    return(FALSE)
  }
  least_ratio <- least_count_variance * exp(-sqrt(2 / columns$count))
  is_steady <- mean(columns$spread^2 < least_ratio * columns$mean) > most_steady_share
  has_ceiling <- mean(columns$high >= near_ceiling * max(columns$high)) >= ceiling_share
  is_at_ceiling <- mean(columns$high == max(columns$high)) >= ceiling_share
  # Species that each peak somewhere along a gradient have like tops, but are mostly absent.
  if (has_ceiling && !is_at_ceiling) has_ceiling <- zero_share(problem) < least_zero_share_of_counts
  if (any(is_steady, has_ceiling, max(columns$high) <= most_rating_levels)) {
    return(FALSE)
  }
  found <- inspect_columns(cpp_small_counts, problem, sampled_columns(problem))
  colnames(found) <- c("fractions", "zeros", "ones", "even", "odd", "variance")
  found <- as.data.frame(found)
  has_small <- mean(found$zeros + found$ones > 0) >= least_small_share &&
    mean(found$ones > 0) >= least_one_share
  # Intensities that were not detected are 0, and the others are far from it.
  skips_from_zero <- mean(found$zeros > 0) >= least_one_share && sum(found$ones) == 0
  all(
    found$fractions == 0, has_small || are_large_counts(columns) && !skips_from_zero,
    mean(found$even > rounded_odds * (found$odd + 3)) <= most_rounded_share,
    isTRUE(stats::median(found$variance, na.rm = TRUE) >= min(least_ratio))
  )
}

zero_share <- function(problem) {
  some <- sampled_columns(problem)
  zeros <- inspect_columns(cpp_isolation, problem, some, value = 0)$count
  sum(zeros) / sum(problem$columns$count[some])
}

are_large_counts <- function(columns) {
  level <- log(columns$mean)
  is_evident <- length(level) >= fewest_large_count_columns ||
    all(columns$spread > least_count_variation * columns$mean)
  is_evident && stats::sd(level) >= least_log_mean_spread &&
    stats::cov(level, log(columns$spread)) > least_spread_slope * stats::var(level)
}

# Depths are uneven if the totals vary this many times as much as chance allows, and either by the
# first share of their mean with the columns moving together, or by the second in any case.
uneven_variance_ratio <- 2
least_depth_variation <- c(together = 0.05, alone = 0.3)

# The totals of the rows that are used, if they are counts of uneven depth. Otherwise NULL.
uneven_totals <- function(problem) {
  if (!is.null(problem$spec[["family"]]) || !looks_like_counts(problem)) {
    return(NULL)
  }
  columns <- problem$columns
  totals <- row_totals(problem$data$x, columns$active, problem$threads)
  totals <- (totals / columns$row_count * length(columns$active))[problem$data$used]
  variance <- stats::var(totals)
  are_together <- variance > uneven_variance_ratio * sum(columns$spread[columns$active]^2)
  least <- least_depth_variation[[if (are_together) "together" else "alone"]] * mean(totals)
  if (variance > max(uneven_variance_ratio * mean(totals), least^2)) totals
}

# Logarithms of counts have several cells at each of a row's lowest values, in most rows, and the
# first step between those is this many times the second. A scale's steps are even, and those of
# rounded measurements are less than this share of the range.
least_step_ratio <- 1.2
least_step_share <- 0.02
# A row's floor shows in this many columns.
floor_columns <- 150

# So many rows show whether most have a floor.
floor_rows <- 100

# For logarithms of counts: a matrix of signs of the depths of these `rows`.
depth_in_logs <- function(problem, rows) {
  measured <- measured_columns(problem)
  high <- problem$columns$high[evenly_spaced(measured, floor_columns)]
  is_whole <- function(values) all(abs(values - round(values)) < 1e-9 * values & values < 1e8)
  # A file is read again only if its zeros lie in plain sight.
  is_hidden <- is_file(problem$data$x) && mean(problem$columns$low == 0) < 0.5
  if (length(measured) < few_columns || all(high == round(high)) || is_hidden) {
    return(NULL)
  }
  picked <- readable(evenly_spaced(measured, floor_columns), problem)
  floors_of <- function(rows) {
    problem$data$used <- seq_along(problem$data$used) %in% rows
    inspect_columns(cpp_row_floors, problem, picked)
  }
  some <- floors_of(evenly_spaced(rows, floor_rows))
  is_narrowing <- some[, 2] - some[, 1] >
    pmax(least_step_ratio * (some[, 3] - some[, 2]), least_step_share * (max(high) - some[, 1]))
  are_plain_logs <- any(vapply(c(exp(1), 2, 10), function(base) is_whole(base^high), NA))
  signs <- c(if (mean((some[, 5] > 1 & is_narrowing) %in% TRUE) > 0.5) c(1, 4), 6[are_plain_logs])
  if (length(signs) > 0) floors_of(rows)[, signs, drop = FALSE]
}

# A component follows depth from this rank correlation on, if that is also beyond chance.
following_correlation <- 0.75

find_depth <- function(fit, problem) {
  rows <- evenly_spaced(which(problem$data$used))
  totals <- if (fit$rank > 0) evenly_spaced(uneven_totals(problem))
  signs <- totals %||% if (fit$rank > 0) depth_in_logs(problem, rows)
  if (is.null(signs)) {
    return(finding("depth"))
  }
  is_known <- stats::complete.cases(signs)
  signs <- as.matrix(signs)[is_known, , drop = FALSE]
  scores <- fit$x[rows[is_known], seq_len(min(fit$rank, leading_components)), drop = FALSE]
  # A sign that is the same in every row has no correlation.
  closeness <- abs(suppressWarnings(stats::cor(signs, scores, method = "spearman")))
  closeness <- apply(rbind(0, closeness), 2, max, na.rm = TRUE)
  following <- which(closeness > max(following_correlation, 3 / sqrt(nrow(scores))))
  if (length(following) == 0) {
    return(finding("depth"))
  }
  finding(
    "depth",
    sprintf(
      "The values look like %s, and %s %s the rows' depth, with a rank correlation of %.2f.",
      if (is.null(totals)) "logarithms of counts" else "counts", name_lines("component", following),
      by_count(following, "follows", "follow"), max(closeness)
    ),
    c(
      if (is.null(totals)) "No transformation removes depth.",
      "Fit the counts as they were read, with `family = \"count\"`."
    )
  )
}
