#' Plot outlying rows and wild cells
#'
#' The outlier map has each row's two distances, and their cut-offs. A row far to the right is an
#' extreme case of the usual pattern. One far up does not follow that pattern. The map of wild cells
#' shows where in the table they lie, so that a faulty row or column stands out. Each plot names its
#' ten farthest. `plot()` draws the same plots.
#'
#' @param object A result of [hetpca_outliers()].
#' @param type `"rows"` or `"cells"`.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' crabs <- MASS::crabs[4:8]
#' crabs$CL[50] <- 471
#' outliers <- hetpca_outliers(hetpca(crabs, rank. = 2, robust = TRUE))
#' autoplot(outliers)
#' autoplot(outliers, type = "cells")
#' @name plot_outliers
#' @export
autoplot.hetpca_outliers <- function(object, type = "rows", ...) {
  check_dots(...)
  switch(check_choice(type, "type", c("rows", "cells")),
    rows = plot_outlier_map(object),
    cells = plot_wild_cells(object)
  )
}

# More names than this would hide the points.
most_outliers_named <- 10

plot_outlier_map <- function(outliers) {
  rows <- outliers$rows
  limits <- distance_limits(outliers, outlier_level)
  residual_limit <- stats::median(limits$residual, na.rm = TRUE)
  kinds <- c("Usual", "Outlier")
  table <- data.frame(
    x = rows$score_distance, y = rows$residual_distance,
    name = as_text(rows[["name"]] %||% rows$row), kind = factor(kinds[1 + rows$outlier], kinds)
  )
  excess <- outlier_excess(outliers, limits)
  farthest <- utils::head(intersect(order(-excess), which(rows$outlier)), most_outliers_named)
  base_plot(table[!is.na(table$y), ], aes(.data$x, .data$y)) +
    ggplot2::geom_vline(xintercept = limits$score, linetype = "dashed", colour = "grey40") +
    ggplot2::geom_hline(yintercept = residual_limit, linetype = "dashed", colour = "grey40") +
    graded_points(
      "kind", kinds, c("blue", "red"), c(16, 17),
      size = 1.5, alpha = point_alpha(nrow(table))
    ) +
    repelled_names(table[farthest, ]) +
    ggplot2::expand_limits(x = 0, y = 0) +
    ggplot2::labs(x = "Score distance", y = "Residual distance", caption = caption(
      "Dashed lines: the cut-offs.",
      if (any(limits$residual > residual_limit, na.rm = TRUE)) {
        "Rows with more gaps have a higher one."
      }
    ))
}

plot_wild_cells <- function(outliers) {
  cells <- outliers$cells
  count <- attr(outliers, "usual")$columns
  sides <- c("Too high", "Too low")
  table <- data.frame(
    x = cells$column, y = cells$row, distance = abs(cells$z),
    side = factor(sides[1 + (cells$z < 0)], sides),
    row = as_text(cells[["row_name"]] %||% cells$row),
    column = as_text(cells[["column_name"]] %||% cells$column)
  )
  place <- if (count > most_bars) sprintf("%s, %s", table$row, table$column) else table$row
  table$name <- sprintf("%s: %s", place, format_number(cells$value))
  plot <- base_plot(table, aes(.data$x, .data$y)) +
    wild_column_axis(table, count) +
    ggplot2::scale_y_reverse(limits = c(nrow(outliers$rows), 1), breaks = whole_breaks) +
    ggplot2::labs(x = "Column", y = "Row")
  if (nrow(table) == 0) {
    return(plot + ggplot2::annotate(
      "text", (1 + count) / 2, (1 + nrow(outliers$rows)) / 2,
      label = "No wild cell"
    ))
  }
  plot +
    graded_points("side", sides, c("red", "blue"), c(2, 6), mapping = aes(size = .data$distance)) +
    repelled_names(utils::head(table, most_outliers_named), point.size = 4) +
    ggplot2::scale_size_area(max_size = 4, breaks = function(range) pretty(range, 3)) +
    ggplot2::guides(size = ggplot2::guide_legend(override.aes = list(shape = 2))) +
    ggplot2::labs(size = "|z|", caption = "Labels: the place and value of the farthest cells.")
}

whole_breaks <- function(limits) unique(pmax(1, round(pretty(limits))))

# Where there is room, the columns that hold a wild cell are named.
wild_column_axis <- function(table, count) {
  axis <- function(...) ggplot2::scale_x_continuous(limits = c(0.5, count + 0.5), ...)
  if (count > most_bars || nrow(table) == 0) {
    return(axis(breaks = whole_breaks))
  }
  named <- table[!duplicated(table$x), ]
  axis(breaks = named$x, labels = named$column, guide = ggplot2::guide_axis(angle = 45))
}
