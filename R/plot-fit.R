#' Plot a fit
#'
#' `autoplot()` gives a ggplot. [biplot()], [screeplot()] and `plot()` draw as they do for
#' [prcomp()], and `plot()` also takes `autoplot()`'s types.
#'
#' factoextra's plots work too. As for `prcomp(rank. = )`, ask them only for components that were
#' fitted. They do not expect `NA` loadings or scores, so remove empty columns and rows first.
#'
#' @param object A result of [hetpca()].
#' @param type `"scores"`, `"loadings"`, `"scree"` (the fitted components and the noise level),
#'   `"noise"` (its level by row and column) or `"convergence"`. For `screeplot()`, `"barplot"` or
#'   `"lines"`.
#' @param data A table with one row per score, that holds `colour` and `shape`. The default is the
#'   training data. Rows are matched by name, as in [augment()][tidy.hetpca].
#' @param colour,color,shape Names of columns of `data`, or one fixed colour or shape. By default,
#'   scores are coloured by the fit's groups.
#' @param x,y The components on the axes of a score plot. For the other methods, `x` is the fit.
#' @param label Whether to write the rows' names in place of points.
#' @param loadings Whether to add an arrow for each variable, or for the 20 longest.
#' @param loadings.label Whether to name the arrows.
#' @param choices The two components of a biplot.
#' @param npcs The number of components to show.
#' @param main A title.
#' @param ... For `autoplot()` it must be empty. Otherwise, passed on to base graphics.
#' @return For `autoplot()`, a ggplot.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' autoplot(fit, data = airquality, colour = "Month", loadings = TRUE)
#' autoplot(fit, type = "loadings")
#' screeplot(fit)
#' @export
autoplot.hetpca <- function(object, type = "scores", data = NULL, colour = color, shape = NULL,
                            x = 1, y = 2, label = FALSE, loadings = FALSE, ..., color = NULL,
                            loadings.label = TRUE) { # nolint: object_name_linter.
  check_dots(...)
  # ggfortify takes the data in second place.
  if (length(dim(type)) == 2 && is.null(data)) {
    data <- type
    type <- "scores"
  }
  check_choice(type, "type", fit_plot_types)
  if (check_flag(loadings, "loadings")) check_flag(loadings.label, "loadings.label")
  if (type %in% c("scores", "loadings")) check_has_components(object)
  switch(type,
    scores = plot_scores(object, data, colour, shape, x, y, label, loadings, loadings.label),
    loadings = plot_loadings(object),
    scree = plot_scree(object),
    noise = plot_noise(object),
    convergence = plot_convergence(object)
  )
}

fit_plot_types <- c("scores", "loadings", "scree", "noise", "convergence")

# As ggfortify writes them.
component_labels <- function(fit) {
  sprintf("%s (%s%%)", colnames(fit$rotation), round(100 * variance_shares(fit), 2))
}

line_names <- function(values) as_text(rownames(values) %||% seq_len(nrow(values)))

plot_loadings <- function(fit) {
  d <- nrow(fit$rotation)
  table <- stats::na.omit(data.frame(
    position = seq_len(d), loading = as.vector(fit$rotation),
    component = in_order(rep(component_labels(fit), each = d))
  ))
  plot <- base_plot(table, aes(.data$position, .data$loading)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::labs(y = "Loading")
  panels <- ggplot2::vars(.data$component)
  if (d > 40) {
    return(plot + list(
      ggplot2::facet_wrap(panels, ncol = ceiling(fit$rank / 5)),
      ggplot2::geom_linerange(aes(ymin = 0, ymax = .data$loading), colour = safe_colours[["blue"]]),
      ggplot2::labs(x = "Column")
    ))
  }
  plot + ggplot2::geom_col(fill = safe_colours[["blue"]], orientation = "x") +
    ggplot2::scale_x_reverse(breaks = seq_len(d), labels = line_names(fit$rotation)) +
    ggplot2::scale_y_continuous(n.breaks = 4) +
    ggplot2::labs(x = NULL) +
    ggplot2::facet_wrap(panels, ncol = min(fit$rank, 5)) +
    ggplot2::coord_flip()
}

plot_scree <- function(fit) {
  table <- data.frame(
    component = seq_len(fit$rank), variance = fit$sdev[seq_len(fit$rank)]^2,
    share = format_percent(variance_shares(fit))[seq_len(fit$rank)]
  )
  base_plot(table, aes(.data$component, .data$variance)) +
    ggplot2::geom_col(fill = safe_colours[["blue"]], width = 0.7) +
    (if (fit$rank <= 12) ggplot2::geom_text(aes(label = .data$share), vjust = -0.4, size = 3.5)) +
    ggplot2::geom_hline(
      yintercept = typical_sigma(fit)^2, colour = safe_colours[["red"]], linetype = "dashed"
    ) +
    component_axis(max(1, fit$rank)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0, 0.1))) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(y = "Variance", caption = "Dashed line: the average variance of the noise.")
}

# Each line's noise is shown at the typical level of the lines that cross it.
plot_noise <- function(fit) {
  side <- function(name, sigma) {
    sigma <- unname(replace(sigma, sigma == 0, NA))
    level <- sigma / root_mean_square(sigma) * typical_sigma(fit)
    data.frame(side = name, position = seq_along(level), level = level)
  }
  rows <- side("Rows", fit$row_sigma)
  rows$group <- factor(as_text(fit$groups %||% "All"), as_text(levels(fit$groups) %||% "All"))
  columns <- if ("column" %in% fit$noise) side("Columns", fit$column_sigma)
  if (identical(fit$noise, "column")) rows <- rows[0, ]
  base_plot(stats::na.omit(rows), aes(.data$position, .data$level)) +
    ggplot2::geom_point(aes(colour = .data$group), size = 1.2) +
    (if (!is.null(columns)) ggplot2::geom_point(data = stats::na.omit(columns), size = 1.2)) +
    ggplot2::facet_wrap(ggplot2::vars(.data$side), scales = "free_x") +
    colour_scale(rows$group, "Group") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(x = "Position in the data", y = "Noise standard deviation")
}

plot_convergence <- function(fit) {
  table <- data.frame(iteration = seq_along(fit$objective), objective = fit$objective)
  base_plot(table, aes(.data$iteration, .data$objective)) +
    (if (nrow(table) > 1) ggplot2::geom_line(colour = safe_colours[["blue"]])) +
    ggplot2::geom_point(colour = safe_colours[["blue"]]) +
    ggplot2::scale_x_continuous(breaks = unique(round(pretty(table$iteration)))) +
    ggplot2::labs(
      x = "Iteration", y = "Log-likelihood, plus any prior",
      caption = if (fit$converged) "The fit converged." else "The fit did not converge."
    )
}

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
screeplot.hetpca <- function(x, npcs = x$rank, type = "barplot", main = NULL, ...) {
  check_has_components(x)
  variances <- list(sdev = x$sdev[seq_len(min(check_count(npcs, "npcs"), x$rank))])
  names(variances$sdev) <- component_names(length(variances$sdev))
  settings <- utils::modifyList(list(ylim = c(0, x$sdev[1]^2)), list(...))
  do.call(screeplot, c(list(variances, type = type, main = main), settings))
  graphics::abline(h = typical_sigma(x)^2, lty = "dashed")
  graphics::legend("topright", "Noise", lty = "dashed", bty = "n")
  invisible()
}

#' @rdname autoplot.hetpca
#' @importFrom stats biplot
#' @export
biplot.hetpca <- function(x, choices = 1:2, ...) {
  if (x$rank < 2) fail(sprintf("A biplot needs 2 components, but the fit has %d.", x$rank))
  choices <- check_numbers(choices, "choices", 1, x$rank, whole = TRUE)
  # Columns with no loading have no arrow.
  rownames(x$rotation) <- line_names(x$rotation)
  plain <- list(sdev = x$sdev, x = training_scores(x))
  plain$rotation <- x$rotation[active_columns(x), , drop = FALSE]
  biplot(structure(plain, class = "prcomp"), choices = choices, ...)
}
