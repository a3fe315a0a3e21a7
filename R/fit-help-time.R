#' Rows in time
#'
#' In a series each row resembles its neighbours, so the table holds less evidence than its rows
#' suggest, and unrelated columns seem to move together. [hetpca()] allows for that.
#'
#' | `time` | Means |
#' |:--|:--|
#' | Left out | It is read from the rows, and without `rank.` first from a column of dates. |
#' | `TRUE` | The rows are in order, at even steps. |
#' | A date or number per row, or a column's name | Their times, in any order and at any steps. |
#' | `FALSE` | The rows are independent. |
#'
#' A `ts`, zoo or xts object brings its own. With `subjects`, each subject is a series, and `time`
#' must be given or be a column of dates. Rows are taken for a series if each is nearer to the next
#' than to the fourth next. A table that is sorted by class or by size is not.
#'
#' * The axes stay those of PCA, and the printout says how many independent rows the series is
#'   worth.
#' * If the noise persists, and not just the components, the rank test and `major` work on
#'   frequencies.
#' * [hetpca_reliability()], [hetpca_loadings()], [hetpca_forecast()] and [hetpca_associate()] take
#'   blocks of time for their units, or the subjects if there are 12 or more. They look for a series
#'   even if the fit was given a rank, and say when they find one.
#' * A series that wanders without a level has no "reliable" component, and is associated with a
#'   variable only through their changes. Fit `diff(x)` to see what moves together.
#' * `noise = "time"` gives frequencies less weight the noisier they are, which finds a quick signal
#'   under slow noise. Without `rank.`, it is chosen where slow noise would take over a component.
#' * [hetpca_impute()] fills and draws the fit's own measured columns from the neighbouring rows
#'   too, even in a row that is wholly lost.
#' * `autoplot(fit, "series")` draws the scores against time.
#' * To predict, simulate or plan a series, give `autocorrelation` to [hetpca_predict()],
#'   [hetpca_sim()], [hetpca_data()] or [hetpca_plan()].
#'
#' @section Limits:
#' * A component that lives in a few frequencies, as a yearly cycle does, is found only if it is
#'   strong. Cycles whose phases differ between the columns give a false component in about a fifth
#'   of tables. Put the season in `covariates`, or take differences over a year.
#' * False components are two or three times as common as `level` says where the noise of all
#'   columns swells and fades together, or where steps are uneven and the columns' memories differ.
#' * A weak series can go unnoticed in a few dozen rows, and none is sought in fewer than 8. Nor is
#'   one in unordered categories, or in the order of a column that the formula leaves out, unless
#'   `time` is given.
#' * Intervals allow for the series' memory, and not for axes that change with time.
#' * `noise = "time"` takes numbers alone, without `robust`, `se`, `limit`, low gaps or `weights`.
#'   It holds a sparse table or a file as a matrix, of up to 5e7 cells. The rank test of a larger
#'   one reads evenly spaced rows.
#' * The rank test of a series ignores survey weights.
#' * Ratings, categories, counts, low gaps and `newdata` are filled row by row, as columns of a few
#'   whole numbers are drawn. So are all scores found, and [hetpca_denoise()]'s values.
#'
#' @seealso `vignette("series")`
#' @name hetpca_time
#' @examples
#' set.seed(1)
#' walks <- apply(matrix(rnorm(200 * 20), 200), 2, cumsum)
#' hetpca(walks)$rank
#' hetpca(walks, time = FALSE)$rank
#'
#' fit <- hetpca(diff(log(EuStockMarkets), lag = 20), 1)
#' hetpca_reliability(fit)
#' autoplot(fit, "series")
NULL
