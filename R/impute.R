#' Fill the gaps in data
#'
#' Replaces each missing value by its conditional mean under a fit, and changes nothing else.
#'
#' Filled values vary less than real ones, so an analysis that treats them as observed will be too
#' confident. For an analysis, ask for `draws`, run it on each table, and combine the results with
#' `mice::pool()`. Each table draws the fit's parameters, then the scores, and then the noise. The
#' draws are only as right as the model, so fit enough components to hold the relations of interest.
#'
#' A row with no value gets the columns' means. Gaps stay, with a warning, in a column that the fit
#' left out, or that a formula transformed.
#'
#' @param fit A result of [hetpca()].
#' @inheritParams predict.hetpca
#' @param draws The number of tables for multiple imputation, such as 20.
#' @param bounds Filled values are moved into these: a range such as `c(0, Inf)`; one range per
#'   column, as a list or as a matrix with a row or a column for each, which may name only some; or
#'   `"observed"`, for each column's range in the training data. Without it, negative fills in a
#'   column that has no negative value get a message.
#' @param seed Sets the draws. R's own random stream is left alone.
#' @return `newdata`, or the training data, in its own units and container. Integer and logical
#'   columns that had gaps become double. With `draws`, a list of such tables.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' head(hetpca_impute(fit, bounds = c(0, Inf)))
#'
#' tables <- hetpca_impute(fit, draws = 5, bounds = "observed")
#' sapply(tables, function(table) coef(lm(Ozone ~ Temp, table)))
#' @export
hetpca_impute <- function(fit, newdata, groups = NULL, threads = getOption("hetpca.threads", 2),
                          draws = NULL, bounds = NULL, seed = 1, se = NULL, limit = NULL,
                          covariates = NULL) {
  fit <- check_fit(fit)
  threads <- check_threads(threads)
  if (!is.null(draws)) draws <- check_count(draws, "draws")
  if (missing(newdata) || identical(newdata, fit[["data"]])) newdata <- NULL
  whole <- whole_request("Filling", "Fill some rows at a time: `hetpca_impute(fit, x[rows, ])`.")
  rows <- rows_for(fit, newdata, mget(setdiff(facts, "subjects")), threads, whole)
  ranges <- as_bounds(bounds, fit, rows$source, !is.null(newdata))
  outcome <- if (is.null(draws)) "the columns' means" else "draws from the whole population"
  warn_empty_rows(rows$used, rownames(rows$x), "newdata", outcome)
  at <- fillable_gaps(fit, rows)
  own <- subjects_own(rows, at)
  known <- !is.na(own$value)
  rows$x[at[known, , drop = FALSE]] <- own$value[known]
  values <- if (is.null(draws)) {
    cbind(stats::ave(expected_gaps(fit, rows, at, threads), own$first))
  } else {
    request <- list(draws = draws, seed = check_seed(seed), shared = own$columns)
    drawn_gaps(fit, rows, at, is.null(newdata), request, threads)[own$first, , drop = FALSE]
  }
  values[known, ] <- own$value[known]
  if (is.null(bounds)) tell_negative_fills(values, at[, 2], fit, rows$x)
  values <- within_bounds(values, ranges, rows, at, identical(bounds, "observed"))
  newdata <- newdata %||% training_data(fit)
  tables <- lapply(seq_len(ncol(values)), function(draw) {
    fill_cells(newdata, at[, 1], rows$source[at[, 2]], values[, draw], new_assay(fit, newdata))
  })
  if (is.null(draws)) tables[[1]] else structure(tables, class = c("hetpca_draws", "list"))
}

# For each gap in a column that is constant within subjects: the subject's `value` if it has one,
# and the `first` of its gaps there, whose draw they all share. Other gaps are their own first.
subjects_own <- function(rows, at) {
  own <- list(value = rep(NA_real_, nrow(at)), first = seq_len(nrow(at)), columns = integer())
  if (is.null(rows$subjects)) {
    return(own)
  }
  subject <- as.integer(rows$subjects)
  found <- cpp_subject_values(rows$x, replace(subject, is.na(subject), 0L) - 1L)
  own$columns <- found$columns + 1L
  cell <- subject[at[, 1]] + nrow(found$values) * (match(at[, 2], own$columns) - 1)
  own$value <- found$values[cell]
  own$first <- ifelse(is.na(cell), own$first, match(cell, cell))
  own
}

# The rows and columns of the gaps that can be filled.
fillable_gaps <- function(fit, rows) {
  gaps <- is.na(rows$x)
  stuck <- is.na(fit$column_sigma) & !is.na(rows$source)
  if (!is.null(fit$terms)) stuck <- stuck | !colnames(gaps) %in% variable_names(formula_inputs(fit))
  warn_unfilled(which(stuck & colSums(gaps) > 0), colnames(gaps))
  gaps[, stuck | is.na(rows$source)] <- FALSE
  which(gaps, arr.ind = TRUE, useNames = FALSE)
}

expected_gaps <- function(fit, rows, at, threads) {
  values <- unname(fit_center(fit)[at[, 2]])
  column <- match(at[, 2], fit$model$columns$active)
  modelled <- rows$used[at[, 1]] & !is.na(column)
  if (!is.null(fit$model$design)) values <- values + covariate_part(fit, rows)[at]
  if (any(modelled)) {
    gaps <- cumsum(rows$used)[at[modelled, 1]] - 1 + (column[modelled] - 1) * sum(rows$used)
    values[modelled] <- run_core(cpp_fill, scoring_job(fit, rows, gaps = gaps), threads, "Filling")
  }
  values
}

warn_unfilled <- function(columns, names) {
  if (length(columns) > 0) {
    caution(
      sprintf("%s cannot be filled.", name_lines("Column", columns, names)),
      "The fit left it out, or sees it only through a transformation in its formula."
    )
  }
}
