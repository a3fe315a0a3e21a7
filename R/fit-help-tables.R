#' Several tables on the same samples
#'
#' `hetpca(list(rna = x, protein = y))` fits tables of any families together. No table counts for
#' more by its units or its width, and a component may live in all of them or in only some. One
#' table with a label for each column in `blocks` is the same.
#'
#' Rows are matched by name, or by position if no table names them. A sample that a table lacks is a
#' gap there, and never a low one. Names that repeat, do not meet, or are present in only some
#' tables are an error.
#'
#' Each table first gets the [settings][hetpca_choices] that it would get alone, even if `rank.` is
#' given. To set one yourself, name `family`, `robust`, `gaps` or `assay` by table, as in
#' `family = c(rna = "count")`. What goes with the rows, such as `covariates` or `subjects`, has an
#' entry for every sample, or names a column of any table.
#'
#' | Call | Gives |
#' |:--|:--|
#' | `tidy(fit, "blocks")`, `autoplot(fit, "blocks")` | Where each component lives |
#' | `predict(fit, list(rna = new))` | Scores from any of the tables |
#' | [hetpca_impute()], [hetpca_denoise()] | The list of tables, with a row for every sample |
#' | [hetpca_correct()] | The tables without a batch's effects |
#' | [hetpca_check()] | What is amiss in each table |
#'
#' The components are factors, in the order of their mean share of the tables. Their axes are not
#' orthogonal, and their loadings are in units of each column's noise. One that the data do not
#' support has a `theta` of 0, and is judged to be noise.
#'
#' @section Limits:
#' * Counts enter as normal scores, ratings as the numbers of their levels, and genotypes thinned to
#'   about one variant for each independent one. A table that stands alone is fitted more closely by
#'   its own family. `fitted()`, `residuals()` and [hetpca_outliers()] are on this joined scale.
#' * The tables are held as one dense matrix. Keep a large one's most variable columns.
#' * Factors that live in the same tables are told apart only by their strengths, as in PCA.
#' * A sample that lacks a table is filled only from the components that are active in the others.
#'   In a few dozen samples that can leave its fills near the means.
#' * `se`, `limit`, `depth`, `noise`, `center` and `scale.` cannot be given, nor `bounds` for fills.
#' * A container that lacks some samples is filled as a matrix.
#'
#' @references Klami, A., Virtanen, S., Leppäaho, E. and Kaski, S. (2015). Group factor analysis.
#'   *IEEE Transactions on Neural Networks and Learning Systems*, 26, 2136-2147.
#' @seealso `vignette("several-tables")`
#' @name hetpca_tables
#' @examples
#' fit <- hetpca(list(engine = mtcars[c(2:4, 7)], road = mtcars[-(1:4), c(1, 5, 6)]))
#' fit
#' hetpca_impute(fit)$road[1:4, ]
NULL
