# What reading each row more or less deeply would do, as thinning the pilot shows.

# A thinned fit varies little from one thinning to the next, and is read to two digits.
most_thinnings <- 8
thinning_tolerance <- 1e-3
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
# A thinned fit recovers the truth as far as it recovers the pilot's fit, times that fit's own
# `recovery`. The odds of a deeper study are a + b / depth, through those at 1 and at 1 / 2.
error_ratios <- function(fit, recovery, depth, replicates = NULL, seed = 1,
                         threads = default_threads()) {
  problem <- training_problem(fit, threads)
  ratio_at <- function(share) {
    keys <- seed * most_thinnings + seq_len(min(replicates, most_thinnings))
    kept <- vapply(keys, function(key) thinned_agreement(fit, problem, share, key), recovery)
    kept <- rowMeans(matrix(kept, fit$rank))
    pmax((1 / pmax(kept, 1e-12) - recovery) / (1 - recovery), 1, na.rm = TRUE)
  }
  ratios <- matrix(1, fit$rank, length(depth))
  ratios[, depth < 1] <- vapply(depth[depth < 1], ratio_at, recovery)
  if (any(depth > 1)) {
    counting_share <- pmin(ratio_at(1 / 2) - 1, most_counting_share)
    ratios[, depth > 1] <- 1 - outer(counting_share, 1 - 1 / depth[depth > 1])
  }
  ratios
}

# Rotated factors come in no fixed order, so each is compared with the whole span.
thinned_agreement <- function(fit, problem, share, key) {
  problem$spec$converge_tol <- thinning_tolerance
  axes <- judged_axes(solve_problem(thinned_problem(problem, share, key), fit$rank)$fit)
  squares <- crossprod(axes, judged_axes(fit))^2
  padded <- rbind(squares, matrix(0, fit$rank - ncol(axes), fit$rank))
  own <- diag(padded[fit_alignment(fit)$order, , drop = FALSE])
  if (rotation_method(fit) == "none") own else colSums(squares)
}

thinned_problem <- function(problem, share, key) {
  x <- problem$data$x
  if (inherits(x, "hetpca_file")) {
    instead <- "Fit a sample of the rows, or a sparse matrix."
    whole <- whole_request("Thinning a file", instead)
    check_whole(x, whole)
    x <- working_form(x, whole)
  }
  if (is.matrix(x)) {
    counts <- count_columns(problem$spec)
    x[, counts] <- cpp_thin_counts(x[, counts], share, key)
  } else {
    x$value <- cpp_thin_counts(x$value, share, key)
  }
  if (mean(row_totals(x, count_columns(problem$spec), problem$threads)[problem$data$used]) < 1) {
    fail(sprintf("At a `depth` of %s, a row has less than one count left.", format(share)))
  }
  thinned <- survey_data(replace(problem$data, "x", list(x)), problem$spec, problem$threads)
  replace(problem, names(thinned), thinned)
}
