#' Scores for new rows, with gaps
#'
#' Each row is completed by its conditional mean under the fit, and then projected. So a row with
#' half of its values missing is not pulled halfway to zero, as it would be by filling in means.
#'
#' Columns are matched by name, or by position where names are absent or duplicated. A column that
#' is absent counts as missing, with a warning, and extra columns are not read. The noise level of a
#' new group, or of a new row under `noise = "row"`, is estimated from its own values. So is that of
#' each row when a grouped fit is given no `groups`.
#'
#' @section Placing new rows among the training rows:
#' Two things pull a new row towards the centre, where it can pass for a mixture of populations.
#' With many columns, the training rows' noise helped to make the axes, so those rows lie further
#' out than any new one. And a row with few values is completed with what is typical.
#' `adjust = TRUE` undoes both: it takes least squares on the row's own values, and scales them by
#' the correction of Lee, Zou and Wright (2010). The price is a larger error. The correction is
#' asymptotic, and rough for a component that barely stands above the noise.
#'
#' @param object A result of [hetpca()].
#' @param newdata A matrix or data frame, or a vector for one sample. If omitted, the training data.
#' @param groups One label per row of `newdata`, or the name of its column that holds them. If the
#'   fit took its groups from a column, that column is used.
#' @param se.fit Whether to give standard errors too.
#' @param ... Must be empty.
#' @param adjust Whether to put the rows on the training rows' scale. See below.
#' @param se,limit,covariates As in [hetpca()], for these rows. Errors or limits that the fit had
#'   for whole columns hold here too, and covariates are looked for among the columns of `newdata`.
#' @param depth For counts, as in [hetpca()], if the fit was given depths. Otherwise the rows' own
#'   are fitted.
#' @inheritParams hetpca_sim
#' @return A matrix of scores, with `NA` for a row that has no value. With `se.fit = TRUE`, a list
#'   of two such matrices, `fit` and `se.fit`. The errors measure the distance to the row's
#'   noise-free score on the fitted axes. They cover its gaps and its noise, and grow for a row that
#'   is noisier than the training rows. A training row's error also covers its pull on the axes.
#' @references Lee, S., Zou, F. and Wright, F. A. (2010). Convergence and prediction of principal
#'   component scores in high-dimensional settings. *Annals of Statistics*, 38, 3605-3629.
#' @examples
#' fit <- hetpca(airquality[1:100, 1:4], rank. = 2, scale. = TRUE)
#' predict(fit, airquality[101:104, ], se.fit = TRUE)
#' predict(fit, airquality[101:104, ], adjust = TRUE)
#' @export
predict.hetpca <- function(object, newdata, groups = NULL, se.fit = FALSE, ..., # nolint
                           adjust = FALSE, se = NULL, limit = NULL, covariates = NULL,
                           depth = NULL, threads = getOption("hetpca.threads", 2)) {
  check_dots(...)
  object <- check_fit(object, "object")
  if (rlang::is_bool(se)) fail("`se` holds the cells' known errors.", "Use `se.fit = TRUE`.")
  check_flag(se.fit, "se.fit")
  check_flag(adjust, "adjust")
  if (missing(newdata)) newdata <- NULL
  given <- mget(new_row_annotations)
  if (is.null(newdata) && !any(se.fit, adjust, lengths(given) > 0)) {
    return(training_scores(object))
  }
  # The training data bring their own errors, limits and covariates.
  is_training <- is.null(newdata) || identical(
    newdata, object[["tables"]]$given %||% object[["data"]]
  )
  rows <- rows_for(object, if (!is_training) newdata, given, check_threads(threads))
  if (!is.null(newdata)) warn_empty_rows(rows$used, rownames(rows$x), "newdata", "NA scores")
  found <- score_rows(object, rows, threads, se.fit, adjust, is_training)
  if (se.fit) found else found$fit
}
