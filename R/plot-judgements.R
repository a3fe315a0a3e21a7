#' Plot the evidence for each component
#'
#' A rank test is drawn as each component's statistic beside those of noise alone, and a reliability
#' as each component's recovery with its interval, beside that of its scores. A ring marks a
#' borderline verdict. Loadings are drawn as by [autoplot.hetpca()], with their intervals, and a
#' panel's title says when those cannot be trusted. `plot()` draws the same plot.
#'
#' @param object A result of [hetpca_rank()], [hetpca_reliability()] or [hetpca_loadings()].
#' @param ... Must be empty.
#' @inheritParams autoplot.hetpca
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' x <- hetpca_data(150, 40, theta = c(4, 2), missing = 0.2)$x
#' autoplot(hetpca_rank(x))
#' autoplot(hetpca_reliability(hetpca(x, rank. = 3)))
#' autoplot(hetpca_loadings(hetpca(mtcars, rank. = 2, scale. = TRUE)))
#' @name plot_judgements
#' @export
autoplot.hetpca_rank <- function(object, ...) {
  check_dots(...)
  table <- object$evidence
  outcomes <- c("Above the noise", "Not above the noise")
  table$outcome <- factor(outcomes[2 - table$accepted], outcomes)
  base_plot(table, aes(.data$component, .data$statistic)) +
    ggplot2::geom_crossbar(
      aes(y = .data$null_mean, ymin = .data$null_mean, ymax = .data$null_max),
      width = 0.5, fill = "grey80", colour = "grey55", linewidth = 0.2
    ) +
    graded_points("outcome", outcomes, c("blue", "red"), c(16, 4), size = 3, stroke = 1) +
    component_axis(max(1, nrow(table))) +
    ggplot2::scale_y_log10() +
    ggplot2::labs(
      y = "Top eigenvalue / mean eigenvalue",
      caption = "Grey: from the mean to the largest of the noise-only copies."
    )
}

#' @rdname plot_judgements
#' @export
autoplot.hetpca_reliability <- function(object, ...) {
  check_dots(...)
  table <- whole_table(object)
  borderline <- table[which(table[["borderline"]] %||% FALSE), ]
  base_plot(table, aes(.data$component, .data$recovery)) +
    ggplot2::geom_hline(yintercept = good_recovery, linetype = "dotted") +
    ggplot2::geom_linerange(
      aes(ymin = .data$lower, ymax = .data$upper, colour = .data$verdict),
      linewidth = 0.8, show.legend = FALSE, na.rm = TRUE
    ) +
    ggplot2::geom_segment(
      aes(.data$component - 0.2, .data$model_recovery,
        xend = .data$component + 0.2, yend = .data$model_recovery
      ),
      colour = "grey55"
    ) +
    graded_points(
      "verdict", verdicts, c("blue", "green", "orange", "red"), c(16, 15, 17, 4),
      size = 3, stroke = 1
    ) +
    ggplot2::geom_point(data = borderline, shape = 1, size = 6.5) +
    score_marks(table) +
    component_axis(max(1, table$component)) +
    recovery_axis() +
    ggplot2::labs(caption = caption(
      "Bars: 90% intervals. Grey dashes: the best case, by the formula.",
      if (!is.null(table[["score_recovery"]])) "Diamonds: the scores' recovery.",
      "Dotted line: the least that is reliable.",
      if (nrow(borderline) > 0) "Rings: the verdict is borderline."
    ))
}

score_marks <- function(table) {
  if (!is.null(table[["score_recovery"]])) {
    ggplot2::geom_point(aes(.data$component + 0.12, .data$score_recovery), shape = 5, size = 2.5)
  }
}

#' @rdname plot_judgements
#' @export
autoplot.hetpca_loadings <- function(object, ..., top = NULL) {
  check_dots(...)
  table <- whole_table(object)
  titles <- paste("Component", seq_len(max(table$component)))
  plot_loadings(table, titles, top, result_context(object)$level)
}

# Each grade has its own colour and shape, whichever grades occur.
graded_points <- function(column, grades, colours, shapes, mapping = aes(), ...) {
  by_grade <- function(values) rlang::set_names(values, grades)
  mapping[c("colour", "shape")] <- aes(colour = .data[[column]], shape = .data[[column]])
  list(
    ggplot2::geom_point(mapping, ...),
    ggplot2::scale_colour_manual(values = by_grade(safe_colours[colours]), breaks = grades),
    ggplot2::scale_shape_manual(values = by_grade(shapes), breaks = grades),
    ggplot2::labs(colour = NULL, shape = NULL)
  )
}
