# With one component, its scores are drawn against the row number.
plot_scores <- function(fit, data, colour, shape, x, y, label, loadings, name_arrows) {
  axes <- c(
    check_count(x, "x", upper = fit$rank), if (fit$rank > 1) check_count(y, "y", upper = fit$rank)
  )
  scores <- unname(cbind(if (fit$rank == 1) seq_len(nrow(fit$x)), training_scores(fit)[, axes]))
  titles <- c(if (fit$rank == 1) "Row", component_labels(fit)[axes])
  table <- data.frame(x = scores[, 1], y = scores[, 2], name = line_names(fit$x))
  styles <- list(colour = plain_values(colour), shape = plain_values(shape))
  data <- style_table(fit, data, styles)
  mapped <- Filter(function(style) rlang::is_string(style) && style %in% names(data), styles)
  fixed <- check_fixed_styles(styles[lengths(styles) > 0 & !names(styles) %in% names(mapped)])
  table[names(mapped)] <- lapply(mapped, function(name) plotted_values(data[[name]]))
  if (is.null(colour) && !is.null(fit$groups)) {
    table$colour <- plotted_values(fit$groups)
    mapped$colour <- "Group"
  }
  if (!is.null(mapped$shape)) table$shape <- factor(table$shape)
  marks <- if (check_flag(label, "label")) {
    fixed$shape <- NULL
    rlang::exec(ggplot2::geom_text, aes(label = .data$name), size = 3, !!!fixed)
  } else {
    rlang::exec(ggplot2::geom_point, alpha = if (nrow(table) > 1000) 0.4 else 0.8, !!!fixed)
  }
  mapping <- aes(.data$x, .data$y, colour = .data$colour, shape = .data$shape)
  base_plot(table[!is.na(table$y), ], mapping[c("x", "y", names(mapped))]) +
    marks +
    score_colours(table[["colour"]]) +
    (if (loadings && fit$rank > 1) loading_arrows(fit, axes, name_arrows)) +
    rlang::exec(ggplot2::labs, x = titles[1], y = titles[2], !!!lapply(mapped, as_text))
}

# A fixed colour or shape needs no table, so it also serves a fit that kept no data.
style_table <- function(fit, data, styles) {
  given <- styles[lengths(styles) > 0]
  all_fixed <- all(vapply(names(given), function(arg) is_fixed_style(given[[arg]], arg), NA))
  if (length(given) == 0 || (all_fixed && is.null(data %||% fit[["data"]]))) {
    return(NULL)
  }
  as_frame(sample_sheet(fit, data), nrow(fit$x))
}

is_fixed_style <- function(x, arg) {
  length(x) == 1 && switch(arg,
    colour = x %in% c(grDevices::colours(), 1:8) || grepl("^#[[:xdigit:]]{6,8}$", x),
    shape = x %in% 0:25
  )
}

check_fixed_styles <- function(styles) {
  for (arg in names(styles)) {
    if (!is_fixed_style(styles[[arg]], arg)) {
      fail(sprintf("`%s` must be the name of a column of `data`, or one fixed %s.", arg, arg))
    }
  }
  styles
}

# Numbers stay on a continuous scale.
plotted_values <- function(values) {
  if (is.numeric(values)) {
    return(as_doubles(values))
  }
  values <- factor(plain_values(values))
  levels(values) <- as_text(levels(values))
  values
}

score_colours <- function(values) {
  if (is.factor(values)) {
    colour_scale(values, ggplot2::waiver())
  } else if (!is.null(values)) {
    ggplot2::scale_colour_viridis_c(end = 0.9)
  }
}

loading_arrows <- function(fit, axes, named) {
  tips <- data.frame(
    x = fit$rotation[, axes[1]], y = fit$rotation[, axes[2]], name = line_names(fit$rotation),
    row.names = NULL
  )[active_columns(fit), ]
  tips <- utils::head(tips[order(-tips$x^2 - tips$y^2), ], 20)
  tips[1:2] <- tips[1:2] * 0.8 * max(abs(fit$x[, axes]), na.rm = TRUE) / max(abs(tips[1:2]))
  angle <- atan2(tips$y, tips$x)
  list(
    ggplot2::geom_segment(
      aes(0, 0, xend = .data$x, yend = .data$y), tips,
      inherit.aes = FALSE, arrow = ggplot2::arrow(length = ggplot2::unit(2, "mm"))
    ),
    if (named) {
      ggplot2::geom_text(
        aes(.data$x, .data$y, label = .data$name, hjust = (1 - cos(angle)) / 2), tips,
        vjust = 0.5 - sin(angle),
        inherit.aes = FALSE, size = 3.5
      )
    }
  )
}
