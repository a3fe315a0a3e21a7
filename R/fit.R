#' PCA for data with missing entries and unequal noise
#'
#' Fits probabilistic PCA to the observed entries by maximum likelihood, which gives noisy rows and
#' columns less weight. On complete data with equal noise the answer is that of [prcomp()]. The fit
#' is deterministic, and leaves R's random stream alone.
#'
#' The model is \eqn{x_{ij} = \mu_j + f_j^\top z_i + e_{ij}}, where the noise has standard deviation
#' `row_sigma[i] * column_sigma[j]`. Free variances are shrunk towards their common value, so that
#' none can collapse and take over the fit. Gaps must be missing at random: if values are missing
#' *because* they are low, as under a detection limit, the fit is biased. `vignette("methods")`
#' gives the algorithm.
#'
#' @section Input:
#' * Matrices, data frames, tibbles, data tables and `Matrix` objects of numbers or logicals give
#'   the same result. `NA` and `NaN` are missing. Unstored cells of a sparse matrix are zeros.
#' * Text, factors, dates and infinite values are errors. So is a first column of row numbers, as
#'   [write.csv()] leaves.
#' * A row with no value gets `NA` scores, and a column with fewer than two gets `NA` loadings. Both
#'   warn.
#' * A constant column gets a zero loading, and cannot be scaled.
#' * The fit warns when it is not identified: blocks of rows share no column, or there are fewer
#'   values than parameters.
#' * With gaps or unequal noise, it cannot resolve noise below a millionth of the data's spread.
#'   It warns when one column's units cause that.
#'
#' @param x A numeric matrix or data frame, with samples in rows and `NA` in the gaps.
#' @param rank. The number of components, from 1 to `min(dim(x)) - 1`. `NULL` chooses it with
#'   [hetpca_rank()], and may find 0.
#' @param groups One label per row, such as a batch, or the name of a column that holds them.
#' @param noise Where the noise level differs: `"equal"` (nowhere), `"group"`, `"row"` or
#'   `"column"`, or `"column"` together with `"group"` or `"row"`. The default is `"group"` when
#'   `groups` is given, and `"equal"` otherwise. When neither `rank.` nor `noise` is given, and
#'   noisy rows or columns would take over a component, the setting is chosen too, with a message.
#' @param center,scale. `TRUE`, `FALSE` or one number per column, as in [prcomp()]. The centre is
#'   fitted together with the components. The scale comes from each column's observed values.
#' @param ... For a formula, arguments of the default method. Otherwise it must be empty.
#' @param converge_tol The fit stops when a step changes the scores by less than this, relative to
#'   their size.
#' @param max_iter The most iterations to take. Not converging gives a warning.
#' @inheritParams hetpca_sim
#' @return A list of class `c("hetpca", "prcomp")`, which can be saved with [saveRDS()].
#'
#'   * `rotation`, `loadings`: the orthonormal axes, each with its largest entry positive.
#'   * `x`: the scores. Each row is centred, scaled, completed by its conditional mean, and
#'     multiplied by `rotation`.
#'   * `sdev`: the components' standard deviations, signal plus average noise. The remaining
#'     variance follows, spread evenly over the other `min(dim(x)) - rank` places, so that other
#'     packages compute the right percentages.
#'   * `center`, `scale`: as in [prcomp()].
#'   * `rank`, `theta`: the number of components, and their signal amplitudes. Like all sample
#'     eigenvalues, weak ones come out too large.
#'   * `row_sigma`, `column_sigma`: an entry's noise standard deviation is their product.
#'     `row_sigma` carries the units, except under `noise = "column"`, where it is 1.
#'   * `objective`, `converged`: the log-likelihood plus any prior at each iteration, and a flag.
#'   * `data`, `groups`, `noise`, `terms`: what the fit was given.
#'   * `format_version`: 1. `details` holds what the methods need, and is not for use.
#' @seealso [hetpca_reliability()] for how far to trust each component; [predict.hetpca()],
#'   [hetpca_impute()], [summary.hetpca()], [tidy.hetpca()] and [autoplot.hetpca()].
#' @references Tipping, M. E. and Bishop, C. M. (1999). Probabilistic principal component analysis.
#'   *Journal of the Royal Statistical Society B*, 61, 611-622.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' fit
#' autoplot(fit, data = airquality, colour = "Month")
#'
#' # Let each month have its own noise level
#' hetpca(~ Ozone + Solar.R + Wind + Temp, airquality, rank. = 1, groups = "Month", scale. = TRUE)
#' @export
hetpca <- function(x, ...) UseMethod("hetpca")

#' @rdname hetpca
#' @export
hetpca.default <- function(x, rank. = NULL, groups = NULL, noise = NULL, center = TRUE, # nolint
                           scale. = FALSE, ..., se = NULL, gaps = "random", limit = NULL, # nolint
                           robust = FALSE, covariates = NULL, subjects = NULL, assay = NULL,
                           keep_data = TRUE, converge_tol = 1e-5, max_iter = 1000,
                           threads = getOption("hetpca.threads", 2)) {
  check_dots(...)
  check_flag(keep_data, "keep_data")
  spec <- new_spec(
    as_noise(noise, !is.null(groups)), center, scale., gaps, robust, converge_tol, max_iter
  )
  problem <- as_problem(x, mget(facts), spec, check_threads(threads), assay)
  if (is.null(rank.)) {
    chosen <- choose_settings(problem, noise_is_given = !is.null(noise))
    problem$spec$noise <- chosen$noise
    rank <- chosen$rank
  } else {
    rank <- check_count(rank., "rank.", upper = largest_rank(problem))
  }
  solution <- run_core(cpp_fit, problem_job(problem, rank), problem$threads, "Fitting")
  warn_about_solution(solution, problem)
  fit <- new_fit(solution, problem, if (keep_data) x)
  fit$details$findings <- notice(fit, problem, solution$gap_heights)
  speak_up(fit$details$findings)
  fit$call <- recorded_call(match.call(), keep_data)
  fit
}
