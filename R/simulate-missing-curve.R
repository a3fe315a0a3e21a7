#' Test the missing-data law on your own data
#'
#' Hides entries of complete data at random, refits, and compares what is left of the first
#' component with the law of [missing_pca_predict()].
#'
#' The data are centred and scaled. Their first component is taken as the truth, the mean of the
#' other eigenvalues as the noise variance, and `snr` as the first eigenvalue's excess over that
#' noise. The complete data's component is itself an estimate, so `recovery` is `agreement` times
#' the recovery predicted for the complete data, with no noise added.
#'
#' The law assumes many variables and white noise. With few variables or a very strong component,
#' zero-filling falls well below it at high missing rates.
#'
#' @inheritParams hetpca_sim
#' @param x A numeric matrix or data frame with no missing entries and no constant column.
#' @param missing Missing rates to try.
#' @param trials Random masks for each rate.
#' @param added_noise Standard deviations of white noise to add to the scaled data, which lowers
#'   `snr`. Each is tried at every missing rate.
#' @return A data frame with one row per missing rate, noise level and trial: the inputs, `snr`,
#'   `agreement` (the squared cosine to the complete data's component), `recovery`, `predicted` and
#'   `predicted_fewer_rows`. It has `summary()` and [autoplot()][plot_sweeps] methods.
#' @examples
#' set.seed(1)
#' curve <- missing_pca_curve(t(volcano), missing = seq(0, 0.9, by = 0.1), added_noise = 3)
#' curve
#' autoplot(curve)
#' @export
missing_pca_curve <- function(x, missing, trials = 10, added_noise = 0, estimator = "zero_fill",
                              threads = getOption("hetpca.threads", 2)) {
  missing <- as.vector(check_numbers(missing, "missing", 0, 1))
  added_noise <- as.vector(check_numbers(added_noise, "added_noise"))
  trials <- check_number(trials, "trials", 1, whole = TRUE)
  check_result_size(trials * length(missing) * length(added_noise), 1, "`trials` and `missing`")
  threads <- check_threads(threads)
  estimator <- check_estimator(estimator)
  whole <- first_component(x, threads)

  rates <- sort(unique(missing))
  job <- list(
    x = whole$x, truth = whole$axis, noise = added_noise, rates = rates, estimator = estimator,
    key = draw_key()
  )
  steps <- length(rates) * length(added_noise)
  agreement <- run_repeats(cpp_degrade, job, trials, threads, "Hiding entries", steps)$agreement
  level <- rep(seq_along(added_noise), each = length(missing))
  agreement <- as.vector(agreement[, (level - 1) * length(rates) + match(missing, rates)])

  ratio <- nrow(whole$x) / ncol(whole$x)
  snr <- whole$signal / (whole$noise + added_noise[level]^2)
  law <- missing_pca_predict(ratio, cbind(snr), rep_len(missing, length(level)))
  inputs <- data.frame(
    law[c("scenario", "component")],
    n = nrow(whole$x), d = ncol(whole$x), missing = law$missing,
    added_noise = added_noise[level], snr = snr, estimator = estimator
  )
  outputs <- list(
    agreement = agreement,
    recovery = agreement * missing_pca_predict(ratio, whole$signal / whole$noise)$recovery,
    predicted = rep(law$recovery, each = trials),
    predicted_fewer_rows = rep(law$recovery_fewer_rows, each = trials)
  )
  new_result(c(per_trial(inputs, trials), outputs), c("missing_pca_curve", "hetpca_simulation"))
}

# The scaled data, their first axis, and its signal and noise variances.
first_component <- function(x, threads) {
  x <- as_data_matrix(x)
  if (anyNA(x)) {
    fail(
      sprintf(
        "`x` must be complete, but has %s. %s %s gaps.", counted(sum(is.na(x)), "missing value"),
        name_lines("Column", gappy <- which(colSums(is.na(x)) > 0), colnames(x)),
        by_count(gappy, "has", "have")
      ),
      "Keep the complete rows with `na.omit(x)`, or fit the data as they are with `hetpca()`."
    )
  }
  fit <- hetpca(x, rank. = 1, scale. = TRUE, threads = threads)
  noise <- (ncol(x) - fit$sdev[1]^2) / (ncol(x) - 1)
  list(
    x = scale(x, fit$center, fit$scale), axis = fit$rotation[, 1],
    signal = fit$sdev[1]^2 - noise, noise = max(noise, .Machine$double.eps)
  )
}
