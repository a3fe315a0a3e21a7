# Whether the table's units and layout suit PCA.

check_units <- function(fit, problem) {
  hints <- list(raw_intensities(problem) %||% uneven_units(problem), samples_in_columns(fit))
  finding("units", unlist(lapply(hints, `[`, 1)), unlist(lapply(hints, `[`, 2)))
}

# Units are uneven when the widest quarter of the columns has this share of the variance, and the
# widest column is this many times as wide as the median one.
dominant_share <- 0.9
dominant_ratio <- 4

uneven_units <- function(problem) {
  active <- problem$columns$active
  spread <- problem$columns$spread[active]
  share <- prop.table((spread / max(spread))^2)
  widest <- order(-share)[seq_len(ceiling(length(share) / 4))]
  even <- sum(share[widest]) < dominant_share || max(spread) < dominant_ratio * stats::median(spread)
  if (even || !isFALSE(problem$spec$scale)) {
    return(NULL)
  }
  widest <- widest[seq_len(which(cumsum(share[widest]) >= dominant_share)[1])]
  c(
    sprintf(
      "%s %s %s of the variance.", name_lines("Column", active[widest], colnames(problem$data$x)),
      by_count(widest, "has", "have"), format_percent(sum(share[widest]))
    ),
    "If the columns are in different units, use `scale. = TRUE`."
  )
}

# Intensities are never negative, and their largest values lie decades above their typical ones:
# either down each column, or from column to column with the spread in step.
skewed_kurtosis <- 30
fewest_intensity_columns <- 20

raw_intensities <- function(problem) {
  columns <- lapply(problem$columns[c("low", "mean", "spread", "kurtosis")], `[`, problem$columns$active)
  if (any(columns$low < 0)) {
    return(NULL)
  }
  level <- log10(columns$mean)
  in_step <- length(level) >= fewest_intensity_columns && stats::sd(level) > 0.5 &&
    stats::sd(log10(columns$spread) - level) < 0.75 * stats::sd(level)
  skewed <- stats::median(columns$kurtosis) > skewed_kurtosis && stats::median(level) > 1
  if (in_step || skewed) {
    c(
      "The values span decades, as raw intensities do, so the largest decide the fit.",
      "Fit their logarithms, as in `hetpca(log2(x))`, once any zeros are gaps."
    )
  }
}

# A table of features by samples has this many times more rows than columns, and its first
# component is just the features' overall level, with this share of the variance.
transposed_ratio <- 10
level_share <- 0.6

samples_in_columns <- function(fit) {
  fit <- unrotated(fit)
  first <- if (fit$rank > 0) fit$rotation[active_columns(fit), 1]
  is_long <- nrow(fit$x) >= max(200, transposed_ratio * length(first))
  is_level <- length(first) > 3 && min(first) > max(first) / 3 && variance_shares(fit)[1] > level_share
  if (is_long && is_level) {
    c(
      "There are many rows and few columns, and all columns rise and fall together.",
      "Rows must be samples. If yours are in columns, fit `t(x)`."
    )
  }
}

# Counts have many ones beside their zeros. An instrument's least reading is rare beside them.
least_zero_share <- 0.02
zeros_per_neighbour <- 10

zeros_for_undetected <- function(problem) {
  columns <- problem$columns
  holding <- intersect(which(columns$low == 0), columns$active)
  if (length(holding) < 2 || any(columns$low[columns$active] < 0)) {
    return(finding("missing_code"))
  }
  zeros <- inspect_columns(cpp_isolation, problem, holding, value = 0)
  share <- sum(zeros$count) / sum(columns$count)
  # Rounded values lie a whole step from 0, and the steps are all that there is.
  is_fine <- max(zeros$farthest) > 50 * min(zeros$nearest) && min(zeros$nearest) != 1
  if (!is_fine || share < least_zero_share || sum(zeros$count) < zeros_per_neighbour * zeros$neighbours) {
    return(finding("missing_code"))
  }
  finding(
    "missing_code",
    sprintf("%s of the values are 0, with hardly any just above.", format_percent(share)),
    paste(
      "If 0 means \"not detected\", use `x[x == 0] <- NA`, take logarithms,",
      "and fit with `gaps = \"low\"`."
    )
  )
}
