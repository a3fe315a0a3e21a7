#' Outlying rows and wild cells
#'
#' Outliers pull an ordinary fit towards themselves, and so hide. A fit that is not robust is
#' therefore fitted again with `robust = TRUE`, if it kept its data, and that fit judges the rows.
#'
#' A row's *score distance* is how far out it lies along the components, in robust standard
#' deviations. Its *residual distance* is the root mean square of its residuals, in units of a
#' typical row's noise. Each residual counts up to 5, so that one wild cell does not condemn a long
#' row. A row is an outlier if either distance is beyond what 1 in 1,000 of the training rows would
#' reach, were they normal with their own median and spread.
#'
#' @param fit A result of [hetpca()].
#' @inheritParams predict.hetpca
#' @return A list of data frames, which [autoplot()][plot_outliers] draws.
#'
#'   * `rows`: each `row`'s number, its `name` if it has one, `score_distance`, `residual_distance`
#'     and `outlier`.
#'   * `cells`: the cells that are more likely wild than sound, farthest first. It has their `row`
#'     and `column` numbers, any `row_name` and `column_name`, the `value`, what was `expected`, and
#'     the difference as `z`: in units of the noise, or of half the column's spread if that is more.
#'   * `pairs`, for [genotypes][hetpca_genotypes]: relatives, by `row`, the later `other` one, and
#'     `kinship`. No call is wild there, and new rows have only a score distance.
#' @examples
#' crabs <- MASS::crabs[4:8]
#' crabs$RW[7] <- -999
#' hetpca_outliers(hetpca(crabs, rank. = 2, robust = TRUE))
#' @export
hetpca_outliers <- function(fit, newdata, groups = NULL, se = NULL, limit = NULL, covariates = NULL,
                            threads = getOption("hetpca.threads", 2), depth = NULL) {
  fit <- check_fit(fit)
  threads <- check_threads(threads)
  if (missing(newdata)) newdata <- NULL
  if (are_genotypes(fit$spec)) {
    return(outlying_people(fit, newdata, covariates, threads))
  }
  rows <- rows_for(fit, newdata, mget(new_row_annotations), threads, judging_every_cell())
  warn_empty_rows(rows$used | is.null(newdata), rownames(rows$x), "newdata", "NA distances")
  if (!any(rows$used)) fail("`newdata` has no usable value.")
  outliers_by(robust_version(fit, threads), rows, is.null(newdata), threads)
}

# The `judge` is a fit whose model no wild cell has bent.
outliers_by <- function(judge, rows, are_its_own, threads) {
  found <- judge_rows(judge, rows, threads)
  usual <- usual_distances(judge, if (are_its_own && !any(judge$weights == 0)) found, threads)
  as_outliers(judge, rows, found, usual)
}

as_outliers <- function(judge, rows, found, usual) {
  by_row <- function(values) spread_out(values, which(rows$used), NULL, nrow(rows$x))[, 1]
  table <- list(
    row = seq_len(nrow(rows$x)), name = rownames(rows$x),
    score_distance = by_row(sqrt(colSums(((t(found$scores) - usual$center) / usual$spread)^2))),
    residual_distance = by_row(sqrt(replace(found$mean_square, found$count == 0, 0)))
  )
  cells <- wild_cells(judge, rows, found$cells)
  result <- structure(
    list(rows = list2DF(Filter(Negate(is.null), table)), cells = cells),
    usual = c(usual, list(count = by_row(found$count), columns = ncol(rows$x))),
    class = "hetpca_outliers"
  )
  limits <- distance_limits(result, outlier_level)
  result$rows$outlier <- table$score_distance > limits$score |
    table$residual_distance > limits$residual
  result
}

outlier_level <- 0.001
# A fit that was not robust and kept no data takes this share of the cells to be wild.
assumed_wild_share <- 0.001

robust_version <- function(fit, threads) {
  # A wild count has little say in its column's dispersion, and so cannot hide.
  if (fit$spec$robust || is_all_counts(fit$spec)) {
    return(fit)
  }
  fit$spec$robust <- TRUE
  fit$spec$noise$time <- NULL
  if (is.null(fit[["data"]])) {
    model <- fit$model
    variance <- model$rotation^2 %*% model$theta^2 + model$row_prior[1] * model$column_variance
    fit$model$cells[c("wild_share", "wild_variance")] <- list(assumed_wild_share, variance[, 1] / 4)
    return(fit)
  }
  problem <- training_problem(fit, threads)
  robust <- rough_model(problem, fit$rank, stopping = robust_stopping)
  `[[<-`(fit, "model", new_model(robust$model, robust$row_variance, problem))
}

# Distances are read to two digits.
robust_stopping <- list(converge_tol = 1e-3, max_iter = 100L)

judge_rows <- function(fit, rows, threads) {
  run_core(cpp_outliers, scoring_job(fit, rows), threads, "Judging rows")
}

# The middle and the spread of the training rows' scores, and of the cube roots of their mean
# squares, which are nearly normal (Wilson and Hilferty, 1931). Without the data, the model's.
usual_distances <- function(fit, found, threads) {
  if (is.null(found) && !is.null(fit[["data"]])) {
    found <- judge_rows(fit, fitted_rows(fit), threads)
  }
  if (is.null(found)) {
    sdev <- sqrt(fit$model$theta^2 + fit$model$row_prior[1] * mean(fit$model$column_variance))
    return(list(center = 0, spread = sdev, root = 1, root_spread = 0))
  }
  summarise <- function(summary) vapply(seq_len(fit$rank), \(j) summary(found$scores[, j]), 1)
  # A component that splits the rows in two unequal parts has a small median deviation.
  spread <- pmax(summarise(stats::mad), summarise(stats::sd) / 2, 1e-12)
  root <- found$mean_square^(1 / 3)
  list(
    center = summarise(stats::median), spread = spread, root = stats::median(root, na.rm = TRUE),
    root_spread = stats::mad(root, na.rm = TRUE)
  )
}

# The distances that a usual row passes with chance `level`. One with few values varies more.
distance_limits <- function(outliers, level) {
  usual <- attr(outliers, "usual")
  rank <- length(usual$spread)
  by_chance <- usual$root * sqrt(2 / 9 / pmax(usual$count - rank, 1))
  root <- usual$root + stats::qnorm(level, lower.tail = FALSE) * pmax(usual$root_spread, by_chance)
  list(score = sqrt(stats::qchisq(level, rank, lower.tail = FALSE)), residual = root^1.5)
}

# How many times its limit each row's farther distance is.
outlier_excess <- function(outliers, limits) {
  rows <- outliers$rows
  residual <- rows$residual_distance / limits$residual[rows$row]
  pmax(rows$score_distance / limits$score, residual, na.rm = TRUE)
}

wild_cells <- function(fit, rows, found) {
  found <- found[order(-abs(found[, 4]), found[, 1], found[, 2]), , drop = FALSE]
  row <- which(rows$used)[found[, 1] + 1]
  column <- fit$model$columns$active[found[, 2] + 1]
  shown <- function(values) in_own_units(values, row, column, fit, attr(rows$x, "unit"))
  cells <- list(
    row = unname(row), column = column, row_name = rownames(rows$x)[row],
    column_name = colnames(rows$x)[column], value = shown(rows$x[cbind(row, column)]),
    expected = shown(found[, 3]), z = found[, 4]
  )
  list2DF(Filter(Negate(is.null), cells))
}

#' @export
print.hetpca_outliers <- function(x, ...) {
  outlying <- x$rows[which(x$rows$outlier), names(x$rows) != "outlier"]
  pairs <- x[["pairs"]]
  say(
    counted(nrow(outlying), "outlying row"), " of ", format_number(nrow(x$rows)), ", and ",
    counted(nrow(pairs %||% x$cells), if (is.null(pairs)) "wild cell" else "related pair"), "."
  )
  for (table in Filter(NROW, list(outlying, x$cells, pairs))) {
    cat("\n")
    print_rows(table, most = 12)
  }
  invisible(x)
}

#' @export
plot.hetpca_outliers <- function(x, ...) draw(x, ...)
