#' Fill the gaps in data
#'
#' **A single fill is for looking and predicting, not for testing.** It puts each gap's conditional
#' mean there, and changes nothing else. Such values vary less than real ones and agree too well
#' with the rest, so tests on a filled table find differences that are not there. For any test or
#' interval ask for `draws`, analyse each table, and pool the results.
#'
#' A row with no value gets the columns' means. Gaps stay, with a warning, in a column that the fit
#' left out, or that a formula transformed. With `subjects`, a column that is constant within each
#' subject gets the subject's own value.
#'
#' @section Multiple imputation:
#' The tables are drawn from a richer model than the fit, whatever its rank and noise setting, so
#' they keep what columns share beyond the components. `with()` runs an analysis on each, for
#' `mice::pool()`. A column of a few whole numbers gets its own values, and a gap below a limit
#' stays below it.
#'
#' * Include every column that the analysis uses, its outcome too. Give a design, such as the
#'   conditions to compare, in `covariates`.
#' * The model is linear and normal. Put strongly skewed columns on a log scale. Curves and
#'   interactions are weakened in the drawn values.
#' * Up to 50 columns, or 200 with two rows for each, every covariance is drawn. A wider table keeps
#'   its components, and those further correlations that stand out among all of its pairs. A weak
#'   one is shrunk, so for one planned regression fit a narrower table.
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
#'   columns that had gaps become double. With `draws`, a list of such tables, of class
#'   `hetpca_draws`.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' head(hetpca_impute(fit, bounds = c(0, Inf)))
#'
#' tables <- hetpca_impute(fit, draws = 20, bounds = "observed")
#' models <- with(tables, lm(Ozone ~ Temp))
#' if (requireNamespace("mice", quietly = TRUE)) summary(mice::pool(models))
#'
#' # Test every column of a wide table. The first 30 of 300 proteins differ between conditions.
#' set.seed(1)
#' treated <- rep(0:1, each = 6)
#' proteins <- 25 + outer(treated, rep(c(2, 0), c(30, 270))) + rnorm(3600, sd = 0.5)
#' proteins[sample(3600, 600)] <- NA
#' tables <- hetpca_impute(hetpca(proteins, rank. = 2, covariates = treated), draws = 20)
#'
#' # Rubin's rules, with Barnard and Rubin's degrees of freedom, for all columns at once
#' fits <- lapply(tables, function(table) lm(table ~ treated))
#' effect <- sapply(fits, function(fit) coef(fit)["treated", ])
#' df <- df.residual(fits[[1]])
#' unscaled <- solve(crossprod(model.matrix(fits[[1]])))["treated", "treated"]
#' within <- rowMeans(sapply(fits, function(fit) colSums(resid(fit)^2))) / df * unscaled
#' between <- (1 + 1 / length(fits)) * apply(effect, 1, var)
#' lost <- between / (within + between)
#' df <- 1 / (lost^2 / (length(fits) - 1) + (df + 3) / (df * (df + 1) * (1 - lost)))
#' p <- 2 * pt(-abs(rowMeans(effect)) / sqrt(within + between), df)
#' which(p.adjust(p, "BH") <= 0.05)
#' @export
hetpca_impute <- function(fit, newdata, groups = NULL, threads = getOption("hetpca.threads", 2),
                          draws = NULL, bounds = NULL, seed = 1, se = NULL, limit = NULL,
                          covariates = NULL, depth = NULL) {
  fit <- check_fit(fit)
  threads <- check_threads(threads)
  if (!is.null(draws)) draws <- check_count(draws, "draws")
  if (missing(newdata) || identical(newdata, fit[["data"]])) newdata <- NULL
  if (has_tables(fit)) {
    return(
      fill_tables(fit, newdata, covariates, threads, bounds, groups, draws = draws, seed = seed)
    )
  }
  newdata <- in_fit_terms(newdata, fit)
  whole <- whole_request("Filling", "Fill some rows at a time: `hetpca_impute(fit, x[rows, ])`.")
  rows <- rows_for(fit, newdata, mget(new_row_annotations), threads, whole)
  if (are_genotypes(fit$spec)) bounds <- bounds %||% c(0, 2)
  ranges <- as_bounds(bounds, fit, rows$source, !is.null(newdata))
  outcome <- if (is.null(draws)) "the columns' means" else "draws from the whole population"
  in_time <- fills_in_time(fit, newdata)
  if (!in_time) warn_empty_rows(rows$used, rownames(rows$x), "newdata", outcome)
  at <- fillable_gaps(fit, rows)
  coding <- fit$model[["coding"]]
  own <- subjects_own(rows, at, coding)
  known <- !is.na(own$value)
  rows$x[at[known, , drop = FALSE]] <- own$value[known]
  values <- if (is.null(draws)) {
    expected <- expected_gaps(fit, rows, at, threads)
    cbind(if (length(own$columns) > 0) stats::ave(expected, own$first) else expected)
  } else {
    request <- list(draws = draws, seed = check_seed(seed), shared = own$columns)
    weighted_draws(fit, rows, at, is.null(newdata), request, threads)[own$first, , drop = FALSE]
  }
  if (in_time) {
    free <- which(!at[, 2] %in% own$columns)
    values[free, ] <- with_series_fills(
      values[free, , drop = FALSE], fit, rows, at[free, , drop = FALSE], draws, check_seed(seed),
      threads
    )
  }
  values[known, ] <- own$value[known]
  is_coded <- which(is_category(fit$spec[["family"]]))
  ranges[, is_coded] <- c(-Inf, Inf)
  if (is.null(bounds)) {
    is_free <- !at[, 2] %in% c(is_coded, log_columns(coding))
    tell_negative_fills(values * is_free, at[, 2], fit, rows$x)
  }
  values <- within_bounds(values, ranges, rows, at, identical(bounds, "observed"))
  values <- in_own_units(values, at[, 1], at[, 2], fit, attr(rows$x, "unit"))
  newdata <- newdata %||% training_data(fit)
  tables <- lapply(seq_len(ncol(values)), function(draw) {
    fill_variables(newdata, at, values[, draw], rows$source, coding, new_assay(fit, newdata))
  })
  if (is.null(draws)) tables[[1]] else new_draws(tables, new_assay(fit, newdata))
}

# Rows of weight 0 have no say in the others' draws.
weighted_draws <- function(fit, rows, at, is_training, request, threads) {
  drawn <- drawn_gaps(fit, rows, at, is_training, request, threads)
  counts <- !weightless_rows(rows)[at[, 1]]
  if (!all(counts)) {
    without <- drawn_gaps(fit, without_weightless(rows), at, TRUE, request, threads)
    drawn[counts, ] <- without[counts, ]
  }
  drawn
}

# For each gap in a column that is constant within subjects: the subject's `value` if it has one,
# and the `first` of its gaps there, whose draw they all share. Other gaps are their own first.
subjects_own <- function(rows, at, coding) {
  own <- list(value = rep(NA_real_, nrow(at)), first = seq_len(nrow(at)), columns = integer())
  if (is.null(rows$subjects)) {
    return(own)
  }
  subject <- as.integer(rows$subjects)
  # A factor is constant as a whole, so each of its columns holds the level's number meanwhile.
  label <- factor_labels(coding, ncol(rows$x))
  levels <- split(which(label > 0), label[label > 0])
  for (columns in levels) rows$x[, columns] <- rows$x[, columns, drop = FALSE] %*% columns
  found <- cpp_subject_values(rows$x, replace(subject, is.na(subject), 0L) - 1L)
  own$columns <- found$columns + 1L
  cell <- subject[at[, 1]] + nrow(found$values) * (match(at[, 2], own$columns) - 1)
  own$value <- ifelse(label[at[, 2]] > 0, found$values[cell] == at[, 2], found$values[cell])
  own$first <- ifelse(is.na(cell), own$first, match(cell, cell))
  own
}

# The rows and columns of the gaps that can be filled.
fillable_gaps <- function(fit, rows) {
  gaps <- replace(is.na(rows$x), rows[["unseen"]], FALSE)
  stuck <- is.na(fit$column_sigma) & !is.na(rows$source)
  if (!is.null(fit$terms)) {
    variables <- fit_variables(fit)
    stuck <- stuck | !variables$names[variables$owner] %in% variable_names(formula_inputs(fit))
  }
  warn_unfilled(which(stuck & colSums(gaps) > 0), colnames(gaps))
  gaps[, stuck | is.na(rows$source)] <- FALSE
  which(gaps, arr.ind = TRUE, useNames = FALSE)
}

expected_gaps <- function(fit, rows, at, threads) {
  values <- unname(fit_center(fit)[at[, 2]])
  column <- match(at[, 2], fit$model$columns$active)
  modelled <- rows$used[at[, 1]] & !is.na(column)
  if (!is.null(fit$model$design)) values <- values + covariate_part(fit, rows)[at]
  values <- on_data_scale(fit, values, at[, 2], unscored_offsets(fit, rows)[at[, 1]])
  if (any(modelled)) {
    gaps <- cumsum(rows$used)[at[modelled, 1]] - 1 + (column[modelled] - 1) * sum(rows$used)
    job <- scoring_job(fit, rows, gaps = gaps)
    values[modelled] <- run_core(cpp_fill, job, threads, "Filling")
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
