# How a fit came about: its noise levels and its iterations.

# Each line's noise is shown at the typical level of the lines that cross it.
plot_noise <- function(fit) {
  side <- function(name, sigma) {
    sigma <- unname(replace(sigma, sigma == 0, NA))
    level <- sigma / root_mean_square(sigma) * typical_sigma(fit)
    data.frame(side = name, position = seq_along(level), level = level)
  }
  rows <- side("Rows", fit$row_sigma)
  rows$group <- factor(as_text(fit$groups %||% "All"), as_text(levels(fit$groups) %||% "All"))
  by_column <- "column" %in% fit$noise || has_latent_columns(fit$spec)
  columns <- if (by_column) side("Columns", fit$column_sigma)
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
