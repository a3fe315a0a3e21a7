# How often each column is seen, against its level, beside the fitted detection curve.

plot_detection <- function(fit) {
  active <- active_columns(fit)
  level <- reconstruct(fit, t(colMeans(training_scores(fit), na.rm = TRUE)))
  columns <- data.frame(
    value = level[active], seen = fit$details$columns$count[active] / nobs.hetpca(fit)
  )
  has_curve <- fit$spec$gaps == "low"
  base_plot(columns, aes(.data$value, .data$seen)) +
    ggplot2::geom_point(colour = "grey45", size = 1, alpha = point_alpha(nrow(columns)) / 2) +
    (if (has_curve) detection_curves(fit, range(columns$value))) +
    ggplot2::expand_limits(y = c(0, 1)) +
    ggplot2::labs(x = "Value", y = "Share seen", caption = caption(
      "Points: each column at its fitted mean.",
      if (has_curve) {
        "Solid: the chance of seeing one value. Dashed: the share for a column of typical spread."
      } else {
        "Fit with `gaps = \"low\"` for a curve."
      }
    ))
}

# A column's values scatter, and so do the rows' levels, so its share follows a flatter curve.
detection_curves <- function(fit, range) {
  curve <- fit$model$cells
  value <- seq(range[1], range[2], length.out = 300)
  steepness <- curve$slope / curve$width
  probit <- curve$mean_level + steepness * (value - curve$center)
  blur <- sqrt(1 + curve$level_variance + (steepness * typical_column_spread(fit))^2)
  line <- function(seen, ...) {
    ggplot2::geom_line(data = data.frame(value, seen), linewidth = 0.8, ...)
  }
  list(
    line(stats::pnorm(probit), colour = safe_colours[["blue"]]),
    line(stats::pnorm(probit / blur), colour = safe_colours[["red"]], linetype = "dashed")
  )
}

# In the data's units.
typical_column_spread <- function(fit) {
  model <- fit$model
  variance <- model$rotation^2 %*% model$theta^2 + model$row_prior[1] * model$column_variance
  stats::median(sqrt(variance) * model$columns$scale[model$columns$active]) * model$columns$unit
}
