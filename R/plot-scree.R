# Enough values beyond the fit to show an elbow.
scree_tail <- 10
# More shares than this would run into each other.
most_shares_written <- 22

# Only the data's own values are shown, never the even remainder that follows them in `sdev`.
scree_places <- function(fit, count = NULL) {
  seq_len(min(count %||% (fit$rank + scree_tail), fit$details$measured, length(fit$sdev)))
}

# With more columns than rows, the noise of all columns is packed into fewer components.
noise_floor <- function(fit) {
  left <- c(length(active_columns(fit)), nobs.hetpca(fit) - 1) - fit$rank
  typical_sigma(fit)^2 * max(1, left[1] / max(1, left[2]))
}

# Rotation evens out the variances, which would hide the elbow.
plot_scree <- function(fit) {
  is_rotated <- rotation_method(fit) != "none"
  was_reordered <- is_reordered(fit)
  fit <- unrotated(fit)
  shown <- scree_places(fit)
  table <- data.frame(component = shown, variance = fit$sdev[shown]^2)
  fitted <- table[shown <= fit$rank, ]
  fitted$share <- format_percent(signif(variance_shares(fit), 2))[seq_len(fit$rank)]
  beyond <- table[shown > fit$rank, ]
  base_plot(fitted, aes(.data$component, .data$variance)) +
    ggplot2::geom_col(fill = safe_colours[["blue"]], width = 0.7) +
    ggplot2::geom_col(data = beyond, fill = "grey75", width = 0.7) +
    (if (length(shown) <= most_shares_written) {
      ggplot2::geom_text(aes(label = .data$share), vjust = -0.4, size = 3.2)
    }) +
    ggplot2::geom_hline(
      yintercept = noise_floor(fit), colour = safe_colours[["red"]], linetype = "dashed"
    ) +
    component_axis(max(1, shown)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0, 0.1))) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(y = "Variance", caption = caption(
      if (is_rotated) "Before rotation.", if (was_reordered) "In the order of their variance.",
      if (nrow(beyond) > 0) "Grey: beyond the fit.",
      "Dashed line: the average component of the noise."
    ))
}
