#' hetpca: PCA that tells you how right it is
#'
#' PCA always returns components, even when they are noise. Missing entries and unequal noise make
#' that worse. This package says how much of a true component PCA recovers: the *recovery*, which is
#' the squared cosine between the estimated and the true direction. 1 is perfect and 0 is useless.
#'
#' * **Fit** your data with [hetpca()], and use the fit with [predict.hetpca()], [hetpca_impute()]
#'   and [hetpca_rotate()]. See [large_data] for data that are no plain matrix.
#' * **Check** that the model suits them with [hetpca_check()] and [hetpca_outliers()].
#' * **Judge** the fit with [hetpca_rank()], [hetpca_reliability()] and [hetpca_loadings()].
#' * **Plan** the next study with [hetpca_forecast()], [hetpca_plan()], [hetpca_compare()] and
#'   [hetpca_budget()].
#' * **Predict** from theory with [hetpca_predict()] and [missing_pca_predict()], or drag the
#'   sliders of [hetpca_explore()].
#' * **Simulate** with [hetpca_sim()], [missing_pca_sim()] and [missing_pca_curve()].
#'
#' Start with `vignette("hetpca")`.
#'
#' @section Options and limits:
#' * `hetpca.threads`: the default for `threads`; 2 if unset. Results do not depend on it.
#' * `hetpca.max_cells`: a call that would build a matrix of more cells than this is refused;
#'   1e9 if unset. So is a result of more than 1e8 rows. Sparse, long and file-backed data may be
#'   larger.
#'
#' Errors have class `hetpca_error`, and warnings `hetpca_warning`.
#'
#' @section Many machines:
#' Once you set a [future::plan()], simulation trials, refits and passes over a file are spread
#' over its workers, with the same results as a local run.
#' Each uses one thread, or `threads` if it is the
#' only one. This needs the future.apply package, and hetpca installed on every worker. Each worker
#' is sent the data, whatever their size unless you set the option `future.globals.maxSize`. The
#' progress bar moves under plans that pass on reports at once, as `"multisession"` does. Inside a
#' forked process, such as one of [parallel::mclapply()], the work stays in that process.
#'
#' ```r
#' future::plan("multisession", workers = 8)
#' ```
#'
#' A Slurm cluster should work through the future.batchtools package, though we have tested only
#' its local back end:
#'
#' ```r
#' future::plan(future.batchtools::batchtools_slurm, workers = 50, template = "slurm.tmpl")
#' ```
#'
#' @references
#' Hong, D., Balzano, L. and Fessler, J. A. (2016). Towards a theoretical analysis of PCA for
#' heteroscedastic data. \doi{10.48550/arXiv.1610.03595}
#'
#' Ipsen, N. B. and Hansen, L. K. (2019). Phase transition in PCA with missing data: reduced
#' signal-to-noise ratio, not sample size! \doi{10.48550/arXiv.1905.00709}
#' @name hetpca-package
#' @docType package
#' @useDynLib hetpca, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang .data %||%
#' @importFrom ggplot2 aes
NULL

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom generics glance
#' @export
generics::glance
