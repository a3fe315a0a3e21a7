# The rules for abundances: counts, intensities and shares. Each gives the `state` under its choice,
# or as it was.

# Counts this often 0 are far from normal, at any depth.
least_zero_share_of_counts <- 1 / 3

choose_counts <- function(state, open) {
  evidence <- if (may_count(state$problem, open)) describe_count_evidence(state$problem)
  if (is.null(evidence)) state else as_count_choice(state, open, evidence)
}

may_count <- function(problem, open) {
  allows_latent(problem, open) && isFALSE(problem$spec$scale) && !problem$spec$noise$columns
}

count_coding <- function(x) as_coding(colnames(x), rep("count", ncol(x)))

as_count_choice <- function(state, open, evidence) {
  problem <- state$problem
  spec <- coded_spec(problem$spec, count_coding(problem$data$x), list(), open)
  state$problem <- with_settings(problem, spec)
  state$choices$family <- new_choice("count", paste("The values are taken as counts", evidence))
  state
}

# Why their PCA as numbers would mislead, or NULL.
describe_count_evidence <- function(problem) {
  if (!has_only_numbers(problem$spec) || !looks_like_counts(problem)) {
    return(NULL)
  }
  totals <- uneven_totals(problem)
  if (!is.null(totals)) {
    ends <- format_number(round(range(totals[totals > 0])))
    sprintf("of uneven depth: the rows add up to between %s and %s.", ends[1], ends[2])
  } else if (length(problem$columns$active) <= few_columns && !add_up_to_a_whole(problem)) {
    # A few columns of whole numbers are as often ages, weights and answers.
    NULL
  } else if (span_decades(problem)) {
    "of such different sizes that the largest would own the components."
  } else if (zero_share(problem) >= least_zero_share_of_counts) {
    "with many zeros."
  }
}

# In decades, the least standard deviation of the columns' means.
least_decades <- 0.5

# As abundances do: the larger a column, the more it varies.
span_decades <- function(problem) {
  some <- evenly_spaced(problem$columns$active)
  level <- log10(problem$columns$mean[some])
  stats::sd(level) >= least_decades &&
    stats::cov(level, log10(problem$columns$spread[some])) > least_spread_slope * stats::var(level)
}

# Fewer columns that span decades may merely be in different units, unless they add up to a whole.
fewest_abundance_columns <- 50

choose_shares <- function(state, open) {
  problem <- state$problem
  if (!may_be_abundances(problem) || !may_count(problem, open)) {
    return(state)
  }
  coding <- with_share_coding(count_coding(problem$data$x), problem$data$x, NULL)
  if (is.null(coding$are_shares) || !(add_up_to_a_whole(problem) || are_abundances(problem))) {
    return(state)
  }
  state$problem$coding <- coding
  state$problem$data$x <- as_counts(as_matrix(problem$data$x))
  as_count_choice(state, open, "that were scaled: a row's least value is one count.")
}

choose_lognormal <- function(state, open) {
  problem <- state$problem
  if (!may_be_abundances(problem) || !are_abundances(problem)) {
    return(state)
  }
  x <- as_matrix(problem$data$x)
  problem$coding <- new_coding(x, "lognormal", problem$data$used)
  problem$data$x <- encode(x, problem$coding)
  has_zeros <- !is.null(attr(problem$data$x, "below"))
  problem$spec <- with_low_zeros(problem$spec, problem$coding, problem$data$x, open)
  problem$data <- with_zero_limits(problem$data, problem$spec)
  state$problem <- with_settings(problem, list())
  warn_left_out_columns(state$problem, problem$columns$count >= 2)
  state$choices$family <- new_choice("lognormal", paste0(
    "The values span decades, so their logarithms are fitted",
    if (has_zeros) ", and a zero is taken as too low to be seen", "."
  ))
  state
}

may_be_abundances <- function(problem) {
  all(
    has_only_numbers(problem$spec), isFALSE(problem$spec$scale), isTRUE(problem$spec$center),
    lengths(problem$data[c("se", "limit")]) == 0, problem$columns$low >= 0,
    length(problem$columns$active) >= fewest_count_columns,
    prod(dim(problem$data$x)) <= most_copied_cells()
  )
}

are_abundances <- function(problem) {
  span_decades(problem) && have_wide_tops(problem) &&
    (length(problem$columns$active) >= fewest_abundance_columns || add_up_to_a_whole(problem))
}

# Rare counts have means that span decades even after a transformation, but not such largest values.
have_wide_tops <- function(problem) {
  high <- problem$columns$high[evenly_spaced(problem$columns$active)]
  stats::sd(log10(high)) >= least_decades
}

# A table of genes by samples has this many rows or more.
fewest_genes <- 2000
# Its columns follow the rows' levels with at least this correlation, in logarithms.
least_sample_correlation <- 0.8

describe_genes_in_rows <- function(problem) {
  x <- problem$data$x
  is_tall <- nrow(x) >= max(fewest_genes, transposed_ratio * ncol(x))
  if (!is_tall || !has_only_numbers(problem$spec) || any(problem$columns$low < 0)) {
    return(NULL)
  }
  rows <- evenly_spaced(which(problem$data$used))
  values <- source_columns(x, sampled_columns(problem))[rows, , drop = FALSE]
  # A column's units, or its depth, are no part of a row's level.
  logs <- log10(values + min(values[which(values > 0)]))
  level <- rowMeans(sweep(logs, 2, colMeans(logs, na.rm = TRUE)), na.rm = TRUE)
  following <- suppressWarnings(stats::cor(logs, level, use = "pairwise.complete.obs"))
  are_samples <- ncol(values) >= fewest_sample_columns &&
    stats::sd(level, na.rm = TRUE) >= least_decades && min(following) > least_sample_correlation
  if (isTRUE(are_samples)) {
    c(
      "`x` seems to have its genes in rows: their levels span decades, alike in all columns.",
      "Rows must be samples. Transpose it, with `t(x)`.",
      "If the rows are samples after all, give `family` or `rank.`."
    )
  }
}

# A count is wild if it is this many times the next in a column that is seldom 0, and it matters if
# such columns hold this share of a leading axis.
wild_count_ratio <- 20
least_wild_axis_share <- 0.02
# Where the typical dispersion is larger, as among microbes, such a bloom is no mistake.
most_steady_dispersion <- 0.5

choose_robust_counts <- function(state) {
  problem <- state$problem
  axes <- judged_axes(state$fit$fit)[, seq_len(min(state$rank, leading_components)), drop = FALSE]
  # One value that holds nearly all of a column's variance gives it a kurtosis near its count.
  lone <- which(problem$columns$kurtosis > problem$columns$count / 2)
  lone <- readable(lone[order(-rowSums(axes^2)[lone])], problem)
  values <- source_columns(problem$data$x, lone)
  is_wild <- vapply(seq_along(lone), function(j) {
    sorted <- sort(values[, j], decreasing = TRUE)
    sorted[1] > wild_count_ratio * sorted[2] && stats::median(sorted) > 0
  }, NA)
  wild <- lone[is_wild]
  is_steady <- stats::median(state$fit$fit$dispersion, na.rm = TRUE) < most_steady_dispersion
  if (is_steady && any(colSums(axes[wild, , drop = FALSE]^2) > least_wild_axis_share)) {
    new_choice(TRUE, sprintf(
      "%s has one count far beyond all its others, so such counts get less weight.",
      name_lines("Column", wild[1], colnames(problem$data$x))
    ))
  }
}
