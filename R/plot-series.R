# Each component's scores against time, with a line for each subject.

most_series_panels <- 6

plot_series <- function(fit, titles, components) {
  scores <- training_scores(fit)
  components <- components %||% seq_len(min(fit$rank, most_series_panels))
  components <- unique(check_numbers(components, "components", 1, fit$rank, whole = TRUE))
  is_dated <- length(fit[["time"]]) == nrow(scores)
  time <- if (is_dated) fit$time else seq_len(nrow(scores))
  if (!inherits(time, c("Date", "POSIXct"))) time <- as.double(time)
  table <- data.frame(
    time = rep(time, length(components)), score = as.vector(scores[, components]),
    subject = rep_len(fit$subjects %||% factor(1), length(time) * length(components)),
    component = factor(rep(components, each = length(time)), components, titles[components])
  )
  base_plot(table[!is.na(table$time), ], aes(.data$time, .data$score, colour = .data$subject)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey70", linewidth = 0.3) +
    ggplot2::geom_line(linewidth = 0.4, na.rm = TRUE) +
    ggplot2::facet_wrap("component", ncol = 1, scales = "free_y") +
    colour_scale(table$subject, "Subject") +
    (if (nlevels(table$subject) > length(safe_colours)) ggplot2::guides(colour = "none")) +
    ggplot2::labs(
      x = if (is_dated) "Time" else "Row", y = "Score",
      caption = describe_series(fit$details[["series"]])[1]
    )
}
