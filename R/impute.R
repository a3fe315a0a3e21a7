#' Fill the gaps in data
#'
#' Replaces each missing value by its conditional mean under a fit, and changes nothing else.
#'
#' Filled values vary less than real ones, so an analysis that treats them as observed will be too
#' confident. A row with no value gets the columns' means. Gaps stay, with a warning, in a column
#' that the fit left out, or that a formula transformed.
#'
#' @param fit A result of [hetpca()].
#' @inheritParams predict.hetpca
#' @return `newdata`, or the training data, in its own units and container. Integer and logical
#'   columns that had gaps become double.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' head(hetpca_impute(fit))
#' @export
hetpca_impute <- function(fit, newdata, groups = NULL, threads = getOption("hetpca.threads", 2),
                          se = NULL, limit = NULL, covariates = NULL) {
  fit <- check_fit(fit)
  if (missing(newdata)) newdata <- NULL
  rows <- rows_for(fit, newdata, mget(setdiff(facts, "subjects")))
  newdata <- newdata %||% training_data(fit)
  warn_empty_rows(rows$used, rownames(rows$x), "newdata", "the columns' means")
  means <- expected_cells(fit, rows, threads)
  gaps <- is.na(rows$x)
  transformed <- if (!is.null(fit$terms)) {
    !colnames(gaps) %in% variable_names(formula_inputs(fit))
  }
  stuck <- is.na(fit$column_sigma) & !is.na(rows$source)
  if (any(transformed)) stuck <- stuck | transformed
  warn_unfilled(which(stuck & colSums(gaps) > 0), colnames(gaps))
  gaps[, stuck | is.na(rows$source)] <- FALSE
  at <- which(gaps, arr.ind = TRUE, useNames = FALSE)
  fill_cells(newdata, at[, 1], rows$source[at[, 2]], means[at])
}

warn_unfilled <- function(columns, names) {
  if (length(columns) > 0) {
    caution(
      sprintf("%s cannot be filled.", name_lines("Column", columns, names)),
      "The fit left it out, or sees it only through a transformation in its formula."
    )
  }
}
