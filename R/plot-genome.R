# A scan along the genome. `table` is as genome_scan() gives it.

most_scan_panels <- 6
# Points with a p-value over this lie too thickly to be told apart, so only so many are drawn.
thinned_scan <- c(p_value = 0.05, points = 2e4)

plot_scan <- function(table, titles) {
  table <- table[!is.na(table$p_value) & table$component %in% utils::head(
    unique(table$component), most_scan_panels
  ), ]
  table$chromosome <- in_order(as_text(table$chromosome))
  ends <- vapply(split(table$position, table$chromosome), range, numeric(2))
  starts <- cumsum(c(0, ends[2, ] - ends[1, ]))
  table$place <- table$position + (starts[-length(starts)] - ends[1, ])[table$chromosome]
  kinds <- c("Odd", "Even", sprintf("q <= %s", format_number(discovery_rate)))
  table$kind <- factor(
    ifelse(table$q_value <= discovery_rate, 3, 2 - as.integer(table$chromosome) %% 2), 1:3, kinds
  )
  table$panel <- in_order(gsub("\n", "  ", panel_titles(table, titles), fixed = TRUE))
  is_low <- table$p_value > thinned_scan[["p_value"]]
  shown <- c(evenly_spaced(which(is_low), thinned_scan[["points"]]), which(!is_low))
  has_chromosomes <- any(nzchar(levels(table$chromosome)))
  base_plot(
    table[shown, ], aes(.data$place, -log10(pmax(.data$p_value, 1e-300)), colour = .data$kind)
  ) +
    ggplot2::geom_point(size = 0.7) +
    ggplot2::scale_colour_manual(
      values = rlang::set_names(c("grey35", "grey65", safe_colours[["red"]]), kinds), guide = "none"
    ) +
    (if (has_chromosomes) {
      ggplot2::scale_x_continuous(
        breaks = unname(starts[-1] - diff(starts) / 2), labels = levels(table$chromosome),
        guide = ggplot2::guide_axis(check.overlap = TRUE)
      )
    }) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    ggplot2::labs(
      x = if (has_chromosomes) "Chromosome" else "Variant", y = "-log10 p",
      caption = sprintf("Red: more than drift explains, at %s.", kinds[3])
    )
}
