#' How right is each component?
#'
#' Estimates each component's recovery: its squared cosine to the component that unlimited data
#' would give. It refits resampled rows, so it holds for real data, whose noise is correlated and
#' heavy-tailed. Reliable means repeatable, not meaningful: a batch effect can be very reliable.
#'
#' Each replicate fits two halves and two quarters of the rows from scratch, split within their
#' groups. Groups of one row are split together. The agreement of the quarters and of the halves is
#' extended to the whole sample, and the agreement of a half with the fit gives a second estimate.
#' The recovery is the mean of the two, and the interval covers the middle 90% of each.
#'
#' Rows must be independent samples: repeated measurements of one subject make the halves agree too
#' well. `vignette("methods")` has the details, and the limits.
#'
#' @section Verdicts:
#' * `"reliable"`: a recovery of at least 0.8, and a lower bound of at least 0.6.
#' * `"mixed"`: refits turn the axis towards a neighbour's, by over 30 degrees in more than 1 of 20,
#'   while their span has a recovery of at least 0.8. Interpret them together. Their own recoveries
#'   tend to be too high when their strengths are almost equal.
#' * `"weak"`: real, but poorly recovered, or with a lower bound below 0.6. [hetpca_forecast()] says
#'   how many samples would do. A real component that a noise one has pushed down the order is weak
#'   too, with a recovery of 0: unlimited data would put another in its place. Fit again with
#'   `noise = "row"`.
#' * `"noise"`: outside the span of the components that [hetpca_rank()] accepts, as a component made
#'   by a few noisy rows or columns is. That test can see little in 20 columns or fewer, so there a
#'   later component also counts as real if its lower bound is at least 0.8.
#'
#' @param fit A result of [hetpca()].
#' @param replicates The number of replicates, each of four refits.
#' @param seed Sets the resampling. R's own random stream is left alone.
#' @inheritParams hetpca_sim
#' @return A data frame with one row per `component`, which [autoplot()][plot_judgements] draws.
#'
#'   * `recovery`, `lower`, `upper`: the estimate, and its 90% interval. For noise the first two
#'     are 0.
#'   * `subspace`: the recovery of the span of this component and those before it, averaged over its
#'     dimensions.
#'   * `model_recovery`: [hetpca_predict()] at the fitted values, which is the best case.
#'   * `verdict`: see above.
#'   * `span`, `span_recovery`: for a mixed component, those that it mixes among, such as `"2-3"`,
#'     and the recovery of their span. Otherwise `NA`.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' hetpca_reliability(fit)
#'
#' set.seed(1)
#' x <- hetpca_data(200, 60, theta = c(6, 3, 3), missing = 0.2)$x
#' judged <- hetpca_reliability(hetpca(x, rank. = 4))
#' judged
#' autoplot(judged)
#' @export
hetpca_reliability <- function(fit, replicates = 50, seed = 1,
                               threads = getOption("hetpca.threads", 2)) {
  fit <- check_fit(fit)
  replicates <- check_count(replicates, "replicates", lower = 2)
  check_result_size(as.double(replicates) * fit$rank^2, 1, "`replicates` at this rank")
  seed <- check_seed(seed)
  problem <- training_problem(fit, check_threads(threads))
  axes <- replace(fit$rotation, is.na(fit$rotation), 0)
  refits <- refit_agreements(problem, axes, fit$model$order, replicates, seed)
  table <- estimate_recovery(refits)
  real <- stands_above_noise(problem, axes, table$lower, seed)
  # Noise that does not repeat is absent from unlimited data, where later components move up.
  in_place <- real & cumsum(!real & table$recovery < 0.5) == 0
  table[!in_place, c("recovery", "lower")] <- 0
  up_to <- function(j) sum(real[1:j]) / j * span_recovery(refits, which(real[1:j]))
  table$subspace <- vapply(table$component, up_to, 1)
  table$model_recovery <- if (fit$rank > 0) predict_limits(fit_scenario(fit))$recovery else 0[0]
  new_result(c(table, give_verdicts(table, real, in_place, refits)), "hetpca_reliability")
}

# Squared cosines, as arrays of replicate by axis by axis.
refit_agreements <- function(problem, axes, order, replicates, seed) {
  rank <- ncol(axes)
  found <- list(whole = 0, halves = 0, quarters = 0)
  if (rank > 0) {
    job <- problem_job(problem, rank, axes = axes, order = order - 1L, key = seed)
    found <- run_repeats(cpp_resample, job, replicates, problem$threads, "Resampling")
  }
  lapply(found, function(squares) array(pmin(squares, 1), c(replicates, rank, rank)))
}

# The squared cosine between two spans, averaged over their dimensions and the replicates.
span_agreement <- function(squares, components) {
  sum(squares[, components, components]) / nrow(squares) / max(1, length(components))
}

# Two parts that each recover h agree by h^2.
error_odds <- function(agreement) 1 / sqrt(pmin(agreement, 1)) - 1

# Doubling the rows divides the odds of error by about what it did from quarters to halves. The odds
# fall as 1 / (n - n0), so with the quarters above the threshold n0 the next factor is at most 3.
from_halves <- function(agreement, refits, components) {
  odds <- function(squares) error_odds(span_agreement(squares, components))
  gain <- min(max(odds(refits$quarters) / odds(refits$halves), 1, na.rm = TRUE), 3)
  1 / (1 + error_odds(agreement) / gain)
}

# The mean of two estimates. The other is the jackknife's: a half strays from the whole as far as
# the whole strays from the truth.
span_recovery <- function(refits, components) {
  extended <- from_halves(span_agreement(refits$halves, components), refits, components)
  min((extended + span_agreement(refits$whole, components)) / 2, 1)
}

estimate_recovery <- function(refits) {
  component <- seq_len(ncol(refits$halves))
  recovery <- vapply(component, span_recovery, 1, refits = refits)
  bound <- function(j, level, outermost) {
    quantile <- function(squares) stats::quantile(squares[, j, j], level, names = FALSE)
    outermost(recovery[j], quantile(refits$whole), from_halves(quantile(refits$halves), refits, j))
  }
  data.frame(
    component, recovery,
    lower = vapply(component, bound, 1, 0.05, min), upper = vapply(component, bound, 1, 0.95, max)
  )
}

# The test allows for unequal noise, and so may order components differently. It goes two further.
stands_above_noise <- function(problem, axes, lower, seed) {
  if (ncol(axes) == 0) {
    return(logical())
  }
  found <- test_rank(problem, max_rank = ncol(axes) + 2, seed = seed)
  active <- problem$columns$active
  inside <- colSums(crossprod(found$axes, axes[active, , drop = FALSE])^2) >= 0.25
  unname(inside | (found$rank > 0 & length(active) <= 20 & lower >= good_recovery))
}
