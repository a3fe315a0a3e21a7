#' How right is each component?
#'
#' Estimates each component's recovery: its squared cosine to the component that unlimited data
#' would give. It refits resampled rows, so it holds for real data, whose noise is correlated and
#' heavy-tailed. Reliable means repeatable, not meaningful: a batch effect can be very reliable.
#'
#' Each replicate fits two halves and two quarters of the rows from scratch, split within their
#' groups. Groups of one row are split together. The agreement of the quarters and of the halves is
#' extended to the whole sample, and the agreement of a half with the fit gives a second estimate.
#' The interval covers the middle 90% of each. The recovery is their mean, corrected for how far a
#' half strays, and for the chance that two neighbours are closer in strength than they look.
#'
#' Rows must be independent samples, a [series][hetpca_time], or labelled by `subjects` in
#' [hetpca()]. Blocks of time, or each subject's rows, then stay together.
#' Every refit shares the fit's model, so run [hetpca_check()] too. Data
#' that fall into blocks of rows with no column in common are refused.
#' `vignette("methods")` has the details, and the limits.
#'
#' @section Loadings and scores:
#' `recovery` and the verdict are about the loadings, which need many samples. A sample's score
#' needs many variables. So 12 samples of 2,000 proteins can give weak loadings and excellent
#' scores, and a long survey of six items the reverse. The printout says which can be trusted:
#' loadings that are reliable, and scores with a `score_recovery` of at least 0.8, unless the
#' component is mixed, decided by wild cells, or that of a series that wanders.
#'
#' `score_recovery` allows for each row's noise and gaps, and for mixing with other components. Its
#' noise is the model's: all that the components leave, independent between cells. It is too high
#' where columns share their errors, where the fit ignores unequal noise by column, and where
#' components are almost tied.
#'
#' @section Lost tails:
#' With `gaps = "low"` or `limit`, the lost values are taken to be the tail of a normal
#' distribution, and no refit can test that. So the fit is compared with one in which none lies
#' below its column's least value. If that moves an axis by a quarter of its sampling error or more,
#' the component has no interval, here or in its loadings and forecasts. Nor has any in a table of
#' ratings, or of over 5e7 cells. A component that agrees with that fit by less than 0.8 is weak at
#' best.
#'
#' @section Verdicts:
#' * `"reliable"`: a recovery of at least 0.8, and a lower bound of at least 0.6.
#' * `"mixed"`: refits turn the axis towards a neighbour's, by over 30 degrees in more than 1 of 20,
#'   while their span has a recovery of at least 0.8. Interpret them together. Their own recoveries
#'   can still be too high when their strengths are almost equal.
#' * `"weak"`: real, but poorly recovered, or with a lower bound below 0.6. [hetpca_forecast()] says
#'   how many samples would do. A real component that a noise one has pushed down the order is weak
#'   too, with a recovery of 0: unlimited data would put another in its place. Fit again with
#'   `noise = "row"`. A component that wild cells decide is weak at best.
#' * `"noise"`: outside the span of the components that [hetpca_rank()] accepts, as a component made
#'   by a few noisy rows or columns is. That test can see little in 20 columns or fewer, so there a
#'   later component also counts as real if its lower bound is at least 0.8.
#'
#' A verdict is *borderline* when the chance error of the resampling, or of the rank test, could
#' change it. Another `seed` may then give a neighbouring one. Rotated factors are never mixed.
#'
#' @param fit A result of [hetpca()] or [hetpca_rotate()].
#' @param replicates The number of replicates, each of four refits. The default is 50, and up to 800
#'   when a verdict is borderline and the table is small.
#' @param seed Sets the resampling. R's own random stream is left alone.
#' @inheritParams hetpca_sim
#' @return A data frame with one row per `component`, which [autoplot()][plot_judgements] draws.
#'
#'   * `recovery`, `lower`, `upper`: the estimate, and its 90% interval. For noise the first two
#'     are 0. The interval is `NA` where it would hang on a lost tail.
#'   * `subspace`: the recovery of the span of this component and those before it, averaged over its
#'     dimensions. After [hetpca_align()], "before" is still by variance.
#'   * `model_recovery`: [hetpca_predict()] at the fitted values, which is the best case. It is
#'     raised to `recovery` where the formula gives less.
#'   * `verdict`: see above.
#'   * `span`, `span_recovery`: for a mixed component, those that it mixes among, such as `"2-3"`,
#'     and the recovery of their span. Otherwise `NA`.
#'   * `borderline`: see above.
#'   * `score_recovery`: the squared correlation between the fitted scores and the true ones, which
#'     are the rows' noise-free values on the true axis. It is 0 where `recovery` is, and is
#'     printed as `scores`.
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
hetpca_reliability <- function(fit, replicates = NULL, seed = 1,
                               threads = getOption("hetpca.threads", 2)) {
  fit <- check_fit(fit)
  most <- if (is.null(replicates)) affordable_replicates(fit) else 0
  replicates <- check_count(replicates %||% usual_replicates, "replicates", 2, max_repeats)
  check_result_size(as.double(replicates) * fit$rank^2, 1, "`replicates` at this rank")
  seed <- check_seed(seed)
  judged <- as_judged(unaligned(fit), check_threads(threads))
  tell_series(fit, judged$problem$series)
  inputs <- list("reliability", unaligned(fit), judged$problem$threads, replicates, most, seed)
  found <- remembered(inputs, assess(judged$fit, judged$problem, replicates, most, seed))
  aligned_reliability(found, fit)
}

# It takes `replicates`, or the `most` if a verdict is borderline.
assess <- function(fit, problem, replicates, most, seed) {
  check_connected(problem$columns$blocks)
  refits <- refit_agreements(fit, problem, replicates, seed)
  first <- estimate_recovery(refits)
  noise <- stands_above_noise(fit, problem, first$lower >= good_recovery, seed)
  tail <- tail_verdicts(fit, problem, first$recovery)
  wanders <- isTRUE(problem$series$wanders)
  local <- local_components(fit)
  holds <- tail$axis & !wanders & !seq_len(fit$rank) %in% local
  judged <- judge_components(fit, refits, noise$real, holds)
  if (any(judged$borderline) && most > replicates) {
    refits <- refit_agreements(fit, problem, most, seed)
    judged <- judge_components(fit, refits, noise$real, holds)
  }
  judged[!tail$firm & judged$verdict != "noise", c("lower", "upper")] <- NA
  judged$borderline <- judged$borderline | noise$close
  formula <- best_cases(fit)
  judged <- append(as.list(judged), list(model_recovery = pmax(formula, judged$recovery)), 5)
  judged$score_recovery <- score_recovery(fit, problem, refits$whole, noise$real)
  judged$score_recovery[judged$recovery == 0] <- 0
  findings <- as_findings(fit_findings(fit))
  findings <- findings[findings$found & findings$check != "units", ]
  context <- list(
    noise = fit$spec$noise, wild = wild_components(fit), findings = findings, wanders = wanders,
    local = local, low = has_lost_tail(problem), turned = which(!tail$axis),
    moved = which(!tail$scores), replicates = nrow(refits$whole$own),
    held_by_half = floor(nobs.hetpca(fit) / 2) - ncol(fit$model$mean) + fit$rank
  )
  new_result(judged, "hetpca_reliability", context)
}

# Blocks with fewer of the columns than this, taken together, barely touch an axis.
least_apart_share <- 0.05

# Every refit would join the blocks in the same arbitrary way, and so agree with the fit.
check_connected <- function(blocks) {
  if (1 - max(blocks) / sum(blocks) >= least_apart_share) {
    fail(
      sprintf(
        "The data fall into %d blocks of rows that share no column, so nothing shows how right %s.",
        length(blocks), "the components are across them"
      ),
      "Fit each block on its own, or add rows that overlap them."
    )
  }
}

usual_replicates <- 50
most_replicates <- 800
# The cells times components, summed over the replicates, that take about a second.
replicate_budget <- 4e6

affordable_replicates <- function(fit) {
  min(most_replicates, floor(replicate_budget / fit$details$observed / max(fit$rank, 1)))
}

# Squared cosines of each kind: `spans`, an array of replicate by axis by axis between orthogonal
# axes, with its `mean`; and `own`, between each axis and its partner. `whole` also holds what
# corrects them: the `allowance` for ties, the `evenness` of counts, and the `best_case` that they
# may be raised to.
refit_agreements <- function(fit, problem, replicates, seed) {
  k <- fit$rank
  found <- rlang::rep_named(c("whole", "halves", "quarters"), list(matrix(0, replicates, 0)))
  if (k > 0) {
    job <- agreement_job(fit, problem, seed)
    found <- run_repeats(cpp_resample, job, replicates, problem$threads, "Resampling")
  }
  refits <- lapply(found, function(squares) {
    spans <- array(squares[, seq_len(k^2)], c(replicates, k, k))
    own <- squares[, k^2 + seq_len(k), drop = FALSE]
    list(spans = spans, mean = colMeans(spans), own = own, rotated = rotation_method(fit) != "none")
  })
  refits$whole$allowance <- tie_allowances(refits$whole)
  refits$whole$evenness <- evenness_of_counts(fit)
  refits$whole$best_case <- best_cases(fit) * !(refits$whole$rotated || is_swept(fit))
  refits
}

best_cases <- function(fit) {
  if (fit$rank > 0) predict_limits(fit_scenario(fit))$recovery else numeric()
}

# Two parts that each recover h agree by h^2.
error_odds <- function(agreement) 1 / sqrt(pmin(agreement, 1)) - 1

# Doubling the rows divides the odds of error by about what it did from quarters to halves. The odds
# fall as 1 / (n - n0), so with the quarters above the threshold n0 the next factor is at most 3.
from_halves <- function(agreement, halves, quarters) {
  gain <- pmin(pmax(error_odds(quarters) / error_odds(halves), 1, na.rm = TRUE), 3)
  1 / (1 + error_odds(agreement) / gain)
}

# The mean of two estimates. The other is the jackknife's: a half strays from the whole as far as
# the whole strays from the truth.
# A rotated factor can fail in a half altogether, and then only the first allows for that.
blend_estimates <- function(means, refits) {
  extended <- from_halves(means$halves, means$halves, means$quarters)
  pmin(if (isTRUE(refits$whole$rotated)) extended else (extended + means$whole) / 2, 1)
}

# Both estimates are exact only as the error vanishes. Among close neighbours a half strays too far,
# so the odds of error are multiplied by the squared recovery, or by this if it is more. It was
# chosen on the populations of bench/reliability.R. Nothing is raised above the theory's best case.
least_odds_share <- 0.8

raised <- function(blend, best_case) {
  pmax(blend, pmin(blend / (blend + pmax(blend^2, least_odds_share) * (1 - blend)), best_case))
}

# The squared cosine between two spans is averaged over their dimensions.
span_recovery <- function(refits, components) {
  size <- max(1, length(components))
  shares <- lapply(refits, function(kind) sum(kind$mean[components, components]) / size)
  blend_estimates(shares, refits) * sum(refits$whole$evenness[components]) / size
}

# The same for the first few real components, corrected as one component is. A tie with the next
# costs one dimension.
leading_recovery <- function(refits, components) {
  if (length(components) == 0) {
    return(0)
  }
  tied <- 1 - refits$whole$allowance[max(components) + 1]
  raised(span_recovery(refits, components), mean(refits$whole$best_case[components])) *
    (1 - tied / length(components))
}

# The interval leaves out this share of the replicates at each end.
tail_share <- 0.05

estimate_recovery <- function(refits, tail = tail_share) {
  means <- lapply(refits, function(kind) colMeans(kind$own))
  allowance <- refits$whole$allowance
  recovery <- raised(blend_estimates(means, refits), refits$whole$best_case) *
    allowance[-1] * allowance[-length(allowance)] * refits$whole$evenness
  bound <- function(level, outermost) {
    quantile <- function(kind) {
      own <- function(j) stats::quantile(kind$own[, j], level, names = FALSE)
      vapply(seq_along(recovery), own, 1)
    }
    extended <- from_halves(quantile(refits$halves), means$halves, means$quarters)
    outermost(recovery, outermost(quantile(refits$whole), extended) * refits$whole$evenness)
  }
  data.frame(
    component = seq_along(recovery), recovery,
    lower = bound(tail, pmin), upper = bound(1 - tail, pmax)
  )
}
