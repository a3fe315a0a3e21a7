#' Counts
#'
#' With `family = "count"`, a cell is negative binomial. Its mean is the row's depth times
#' `exp(center + scores %*% t(rotation))`, and its variance is `mean + dispersion * mean^2`, with a
#' dispersion for each column. So the components are those of the logarithms of the expected counts,
#' less depth, and a shallow row counts for less. Give the counts as they were read. They may be
#' fractional, as estimated counts are. Shares that were made of counts are turned back, by taking a
#' row's least value above 0 for one count, and results are given as shares.
#'
#' | `depth` | Means |
#' |:--|:--|
#' | Left out | Each row's is fitted, from its total and allowing for gaps. Loadings add up to 0. |
#' | One number per row, or a column's name | Known depths or efforts. Only their ratios matter. |
#' | `1` | Equal depths, so totals can make a component. It is the default for one count column. |
#'
#' * `fit$depth` and `fit$dispersion` hold the estimates. `fitted()` gives expected counts, which
#'   add up to the data's totals, and `center` and [coef()][coef.hetpca] are natural logarithms.
#' * Scores are conditional means, so those of a shallow row lie nearer to the centre.
#'   `predict(adjust = TRUE)` undoes that. Shares of variance take the noise to be that of a cell
#'   of average information.
#' * A row of zeros gets `NA` scores, unless its depth is given. A column of zeros gets zero
#'   loadings.
#' * New rows need `depth` if the fit was given one for each row. If it fitted them, it fits theirs.
#' * Gaps are filled with expected counts, and drawn as counts. [hetpca_outliers()] lists the counts
#'   whose deviance residual is beyond 5, and gives that as `z`.
#' * [hetpca_forecast()] takes `depth`, to compare more rows with deeper ones.
#' * With `robust = TRUE`, a count far above its mean, from about 8 standard deviations, loses its
#'   say. `fitted()` then need not add up to the totals.
#' * With fitted depths, [hetpca_loadings()] tests each column against the typical one, and not
#'   against 0: where many counts rise, all other loadings fall.
#' * In a container, the `"counts"` assay is the default, and a `DGEList` or a Seurat object needs
#'   no `family`. A sparse matrix or a file is never made dense, unless it is small: see
#'   [large_data].
#'
#' @section Limits:
#' * Zeros count too, so time grows with all cells, stored or not, times the rank. Choose variable
#'   columns first.
#' * The fit is in single precision. It stops at a `converge_tol` of 1e-4 at the least, and at 1e-3
#'   if its steps have stopped shrinking, as those of components at the level of the noise do.
#' * `se`, `limit`, low gaps and a given `center` cannot be used. `scale.` and noise by
#'   column apply only to any numbers beside the counts, and beside those so does `robust`.
#' * In few rows, a column's dispersion is mostly that of other columns of its size. So a column
#'   that is merely very variable can get a large loading, as it does in a PCA of logarithms.
#' * Below 12 rows [hetpca_reliability()] errs low, and it cannot judge more components than half of
#'   the rows hold.
#' * Shares are turned back only in a table of up to 5e7 cells or in a matrix, without `depth`, and
#'   then take no `bounds`. A row with no count of 1 seems shallower than it was.
#' * Counts with fewer scaled measurements beside them are fitted as fast as counts alone. In any
#'   other mixture, or with `robust` there, the cost grows with the square of the rank. With
#'   `weights`, categories or in a long table they are held as a matrix.
#' * There is no model of extra zeros, beyond what the dispersion allows. Where that is large, the
#'   fit is of the many small counts more than of the few huge ones.
#' * `logLik()` is an approximation.
#'
#' @seealso `vignette("counts")`
#' @name hetpca_counts
#' @examples
#' set.seed(1)
#' group <- rep(c(-1, 1), 30)
#' depth <- rlnorm(60, log(20), 0.8)
#' x <- matrix(rpois(60 * 40, depth * exp(outer(group, rnorm(40, sd = 0.2)))), 60)
#' fit <- hetpca(x)
#' cor(fit$x, cbind(group, log_depth = log(depth)))
NULL
