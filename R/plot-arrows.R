# The arrows that make a score plot a biplot.

# More names than this cannot be read.
most_arrows <- 20
# The leading few of many columns point the same way, so their names have less room.
most_bunched_arrows <- 10
# The longest arrow reaches this share of the farthest score, which leaves room for its name.
arrow_reach <- 0.8

# A factor's levels are points, and have no arrows.
level_columns <- function(fit) which(fit$spec[["family"]] == "nominal")

arrow_columns <- function(fit) setdiff(active_columns(fit), level_columns(fit))

# More levels than this would hide the rows.
most_level_points <- 20

# The mean score of each level's rows. For a level of share p and loading u, that is u sdev^2 /
# sqrt(p), and so needs no data.
level_scores <- function(fit) {
  levels <- intersect(level_columns(fit), active_columns(fit))
  plain <- unrotated(fit)
  variance <- plain$sdev[seq_len(fit$rank)]^2 * (1 - 1 / fit$details$effective_rows)
  stretch <- fit$model$columns$scale[levels] / fit$center[levels]
  scores <- stretch * t(variance * t(plain$rotation[levels, , drop = FALSE]))
  scores %*% t(solve(crossprod(judged_axes(plain), judged_axes(fit))))
}

level_points <- function(fit, view, style) {
  scores <- level_scores(fit)
  loadings <- fit$rotation[rownames(scores), view$axes, drop = FALSE]
  scores <- scores[leading_on_each_axis(loadings, most_level_points), , drop = FALSE]
  all <- rbind(scores, style$supplementary$levels)
  points <- data.frame(view$place(all), name = as_text(rownames(all)))
  if (nrow(points) == 0) {
    return(NULL)
  }
  if (fit$rank == 1) points$x <- nrow(fit$x) * points$x / (nrow(points) + 1)
  points$start <- if (fit$rank == 1) points$x else 0
  triangles <- function(points, shape, colour, name_colour) {
    if (nrow(points) > 0) {
      list(
        ggplot2::geom_point(
          aes(.data$x, .data$y), points,
          inherit.aes = FALSE, shape = shape, size = 2.8, stroke = 1, colour = colour
        ),
        if (!is.null(style$names)) arrow_names(points, replace(style$names, "colour", name_colour))
      )
    }
  }
  is_fitted <- seq_len(nrow(points)) <= nrow(scores)
  c(
    triangles(points[is_fitted, ], 17, safe_colours[["red"]], "#9E3D00"),
    triangles(points[!is_fitted, ], 2, supplementary_colour, supplementary_colour)
  )
}

arrow_style <- function(fit, top, colour, names) {
  columns <- length(arrow_columns(fit))
  top <- top %||% if (columns > most_bars) most_bunched_arrows else most_arrows
  if (!is_fixed_style(colour, "colour")) fail("`loadings.colour` must be one colour.")
  list(
    count = min(check_count(top, "top"), columns), colour = colour, names = names,
    supplementary = supplementary_marks(fit)
  )
}

arrow_name_style <- function(named, size, colour, repel) {
  if (!check_flag(named, "loadings.label")) {
    return(NULL)
  }
  if (!is_fixed_style(colour, "colour")) fail("`loadings.label.colour` must be one colour.")
  list(
    size = check_number(size, "loadings.label.size"), colour = colour,
    repel = check_flag(repel, "loadings.label.repel")
  )
}

loading_arrows <- function(fit, axes, scores, style) {
  active <- arrow_columns(fit)
  loadings <- `rownames<-`(fit$rotation, line_names(fit$rotation))[active, axes, drop = FALSE]
  others <- style$supplementary$loadings[, axes, drop = FALSE]
  loadings <- loadings[leading_on_each_axis(loadings, style$count), , drop = FALSE]
  all <- rbind(loadings, others[leading_on_each_axis(others, most_bunched_arrows), , drop = FALSE])
  if (nrow(all) == 0) {
    return(NULL)
  }
  tips <- (if (length(axes) == 1) upright_tips else radial_tips)(unname(all), scores)
  tips$name <- as_text(rownames(all))
  arrows <- function(tips, linetype, colour, names) {
    if (nrow(tips) > 0) {
      list(
        ggplot2::geom_segment(
          aes(.data$start, 0, xend = .data$x, yend = .data$y), tips,
          inherit.aes = FALSE, colour = colour, linewidth = 0.4, linetype = linetype,
          arrow = ggplot2::arrow(length = ggplot2::unit(2, "mm"))
        ),
        if (!is.null(style$names)) arrow_names(tips, replace(style$names, "colour", names))
      )
    }
  }
  is_fitted <- seq_len(nrow(tips)) <= nrow(loadings)
  c(
    arrows(tips[is_fitted, ], "solid", style$colour, style$names$colour),
    arrows(tips[!is_fitted, ], "22", supplementary_colour, supplementary_colour)
  )
}

# Names start beyond the tips, by this share of the arrow.
name_offset <- 0.08

arrow_names <- function(tips, style) {
  settings <- list(
    size = style$size, colour = style$colour,
    nudge_x = name_offset * (tips$x - tips$start), nudge_y = name_offset * tips$y
  )
  if (style$repel) {
    return(rlang::exec(repelled_names, tips, !!!settings))
  }
  mapping <- aes(.data$x, .data$y, label = .data$name)
  rlang::exec(ggplot2::geom_text, mapping, tips, inherit.aes = FALSE, !!!settings)
}

# The axes take turns. By length alone, all arrows could belong to the one with fewer columns.
leading_on_each_axis <- function(loadings, count) {
  by_axis <- lapply(seq_len(ncol(loadings)), function(axis) order(-abs(loadings[, axis])))
  utils::head(unique(as.vector(do.call(rbind, by_axis))), count)
}

arrow_caption <- function(fit, style) {
  columns <- length(arrow_columns(fit))
  c(
    if (style$count < columns) {
      sprintf("Arrows: the leading %d of %s.", style$count, counted(columns, "column"))
    },
    if (length(level_columns(fit)) > 0) "Triangles: the mean of a level's rows.",
    if (length(level_columns(fit)) > most_level_points) {
      sprintf("The leading %d levels are shown.", most_level_points)
    },
    supplementary_caption(style$supplementary),
    if (fit$rank == 1 && columns > 0) {
      "An arrow's height shows its loading. Its place along x means nothing."
    }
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
