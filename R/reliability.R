#' How right is each component?
#'
#' Estimates each component's recovery: its squared cosine to the component that unlimited data
#' would give. It refits resampled rows, so it holds for real data, whose noise is correlated and
#' heavy-tailed. Reliable means repeatable, not meaningful: a batch effect can be very reliable.
#'
#' Each replicate splits the rows in half, within their groups, and fits both halves from scratch.
#' Their agreement gives the recovery at half the sample size, which is then scaled up to the whole.
#' Each also refits a bootstrap sample. The interval covers the middle 90% of both kinds of refit.
#' Groups of one row are resampled together.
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
#' @param replicates The number of replicates, each of three refits.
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
  check_fit(fit)
  replicates <- check_count(replicates, "replicates", lower = 2)
  check_result_size(as.double(replicates) * fit$rank^2, 1, "`replicates` at this rank")
  seed <- check_seed(seed)
  problem <- training_problem(fit, check_threads(threads))
  axes <- replace(fit$rotation, is.na(fit$rotation), 0)
  refits <- refit_agreements(problem, fit$noise, axes, replicates, seed)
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
refit_agreements <- function(problem, noise, axes, replicates, seed) {
  rank <- ncol(axes)
  found <- list(bootstrap = 0, halves = 0)
  if (rank > 0) {
    job <- problem_job(problem, rank, noise, rotation = axes, key = seed)
    found <- run_repeats(cpp_resample, job, replicates, problem$threads, "Resampling")
  }
  lapply(found, function(squares) array(pmin(squares, 1), c(replicates, rank, rank)))
}

# Two halves that each recover h agree by h^2. The odds of error, (1 - h) / h, fall as 1 / n.
from_halves <- function(agreement) {
  half <- sqrt(pmin(agreement, 1))
  2 * half / (1 + half)
}

span_recovery <- function(refits, components) {
  inside <- refits$halves[, components, components, drop = FALSE]
  from_halves(sum(inside) / nrow(inside) / max(1, length(components)))
}

estimate_recovery <- function(refits) {
  component <- seq_len(ncol(refits$halves))
  recovery <- vapply(component, span_recovery, 1, refits = refits)
  bound <- function(level, outermost) {
    quantiles <- function(squares) {
      vapply(component, function(j) stats::quantile(squares[, j, j], level, names = FALSE), 1)
    }
    outermost(recovery, quantiles(refits$bootstrap), from_halves(quantiles(refits$halves)))
  }
  data.frame(component, recovery, lower = bound(0.05, pmin), upper = bound(0.95, pmax))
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
