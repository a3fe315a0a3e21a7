plot_heat_map <- function(table, along, by) {
  table[c(along, by)] <- lapply(table[c(along, by)], signif, 12)
  table$.panel <- name_series(table, NULL)
  table$.margin <- threshold_margin(table)
  # A boundary that only touches the grid has no line to draw.
  is_crossed <- function(margin) max(margin) > 0.5 + 1e-9 && min(margin) < 0.5 - 1e-9
  crossed <- stats::ave(table$.margin, table$.panel, FUN = is_crossed) == 1
  fill <- if (is_simulated(table)) "mean" else "recovery"
  base_plot(table, aes(x = .data[[along]], y = .data[[by]])) +
    cell_layer(table, along, by, fill) +
    (if (any(crossed)) {
      list(
        ggplot2::geom_contour(
          aes(z = .data$.margin), table[crossed, ],
          breaks = 0.5, colour = "white", linewidth = 0.8
        ),
        ggplot2::labs(caption = "White line: the phase boundary, past which the limit is 0.")
      )
    }) +
    (if (nlevels(table$.panel) > 1) ggplot2::facet_wrap(ggplot2::vars(.data$.panel))) +
    input_axis("x", table, along, expand = c(0, 0)) +
    input_axis("y", table, by, expand = c(0, 0)) +
    ggplot2::scale_fill_viridis_c(limits = c(0, 1)) +
    ggplot2::labs(fill = "Recovery") +
    ggplot2::theme(legend.position = "right")
}

# An even grid is drawn as one image, which is far quicker than a rectangle per cell.
cell_layer <- function(table, along, by, fill) {
  x <- cell_edges(table[[along]])
  y <- cell_edges(table[[by]])
  if (x$even && y$even) {
    return(ggplot2::geom_raster(aes(fill = .data[[fill]])))
  }
  ggplot2::geom_rect(aes(
    xmin = x$low, xmax = x$high, ymin = y$low, ymax = y$high, fill = .data[[fill]],
    colour = ggplot2::after_scale(.data$fill)
  ), linewidth = 0.2)
}

cell_edges <- function(values) {
  geometric <- is_geometric(values)
  centres <- distinct_values(values)
  at <- match(values, centres)
  if (geometric) centres <- log(centres)
  half <- diff(centres) / 2
  edges <- c(centres[1] - half[1], centres + c(half, half[length(half)]))
  if (geometric) edges <- exp(edges)
  list(low = edges[at], high = edges[at + 1], even = diff(range(half)) < 1e-9 * max(half))
}
