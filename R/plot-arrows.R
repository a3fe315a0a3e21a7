# The arrows that make a score plot a biplot.

# More names than this cannot be read.
most_arrows <- 20
# The leading few of many columns point the same way, so their names have less room.
most_bunched_arrows <- 10
# The longest arrow reaches this share of the farthest score, which leaves room for its name.
arrow_reach <- 0.8

arrow_style <- function(fit, top, named, size, colour) {
  columns <- length(active_columns(fit))
  top <- top %||% if (columns > most_bars) most_bunched_arrows else most_arrows
  if (!is_fixed_style(colour, "colour")) fail("`loadings.colour` must be one colour.")
  list(
    count = min(check_count(top, "top"), columns), named = check_flag(named, "loadings.label"),
    size = check_number(size, "loadings.label.size"), colour = colour
  )
}

loading_arrows <- function(fit, axes, scores, style) {
  active <- active_columns(fit)
  loadings <- unname(fit$rotation[, axes, drop = FALSE])
  leading <- active[leading_on_each_axis(loadings[active, , drop = FALSE], style$count)]
  loadings <- loadings[leading, , drop = FALSE]
  tips <- if (length(axes) == 1) upright_tips(loadings, scores) else radial_tips(loadings, scores)
  tips$name <- line_names(fit$rotation)[leading]
  list(
    ggplot2::geom_segment(
      aes(.data$start, 0, xend = .data$x, yend = .data$y), tips,
      inherit.aes = FALSE, colour = style$colour, linewidth = 0.4,
      arrow = ggplot2::arrow(length = ggplot2::unit(2, "mm"))
    ),
    if (style$named) {
      # Names start just beyond the tips.
      repelled_names(
        tips, style$size,
        colour = style$colour, nudge_x = 0.08 * (tips$x - tips$start), nudge_y = 0.08 * tips$y
      )
    }
  )
}

# The axes take turns. By length alone, all arrows could belong to the one with fewer columns.
leading_on_each_axis <- function(loadings, count) {
  by_axis <- lapply(seq_len(ncol(loadings)), function(axis) order(-abs(loadings[, axis])))
  utils::head(unique(as.vector(do.call(rbind, by_axis))), count)
}

arrow_caption <- function(fit, style) {
  columns <- length(active_columns(fit))
  c(
    if (style$count < columns) {
      sprintf("Arrows: the leading %d of %s.", style$count, counted(columns, "column"))
    },
    if (fit$rank == 1) "An arrow's height is its loading. Its place among the rows means nothing."
  )
}

# One factor for both axes keeps the arrows' directions.
radial_tips <- function(loadings, scores) {
  room <- c(max(abs(scores$x)), max(abs(scores$y))) / apply(abs(loadings), 2, max)
  stretch <- arrow_reach * min(room[room > 0], na.rm = TRUE)
  data.frame(start = 0, x = stretch * loadings[, 1], y = stretch * loadings[, 2])
}

# With one component all arrows would lie on one line, so they stand side by side among the rows.
upright_tips <- function(loadings, scores) {
  places <- max(scores$x) * seq_along(loadings) / (length(loadings) + 1)
  stretch <- arrow_reach * max(abs(scores$y)) / max(abs(loadings))
  data.frame(start = places, x = places, y = stretch * loadings[, 1])
}
