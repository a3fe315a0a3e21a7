# The methods that prcomp() has in base graphics.

#' @rdname autoplot.hetpca
#' @export
plot.hetpca <- function(x, type = "barplot", ...) {
  if (isTRUE(type %in% fit_plot_types)) {
    draw(x, type, ...)
  } else {
    screeplot.hetpca(x, type = type, ...)
  }
}

#' @rdname autoplot.hetpca
#' @importFrom stats screeplot
#' @export
screeplot.hetpca <- function(x, npcs = NULL, type = "barplot", main = NULL, ...) {
  fit <- unrotated(check_fit(x, "x"))
  if (fit$details$measured == 0) check_has_components(fit)
  shown <- scree_places(fit, if (!is.null(npcs)) check_count(npcs, "npcs"))
  variances <- list(sdev = rlang::set_names(fit$sdev[shown], component_names(length(shown))))
  settings <- list(ylim = c(0, fit$sdev[1]^2))
  if (identical(type, "barplot")) settings$col <- ifelse(shown <= fit$rank, "grey", "white")
  settings <- utils::modifyList(settings, list(...))
  do.call(screeplot, c(list(variances, length(shown), type = type, main = main), settings))
  graphics::abline(h = noise_floor(fit), lty = "dashed")
  graphics::legend("topright", "Noise", lty = "dashed", bty = "n")
  invisible()
}

#' @rdname autoplot.hetpca
#' @importFrom stats biplot
#' @export
biplot.hetpca <- function(x, choices = 1:2, ...) {
  fit <- check_fit(x, "x")
  check_has_components(fit)
  if (fit$rank == 1) {
    if (!missing(choices)) check_numbers(choices, "choices", 1, 1, whole = TRUE)
    return(draw(fit, "biplot", ...))
  }
  choices <- check_numbers(choices, "choices", 1, fit$rank, whole = TRUE)
  # Columns with no loading have no arrow.
  rownames(fit$rotation) <- line_names(fit$rotation)
  plain <- list(sdev = fit$sdev, x = training_scores(fit))
  plain$rotation <- fit$rotation[active_columns(fit), , drop = FALSE]
  biplot(structure(plain, class = "prcomp"), choices = choices, ...)
}
