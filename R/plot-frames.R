# Hulls and ellipses around groups of scores.

frame_style <- function(frame, type, level) {
  if (check_flag(frame, "frame")) {
    list(
      type = check_choice(type %||% "convex", "frame.type", c("convex", "norm", "t", "euclid")),
      level = check_number(level, "frame.level", 0, 1, open = TRUE)
    )
  }
}

# stat_ellipse() draws none for fewer.
fewest_in_ellipse <- 4

# Rows that are not coloured by group get one frame.
group_frames <- function(table, style, colour) {
  is_grouped <- is.factor(table[["colour"]])
  groups <- split(table, if (is_grouped) table$colour else 1, drop = TRUE)
  groups <- if (style$type == "convex") {
    lapply(groups, function(rows) rows[grDevices::chull(rows$x, rows$y), ])
  } else {
    Filter(function(rows) nrow(rows) >= fewest_in_ellipse, groups)
  }
  if (style$type == "euclid") groups <- lapply(groups, circle_around, style$level)
  if (length(groups) == 0) {
    return(NULL)
  }
  settings <- list(
    data = do.call(rbind, unname(groups)), alpha = 0.12, linewidth = 0.4, inherit.aes = FALSE,
    show.legend = FALSE
  )
  if (is_grouped) {
    settings$mapping <- aes(.data$x, .data$y, colour = .data$colour, fill = .data$colour)
  } else {
    settings$mapping <- aes(.data$x, .data$y)
    settings[c("colour", "fill")] <- colour %||% "grey40"
  }
  if (style$type %in% c("convex", "euclid")) {
    do.call(ggplot2::geom_polygon, settings)
  } else {
    do.call(ggplot2::stat_ellipse, c(settings, style, geom = "polygon"))
  }
}

# The circle about the rows' mean that holds this share of them.
circle_around <- function(rows, level) {
  centre <- colMeans(rows[c("x", "y")])
  radius <- stats::quantile(sqrt((rows$x - centre[1])^2 + (rows$y - centre[2])^2), level)
  angle <- seq(0, 2 * pi, length.out = 73)
  circle <- rows[rep(1, length(angle)), ]
  circle[c("x", "y")] <- list(centre[1] + radius * cos(angle), centre[2] + radius * sin(angle))
  circle
}
