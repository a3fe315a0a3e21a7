# The explorer's page on unequal noise.

noise_page <- function() {
  noise_field <- function(id, label, value) {
    number_field(id, label, value, c(0, 3), 0.1, c(0, largest_amplitude))
  }
  analyses <- rlang::set_names(weighting_rules, choice_words[weighting_rules])
  list(
    title = "Unequal noise",
    lesson = "A few noisy samples can hide a component from ordinary PCA. Weights win it back.",
    fields = list(
      sigma_1 = noise_field("sigma_1", "Noise in group 1", 1.8),
      sigma_2 = noise_field("sigma_2", "Noise in group 2", 0.6),
      share = number_field("share", "Share of samples in group 2", 0.5, c(0, 1), 0.01),
      theta = signal_field("theta", 1),
      ratio = number_field("ratio", "Samples per variable", 10, c(0.5, 20), 0.5, c(0.001, 1e6)),
      d = variables_field("noise_d"),
      view = choice_field("view", "Show", c("Curves" = "curve", "Map" = "phase")),
      weights = choice_field("weights", "Analysis", analyses, shown_if = "input.view == 'phase'")
    ),
    code = noise_page_code, answer = noise_page_answer, notes = noise_page_notes
  )
}

noise_size <- function(setting, trials) if (!setting$draft) list(d = setting$d, trials = trials)

noise_page_code <- function(setting) {
  if (setting$ratio * setting$d < 1) {
    fail("That is less than one sample. Raise the samples per variable, or the variables.")
  }
  model <- list(theta = setting$theta, sigma = c(setting$sigma_1, setting$sigma_2))
  if (setting$view == "phase") {
    return(noise_map_code(setting, model))
  }
  size <- noise_size(setting, 200)
  result <- rlang::expr(
    hetpca_predict(!!setting$ratio, !!!model, cbind(1 - share, share), !!!size)
  )
  result$weights <- quote(weights)
  c(
    rlang::exprs(share <- 0:40 / 40), for_each_weighting(result),
    rlang::exprs(autoplot(!!quote(curves), along = "prop_2", by = "weights") +
      ggplot2::geom_vline(xintercept = !!setting$share))
  )
}

# The axis holds still over the slider's range, and then grows by powers of ten.
noise_map_code <- function(setting, model) {
  top <- 20 * 10^max(0, ceiling(log10(setting$ratio / 20)))
  title <- paste0(choice_words[[setting$weights]], ", in the limit")
  at <- list(setting$share, setting$ratio)
  rlang::exprs(
    share <- rep(0:100 / 100, times = 105),
    ratio <- rep(1:105 / 100 * !!top, each = 101),
    map <- hetpca_predict(ratio, !!!model, cbind(1 - share, share), weights = !!setting$weights),
    autoplot(map, along = "prop_2", by = "ratio") + ggplot2::labs(title = !!title) +
      ggplot2::annotate("point", !!!at, size = 5, shape = 21, stroke = 1.5, fill = "white") +
      ggplot2::annotate(
        "label", !!(setting$share + if (setting$share > 0.5) -0.04 else 0.04), !!setting$ratio,
        label = "Your study", hjust = !!as.double(setting$share > 0.5), vjust = "inward"
      )
  )
}

noise_page_answer <- function(setting, made) {
  study <- list(
    setting$ratio, setting$theta, c(setting$sigma_1, setting$sigma_2),
    c(1 - setting$share, setting$share)
  )
  recovery <- vapply(weighting_rules, function(weights) {
    found <- do.call(hetpca_predict, c(study, weights = weights, noise_size(setting, 2000)))
    format_recovery(found$recovery)
  }, "")
  sprintf(
    "With %s of samples in group 2, ordinary PCA recovers %s, inverse weights %s, and optimal %s%s",
    format_percent(setting$share), recovery[1], recovery[2], recovery[3],
    if (setting$draft) paste(", in the limit.", setting$notice) else ", in the mean study."
  )
}

noise_page_notes <- function(setting, made) {
  if (setting$view == "phase") {
    return(c(
      Colour = paste(
        "The recovery under the chosen analysis, in the limit for large data. Near the threshold,",
        "a study of your size does better, as the answer above allows for."
      ),
      "White line" = "The threshold. With fewer samples, PCA finds little but noise."
    ))
  }
  meanings <- c(
    "Ordinary PCA, in which every sample counts the same.",
    "Each sample counts by one over its noise variance. It often hides under the optimal curve.",
    "The best that weights can do, and what hetpca() aims at when it is told the groups."
  )
  c(
    rlang::set_names(meanings, choice_words[weighting_rules]),
    if (!setting$draft) {
      c(
        "Solid curves and bands" = "The mean simulated study, and 90% of single ones.",
        "Dashed curves" = "The formula for large data."
      )
    },
    "Black vertical line" = "Your share.",
    "Dotted vertical lines" = "The formula's thresholds. Past them PCA finds little but noise."
  )
}
