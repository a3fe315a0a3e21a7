# Loadings as bars, or as curves along a spectrum.

# More names than this do not fit on an axis.
most_bars <- 40
# This many names fit a panel when the panels take two rows.
leading_bars <- 12

plot_fit_loadings <- function(fit, titles, top, se, components) {
  components <- components %||% seq_len(fit$rank)
  check_numbers(components, "components", 1, fit$rank, whole = TRUE)
  table <- if (are_genotypes(fit$spec) && !se) {
    genome_scan(fit)
  } else if (se) {
    as.data.frame(hetpca_loadings(fit, plotted_level))
  } else {
    data.frame(
      column = line_names(fit$rotation), component = as.vector(col(fit$rotation)),
      loading = as.vector(fit$rotation)
    )
  }
  plot_loadings(table[table$component %in% components, ], titles, top, if (se) plotted_level)
}

# `table` is as hetpca_loadings() gives it. Without a `level` it needs no intervals or notes.
plot_loadings <- function(table, titles, top, level) {
  if (is.null(top) && !is.null(table[["chromosome"]])) {
    return(plot_scan(table, titles))
  }
  if (!is.null(top)) top <- check_count(top, "top")
  table$column <- as_text(table$column)
  table <- table[order(table$component), ]
  table$panel <- panel_titles(table, titles)
  columns <- split(table$column, table$component)
  count <- max(lengths(columns))
  layout <- loading_layout(columns, top)
  top <- top %||% if (count > most_bars) leading_bars else count
  shown <- if (layout == "leading") min(top, count) else count
  plot <- switch(layout,
    all = loading_bars(cbind(table, place = seq_len(count)), "fixed", per_row = 5),
    curves = loading_curves(table, column_grid(columns[[1]])),
    leading = loading_bars(leading_columns(table, shown), "free_y", per_row = 3)
  )
  plot + ggplot2::labs(y = "Loading", caption = caption(
    if (shown < count) sprintf("The leading %d of %s.", shown, counted(count, "column")),
    if (!is.null(level)) {
      marks <- if (layout == "curves") "Bands" else "Lines"
      sprintf("%s: %s intervals.", marks, format_percent(level))
    }
  ))
}

# `columns` has each component's names. They differ once a user has filtered the table.
loading_layout <- function(columns, top) {
  if (!is.null(top) || length(unique(columns)) > 1) {
    return("leading")
  }
  if (length(columns[[1]]) <= most_bars) {
    return("all")
  }
  if (is.null(column_grid(columns[[1]]))) "leading" else "curves"
}

# A note about a whole component goes in its title.
panel_titles <- function(table, titles) {
  titles <- titles[table$component]
  noted <- table[table[["note"]] %in% names(loading_warnings), ]
  note <- noted$note[match(table$component, noted$component)]
  if (NROW(noted) == 0) titles else ifelse(is.na(note), titles, paste0(titles, "\n[", note, "]"))
}

# Sorted identifiers are numbers too, but some of their steps are many times the usual one.
widest_grid_step <- 10

# The columns' places along a spectrum, or NULL if their names are not such places. Columns with no
# names are numbered. read.csv() turns 900 into X900, but X1, X2, ... are only names.
column_grid <- function(names) {
  if (identical(names, as.character(seq_along(names)))) {
    return(list(at = seq_along(names), title = "Column"))
  }
  pattern <- "^X?(-?[0-9]+(?:[.][0-9]+)?)[ ._]?([^0-9 ._].*)?$"
  if (!all(grepl(pattern, names, perl = TRUE))) {
    return(NULL)
  }
  at <- as.numeric(sub(pattern, "\\1", names, perl = TRUE))
  unit <- unique(sub(pattern, "\\2", names, perl = TRUE))
  steps <- diff(at) * sign(at[2] - at[1])
  is_grid <- min(steps) > 0 && max(steps) <= widest_grid_step * stats::median(steps)
  if (is_grid && length(unit) == 1 && any(at != seq_along(at))) {
    title <- if (unit == "nm") "Wavelength" else "Column"
    list(at = at, title = if (nzchar(unit)) sprintf("%s (%s)", title, unit) else title)
  }
}

loading_curves <- function(table, grid) {
  table$place <- grid$at
  table$panel <- in_order(gsub("\n", "  ", table$panel, fixed = TRUE))
  base_plot(table, aes(.data$place, .data$loading)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    (if (!is.null(table[["lower"]])) {
      ggplot2::geom_ribbon(
        aes(ymin = .data$lower, ymax = .data$upper),
        fill = safe_colours[["sky"]], alpha = 0.5, na.rm = TRUE
      )
    }) +
    ggplot2::geom_line(colour = safe_colours[["blue"]], na.rm = TRUE) +
    ggplot2::facet_wrap(
      ggplot2::vars(.data$panel),
      ncol = ceiling(nlevels(table$panel) / 5), scales = "free_y"
    ) +
    ggplot2::scale_y_continuous(n.breaks = 4) +
    ggplot2::labs(x = grid$title)
}

leading_columns <- function(table, count) {
  leading <- lapply(split(table, table$component), function(rows) {
    rows <- utils::head(rows[order(-abs(rows$loading), na.last = NA), ], count)
    rows[order(-rows$loading), ]
  })
  table <- do.call(rbind, leading)
  cbind(table, place = seq_len(nrow(table)))
}

# Bars go by `place` and not by name, since names may repeat.
loading_bars <- function(table, scales, per_row) {
  names <- rlang::set_names(table$column, table$place)[!duplicated(table$place)]
  table$place <- factor(table$place, rev(names(names)))
  # Narrow panels have no room for a title on one line.
  is_narrow <- length(unique(table$panel)) > 2
  table$panel <- in_order(if (is_narrow) break_title(table$panel) else table$panel)
  has_intervals <- !is.null(table[["lower"]])
  base_plot(table[!is.na(table$loading), ], aes(.data$place, .data$loading)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::geom_col(fill = safe_colours[[if (has_intervals) "sky" else "blue"]], width = 0.8) +
    (if (has_intervals) {
      ggplot2::geom_linerange(aes(ymin = .data$lower, ymax = .data$upper), na.rm = TRUE)
    }) +
    ggplot2::scale_x_discrete(labels = names) +
    ggplot2::scale_y_continuous(
      n.breaks = 4, labels = format_number, guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::labs(x = NULL) +
    ggplot2::facet_wrap(
      ggplot2::vars(.data$panel),
      ncol = min(nlevels(table$panel), per_row), scales = scales
    ) +
    ggplot2::coord_flip() +
    ggplot2::theme(strip.clip = "off", axis.text = ggplot2::element_text(size = ggplot2::rel(0.7)))
}

break_title <- function(titles) gsub("(?<=,) | (?=[(])", "\n", titles, perl = TRUE)
