#' What `hetpca(x)` chooses, and why
#'
#' Without `rank.`, [hetpca()] and [hetpca_rank()] choose each of these that the call leaves out.
#' They depart from plain PCA only on evidence that it would mislead. With `rank.`, each takes its
#' plain value, and the fit only speaks up about wild cells, codes, totals, low gaps and depth.
#'
#' | Argument | Plain | Chosen when |
#' |:--|:--|:--|
#' | `supplementary` | None | A column labels the rows, or holds dates or lists |
#' | `subjects` | None | A column named like `id` or `patient` repeats, with four labels or more |
#' | `family` | By each column's type | Counts are uneven in depth, span decades, or are a third 0 |
#' | `family` | | A wide table of 0, 1 and 2: [`"genotype"`][hetpca_genotypes] |
#' | `family` | | Abundances span decades: `"count"` for shares of counts, or else `"lognormal"` |
#' | `robust` | `FALSE` | Wild cells hold 15% of the variance, or decide a leading component |
#' | `scale.` | `FALSE` | A column owns a component, and is over three times as wide as the others |
#' | `gaps` | `"random"` | Gaps fall where values are low, and the columns share a scale |
#' | `time` | None | Neighbouring rows are more alike than sorting explains: [hetpca_time] |
#' | `family` | | Ratings give a quarter fewer components as `"ordinal"` |
#' | `noise` | `"equal"`, or `"group"` with `groups` | Noisy rows or columns take over a component |
#' | `noise` | | With equal noise, a column's gaps would be filled far from its values |
#' | `noise` | | In a series, slow noise takes over a component |
#'
#' A column labels the rows if it is text or a factor with a level for over half of them, if it runs
#' through a range of whole numbers, or if it holds whole numbers or text under a name such as `id`,
#' `PatientID` or `sample_no`. To fit one, name it in `family` or in a formula.
#'
#' Counts are eight columns or more of whole numbers from 0, which share no ceiling, are not
#' rounded, and vary at least as much as Poisson's do. Their depth is uneven if the rows' totals
#' vary by 30%, or by 5% with the columns moving together. Abundances are never
#' negative, and are 50 columns or more, or eight or more that add up to a whole. Ratings are
#' columns of up to seven whole numbers, in 100 rows or more, that are not counts, genotypes or
#' dummies.
#'
#' Parts of one whole share a unit and are never scaled, and nor are counts that are fitted as
#' numbers. Among over 20 columns, one that is wide by its noise alone gets less weight
#' instead. Columns with an exact sum, such as log-ratios or a factor's dummies, make no component
#' by that sum. [update()][update.hetpca] keeps the choices.
#'
#' @section When it stops:
#' The call stops where only you can know what the numbers mean:
#'
#' * A value such as -999, -1 or 0 looks like a code for "missing". The end of an uneven scale does
#'   not, if other columns pass it or agree with it.
#' * A row is the sum of the others.
#' * Thousands of rows whose levels span decades look like genes, with samples in the columns.
#' * The table looks like a matrix of correlations, covariances or distances.
#' * Low values are missing in columns that do not share a scale.
#'
#' If the values are right as they are, give `rank.`, or the setting that the message names.
#'
#' @section Limits:
#' The rules weigh evidence, and can miss. A wrong value within about four standard deviations of
#' its column's middle may pass for a sound one, and with a tenth of the cells wild, a robust fit
#' may spend a component on one column. Batches, repeated subjects and detection limits
#' cannot be read from the values, so give them: a column such as `firm` or `Chick` is not known
#' for a subject. The choices do not depend on how a table is stored, with two exceptions for those
#' [not held as a matrix][large_data]. A square one is not taken for correlations. And past 5e7
#' cells, sums, dummies and ratings are judged from as many rows as fill that, or not at all if
#' those are fewer than the columns.
#'
#' @name hetpca_choices
#' @examples
#' fit <- hetpca(USArrests)
#' update(fit, rank. = 2)$scale
NULL

#' The tables that `hetpca()` takes
#'
#' Matrices, data frames, tibbles and data tables of numbers or logicals give the same result. `NA`
#' and `NaN` are missing. [large_data] covers sparse, long and file-backed data, and Bioconductor's
#' containers.
#'
#' * Factors, and text that repeats, are categories: see [hetpca_families].
#' * Infinite values are errors, and so is text that stands for numbers, such as "1,5".
#' * Without `rank.`, labels and dates are [set aside][hetpca_choices]. With it, text labels, dates
#'   and the row numbers that [write.csv()] leaves are errors, and other numbered labels get a
#'   warning.
#' * A row with no value gets `NA` scores, and a column with fewer than two gets `NA` loadings. Both
#'   warn. A constant column gets a zero loading, and a fit that scales names it.
#' * The fit warns when it is not identified: blocks of rows share no column, or there are fewer
#'   values than parameters.
#' * With gaps or unequal noise, it cannot resolve noise below a millionth of the data's spread.
#'   It warns when one column's units cause that.
#'
#' @section What goes with the table:
#' * Named `groups`, `subjects`, `covariates`, `se` and `limit` are matched to rows and columns by
#'   name. A name may look like a number: only R's automatic row names are positions.
#' * A row with no label in `subjects` is a subject of its own, with a warning.
#' * A column that is in both `groups` and `covariates` is a factor in both. Covariates may have 100
#'   effects in all, and a factor has one less than its levels.
#' * An `se` of 0 is valid. `Inf` makes a gap, and so does an error of over ten times both its
#'   column's spread and that column's usual error.
#' * A row that lies wholly below its limits is fitted. A column with most of its values below its
#'   limit is an error. `limit` cannot be combined with `gaps = "low"`.
#' * `scale. = TRUE` allows for limits and for wild cells. With `gaps = "low"` it takes the spread
#'   of the values that were seen, which is too small in a column that lost many.
#'
#' @name hetpca_input
NULL

#' The fields of a fit
#'
#' [hetpca()] gives a list of class `c("hetpca", "prcomp")`. The fit is deterministic, and leaves
#' R's random stream alone. One that is saved with [saveRDS()] opens in every later version.
#'
#' * `rotation`, `loadings`: the orthonormal axes, each with its largest entry positive.
#' * `x`: the scores. Each row is centred, scaled, completed by its conditional mean, and
#'   multiplied by `rotation`.
#' * `sdev`: the standard deviations along the axes, then the data's next ten, and then what is
#'   left spread evenly. There are at most `min(dim(x))`, and their squares add up to the data's
#'   variance. They rise after the last component only if the noise outweighs it. In
#'   [large data][large_data] the next ten are rough.
#' * `center`, `scale`: as in [prcomp()]. The centre is fitted together with the components.
#' * `rank`: the number of components.
#' * `theta`: estimates of the true amplitudes of the signal, which can go into [hetpca_plan()].
#'   They are corrected for the noise that inflates `sdev`, by a formula that holds for large
#'   tables, and are rough near the threshold, and 0 below it.
#' * `row_sigma`, `column_sigma`: an entry's noise standard deviation is their product.
#'   `row_sigma` carries the units, except under `noise = "column"`, where it is 1.
#' * `objective`, `converged`: a lower bound on the log-likelihood, plus the priors, at each
#'   iteration; and a flag. With `se`, `gaps`, `limit` or `robust`, only the last value.
#' * `family`: one for each of the data's columns.
#' * `depth`, `dispersion`: for [counts][hetpca_counts], one per row and one per column.
#' * `data`, `groups`, `subjects`, `time`, `weights`, `strata`, `covariates`, `se`, `limit`,
#'   `noise`, `terms`, `call`: what the fit was given.
#' * `format_version`: 4. `spec`, `model` and `details` are for the methods, and not for use.
#'
#' @name hetpca_fields
NULL
