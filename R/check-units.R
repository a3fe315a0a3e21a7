# Whether the table's units and layout suit PCA.

check_units <- function(fit, problem) {
  hints <- list(
    samples_in_columns(fit, problem), raw_intensities(problem) %||% uneven_units(problem)
  )
  finding("units", unlist(lapply(hints, `[`, 1)), unlist(lapply(hints, `[`, 2)))
}

# Units are uneven when the widest quarter of the columns has this share of the variance, and the
# widest column is this many times as wide as the median one.
dominant_share <- 0.9
dominant_ratio <- 4

uneven_units <- function(problem) {
  active <- problem$columns$active
  spread <- problem$columns$spread[active]
  widest <- if (isFALSE(problem$spec$scale)) dominant_columns(spread)
  if (is.null(widest)) {
    return(NULL)
  }
  # A typo makes its column wide too, and scaling would not mend that.
  read <- readable(widest, problem)
  far <- inspect_columns(cpp_far_cells, problem, active[read])
  without_far <- replace(spread, read, spread[read] * sqrt(pmax(1 - far$share, 0)))
  if (is.null(dominant_columns(without_far))) {
    return(NULL)
  }
  share <- prop.table((spread / max(spread))^2)
  c(
    sprintf(
      "%s %s %s of the variance.", name_lines("Column", active[widest], colnames(problem$data$x)),
      by_count(widest, "has", "have"), format_percent(sum(share[widest]))
    ),
    "If the columns are in different units, use `scale. = TRUE`."
  )
}

# The fewest columns that hold the dominant share, or NULL if the spreads are even enough.
dominant_columns <- function(spread) {
  share <- prop.table((spread / max(spread))^2)
  few <- ceiling(length(spread) / 4)
  # By Cauchy and Schwarz, so few cannot hold that much. This saves sorting.
  if (!isTRUE(few * sum(share^2) >= dominant_share^2)) {
    return(NULL)
  }
  widest <- order(-spread)
  count <- which(cumsum(share[widest]) >= dominant_share)[1]
  if (isTRUE(count <= few && max(spread) >= dominant_ratio * stats::median(spread))) widest[1:count]
}

# Intensities are never negative, and their largest values lie decades above their typical ones:
# either down each column, or from column to column with the spread in step.
skewed_kurtosis <- 30
fewest_intensity_columns <- 20
# In decades, the least standard deviation of the columns' levels.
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
  columns <- lapply(problem$columns[c("mean", "spread", "kurtosis")], `[`, evenly_spaced(active))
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
  length(level) >= fewest_intensity_columns && stats::sd(level) > least_level_spread &&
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
  if (fit$rank == 0 || count < fewest_sample_columns || !is_long) {
    return(NULL)
  }
  fit <- unrotated(fit)
  first <- fit$rotation[active_columns(fit), 1]
  columns <- lapply(problem$columns[c("mean", "spread")], `[`, problem$columns$active)
  is_level <- min(first) > max(first) / level_evenness && variance_shares(fit)[1] > level_share
  if (is_level && stats::sd(columns$mean / stats::median(columns$spread)) < widest_sample_offset) {
    c(
      "There are many rows and few columns, and all columns rise and fall together.",
      "Rows must be samples. If yours are in columns, fit `t(x)`."
    )
  }
}
