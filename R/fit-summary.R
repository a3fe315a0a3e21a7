#' Summarise a fit
#'
#' `summary()` gives each component's share of the variance, and what the fit noticed of the data.
#' `fitted()` rebuilds the data from their scores, and `residuals()` gives the data less that, with
#' `NA` in the gaps. Both are in the data's own units. `logLik()` is that of the observed entries,
#' after any scaling, and without the priors. With `robust`, `limit` or `gaps = "low"` it is only a
#' lower bound, and with the last two it counts the gaps too, so compare only fits of one kind.
#'
#' @param object A result of [hetpca()].
#' @param ... Must be empty.
#' @return For `summary()`, the fit with a matrix `importance`, as from [summary.prcomp()];
#'   `findings`, as from [hetpca_check()]; and `suggested_noise`, which is `NULL` if the setting
#'   looks right. For `fitted()` and `residuals()`, a matrix. For `logLik()`, an object that [AIC()]
#'   accepts.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' summary(fit)
#' head(residuals(fit))
#' logLik(fit)
#' @export
summary.hetpca <- function(object, ...) {
  check_dots(...)
  object <- check_fit(object, "object")
  share <- variance_shares(object)
  importance <- rbind(
    "Standard deviation" = object$sdev[seq_along(share)],
    "Proportion of Variance" = round(share, 5),
    "Cumulative Proportion" = round(cumsum(share), 5)
  )
  colnames(importance) <- colnames(object$rotation)
  findings <- summary_findings(object)
  extra <- list(
    importance = importance, suggested_noise = attr(findings, "suggested_noise"),
    findings = findings[findings$found, c("check", "detail", "advice")]
  )
  structure(c(object, extra), class = c("summary.hetpca", "summary.prcomp"))
}

variance_shares <- function(fit) {
  variance <- (fit$sdev / max(fit$sdev))^2
  variance[seq_len(fit$rank)] / sum(variance)
}

#' @export
print.summary.hetpca <- function(x, digits = 4, ...) {
  print_fit_heading(x)
  if (x$rank > 0) {
    cat("\nImportance of components:\n")
    print(x$importance, digits = digits, ...)
  }
  print_findings(x$findings)
  invisible(x)
}

# Genotypes that were left out are not missing.
missing_share <- function(fit) {
  genome <- fit$details[["genome"]]
  columns <- if (is.null(genome)) nrow(fit$rotation) else sum(genome$variants$is_fitted)
  if (has_tables(fit)) columns <- sum(fit$details$columns$count > 0)
  1 - fit$details$observed / (nrow(fit$x) - sum(fit$weights == 0)) / columns
}

typical_sigma <- function(fit) {
  root_mean_square(fit$row_sigma) * root_mean_square(fit$column_sigma[active_columns(fit)])
}

#' @rdname summary.hetpca
#' @export
fitted.hetpca <- function(object, ...) {
  check_dots(...)
  fit <- check_fit(object, "object")
  coding <- fit$model[["coding"]]
  cells <- fitted_cells(fit)
  if (any(is_category(coding$family))) decode_table(cells, coding) else cells
}

# In the fit's own columns.
fitted_cells <- function(fit) {
  values <- linear_part(fit, training_scores(fit), training_rows(fit))
  values <- on_data_scale(fit, values, col(values), core_offsets(fit[["depth"]]))
  in_own_units(values, row(values), col(values), fit, fit$details[["row_unit"]])
}

# What the scores and the covariates predict. `rows` is read only if there are covariates.
linear_part <- function(fit, scores, rows) reconstruct(fit, scores) + covariate_part(fit, rows)

#' @rdname summary.hetpca
#' @export
residuals.hetpca <- function(object, ...) {
  check_dots(...)
  whole <- whole_request("A residual for every cell", in_parts)
  fit <- check_fit(object, "object")
  cells <- training_source(fit, whole)
  cells[!is.na(attr(cells, "below"))] <- -Inf
  cells <- in_own_units(cells, row(cells), col(cells), fit, attr(cells, "unit"))
  structure(cells - fitted_cells(fit), unseen = NULL, below = NULL, unit = NULL)
}

#' @rdname summary.hetpca
#' @export
logLik.hetpca <- function(object, ...) {
  check_dots(...)
  object <- check_fit(object, "object")
  d <- length(active_columns(object))
  k <- object$rank
  n <- nobs.hetpca(object)
  noise <- object$spec$noise
  row_levels <- switch(noise$rows, group = nlevels(object$groups), row = n, 1)
  covariance <- d * k - k * (k - 1) / 2 + if (noise$columns) d else 1
  # Rows that share one covariance matrix cannot have more parameters for it than it has entries.
  if (row_levels == 1) covariance <- min(covariance, d * (d + 1) / 2)
  structure(
    object$details$log_likelihood,
    df = covariance + row_levels - 1 + (ncol(object$model$mean) - k) * d +
      object$spec$robust + 3 * (object$spec$gaps == "low") +
      sum(!is.na(object[["dispersion"]])) - is_all_counts(object$spec) +
      identical(object$model[["depth"]], "fitted") * (n - 1 - k) +
      sum(pmax(object$model$cells[["threshold_counts"]] - 3, 0)),
    nobs = n, class = "logLik"
  )
}
