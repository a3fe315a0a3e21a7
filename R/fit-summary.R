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

#' @export
print.hetpca <- function(x, ...) {
  print_fit_heading(check_fit(x, "x"))
  if (x$rank == 0) {
    return(invisible(x))
  }
  shown <- utils::head(x$loadings, if (nrow(x$rotation) > 12) 6 else 12)
  cat("\n")
  print(
    rbind(
      "Standard deviation" = format_number(x$sdev[seq_len(x$rank)]),
      "Share of variance" = rlang::set_names(format_percent(variance_shares(x)), colnames(shown))
    ),
    quote = FALSE, right = TRUE
  )
  cat(sprintf("\nLoadings%s:\n", if (nrow(shown) < nrow(x$rotation)) " (first 6 columns)" else ""))
  print(round(shown, 3))
  invisible(x)
}

print_fit_heading <- function(fit) {
  say(sprintf(
    "PCA of %s by %s, %s missing: %s", counted(nrow(fit$x), "row"),
    counted(length(fit$family), "column"), format_percent(missing_share(fit)),
    if (fit$rank == 0) "no component above the noise" else counted(fit$rank, "component")
  ))
  spread <- function(sigma) {
    paste(format_number(range(sigma[sigma > 0], na.rm = TRUE)), collapse = " to ")
  }
  kind <- if (has_latent_columns(fit$spec)) "latent" else fit$noise[1]
  noise <- switch(kind,
    latent = paste(spread(fit$column_sigma * root_mean_square(fit$row_sigma)), "by column"),
    equal = paste(format_number(typical_sigma(fit)), "throughout"),
    column = paste(spread(fit$column_sigma), "by column"),
    paste0(
      spread(fit$row_sigma), " by ", fit$noise[1],
      if ("column" %in% fit$noise) paste0(", times ", spread(fit$column_sigma), " by column")
    )
  )
  if (!is_all_counts(fit$spec)) say("Noise standard deviation: ", noise)
  for (line in describe_cells(fit)) say(line)
  if (!fit$converged) say("The fit did not converge.")
}

describe_cells <- function(fit) {
  model <- fit$model
  known <- c(names(model$by_column), model$per_cell)
  curve <- model$cells
  c(
    describe_families(fit), describe_counts(fit),
    if (!is.null(fit$weights)) {
      sprintf("Weighted, the rows count for %s.", format_number(round(fit$details$effective_rows)))
    },
    if (!is.null(fit[["rotated"]])) {
      sprintf("The components are rotated by %s.", fit$rotated$method)
    },
    if ("se" %in% known) "Known errors add to that noise.",
    if ("limit" %in% known) "Gaps lie below their detection limits.",
    if (fit$spec$gaps == "low") describe_curve(curve),
    if (fit$spec$robust) {
      share <- format_percent(round(curve$wild_share, 3))
      sprintf("Wild cells lose their weight: about %s of the values.", share)
    },
    if (!is.null(model$design)) {
      paste0("Covariates: ", enumerate(as_text(names(model$design$levels))), ".")
    },
    if (!is.null(fit[["subjects"]])) {
      paste0("The rows come from ", counted(nlevels(fit$subjects), "subject"), ".")
    }
  )
}

# Below this slope, the chance of being seen barely changes over the range of the values.
least_slope <- 0.05

describe_curve <- function(curve) {
  if (curve$slope < least_slope) {
    return("Low values are missing no more often than others.")
  }
  width <- curve$width / curve$slope
  sprintf(
    "Low values are missing more often: half are seen at %s, and the curve's width is %s.",
    format_number(curve$center - curve$mean_level * width), format_number(width)
  )
}

missing_share <- function(fit) 1 - fit$details$observed / nrow(fit$x) / nrow(fit$rotation)

typical_sigma <- function(fit) {
  root_mean_square(fit$row_sigma) * root_mean_square(fit$column_sigma[active_columns(fit)])
}

#' @rdname summary.hetpca
#' @export
fitted.hetpca <- function(object, ...) {
  check_dots(...)
  fit <- check_fit(object, "object")
  coding <- fit$model[["coding"]]
  if (is.null(coding)) fitted_cells(fit) else decode_table(fitted_cells(fit), coding)
}

# In the fit's own columns.
fitted_cells <- function(fit) {
  values <- linear_part(fit, training_scores(fit), training_rows(fit))
  on_data_scale(fit, values, col(values), core_offsets(fit[["depth"]]))
}

# What the scores and the covariates predict. `rows` is read only if there are covariates.
linear_part <- function(fit, scores, rows) reconstruct(fit, scores) + covariate_part(fit, rows)

#' @rdname summary.hetpca
#' @export
residuals.hetpca <- function(object, ...) {
  check_dots(...)
  whole <- whole_request("A residual for every cell", in_parts)
  fit <- check_fit(object, "object")
  structure(training_source(fit, whole) - fitted_cells(fit), unseen = NULL)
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
