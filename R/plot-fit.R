#' Plot a fit
#'
#' `autoplot()` gives a ggplot. It hides ggfortify's method for `prcomp`, so it takes that method's
#' common arguments. [biplot()], [screeplot()] and `plot()` draw in base graphics as they do for
#' [prcomp()], and `plot()` also takes `autoplot()`'s types.
#'
#' | `type` | What is drawn |
#' |---|---|
#' | `"scores"` | The rows on two components. A single component is drawn against the row number. |
#' | `"biplot"` | The same, with an arrow for each column, or for each axis's leading ones. |
#' | `"loadings"` | Bars for up to 40 columns, and beyond that for each component's leading ones. |
#' | `"series"` | The scores against [time][hetpca_time], for the first six or for `components`. |
#' | `"blocks"` | Each component's share of each of [several tables][hetpca_tables]. |
#' | `"scree"` | The variance of the fitted components and of the next ones, and the noise level. |
#' | `"noise"` | The noise level by row and column. |
#' | `"detection"` | How often each column is seen, and the curve fitted under `gaps = "low"`. |
#' | `"outliers"`, `"cells"` | The [outlier map and the wild cells][plot_outliers]. |
#' | `"convergence"` | The objective at each iteration. |
#'
#' A biplot draws `supplementary` numbers as dashed arrows, and their levels as open triangles.
#'
#' The loadings of more than 40 columns are drawn as curves if the columns have no names, or if the
#' names are a grid of numbers such as wavelengths: `900`, `900 nm` or `X900`.
#'
#' @param object A result of [hetpca()] or [hetpca_rotate()].
#' @param type See below. For `screeplot()`, `"barplot"` or `"lines"`.
#' @param data A table with one row per score, that holds `colour`, `shape` and `size`. The default
#'   is the training data. Rows are matched by name, as in [augment()][tidy.hetpca].
#' @param colour,color,shape,size Each is the name of a column of `data`, a vector with one value
#'   per row, or one fixed colour, shape or size. By default, scores are coloured by the fit's
#'   groups.
#' @param x,y The components on the axes of a score plot. For the other methods, `x` is the fit.
#' @param label Whether to write the rows' names in place of points.
#' @param label.repel Whether to write those names beside the points, clear of each other.
#' @param loadings Whether to add a biplot's arrows. They share one scale, chosen to fill the plot.
#' @param loadings.label,loadings.label.repel Whether to name the arrows, and whether to keep those
#'   names clear of each other.
#' @param label.size,loadings.label.size The size of the rows' and the arrows' names.
#' @param loadings.colour,loadings.label.colour The colour of the arrows and of their names.
#' @param alpha The points' opacity.
#' @param frame Whether to outline each colour's rows. An ellipse needs 4 rows.
#' @param frame.type `"convex"` for hulls, `"euclid"` for circles, or the ellipses `"norm"` or `"t"`
#'   of [ggplot2::stat_ellipse()]. Giving it turns `frame` on.
#' @param frame.level The share of a group's rows that its ellipse or circle should hold.
#' @param scale From 0 to 1. Scores are divided by `(sdev * sqrt(n))^scale`, as in
#'   [biplot.prcomp()]. ggfortify's default is 1.
#' @param se Whether to draw 90% intervals: of the scores, from [predict.hetpca()], or of the
#'   loadings, from [hetpca_loadings()].
#' @param reliability The fit's [hetpca_reliability()], to add each component's recovery and
#'   verdict to its title.
#' @param top How many leading columns to draw, as bars or arrows.
#' @param components Which components' loadings to draw. The default is all.
#' @param choices The two components of a biplot. A fit with one gets `autoplot()`'s biplot.
#' @param npcs The number of components to show. The default goes up to 10 beyond the fit.
#' @param main A title.
#' @param ... For `autoplot()` it must be empty. Otherwise, passed on to base graphics, or to
#'   `autoplot()` where that draws the plot.
#' @return For `autoplot()`, a ggplot.
#' @seealso [as_factoextra()] for factoextra's plots.
#' @examples
#' fit <- hetpca(iris[1:4], rank. = 2, scale. = TRUE)
#' autoplot(fit, colour = iris$Species, frame.type = "norm", reliability = hetpca_reliability(fit))
#' autoplot(fit, "biplot", data = iris, colour = "Species")
#' autoplot(fit, "loadings", se = TRUE)
#' screeplot(fit)
#' @export
# nolint start: object_name_linter.
autoplot.hetpca <- function(object, type = "scores", data = NULL, colour = color, shape = NULL,
                            x = 1, y = 2, label = FALSE, loadings = FALSE, ..., color = NULL,
                            size = NULL, alpha = NULL, frame = !is.null(frame.type),
                            frame.type = NULL, frame.level = 0.95, scale = 0, se = FALSE,
                            reliability = NULL, top = NULL, label.size = 3, label.repel = FALSE,
                            loadings.label = TRUE, loadings.label.size = 3.2,
                            loadings.colour = "grey15", loadings.label.colour = loadings.colour,
                            loadings.label.repel = TRUE, main = NULL, components = NULL) {
  # nolint end
  check_dots(...)
  fit <- check_fit(object, "object")
  # ggfortify takes the data in second place.
  if (length(dim(type)) == 2 && is.null(data)) {
    data <- type
    type <- "scores"
  }
  check_choice(type, "type", fit_plot_types)
  if (type %in% c("scores", "biplot", "loadings", "series", "blocks")) check_has_components(fit)
  check_flag(se, "se")
  titles <- component_labels(fit, reliability)
  arrows <- if (check_flag(loadings, "loadings") || type == "biplot") {
    arrow_style(fit, top, loadings.colour, arrow_name_style(
      loadings.label, loadings.label.size, loadings.label.colour, loadings.label.repel
    ))
  }
  plot <- switch(type,
    scores = ,
    biplot = plot_scores(
      fit, score_view(fit, x, y, scale, titles), se,
      row_styles(fit, data, list(colour = colour, shape = shape, size = size), alpha),
      name_style(check_flag(label, "label") || isFALSE(shape), label.size, label.repel),
      frame_style(frame, frame.type, frame.level), arrows
    ),
    loadings = plot_fit_loadings(fit, titles, top, se, components),
    series = plot_series(fit, titles, components),
    blocks = plot_blocks(fit),
    scree = plot_scree(fit),
    noise = plot_noise(fit),
    detection = plot_detection(fit),
    outliers = autoplot(hetpca_outliers(fit), "rows"),
    cells = autoplot(hetpca_outliers(fit), "cells"),
    convergence = plot_convergence(fit)
  )
  plot + if (!is.null(main)) ggplot2::labs(title = main)
}

fit_plot_types <- c(
  "scores", "biplot", "loadings", "series", "scree", "noise", "detection", "outliers", "cells",
  "convergence", "blocks"
)

# As ggfortify writes them.
component_labels <- function(fit, reliability = NULL) {
  labels <- sprintf(
    "%s%s (%s%%)", if (is_rotated(fit)) "Rotated " else "", colnames(fit$rotation),
    round(100 * variance_shares(fit), 2)
  )
  # The joined tables' variance would be mostly the widest one's.
  if (has_tables(fit)) labels <- sub(" [(].*", "", labels)
  if (is.null(reliability)) {
    return(labels)
  }
  is_fits <- inherits(reliability, "hetpca_reliability") && is_whole(reliability) &&
    identical(as.integer(reliability$component), seq_len(fit$rank))
  if (!is_fits) {
    fail("`reliability` must be the whole result of `hetpca_reliability()` on this fit.")
  }
  # Ancestry is in the scores.
  if (are_genotypes(fit$spec)) {
    return(sprintf("%s\nscore recovery %s", labels, format_recovery(reliability$score_recovery)))
  }
  sprintf(
    "%s\nrecovery %s, %s%s", labels, format_recovery(reliability$recovery), reliability$verdict,
    ifelse(reliability[["borderline"]] %||% FALSE, " (borderline)", "")
  )
}

line_names <- function(values) as_text(rownames(values) %||% seq_len(nrow(values)))
