# The explorer's page on missing data.

simulated_sizes <- 12
# A gap between points and law that shows in the plot, and so is owed a reason.
visible_gap <- 0.04

gaps_page <- function() {
  list(
    title = "Missing data",
    lesson = "Gaps weaken the signal. That costs more than losing the same share of samples.",
    fields = list(
      missing = missing_field("missing", 0.5),
      snr = number_field("snr", "Signal-to-noise ratio", 4, c(0.5, 20), 0.5, c(0.1, 1000)),
      d = variables_field("gaps_d"),
      recovery = target_field("gaps_target"),
      simulate = flag_field("gaps_simulate", "Add simulated points")
    ),
    code = gaps_page_code, answer = gaps_page_answer, notes = gaps_page_notes
  )
}

gaps_plan <- function(setting) {
  hetpca_plan(
    d = setting$d, theta = sqrt(setting$snr), missing = setting$missing, recovery = setting$recovery
  )
}

threshold_ratio <- function(setting) 1 / ((1 - setting$missing) * setting$snr)^2

gaps_page_code <- function(setting) {
  model <- setting[c("snr", "missing")]
  needed <- gaps_plan(setting)$n / setting$d
  ends <- signif(c(threshold_ratio(setting) / 2, beyond_answer * needed), 2)
  sizes <- sizes_to_simulate(setting, ends)
  plot <- rlang::expr(autoplot(law) + !!target_line(setting$recovery))
  law <- rlang::exprs(
    ratio <- exp(seq(log(!!ends[1]), log(!!ends[2]), length.out = 200)),
    law <- missing_pca_predict(ratio, !!!model)
  )
  if (length(sizes) == 0) {
    return(c(law, plot))
  }
  c(law, rlang::exprs(
    set.seed(1),
    points <- summary(missing_pca_sim(n = !!sizes, d = !!setting$d, !!!model)),
    !!plot + ggplot2::geom_pointrange(
      ggplot2::aes(.data$n / .data$d, .data$mean, ymin = .data$q25, ymax = .data$q75), points,
      size = 0.25
    )
  ))
}

sizes_to_simulate <- function(setting, ends) {
  sizes <- setting$d * exp(seq(log(ends[1]), log(ends[2]), length.out = simulated_sizes))
  sizes <- unique(ceiling(signif(sizes, 2)))
  sizes[setting$simulate & drawing_cost(sizes, setting$d) <= most_explorer_cells]
}

gaps_page_answer <- function(setting, made) {
  samples <- function(n) {
    ratio <- n / setting$d
    sprintf("%s (%s per variable)", counted(ceiling(signif(n, 12)), "sample"), format_number(ratio))
  }
  paste0(
    sprintf(
      "A recovery of %s takes %s at best. The threshold is %s.", format_number(setting$recovery),
      samples(gaps_plan(setting)$n), samples(threshold_ratio(setting) * setting$d)
    ),
    if (setting$simulate) paste0(" ", simulation_verdict(made$points))
  )
}

simulation_verdict <- function(points) {
  if (is.null(points)) {
    "These studies are too large to simulate here."
  } else if (max(points$predicted - points$mean) > visible_gap) {
    "Simulated studies do worse; the notes say why."
  } else {
    "Simulated studies do about as well."
  }
}

gaps_page_notes <- function(setting, made) {
  c(
    "Law: weaker signal" = "What to expect. Gaps shrink the signal-to-noise ratio by their share.",
    "Fewer rows" = "If the gaps cost only the same share of samples. This is too hopeful.",
    "Fewer pairs" = "If only complete pairs of values counted. This is too gloomy.",
    "Complete data" = "The same study with nothing missing.",
    "Dotted line" = "The threshold. With fewer samples, PCA finds only noise.",
    "Dashed line" = "Your target.",
    if (!is.null(made$points)) c(Points = explain_points(made$points, setting))
  )
}

explain_points <- function(points, setting) {
  gap <- points$predicted - points$mean
  worst <- points[which.max(gap), ]
  paste(c(
    "The mean and quartiles of simulated studies, as far as they are quick to draw.",
    if (max(gap) > visible_gap) {
      sprintf(
        "With %s they reach %s, where the law gives %s. %s", counted(worst$n, "sample"),
        format_recovery(worst$mean), format_recovery(worst$predicted), shortfall_reason(worst)
      )
    },
    if (min(gap) < -visible_gap) "Near the threshold, small studies do better than the law."
  ), collapse = " ")
}

shortfall_reason <- function(point) {
  study <- hetpca_plan(point$n, point$d, sqrt(point$snr), missing = point$missing)
  excess <- zero_fill_error(study, pooled_groups(study), point$predicted)
  if (excess <= notable_excess * (1 - point$predicted)) {
    return("The law is a limit for many samples and variables, and this study has few.")
  }
  sprintf(
    paste(
      "The law needs the signal to be spread over many values, and here a sample keeps about %s of",
      "its %s. The gaps then act as extra noise. More variables bring the points closer."
    ),
    format_number(point$d * (1 - point$missing), 2), format_number(point$d)
  )
}
