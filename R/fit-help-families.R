#' Ratings, categories and logarithms
#'
#' Each column of a table has a `family`, which [hetpca()] takes from its type unless you give it.
#'
#' | `family` | Default for | The components are those of | A gap gets |
#' |:--|:--|:--|:--|
#' | `"gaussian"` | Numbers, logicals | The values | A number |
#' | `"ordinal"` | Ordered factors | Standard normal values behind the levels | Its median level |
#' | `"nominal"` | Other factors, text | One column for each level | Its likeliest level |
#' | `"count"` | | Logarithms of expected counts: see [hetpca_counts] | Its expected count |
#' | `"lognormal"` | | The natural logarithms of positive values | Its median |
#'
#' Ordinal columns give nearly the PCA of their polychoric correlations, and only the order of
#' their levels counts. Scores are conditional means of the normal values, so they vary less than
#' `sdev` says. A nominal level, named as in `species=Gentoo`, is scaled as in multiple
#' correspondence analysis. Beside other families, numbers are scaled unless `scale. = FALSE`.
#' Complete factors then give MCA, and factors with numbers give factor analysis of mixed data
#' (FAMD).
#'
#' * Text or a factor that looks like misread numbers, or that has a level for over half of the
#'   rows, is a category only if `family` names it.
#' * Blank text is a gap, and spaces around a level are ignored. Levels that differ only by case are
#'   an error, unless `family` names the column.
#' * An order of words that is merely the alphabet's says nothing. Such an ordered factor is
#'   nominal, with a warning, and an unordered one cannot be ordinal.
#' * Unused levels are dropped, and a column with one level is left out. A level that is seen once
#'   gets a warning if its row shapes a component.
#' * New rows may hold a factor as text, or with other levels. One that the fit has not seen is a
#'   gap, with a warning, and [hetpca_impute()] leaves it as it is.
#' * `fitted()` gives a data frame of numbers and levels. `residuals()` has the fit's own columns:
#'   steps between ordinal levels, and a nominal level's 0 or 1 less its fitted share.
#' * A biplot draws each nominal level as a point, at the mean of its rows.
#'
#' @section Lognormal columns:
#' Fills, draws, `bounds` and `fitted()` are in the data's units, and all else is in logarithms. A
#' zero is a value too low to be seen, and is filled like a gap. In a table of over 20 such columns
#' zeros are fitted by `gaps = "low"`, and otherwise each lies below its column's least value. The
#' table is held as a matrix, and takes no `se` or `limit`.
#'
#' @section Limits:
#' * `robust` and `bounds` apply to the columns of numbers. `se`, `limit`, low gaps and a given
#'   `center` or `scale.` cannot be used beside categories. Nor can noise by row or group beside
#'   ordinal ones. With noise by column, a factor's levels share one.
#' * Each level takes a column, and a nominal factor may have 1,000.
#' * Ordinal values are taken to be jointly normal. Where they are not, the variances of the later
#'   components can differ by a tenth from those of pairwise polychoric correlations.
#' * With a rank near the number of ordinal columns, or items that predict each other without fail,
#'   the fit may not converge, and says so. Its likelihood is an approximation.
#' * Factors that depend on each other in any way give components, so a small mixed table can have
#'   nearly as many as it has dimensions. Interpret the `major` ones.
#'
#' @seealso `vignette("mixed-tables")`
#' @name hetpca_families
#' @examples
#' fit <- hetpca(iris, rank. = 2)
#' fit
#' autoplot(fit, "biplot")
#'
#' hetpca(mtcars, rank. = 2, family = c(gear = "ordinal", carb = "ordinal", am = "nominal"))
NULL

#' Survey weights
#'
#' `weights` says how many members of the population each row stands for, so that [hetpca()] finds
#' the population's components and not the sample's. Only their ratios matter. A complete table gets
#' the PCA of [cov.wt()]. A row of weight 0 gets scores, and has no say in the fit.
#'
#' Resampling keeps to the `strata`, and `subjects` are the clusters, which may be numbered anew in
#' each. A design from `survey::svydesign()` brings all three: `hetpca(~ a + b + c, design)`. There
#' `~ .` leaves out the design's own columns. Multiple imputation takes the weight as a further
#' predictor.
#'
#' @section Limits:
#' * A design gives its first stage's clusters. Corrections for a finite population and for
#'   calibration are not used, which errs on the side of doubt. Replicate weights are refused.
#' * The table is held as a matrix.
#' * A weighted fit has no likelihood, so `logLik()` is `NA`.
#' * Beside `limit`, `scale. = TRUE` takes its spreads from the unweighted gaps.
#' * Forecasts are for more rows under the same design.
#'
#' @name hetpca_weights
#' @examples
#' # Each state counts by its population
#' states <- state.x77[, c("Income", "Illiteracy", "Life Exp", "Murder", "HS Grad")]
#' hetpca(states, rank. = 2, scale. = TRUE, weights = state.x77[, "Population"])
NULL
