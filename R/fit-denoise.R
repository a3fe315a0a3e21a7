#' The table without its noise
#'
#' Estimates every cell's noise-free value, in the gaps too. [fitted()][summary.hetpca] projects the
#' rows on the axes, and so keeps all the noise that lies along them. This shrinks each score by how
#' noisy its row is, and by how much of its axis is noise. The gain is largest for weak components,
#' noisy rows and wide tables.
#'
#' Whatever lies outside the fit's components counts as noise, so choose the rank with
#' [hetpca_rank()]. A component too many does little harm, as it is shrunk to almost nothing. Give
#' `noise` or `groups` to [hetpca()] if the noise is unequal. The columns' means and the covariates'
#' effects are kept whole. A rotation changes nothing.
#'
#' Denoised values vary less than the truth, and agree perfectly with each other. Use them to look
#' and to predict, and not in tests. The shrinkage is asymptotic, and takes the noise to be
#' independent between cells: see `vignette("methods")`.
#'
#' @section New rows:
#' A training row's noise helped to make the axes, so it is shrunk more than a new row with the same
#' score. A row of `newdata` that gets exactly a training row's scores is taken to be that row. So
#' when you pass training rows, pass their `groups`, `se` and `limit` too.
#'
#' @inheritParams hetpca_impute
#' @inheritParams predict.hetpca
#' @return `newdata`, or the training data, in its own units and container, with every fitted column
#'   replaced. Integer and logical columns become double, and ordinal and nominal ones hold levels.
#'   A sparse or file-backed matrix becomes an ordinary one. A row with no value gets the columns'
#'   means. A column that the fit left out, or that a formula transformed, stays as it is, with a
#'   warning.
#' @references Gavish, M. and Donoho, D. L. (2017). Optimal shrinkage of singular values. *IEEE
#'   Transactions on Information Theory*, 63, 2137-2152.
#' @seealso [hetpca_impute()], which changes only the gaps.
#' @examples
#' set.seed(1)
#' signal <- outer(rnorm(60), rnorm(300, sd = 0.15))
#' fit <- hetpca(signal + rnorm(60 * 300), rank. = 1, center = FALSE)
#' mean((fitted(fit) - signal)^2)
#' mean((hetpca_denoise(fit) - signal)^2)
#'
#' fit <- hetpca(airquality[1:100, 1:4], rank. = 2, scale. = TRUE)
#' hetpca_denoise(fit, airquality[101:104, ])
#' @export
hetpca_denoise <- function(fit, newdata, groups = NULL, se = NULL, limit = NULL, covariates = NULL,
                           depth = NULL, threads = getOption("hetpca.threads", 2)) {
  fit <- check_fit(fit)
  threads <- check_threads(threads)
  if (missing(newdata) || identical(newdata, fit[["data"]])) newdata <- NULL
  if (has_tables(fit)) {
    denoise <- function(joined, values, covariates) {
      hetpca_denoise(joined, values, groups, covariates = covariates, threads = threads)
    }
    return(write_to_tables(fit, newdata, covariates, threads, denoise, everywhere = TRUE))
  }
  newdata <- in_fit_terms(newdata, fit)
  whole <- whole_request("Denoising", "Take some rows at a time: `hetpca_denoise(fit, x[rows, ])`.")
  rows <- rows_for(fit, newdata, mget(new_row_annotations), threads, whole)
  warn_empty_rows(rows$used, rownames(rows$x), "newdata", "the columns' means")
  at <- replaceable_cells(fit, rows)
  place <- if (is.null(newdata)) seq_len(nrow(rows$x)) else training_places(fit, rows, threads)
  pull <- replace(training_pulls(fit)[place], is.na(place), 0)
  values <- linear_part(fit, shrunken_scores(fit, rows, pull, threads), rows)
  values <- on_data_scale(fit, values, col(values), matching_offsets(fit, rows, values))
  newdata <- newdata %||% training_data(fit)
  values <- in_own_units(values[at], at[, 1], at[, 2], fit, attr(rows$x, "unit"))
  replace_cells(newdata, at, values, rows$source, fit)
}

# A row pulls the axes in proportion to its weight, and the theory counts effective rows.
training_pulls <- function(fit) {
  if (is.null(fit$weights)) {
    return(rep(1, nrow(training_scores(fit))))
  }
  weights <- replace(fit$weights / max(fit$weights), is.na(fit$row_sigma), 0)
  weights * sum(weights) / sum(weights^2)
}

# Scores within this share of the typical one are the same. Plain cells repeat theirs to rounding,
# and others to the tolerance at which their weights stop changing.
same_scores <- c(plain = 1e-9, weighed = 2e-5)

# The training row that each of `rows` is, or NA.
training_places <- function(fit, rows, threads) {
  known <- training_scores(fit)
  if (fit$rank == 0) {
    return(rep(NA_integer_, nrow(rows$x)))
  }
  scores <- score_rows(fit, rows, threads)$fit
  sorted <- order(known[, 1], na.last = NA)
  first <- known[sorted, 1]
  nearest <- sorted[findInterval(scores[, 1], first[-1] - diff(first) / 2) + 1]
  kind <- if (length(fit$model$cells) > 0) "weighed" else "plain"
  differs <- abs(scores - known[nearest, , drop = FALSE]) > same_scores[[kind]] * fit$sdev[1]
  replace(nearest, which(rowSums(differs) > 0), NA)
}

# The rows and columns of the cells to write: those of every column in which a gap could be filled.
# A level that the fit has not seen stays.
replaceable_cells <- function(fit, rows) {
  gaps <- list(x = matrix(NA, 1, ncol(rows$x)), source = rows$source)
  columns <- suppressWarnings(fillable_gaps(fit, gaps))[, 2]
  stuck <- setdiff(seq_len(ncol(rows$x)), c(columns, which(rows[["absent"]] %||% FALSE)))
  if (length(stuck) > 0) {
    (if (length(columns) == 0) fail else caution)(
      sprintf("%s cannot be denoised.", name_lines("Column", stuck, colnames(rows$x))),
      "The fit left it out, or sees it only through a formula's transformation: see `fitted()`."
    )
  }
  written <- matrix(FALSE, nrow(rows$x), ncol(rows$x))
  written[, columns] <- TRUE
  which(replace(written, rows[["unseen"]], FALSE), arr.ind = TRUE, useNames = FALSE)
}

# A table whose every cell is written has no use for sparse storage.
dense_holder <- function(data, assay) {
  dense <- function(x) {
    if (is.null(dim(x)) || storage_of(x) == "memory") x else as_base_table(x, "newdata")
  }
  if (is.null(assay)) dense(data) else with_assay(data, assay, dense(assay_of(data, assay)))
}

replace_cells <- function(data, at, values, source, fit) {
  assay <- new_assay(fit, data)
  out <- fill_variables(dense_holder(data, assay), at, values, source, fit$model[["coding"]], assay)
  if (inherits(data, "hetpca_cells")) {
    out <- listed_cells(c(row(out)), c(col(out)), c(out), dim(data), dimnames(data))
  }
  out
}
