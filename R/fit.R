#' PCA for data with missing entries and unequal noise
#'
#' Type `hetpca(x)`, with samples in rows and `NA` in the gaps. It chooses the number of components,
#' and any setting without which PCA would mislead. It tells you why, and the call that gives the
#' same fit. Then ask [hetpca_reliability()] which components to trust.
#'
#' With `rank.`, nothing is chosen, and a complete table gets the answer of [prcomp()].
#'
#' | To say | Use |
#' |:--|:--|
#' | How many components, and in what units | `rank.`, `center`, `scale.` |
#' | That some rows or columns are noisier | `groups`, `noise` |
#' | What single cells mean | `se`, `gaps`, `limit`, `robust` |
#' | That columns are ratings, categories, counts or abundances | `family`, `depth` |
#' | That they are genotypes | `family`, `linkage` |
#' | That rows are in time, or columns in several tables | `time`, `blocks` |
#' | That columns only go with the rows | `supplementary` |
#' | How the study was designed | `covariates`, `subjects`, `weights`, `strata` |
#'
#' [hetpca_choices] has the rules that it chooses by, and [hetpca_input] the tables that it takes.
#'
#' @param x A matrix, or a data frame of numbers, factors and text, or a list of
#'   [several tables][hetpca_tables]. For other holders, see [large_data].
#' @param rank. The number of components, from 1 to `min(dim(x)) - 1`. Left out, it is chosen by
#'   [hetpca_rank()], and may be 0.
#' @param groups One label per row, such as a batch, or a column's name. Groups get their own noise
#'   level. To remove their offsets, give them in `covariates` too.
#' @param noise Where the noise level differs: `"equal"` (nowhere), `"group"`, `"row"`, `"time"`
#'   (between the frequencies of a series) or `"column"`, or `"column"` together with another.
#' @param center,scale. `TRUE`, `FALSE` or one number per column, as in [prcomp()].
#' @param ... For a formula, arguments of the default method. Otherwise it must be empty.
#' @param se Known standard errors: one per cell, one per column, or one for all. They add to the
#'   fitted noise.
#' @param gaps `"random"`, or `"low"` if low values are more often missing. The columns must then
#'   share one scale, such as log intensity.
#' @param limit Known detection limits, shaped like `se`. A gap lies below its limit, unless that is
#'   `NA`.
#' @param robust Whether wild cells lose their weight. [hetpca_outliers()] lists them.
#' @param covariates A data frame, matrix or vector with an entry per row, or names of columns.
#'   Their effects are left out of the components, and [coef()][coef.hetpca] gives them.
#' @param subjects One label per row, or a column's name, for rows that are not independent.
#' @param time One date or number per row, or a column's name. `TRUE` says that the rows are in
#'   order, and `FALSE` that they are independent. Left out, it is read from the rows. See
#'   [hetpca_time].
#' @param family `"gaussian"`, `"ordinal"`, `"nominal"`, `"count"` or `"lognormal"`: one for all,
#'   one for each, or named for some, perhaps with an unnamed one for the rest. Ordered factors are
#'   ordinal, and other factors and text nominal. See [hetpca_families]. Or `"genotype"`, for all.
#' @param linkage For [genotypes][hetpca_genotypes], whether to allow for linked variants, relatives
#'   and low coverage.
#' @param blocks One label per column, which says that `x` is [several tables][hetpca_tables].
#' @param depth For counts: one number per row, a column's name, or 1 for equal depths. By default
#'   each row's is fitted from its counts. See [hetpca_counts].
#' @param weights,strata Survey weights and strata: one per row, or a column's name. See
#'   [hetpca_weights].
#' @param supplementary Names or positions of columns that go with the rows and are not fitted.
#'   They colour plots, are drawn in a biplot, come back in [augment()][tidy.hetpca] and in fills,
#'   and are what [hetpca_associate()] relates the components to. Without `rank.`, labels and dates
#'   are added to them.
#' @param assay Which assay of a [container][large_data] to fit.
#' @param keep_data Whether the fit holds its data, which resampling and checks need.
#' @param converge_tol,max_iter The fit stops when a step changes the scores by less than this share
#'   of their size, or with a warning after this many steps.
#' @inheritParams hetpca_sim
#' @return A `prcomp` object with more [fields][hetpca_fields]: the axes are in `rotation`, the
#'   scores in `x`, and their standard deviations in `sdev`.
#' @seealso `vignette("hetpca")` to start, and `vignette("methods")` for the model.
#'   [autoplot.hetpca()], [hetpca_loadings()], [predict.hetpca()] and [hetpca_impute()] use a fit.
#' @examples
#' fit <- hetpca(airquality[1:4])
#' fit
#' hetpca_reliability(fit)
#'
#' # Two components, and a noise level for each month
#' fit <- hetpca(airquality[1:5], rank. = 2, groups = "Month", scale. = TRUE)
#' autoplot(fit)
#' @export
hetpca <- function(x, ...) UseMethod("hetpca")

#' @rdname hetpca
#' @export
hetpca.default <- function(x, rank. = NULL, groups = NULL, noise = NULL, center = TRUE, # nolint
                           scale. = NULL, ..., se = NULL, gaps = NULL, limit = NULL, # nolint
                           robust = NULL, covariates = NULL, subjects = NULL, family = NULL,
                           weights = NULL, strata = NULL, depth = NULL, supplementary = NULL,
                           time = NULL, linkage = TRUE, blocks = NULL, assay = NULL,
                           keep_data = TRUE, converge_tol = 1e-5, max_iter = 1000,
                           threads = getOption("hetpca.threads", 2)) {
  check_dots(...)
  x <- from_genotype_class(x)
  check_flag(keep_data, "keep_data")
  if (is_table_list(x) || !is.null(blocks)) {
    settings <- mget(
      c(by_table, "supplementary", "noise", "center", "scale.", "converge_tol", "max_iter")
    )
    fit <- fit_tables(x, blocks, rank., mget(annotations), settings, check_threads(threads))
    fit$call <- recorded_call(match.call(), keep_data)
    speak_up(fit_findings(fit))
    tell_tables(fit)
    return(if (keep_data) fit else without_tables_data(fit))
  }
  spec <- new_spec(
    as_noise(noise, !is.null(groups)), center, scale., gaps, robust, converge_tol, max_iter,
    family, linkage
  )
  # A formula has said which columns to fit.
  open <- c(left_out(environment()), "columns"[is.null(rank.) && !inherits(x, "hetpca_terms")])
  threads <- check_threads(threads)
  problem <- as_problem(x, mget(annotations), supplementary, spec, threads, assay, open)
  if (is.null(rank.)) {
    state <- choose_settings(problem, open, test_rank)
    problem <- state$problem
    solved <- state$fit
    solved$fit <- with_series(solved$fit, problem$series)
    solved$fit$details$chosen <- record_choices(state)
  } else {
    solved <- solve_problem(problem, check_count(rank., "rank.", upper = largest_rank(problem)))
    if (has_time(problem$data)) solved$fit <- with_series(solved$fit, find_series(problem))
    for (note in c(describe_constant(problem), describe_genotypes(problem))) tell(note)
    totals <- if (is.matrix(problem$data$x)) describe_totals(problem)
    if (!is.null(totals)) caution(totals[1], paste("It was fitted as a sample.", totals[2]))
  }
  warn_about_solution(solved$solution, problem)
  fit <- solved$fit
  if (are_genotypes(fit$spec)) fit <- with_genome(fit, problem)
  fit$details$findings <- notice(fit, problem, solved$solution$gap_heights)
  if (any(fit$weights == 0) && !are_genotypes(fit$spec)) {
    fit$x <- weightless_scores(with_data(fit, x, problem), problem$threads)
  }
  if (keep_data) fit <- with_data(fit, x, problem)
  fit$call <- recorded_call(match.call(), keep_data)
  speak_up(fit$details$findings)
  tell_choices(fit)
  fit
}

left_out <- function(arguments) {
  names(Filter(is.null, mget(c("scale.", "robust", "gaps", "noise", "family"), arguments)))
}

# The core's `solution`, and the `fit` that it makes, without the data.
solve_problem <- function(problem, rank) {
  solution <- run_core(cpp_fit, problem_job(problem, rank), problem$threads, "Fitting")
  list(solution = solution, fit = new_fit(solution, problem))
}
