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
#' @param object A result of [hetpca()].
#' @param newdata A matrix or data frame, or a vector for one sample. If omitted, the training data.
#' @param groups One label per row of `newdata`, or the name of its column that holds them. If the
#'   fit took its groups from a column, that column is used.
#' @param se.fit Whether to give standard errors too.
#' @param ... Must be empty.
#' @inheritParams hetpca_sim
#' @return A matrix of scores, with `NA` for a row that has no value. With `se.fit = TRUE`, a list
#'   of two such matrices, `fit` and `se.fit`. The errors measure the distance to the row's
#'   noise-free score, and cover its noise and its gaps. They take the fitted axes as known.
#' @examples
#' fit <- hetpca(airquality[1:100, 1:4], rank. = 2, scale. = TRUE)
#' predict(fit, airquality[101:104, ], se.fit = TRUE)
#' @export
predict.hetpca <- function(object, newdata, groups = NULL, se.fit = FALSE, ..., # nolint
                           se = NULL, limit = NULL, covariates = NULL,
                           threads = getOption("hetpca.threads", 2)) {
  check_dots(...)
  object <- check_fit(object, "object")
  check_flag(se.fit, "se.fit")
  if (missing(newdata)) newdata <- NULL
  given <- mget(setdiff(facts, "subjects"))
  if (is.null(newdata) && !se.fit && all(lengths(given) == 0)) {
    return(training_scores(object))
  }
  if (rlang::is_bool(se)) fail("`se` takes the cells' standard errors.", "Did you mean `se.fit`?")
  rows <- rows_for(object, newdata, given)
  if (!is.null(newdata)) warn_empty_rows(rows$used, rownames(rows$x), "newdata", "NA scores")
  scores <- score_rows(object, rows, threads)
  if (se.fit) list(fit = scores, se.fit = score_rows(object, rows, threads, "errors")) else scores
}
