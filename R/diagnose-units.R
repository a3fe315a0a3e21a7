# Whether the table's units and layout suit PCA.

find_units <- function(fit, problem) {
  if (!has_only_numbers(problem$spec)) {
    return(finding("units"))
  }
  hints <- list(
    samples_in_columns(fit, problem), raw_intensities(problem) %||% uneven_units(fit, problem)
  )
  finding("units", unlist(lapply(hints, `[`, 1)), unlist(lapply(hints, `[`, 2)))
}

uneven_units <- function(fit, problem) {
  owners <- if (isFALSE(problem$spec$scale)) owning_columns(fit, problem)
  if (length(owners) > 0) {
    c(paste0(describe_owners(owners, problem), "."), "If the units differ, use `scale. = TRUE`.")
  }
}

describe_owners <- function(owners, problem) {
  sprintf(
    "%s %s so much more than the others as to own a component",
    name_lines("Column", owners, colnames(problem$data$x)), by_count(owners, "varies", "vary")
  )
}

# A column owns a component by its spread if this share of it lies in the span, and it is this many
# times as wide as the other columns' geometric mean. Iris's petal length, in the same unit, is at
# 2.7.
owned_share <- 1 / 3
owner_ratio <- 3

owning_columns <- function(fit, problem) {
  active <- problem$columns$active
  spread <- log(problem$columns$spread[active])
  excess <- (spread - mean(spread[spread > -Inf])) * length(active) / (length(active) - 1)
  owners <- which(excess > log(owner_ratio) & rowSums(fit$model$rotation^2) > owned_share)
  owners <- readable(owners, problem)
  if (length(owners) == 0 || shares_a_unit(problem)) {
    return(integer())
  }
  if (problem$spec$robust) {
    return(active[owners])
  }
  # A typo makes its column wide too, and scaling would not mend that.
  wild <- inspect_columns(cpp_far_cells, problem, active[owners])$wild_share
  active[owners[excess[owners] + log(pmax(1 - wild, 0)) / 2 > log(owner_ratio)]]
}

# A column this many times as wide as the usual one is in another unit, whatever it holds.
most_noise_ratio <- 20

# Parts of one whole do, and so do counts, however they were transformed.
shares_a_unit <- function(problem) {
  columns <- lapply(problem$columns[c("low", "high", "spread")], `[`, problem$columns$active)
  may_be_counts <- length(columns$low) > few_columns && mean(columns$low == 0) >= agreeing_share &&
    stats::median(columns$high) != 1 &&
    max(columns$spread) < most_noise_ratio * stats::median(columns$spread)
  add_up_to_a_whole(problem) || (may_be_counts && holds_counts(problem))
}

add_up_to_a_whole <- function(problem) {
  sums <- exact_sums(problem)[problem$columns$active, , drop = FALSE]
  ncol(sums) == 1 && is_constant(sums[, 1])
}

# Intensities are never negative, and their largest values lie decades above their typical ones:
# either down each column, or from column to column with the spread in step.
skewed_kurtosis <- 30
fewest_intensity_columns <- 20
# In decades, the least standard deviation of the columns' largest values. Rare counts have means
# that span decades even after a transformation, but not such values.
least_level_spread <- 0.3
# On log scales, spread against level has slope 1 for intensities and 0.5 for rare counts. Logged
# counts stay near 0.3.
least_spread_slope <- 0.45

raw_intensities <- function(problem) {
  active <- problem$columns$active
  least <- min(problem$columns$low[active])
  if (least < 0) {
    return(NULL)
  }
  some <- evenly_spaced(active)
  columns <- lapply(problem$columns[c("mean", "spread", "kurtosis", "high")], `[`, some)
  is_scaled <- !isFALSE(problem$spec$scale)
  skewed <- stats::median(columns$kurtosis) > skewed_kurtosis && stats::median(columns$mean) > 10
  if (skewed || spread_follows_level(columns)) {
    c(
      "The values span decades, as raw intensities do, so the largest weigh too much.",
      logarithm_advice(problem, least == 0, !is_scaled && !skewed)
    )
  }
}

spread_follows_level <- function(columns) {
  level <- log10(columns$mean)
  length(level) >= fewest_intensity_columns &&
    stats::sd(log10(columns$high)) > least_level_spread &&
    stats::cov(level, log10(columns$spread)) > least_spread_slope * stats::var(level)
}

logarithm_advice <- function(problem, has_zeros, may_be_units) {
  carried <- c(
    if (!is.null(problem$data[["se"]])) "`se = se / (x * log(2))`",
    if (!is.null(problem$data[["limit"]])) "`limit = log2(limit)`"
  )
  paste(collapse = " ", c(
    sprintf(
      "Fit their logarithms, `log2(x)`%s.",
      if (length(carried) > 0) paste(", with", enumerate(carried)) else ""
    ),
    if (has_zeros) "Make zeros that mean \"not detected\" gaps first, or add 1 to counts.",
    if (may_be_units) "If the columns are merely in different units, use `scale. = TRUE`."
  ))
}

# A table of features by samples has hundreds of rows, and this many times more rows than columns.
fewest_features <- 200
transposed_ratio <- 10
# Its first component is just the features' overall level: it has this share of the variance, and
# its loadings are within this factor of each other. A few columns often are so by chance.
level_share <- 0.6
level_evenness <- 3
fewest_sample_columns <- 4
# Samples have much the same mean, in units of the spread within one. Measures of size do not.
widest_sample_offset <- 0.5

samples_in_columns <- function(fit, problem) {
  count <- length(problem$columns$active)
  is_long <- nrow(fit$x) >= max(fewest_features, transposed_ratio * count)
  if (!all(fit$rank > 0, count >= fewest_sample_columns, is_long)) {
    return(NULL)
  }
  fit <- unrotated(fit)
  first <- fit$rotation[active_columns(fit), 1]
  columns <- lapply(problem$columns[c("mean", "spread")], `[`, problem$columns$active)
  is_level <- min(first) > max(first) / level_evenness && variance_shares(fit)[1] > level_share
  are_alike <- stats::sd(columns$mean / stats::median(columns$spread)) < widest_sample_offset
  if (all(is_level, are_alike, !has_time(problem$data)) && is.null(find_series(problem))) {
    c(
      "There are many rows and few columns, and all columns rise and fall together.",
      "Rows must be samples. If yours are in columns, fit `t(x)`."
    )
  }
}
