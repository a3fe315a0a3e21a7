#' Predict how much of a component PCA recovers
#'
#' The squared cosine between a true component and its estimate: with `d`, its mean over studies of
#' that size, and otherwise its limit as the numbers of samples and variables grow together.
#' `hetpca_predict()` covers groups of samples with unequal noise and missing entries.
#' `missing_pca_predict()` covers one group with missing entries, and gives two rival rules beside
#' the law.
#'
#' Sample \eqn{i} is \eqn{\sum_k \theta_k z_{ik} u_k + \sigma \epsilon_i}, with unit directions
#' \eqn{u_k}, and scores and noise of variance 1. Missing entries count as zero, and the data
#' are not centred. [hetpca_plan()] predicts for [hetpca()] instead.
#' `vignette("methods")` gives the formulas.
#'
#' @section Scenarios:
#' A scenario is one setting of the model. `ratio`, `n` and `d` take one value per scenario.
#' Arguments that describe components (`theta`, `snr`) or groups (`sigma`, `prop`, `missing`,
#' numeric `weights`) take a vector with one value per component or group, or a matrix with one row
#' per scenario. So `sigma = c(1, 2)` is two groups, and `sigma = cbind(c(1, 2))` is two scenarios.
#' The `missing_pca_*()` functions have one group, and there `missing` has one value per scenario.
#' Only length 1 is recycled.
#'
#' @section Finite size:
#' With `d`, the answer is the mean of simulated studies with Gaussian scores and noise, in which
#' neighbouring components mix. Their draws are fixed, so a call repeats exactly, curves are smooth,
#' and R's random stream is left alone. The scenarios of one call share about a second's work, so
#' many at once are each less precise; `se` says how precise. A group too rare to get a row is
#' absent from some studies, and so is a fraction of a row in `ratio * d`.
#'
#' Without gaps the studies are exact in distribution, at any size. With gaps, whole data sets are
#' drawn where rows or columns keep few values, or the signal is very strong. Otherwise complete
#' data with weaker signal stand in for them. `vignette("methods")` gives the measured errors.
#'
#' @section Where the limit misleads:
#' * Near and below the threshold the limit is too low at finite size: by 0.16 with 100 variables.
#' * The law for missing entries needs the component to be spread over many variables, and the gaps
#'   to fall at random.
#' * It treats each component as if it were alone. Those of similar strength mix, and those of equal
#'   strength are recovered only as a span.
#' * The papers treat unequal noise and missing entries apart. The formula for both at once is
#'   checked by simulation, not proved.
#' * On real data it promises too much, with or without `d`. Use [hetpca_reliability()] there.
#'
#' @param ratio Samples per variable, `n / d`. It may be below 1.
#' @param theta Signal amplitude: the standard deviation of each component.
#' @param sigma Noise standard deviation of each group. If it has names, other named vectors are
#'   matched to them.
#' @param prop Each group's share of the samples, summing to 1. `NULL` means equal groups, one per
#'   value of `sigma`.
#' @param missing Probability that an entry is missing.
#' @param weights How PCA weights each group's samples: `"uniform"`, `"inverse"` (inverse noise
#'   variance), `"optimal"` (the best for each component), or one number per group.
#' @param snr Signal-to-noise ratio of each component, `theta^2 / sigma^2`.
#' @param d The number of variables, up to 1e15, for up to 30 components. `Inf` gives the limit.
#' @param trials Studies simulated for each scenario, with `d`. By default from 32, where they are
#'   costly and alike, to 10,000.
#' @param autocorrelation For rows in time, the correlation of each with the next, as in a
#'   first-order autoregression: one number per scenario, or `c(signal = , noise = )`, or a matrix
#'   with those two columns. Each group is then one stretch of time. This extension of the formula
#'   agrees with simulation, but is not proved. See `vignette("series")`.
#' @param threads Number of threads. The default is the option `hetpca.threads`, or else 2.
#' @return A data frame with one row per scenario and component, which [autoplot()][plot_sweeps]
#'   draws. It holds `scenario`, `component`, the inputs (`sigma_1`, `sigma_2` and so on for
#'   groups), and:
#'
#'   * `recovery`: the squared cosine, from 0 (useless) to 1 (perfect).
#'   * `recoverable`: whether the component is above the threshold.
#'   * `eigenvalue`, `bulk_edge`: its sample eigenvalue, and the largest that noise alone gives.
#'
#'   `hetpca_predict()` adds `score_recovery` (the squared cosine of the scores), `critical_theta`
#'   (the threshold, with the weights held fixed), the roots `beta` and `alpha` (`NA` where there is
#'   none), and the weights used, from `weight_1`.
#'
#'   `missing_pca_predict()` adds `critical_missing` (the rate at which recovery reaches 0),
#'   `recovery_complete`, and the rival rules `recovery_fewer_rows` and `recovery_fewer_pairs`,
#'   which shrink `ratio` by `1 - missing` and by its square.
#'
#'   With `d`, `recovery` is the mean study's, with the standard error `se`. `lower` and `upper`
#'   hold 90% of single studies, and `limit` is the formula's value. `approximate` marks studies
#'   that call for whole data sets but are too large, whose error may exceed `se`. The other results
#'   stay limits.
#' @inherit hetpca-package references
#' @seealso [hetpca_sim()] for the single studies, and for other distributions.
#' @examples
#' hetpca_predict(ratio = 5, theta = 2, sigma = c(1, 2), prop = c(0.2, 0.8))
#'
#' # Close neighbours mix, which the limit knows nothing of.
#' hetpca_predict(ratio = 2, theta = c(3, 2.8), d = 50)
#'
#' clean <- seq(0, 1, by = 0.01)
#' autoplot(hetpca_predict(10, theta = 1, sigma = c(1.8, 0.2), prop = cbind(1 - clean, clean)))
#'
#' autoplot(missing_pca_predict(ratio = 2, snr = 4, missing = seq(0, 1, by = 0.01)))
#' @export
hetpca_predict <- function(ratio, theta, sigma = 1, prop = NULL, missing = 0, weights = "uniform",
                           d = Inf, trials = NULL, threads = getOption("hetpca.threads", 2),
                           autocorrelation = 0) {
  sizes <- check_ratio_and_size(ratio, d)
  scenarios <- as_scenarios(
    sizes, theta, sigma, prop, missing, weights,
    autocorrelation = autocorrelation
  )
  limits <- predict_limits(scenarios)
  new_result(
    c(
      scenario_columns(scenarios, names(sizes)),
      recovery_columns(scenarios, limits, trials, threads),
      limits[setdiff(limit_names, "recovery")], weight_columns(limits)
    ),
    "hetpca_prediction"
  )
}

#' @rdname hetpca_predict
#' @export
missing_pca_predict <- function(ratio, snr, missing = 0, d = Inf, trials = NULL,
                                threads = getOption("hetpca.threads", 2)) {
  sizes <- check_ratio_and_size(ratio, d)
  scenarios <- as_missing_scenarios(sizes, snr, missing)
  inputs <- scenario_columns(scenarios, names(sizes))
  limits <- predict_limits(scenarios)
  new_result(
    c(
      inputs, recovery_columns(scenarios, limits, trials, threads),
      limits[c("eigenvalue", "bulk_edge", "recoverable")],
      list(critical_missing = pmax(0, 1 - 1 / (inputs$snr * sqrt(inputs$ratio)))),
      rival_rules(scenarios)
    ),
    "missing_pca_prediction"
  )
}

# A lone `d` of Inf is no input.
check_ratio_and_size <- function(ratio, d) {
  sizes <- list(ratio = check_numbers(ratio, "ratio", open = TRUE))
  d <- check_numbers(d, "d", 1, whole = TRUE, finite = FALSE)
  check_counts(replace(d, d == Inf, 1), "d")
  if (identical(as.vector(d), Inf)) sizes else c(sizes, list(d = d))
}

recovery_columns <- function(scenarios, limits, trials, threads) {
  threads <- check_threads(threads)
  trials <- check_trials(trials, !is.null(scenarios[["d"]]), "a finite `d`")
  limit <- limits$recovery
  if (is.null(scenarios[["d"]])) {
    return(list(recovery = limit))
  }
  columns <- data.frame(
    recovery = limit, lower = limit, upper = limit, se = 0, limit = limit, approximate = FALSE
  )
  finite <- is.finite(scenarios$d)
  scenarios$n <- scenarios$ratio * scenarios$d
  check_implied_samples(scenarios$n[finite], ncol(scenarios$theta))
  if (any(finite)) {
    sized <- pick_scenarios(scenarios, finite)
    found <- expect_studies(sized, "zero_fill", threads, trials = trials)
    columns[rep(finite, each = ncol(scenarios$theta)), names(found)] <- found
  }
  as.list(columns)
}

check_implied_samples <- function(n, components) {
  bad <- which(n < components * (1 - 1e-9) | n > max_count)[1]
  if (!is.na(bad)) {
    fail(sprintf(
      "`ratio` times `d` is the number of samples, and must be from %d to 1e15, not %s.",
      components, format_number(n[bad])
    ))
  }
}

limit_names <- c(
  "recovery", "score_recovery", "eigenvalue", "bulk_edge", "recoverable", "critical_theta",
  "beta", "alpha"
)

# One vector per result, by scenario and then component, and the matrix `weight`.
predict_limits <- function(scenarios, ratio = ratio_of(scenarios)) {
  values <- cpp_predict(scenarios, ratio)
  values[is.nan(values)] <- NA
  limits <- lapply(rlang::set_names(seq_along(limit_names), limit_names), function(j) values[, j])
  limits$recoverable <- limits$recoverable == 1
  c(limits, list(weight = values[, -seq_along(limit_names), drop = FALSE]))
}

# The prediction for each row of a result, after its inputs were changed.
predict_rows <- function(table) predict_limits(scenarios_in(table))

weight_columns <- function(limits) group_columns(limits$weight, "weight")

# Complete data, with the ratio shrunk by the observed share to the power 0, 1 and 2.
rival_rules <- function(scenarios) {
  observed <- 1 - scenarios$missing[, 1]
  ratio <- ratio_of(scenarios)
  scenarios$missing[] <- 0
  lapply(c(recovery_complete = 0, recovery_fewer_rows = 1, recovery_fewer_pairs = 2), function(p) {
    kept <- observed^p
    scenarios$theta[kept == 0, ] <- 0
    predict_limits(scenarios, ratio * ifelse(kept == 0, 1, kept))$recovery
  })
}

print_prediction <- function(x) {
  print_heading(x, "Predicted recovery")
  print_predicted(x, c("recoverable", "critical_theta", "eigenvalue", "bulk_edge"))
}

print_missing_prediction <- function(x) {
  print_heading(x, "Predicted recovery with missing entries")
  print_predicted(x, c("recoverable", "critical_missing", "recovery_complete"))
}

print_predicted <- function(x, limits) {
  if (!is_finite_size(x)) {
    return(print_scenarios(x, c("recovery", limits)))
  }
  print_scenarios(x, c("recovery", "lower", "upper", "limit"))
  say(
    "recovery is the mean study's, with a standard error of up to ", format_error(max(x$se)),
    ". lower and upper hold 90% of studies, and limit is the formula for large data. ",
    approximation_note(x$approximate)
  )
}

is_finite_size <- function(table) !is.null(table[["limit"]])

format_error <- function(se) format_number(max(se, 0.001), 1)
