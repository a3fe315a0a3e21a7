#' Simulate PCA recovery
#'
#' Plants components in random data, runs PCA, and measures what it recovers, beside the prediction
#' of [hetpca_predict()]. Results follow [set.seed()], and are the same on any number of threads or
#' [future workers][hetpca-package].
#'
#' Components are planted together, and matched to the estimates in order of strength. Optimal
#' weights mean one PCA per component. Shares are rounded to rows by largest remainder; the weights
#' and `predicted` use the shares as given.
#'
#' The *reduced* sampler needs no data matrix, so `n` and `d` may be as large as 1e15. It is exact
#' in distribution for Gaussian scores and noise, and no missing entries. Under optimal weights that
#' holds for each component, but those of one trial are independent. It stops after 400 Lanczos
#' steps for each component, which matters only near or below the threshold with more than about 1e5
#' variables. The *direct* sampler draws the matrix, in single precision. Scenarios that differ only
#' in their missing rates share each trial's data, so a sweep is smooth and its points are
#' correlated. Trials are independent.
#'
#' Single precision cannot hold a component that is, with its noise, over a million times smaller
#' than the strongest (1e12 times in variance). Such a scenario is refused.
#'
#' @inheritSection hetpca_predict Scenarios
#' @inheritParams hetpca_predict
#' @param n,d Numbers of samples and variables.
#' @param trials Data sets drawn for each scenario.
#' @param distribution `"gaussian"`, `"rademacher"`, `"uniform"` or `"laplace"`, or a vector of
#'   these named `loading`, `score` and `noise`. Any that is not named is Gaussian.
#' @param method `"reduced"`, `"direct"`, or `"auto"`, which takes the reduced sampler wherever it
#'   is exact and faster.
#' @param estimator `"zero_fill"` for PCA with zeros in the gaps, or `"em"` for [hetpca()].
#' @return A data frame with one row per scenario, component and trial: the inputs, `recovery`,
#'   `eigenvalue` and `predicted`. `summary()` gives one row per scenario and component, with
#'   `mean`, `se`, `q25`, `q75` and `predicted`. [autoplot()][plot_sweeps] draws either.
#' @examples
#' set.seed(1)
#' clean <- seq(0, 1, by = 0.1)
#' sim <- hetpca_sim(1000, 100, theta = 1, sigma = c(1.8, 0.2), prop = cbind(1 - clean, clean))
#' summary(sim)
#' autoplot(sim)
#'
#' autoplot(missing_pca_sim(n = 400, d = 200, snr = 4, missing = seq(0, 0.9, by = 0.1)))
#' @export
hetpca_sim <- function(n, d, theta, sigma = 1, prop = NULL, missing = 0, weights = "uniform",
                       trials = 100, distribution = "gaussian", method = "auto",
                       threads = getOption("hetpca.threads", 2), autocorrelation = 0) {
  trials <- check_number(trials, "trials", 1, whole = TRUE)
  scenarios <- as_scenarios(
    check_shape(n, d), theta, sigma, prop, missing, weights,
    repeats = trials, autocorrelation = autocorrelation
  )
  chosen <- as_distributions(distribution)
  columns <- simulate_scenarios(
    scenarios, trials, chosen,
    check_choice(method, "method", c("auto", "reduced", "direct")), "zero_fill", threads
  )
  label <- if (is_constant(chosen)) chosen[[1]] else toString(paste(chosen, names(chosen)))
  columns$distribution <- rep(label, length(columns$trial))
  new_result(columns, "hetpca_simulation")
}

#' @rdname hetpca_sim
#' @export
missing_pca_sim <- function(n, d, snr, missing = 0, trials = 20, estimator = "zero_fill",
                            threads = getOption("hetpca.threads", 2)) {
  trials <- check_number(trials, "trials", 1, whole = TRUE)
  scenarios <- as_missing_scenarios(check_shape(n, d), snr, missing, repeats = trials)
  method <- if (check_estimator(estimator) == "em") "direct" else "auto"
  columns <- simulate_scenarios(
    scenarios, trials, as_distributions("gaussian"), method, estimator, threads
  )
  columns$estimator <- rep(estimator, length(columns$trial))
  new_result(columns, c("missing_pca_simulation", "hetpca_simulation"))
}

check_shape <- function(n, d) list(n = check_counts(n, "n"), d = check_counts(d, "d"))

check_estimator <- function(estimator) check_choice(estimator, "estimator", c("zero_fill", "em"))

simulate_scenarios <- function(scenarios, trials, distributions, method, estimator, threads) {
  threads <- check_threads(threads)
  limits <- predict_limits(scenarios)
  planted <- as_planted(scenarios, limits$weight)
  reduced <- choose_reduced(scenarios, distributions, method)
  check_cells(scenarios$n[!reduced], scenarios$d[!reduced], "`n` and `d`")
  check_resolution(scenarios, limits, estimator)
  warn_equal_strengths(scenarios$theta)
  job <- list(
    scenarios = planted, reduced = reduced, distribution = distributions, estimator = estimator,
    key = draw_key()
  )
  found <- run_repeats(cpp_simulate, job, trials, threads, "Simulating", scenarios$count)
  # With neither signal nor noise, all that PCA could find is rounding error.
  found$recovery[, is.na(limits$alpha) & is.na(limits$beta)] <- 0
  inputs <- scenario_columns(scenarios, c("n", "d"))
  if (is.null(scenarios$snr)) inputs <- c(inputs, weight_columns(limits))
  c(
    per_trial(inputs, trials),
    lapply(found, as.vector),
    list(
      predicted = rep(limits$recovery, each = trials),
      method = rep(ifelse(reduced, "reduced", "direct")[inputs$scenario], each = trials)
    )
  )
}

# Repeats each row once per trial, and numbers the trials in the third column.
per_trial <- function(inputs, trials) {
  trial <- rep(seq_len(trials), length(inputs$scenario))
  append(lapply(inputs, rep, each = trials), list(trial = trial), after = 2)
}

# Lanczos takes about this many steps for each component, and the reduced sampler stops at the
# second.
usual_steps <- 50
most_steps <- 400
# With several groups the reduced sampler's time is groups * steps^3, in units of which the direct
# one takes this many for each cell and component.
direct_cost_per_cell <- 15
# Its band matrix adds this much for each step, times the cube of the components.
band_cost <- 30
# The reduced sampler holds groups * steps^2 numbers. Up to this many groups of one component that
# is about 13 MB at most, which no limit on matrices is meant to refuse.
few_groups <- 10

choose_reduced <- function(scenarios, distributions, method) {
  obstacles <- cbind(
    "missing entries" = rowSums(scenarios$missing * scenarios$prop) > 0,
    "rows in time" = is_in_time(scenarios),
    "scores or noise that are not Gaussian" = any(distributions[-1] != "gaussian")
  )
  if (method == "reduced" && any(obstacles)) {
    fail(
      sprintf(
        "`method = \"reduced\"` is not exact with %s.",
        enumerate(colnames(obstacles)[colSums(obstacles) > 0])
      ),
      "Use `method = \"auto\"` or `\"direct\"`."
    )
  }
  groups <- rowSums(scenarios$prop > 0)
  shorter <- pmin(scenarios$n, scenarios$d)
  components <- ncol(scenarios$theta)
  steps <- pmin(shorter, usual_steps * components)
  cost <- (groups > 1) * groups * steps^3 + band_cost * steps * (components - 1)^3
  faster <- cost < direct_cost_per_cell * components * scenarios$n * scenarios$d
  reduced <- rowSums(obstacles) == 0 & (method == "reduced" | (method == "auto" & faster))
  check_reduced_size(groups[reduced], components, shorter[reduced])
  reduced
}

check_reduced_size <- function(groups, components, shorter, steps = most_steps) {
  if (max(0, groups) * components^2 > few_groups) {
    reached <- pmin(shorter + components, steps * components)
    held <- reached * ifelse(groups > 1, reached, 2 * components)
    check_cells(groups, held, "This many groups in `sigma` and components in `theta`")
  }
}

# Cells are rounded to 6e-8 of the strongest component. At this ratio of variances, that adds under
# 1% to the weakest's.
widest_variance_ratio <- 1e12
# Zeros in the gaps turn the strongest component into noise far above the rounding. With this many
# gaps expected, no trial is without them.
certain_gaps <- 50

check_resolution <- function(scenarios, limits, estimator) {
  row <- rep(seq_len(scenarios$count), each = ncol(scenarios$theta))
  gain <- rowSums(limits$weight * (scenarios$prop * (1 - scenarios$missing)^2)[row, , drop = FALSE])
  strongest <- apply(scenarios$theta, 1, max)[row]^2 * gain
  gaps <- scenarios$n * scenarios$d * rowSums(scenarios$prop * scenarios$missing)
  masked <- estimator == "zero_fill" & gaps[row] >= certain_gaps
  lost <- which(
    !masked & limits$eigenvalue > 0 & strongest > widest_variance_ratio * limits$eigenvalue
  )[1]
  if (!is.na(lost)) {
    fail(
      sprintf(
        "`%s` gives component %d of scenario %d too little variance to simulate.",
        if (is.null(scenarios$snr)) "theta" else "snr", lost - match(row[lost], row) + 1, row[lost]
      ),
      sprintf(
        "The strongest has %s times as much, and the precision limit is %s.",
        format_number(signif(strongest[lost] / limits$eigenvalue[lost], 2)),
        format_number(widest_variance_ratio)
      ),
      "Weaken the strongest. So far above the others, its strength hardly affects them."
    )
  }
}

warn_equal_strengths <- function(theta) {
  planted <- ifelse(theta > 0, theta, NA)
  if (ncol(theta) > 1 && any(apply(planted, 1, anyDuplicated, incomparables = NA) > 0)) {
    caution(
      "Components of equal strength can be recovered only as a span.",
      "Each one's `recovery` will fall short of `predicted`. Give them distinct strengths."
    )
  }
}
