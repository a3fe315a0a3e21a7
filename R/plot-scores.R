# The rows on two components. With one component, its scores are drawn against the row number.

plot_scores <- function(fit, view, se, styles, names, frame, arrows) {
  table <- data.frame(view$place(training_scores(fit)), name = line_names(fit$x))
  table[names(styles$values)] <- styles$values
  if (se) table[c("x_se", "y_se")] <- view$place(stats::predict(fit, se.fit = TRUE)$se.fit)
  table <- table[!is.na(table$y), ]
  # The arrows' names cannot be read over black points.
  if (!is.null(arrows) && is.null(table[["colour"]])) {
    styles$fixed$colour <- styles$fixed$colour %||% safe_colours[["sky"]]
  }
  frames <- if (!is.null(frame)) group_frames(table, frame, styles$fixed$colour)
  mapping <- aes(.data$x, .data$y, colour = .data$colour)
  base_plot(table, mapping[intersect(names(mapping), names(table))]) +
    frames +
    (if (se) score_errors(nrow(table), fit$rank > 1, styles$fixed$colour)) +
    row_marks(table, styles$fixed, names) +
    style_scales(styles, filled = !is.null(frames)) +
    (if (!is.null(arrows)) loading_arrows(fit, view$axes, table, arrows)) +
    (if (!is.null(arrows)) level_points(fit, view, arrows)) +
    ggplot2::labs(x = view$titles[1], y = view$titles[2], caption = caption(
      if (se) sprintf("Bars: %s intervals.", format_percent(plotted_level)),
      if (!is.null(arrows)) arrow_caption(fit, arrows)
    ))
}

# Which components are shown, their titles, and where a matrix of scores goes on the page.
score_view <- function(fit, x, y, scale, titles) {
  axes <- c(
    check_count(x, "x", upper = fit$rank), if (fit$rank > 1) check_count(y, "y", upper = fit$rank)
  )
  divisor <- (fit$sdev[axes] * sqrt(nobs.hetpca(fit)))^check_number(scale, "scale", 0, 1)
  place <- function(scores) {
    scores <- t(t(unname(scores[, axes, drop = FALSE])) / divisor)
    if (fit$rank == 1) scores <- cbind(seq_len(nrow(scores)), scores)
    data.frame(x = scores[, 1], y = scores[, 2])
  }
  list(axes = axes, titles = c(if (fit$rank == 1) "Row", titles[axes]), place = place)
}

name_style <- function(label, size, repel) {
  if (label) list(size = check_number(size, "label.size"), repel = check_flag(repel, "label.repel"))
}

row_marks <- function(table, fixed, names) {
  if (!is.null(names) && !names$repel) {
    fixed <- utils::modifyList(fixed, list(shape = NULL, size = names$size))
    return(rlang::exec(ggplot2::geom_text, aes(label = .data$name), !!!fixed))
  }
  mapping <- aes(shape = .data$shape, size = .data$size)
  fixed$alpha <- fixed$alpha %||% point_alpha(nrow(table))
  list(
    rlang::exec(ggplot2::geom_point, mapping[intersect(names(mapping), names(table))], !!!fixed),
    if (!is.null(names)) repelled_names(table, names$size)
  )
}

# The level of the package's other intervals.
plotted_level <- 0.9

# The bars of more rows than this cross, and are drawn faint.
few_points <- 60

score_errors <- function(count, both_axes, colour) {
  reach <- stats::qnorm((1 + plotted_level) / 2)
  bars <- function(mapping) {
    rlang::exec(
      ggplot2::geom_linerange, mapping,
      alpha = if (count > few_points) 0.35 else 0.8, linewidth = 0.3, show.legend = FALSE,
      !!!c(colour = colour)
    )
  }
  list(
    bars(aes(ymin = .data$y - reach * .data$y_se, ymax = .data$y + reach * .data$y_se)),
    if (both_axes) {
      bars(aes(xmin = .data$x - reach * .data$x_se, xmax = .data$x + reach * .data$x_se))
    }
  )
}
