# Draws the secular functions A and B, whose largest roots are alpha and beta.
plot_roots <- function(table) {
  if (nrow(table) > 4) {
    fail(
      sprintf("`type = \"roots\"` draws up to 4 rows, not %s.", format_number(nrow(table))),
      "Pick some, as in `object[1, ]`."
    )
  }
  parts <- lapply(seq_len(nrow(table)), function(i) {
    panel <- sprintf("Scenario %d, component %d", table$scenario[i], table$component[i])
    lapply(secular_curves(table[i, ]), function(part) cbind(part, panel = rep(panel, nrow(part))))
  })
  stack <- function(name) do.call(rbind, lapply(parts, `[[`, name))
  largest <- stack("largest")
  base_plot(stack("curves"), aes(.data$x, .data$y, colour = .data$name)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::geom_vline(
      aes(xintercept = .data$x), stack("poles"),
      linetype = "dashed", colour = "grey50"
    ) +
    ggplot2::geom_line(aes(group = .data$branch), linewidth = 0.8) +
    ggplot2::geom_point(data = stack("roots"), shape = 21, fill = "white", size = 2) +
    ggplot2::geom_point(data = largest, size = 2.5) +
    ggplot2::geom_text(
      aes(label = .data$label), largest,
      parse = TRUE, hjust = "inward", vjust = -1.2
    ) +
    ggplot2::facet_grid(
      ggplot2::vars(.data$name), if (nrow(table) > 1) ggplot2::vars(.data$panel),
      scales = "free_x"
    ) +
    ggplot2::coord_cartesian(ylim = c(-4, 4)) +
    ggplot2::scale_colour_manual(values = unname(safe_colours), guide = "none") +
    ggplot2::labs(
      x = "x, in units of variance", y = "Value of the function",
      caption = "Dashed: poles. Circles: roots. The component is recoverable if beta exceeds alpha."
    )
}

secular_curves <- function(row) {
  scenario <- scenarios_in(row)
  limits <- predict_limits(scenario)
  secular <- function(x) cpp_secular(scenario, ratio_of(scenario), x)
  level <- secular(numeric())$poles
  largest <- stats::na.omit(data.frame(
    name = c("A(x)", "B(x)"), x = c(limits$alpha, limits$beta), y = 0,
    label = sprintf("%s == %.4g", c("alpha", "beta"), c(limits$alpha, limits$beta))
  ))
  if (nrow(largest) == 0) fail("A and B have no root here: nothing is observed, or all is zero.")
  ends <- unique(c(-0.05, sort(level) / max(largest$x), 1.3) * max(largest$x))
  # Points crowd towards the poles, where the curves are steep.
  spacing <- (1 - cospi(seq_len(299) / 300)) / 2
  x <- as.vector(outer(spacing, diff(ends)) + rep(ends[-length(ends)], each = length(spacing)))
  values <- secular(x)
  curves <- data.frame(
    name = rep(c("A(x)", "B(x)"), each = length(x)), x = x, y = c(values$a, values$b)
  )
  curves$y <- pmin(pmax(curves$y, -50), 50)
  curves$branch <- ceiling(seq_len(nrow(curves)) / length(spacing))
  before <- which(diff(sign(curves$y)) != 0 & diff(curves$branch) == 0)
  roots <- curves[before, ]
  roots$x <- roots$x - roots$y * diff(curves$x)[before] / diff(curves$y)[before]
  roots$y <- 0 * roots$y
  list(curves = curves, poles = data.frame(x = level), roots = roots, largest = largest)
}
