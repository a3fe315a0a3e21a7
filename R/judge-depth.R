# What reading each row more or less deeply would do, as thinning the pilot shows.

# Thinning is compared in pairs of the same splits, which needs few of them.
thinning_replicates <- 20
# The share of the error that depth can remove is taken to be at most this. A pilot near its
# threshold loses far more to thinning than it would gain from depth.
most_counting_share <- 0.85

check_depths <- function(depth, fit) {
  depth <- unique(as.vector(check_numbers(depth, "depth", 0, open = TRUE)))
  if (!has_family(fit$spec, "count")) {
    fail("`depth` is only for a fit of counts.", "Fit them with `family = \"count\"`.")
  }
  depth
}

# For each component and each multiple of the pilot's depth: the odds of error over the pilot's.
# Those of a deeper study are a + b / depth, through the pilot's and those at half its depth.
error_ratios <- function(fit, depth, replicates = NULL, seed = 1, threads = default_threads()) {
  ratios <- matrix(1, fit$rank, length(depth))
  if (all(depth == 1)) {
    return(ratios)
  }
  problem <- training_problem(fit, threads)
  odds_at <- function(share) {
    thinned <- if (share < 1) thinned_problem(problem, share, seed) else problem
    refits <- refit_agreements(fit, thinned, min(replicates, thinning_replicates), seed)
    means <- lapply(refits, function(kind) colMeans(kind$own))
    pmax(1 / from_halves(means$halves, means$halves, means$quarters) - 1, 1e-12, na.rm = TRUE)
  }
  pilot <- odds_at(1)
  ratio_at <- function(share) pmax(odds_at(share) / pilot, 1, na.rm = TRUE)
  ratios[, depth < 1] <- vapply(depth[depth < 1], ratio_at, pilot)
  if (any(depth > 1)) {
    counting_share <- pmin(ratio_at(1 / 2) - 1, most_counting_share)
    ratios[, depth > 1] <- 1 - outer(counting_share, 1 - 1 / depth[depth > 1])
  }
  ratios
}

thinned_problem <- function(problem, share, seed) {
  x <- problem$data$x
  if (inherits(x, "hetpca_file")) {
    instead <- "Fit a sample of the rows, or a sparse matrix."
    whole <- whole_request("Thinning a file", instead)
    check_whole(x, whole)
    x <- working_form(x, whole)
  }
  if (is.matrix(x)) {
    counts <- count_columns(problem$spec)
    x[, counts] <- cpp_thin_counts(x[, counts], share, seed)
  } else {
    x$value <- cpp_thin_counts(x$value, share, seed)
  }
  if (mean(row_totals(x, count_columns(problem$spec), problem$threads)[problem$data$used]) < 1) {
    fail(sprintf("At a `depth` of %s, a row has less than one count left.", format(share)))
  }
  thinned <- survey_data(replace(problem$data, "x", list(x)), problem$spec, problem$threads)
  replace(problem, names(thinned), thinned)
}
