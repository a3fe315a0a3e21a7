#' PCA for data with missing entries and unequal noise
#'
#' Fits probabilistic PCA to the observed entries, which gives noisy rows and columns less weight.
#' On complete data with equal noise the answer is that of [prcomp()]. The fit is deterministic, and
#' leaves R's random stream alone. Start with `hetpca(x)`, and add arguments as your data need them:
#'
#' | To say | Use |
#' |:--|:--|
#' | How many components, and in what units | `rank.`, `center`, `scale.` |
#' | That some rows or columns are noisier | `groups`, `noise` |
#' | What single cells mean | `se`, `gaps`, `limit`, `robust` |
#' | How the study was designed | `covariates`, `subjects` |
#' | How to compute | `assay`, `keep_data`, `converge_tol`, `max_iter`, `threads` |
#'
#' The model is \eqn{x_{ij} = \mu_j + f_j^\top z_i + e_{ij}}, where the noise has standard deviation
#' `row_sigma[i] * column_sigma[j]`. Priors on the loadings and the variances keep a line with few
#' values from taking over. The fit speaks up when wild cells or a code such as -999 decide a
#' component, and when gaps look low. See `vignette("messy-data")` and `vignette("methods")`.
#'
#' @section Input:
#' * Matrices, data frames, tibbles and data tables of numbers or logicals give the same result.
#'   `NA` and `NaN` are missing. See [large_data] for sparse, long and file-backed data, and for
#'   Bioconductor's containers.
#' * Text, factors, dates and infinite values are errors. So is a first column of row numbers, as
#'   [write.csv()] leaves.
#' * Named `groups`, `subjects` and `covariates` are matched to named rows by name.
#' * A row with no value gets `NA` scores, and a column with fewer than two gets `NA` loadings. Both
#'   warn. A constant column gets a zero loading, and cannot be scaled.
#' * The fit warns when it is not identified: blocks of rows share no column, or there are fewer
#'   values than parameters.
#' * With gaps or unequal noise, it cannot resolve noise below a millionth of the data's spread.
#'   It warns when one column's units cause that.
#'
#' @param x A numeric matrix or data frame, with samples in rows and `NA` in the gaps.
#' @param rank. The number of components, from 1 to `min(dim(x)) - 1`. `NULL` chooses it with
#'   [hetpca_rank()], and may find 0.
#' @param groups One label per row, such as a batch, or the name of a column that holds them. Groups
#'   get their own noise level. To remove their offsets, give them in `covariates` too.
#' @param noise Where the noise level differs: `"equal"` (nowhere), `"group"`, `"row"` or
#'   `"column"`, or `"column"` together with `"group"` or `"row"`. The default is `"group"` when
#'   `groups` is given, and `"equal"` otherwise. When neither `rank.` nor `noise` is given, and
#'   noisy rows or columns would take over a component, the setting is chosen too, with a message.
#' @param center,scale. `TRUE`, `FALSE` or one number per column, as in [prcomp()]. The centre is
#'   fitted together with the components. The scale comes from each column's observed values.
#' @param ... For a formula, arguments of the default method. Otherwise it must be empty.
#' @param se Known standard errors in the units of `x`: one per cell, one per column, or one for
#'   all. They add to the fitted noise. 0 is valid, and `Inf` makes a gap.
#' @param gaps `"random"`, or `"low"` if low values are more often missing, by a curve that is
#'   estimated. The columns must then share one scale, such as log intensity.
#' @param limit Known detection limits, shaped like `se`. A gap lies below its limit, and one whose
#'   limit is `NA` is random. It cannot be combined with `gaps = "low"`.
#' @param robust Whether wild cells lose their weight. [hetpca_outliers()] lists them. A wrong value
#'   within about four standard deviations of its column's middle may pass for a sound one.
#' @param covariates A data frame, matrix or vector with an entry per row, or names of columns.
#'   Their effects are fitted with the components, and left out of them. [coef()][coef.hetpca] gives
#'   them.
#' @param subjects One label per row, or a column's name. A subject's rows are not independent, and
#'   stay together in the rank test and in resampling.
#' @param assay Which assay of a Bioconductor container to fit. See [large_data].
#' @param keep_data Whether the fit holds its data, which resampling and checks need.
#' @param converge_tol The fit stops when a step changes the scores by less than this, relative to
#'   their size.
#' @param max_iter The most iterations to take. Not converging gives a warning.
#' @inheritParams hetpca_sim
#' @return A list of class `c("hetpca", "prcomp")`, which can be saved with [saveRDS()].
#'
#'   * `rotation`, `loadings`: the orthonormal axes, each with its largest entry positive.
#'   * `x`: the scores. Each row is centred, scaled, completed by its conditional mean, and
#'     multiplied by `rotation`.
#'   * `sdev`: the standard deviations along the axes, then the data's next ten, and then what is
#'     left spread evenly. They never rise, and their squares add up to the data's variance. If the
#'     noise outweighs the last component, that takes more than `min(dim(x))` places.
#'   * `center`, `scale`: as in [prcomp()].
#'   * `rank`, `theta`: the number of components, and their signal amplitudes. Like all sample
#'     eigenvalues, weak ones come out too large. One that the data do not support is 0.
#'   * `row_sigma`, `column_sigma`: an entry's noise standard deviation is their product.
#'     `row_sigma` carries the units, except under `noise = "column"`, where it is 1.
#'   * `objective`, `converged`: a lower bound on the log-likelihood, plus the priors, at each
#'     iteration; and a flag. With `se`, `gaps`, `limit` or `robust`, only the last value.
#'   * `data`, `groups`, `subjects`, `covariates`, `se`, `limit`, `noise`, `terms`, `call`: what the
#'     fit was given.
#'   * `format_version`: 2. `spec`, `model` and `details` are for the methods, and not for use.
#' @seealso [hetpca_check()] and [hetpca_reliability()] for how far to trust the fit;
#'   [hetpca_loadings()], [predict.hetpca()], [hetpca_impute()], [summary.hetpca()], [tidy.hetpca()]
#'   and [autoplot.hetpca()].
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
                           scale. = NULL, ..., se = NULL, gaps = NULL, limit = NULL, # nolint
                           robust = NULL, covariates = NULL, subjects = NULL, assay = NULL,
                           keep_data = TRUE, converge_tol = 1e-5, max_iter = 1000,
                           threads = getOption("hetpca.threads", 2)) {
  check_dots(...)
  check_flag(keep_data, "keep_data")
  spec <- new_spec(
    as_noise(noise, !is.null(groups)), center, scale., gaps, robust, converge_tol, max_iter
  )
  problem <- as_problem(x, mget(facts), spec, check_threads(threads), assay)
  if (is.null(rank.)) {
    state <- choose_settings(problem, left_out(environment()), test_rank)
    problem <- state$problem
    solved <- state$fit
    solved$fit$details$chosen <- record_choices(state)
  } else {
    solved <- solve_problem(problem, check_count(rank., "rank.", upper = largest_rank(problem)))
    totals <- if (is.matrix(problem$data$x)) describe_totals(problem)
    if (!is.null(totals)) caution(totals[1], paste("It was fitted as a sample.", totals[2]))
  }
  warn_about_solution(solved$solution, problem)
  fit <- solved$fit
  if (keep_data) fit <- with_data(fit, x, problem)
  fit$details$findings <- notice(fit, problem, solved$solution$gap_heights)
  fit$call <- recorded_call(match.call(), keep_data)
  speak_up(fit$details$findings)
  tell_choices(fit)
  fit
}

left_out <- function(arguments) {
  names(Filter(is.null, mget(c("scale.", "robust", "gaps", "noise"), arguments)))
}

# The core's `solution`, and the `fit` that it makes, without the data.
solve_problem <- function(problem, rank) {
  solution <- run_core(cpp_fit, problem_job(problem, rank), problem$threads, "Fitting")
  list(solution = solution, fit = new_fit(solution, problem))
}
