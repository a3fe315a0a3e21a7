#' hetpca: PCA that tells you how right it is
#'
#' PCA always returns components, even when they are noise. Missing entries and unequal noise make
#' that worse. This package says how much of a true component PCA recovers: the *recovery*, which is
#' the squared cosine between the estimated and the true direction. 1 is perfect and 0 is useless.
#'
#' Start with `vignette("hetpca")`.
#'
#' @section Which call?:
#' | My data have | Call |
#' |:--|:--|
#' | I do not know what | `hetpca(x)`. It [chooses][hetpca_choices] the settings, and says why. |
#' | Columns in different units | `hetpca(x, scale. = TRUE)` |
#' | Factors or text, alone or beside numbers | `hetpca(x)`, which gives MCA or FAMD |
#' | Columns to show but not to fit | `hetpca(x, supplementary = "arm")` |
#' | [Ratings][hetpca_families], or yes-or-no items | `hetpca(x, family = "ordinal")` |
#' | [Counts][hetpca_counts], or shares of them | `hetpca(x, family = "count")` |
#' | TPM or intensities that span decades | `hetpca(x, family = "lognormal")` |
#' | [Genotypes][hetpca_genotypes] | `hetpca(hetpca_genotypes("study.bed"))` |
#' | [Several tables][hetpca_tables] | `hetpca(list(rna = x, protein = y))` |
#' | [Survey weights][hetpca_weights] | `hetpca(x, weights = w, strata = s)` |
#' | Noisier samples or variables | `hetpca(x, noise = "row")`, `"column"` or both |
#' | Batches or sites | `hetpca(x, groups = site, covariates = site)` |
#' | Gaps where values were low | `hetpca(x, gaps = "low")`, or `limit =` if it is known |
#' | Typos or other wild cells | `hetpca(x, robust = TRUE)` |
#' | Known standard errors | `hetpca(x, se = errors)` |
#' | Several rows per person | `hetpca(x, subjects = id)` |
#' | [Rows in time][hetpca_time] | `hetpca(x)` notices it. Or say `time = dates`. |
#' | [A sparse matrix, a file or a container][large_data] | `hetpca(x, 30)`, as they are |
#' | One line per measured cell | `hetpca(hetpca_cells(row, column, value), 10)` |
#'
#' | Then I ask | Functions |
#' |:--|:--|
#' | What do I write? | [hetpca_report()] |
#' | How many components are real, and how right? | [hetpca_rank()], [hetpca_reliability()] |
#' | Which variables drive them? | [hetpca_loadings()], [hetpca_rotate()], [hetpca_align()] |
#' | Is PC2 the treatment, or the batch? | [hetpca_associate()], [hetpca_correct()] |
#' | Does the model suit the data? | [hetpca_check()], [hetpca_outliers()] |
#' | Where do new samples lie? | [predict.hetpca()], [step_hetpca()] |
#' | What is in the gaps, or under the noise? | [hetpca_impute()], [hetpca_denoise()] |
#' | What should I collect next? | [hetpca_forecast()], [hetpca_plan()], [hetpca_budget()] |
#' | Should I drop a noisy batch? | [hetpca_compare()], [hetpca_compare_groups()] |
#' | What does theory predict? | [hetpca_predict()], [missing_pca_predict()], [hetpca_explore()] |
#' | Does simulation agree? | [hetpca_sim()], [missing_pca_sim()], [missing_pca_curve()] |
#'
#' `autoplot()` draws each result. A fit is also a `prcomp` object, so `biplot()` and broom take it.
#' For factoextra, pass [as_factoextra()]: from the bare fit, its cos2 can be wrong.
#'
#' @section Options and limits:
#' * `hetpca.threads`: the default for `threads`; 2 if unset. Results do not depend on it.
#' * `hetpca.max_cells`: a call that would build a matrix of more cells than this is refused;
#'   1e9 if unset. So is a result of more than 1e8 rows. Sparse, long and file-backed data may be
#'   larger, and are then filled, denoised or searched for outliers some rows at a time.
#'
#' The package is tested on x86-64 Linux only. Its C++ core alone is also run under clang with
#' libc++ and on emulated 64-bit ARM, and is compiled for Windows.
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
#' ```r future::plan("multisession", workers = 8) ```
#'
#' A Slurm cluster should work through the future.batchtools package, though we have tested only
#' its local back end:
#'
#' ```r future::plan(future.batchtools::batchtools_slurm, workers = 50, template = "slurm.tmpl") ```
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
