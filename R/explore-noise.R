# The explorer's page on unequal noise.

# Enough variables for the points to lie near the curves.
simulated_variables <- 200

noise_page <- function() {
  noise_field <- function(id, label, value) number_field(id, label, value, c(0, 3), 0.1, c(0, 1000))
  list(
    title = "Unequal noise",
    lesson = "A few noisy samples can hide a component from ordinary PCA. Weights win it back.",
    fields = list(
      sigma_1 = noise_field("sigma_1", "Noise in group 1", 1.8),
      sigma_2 = noise_field("sigma_2", "Noise in group 2", 0.6),
      share = number_field("share", "Share of samples in group 2", 0.5, c(0, 1), 0.01),
      theta = signal_field("theta", 1),
      ratio = number_field("ratio", "Samples per variable", 10, c(0.5, 20), 0.5, c(0.1, 1000)),
      view = choice_field("view", "Show", c("Curves" = "curve", "Map" = "phase")),
      weights = weights_field("weights", "Analysis", shown_if = "input.view == 'phase'"),
      simulate = flag_field("noise_simulate", "Add simulated points", "input.view == 'curve'")
    ),
    code = noise_page_code, answer = noise_page_answer, notes = noise_page_notes
  )
}

noise_page_code <- function(setting) {
  model <- rlang::exprs(
    theta = !!setting$theta, sigma = c(!!setting$sigma_1, !!setting$sigma_2),
    prop = cbind(1 - share, share)
  )
  if (setting$view == "phase") {
    return(rlang::exprs(
      share <- rep(0:100 / 100, times = 100),
      ratio <- rep(1:100 / 100 * !!max(20, 2 * setting$ratio), each = 101),
      map <- hetpca_predict(ratio, !!!model, weights = !!setting$weights),
      autoplot(map, along = "prop_2", by = "ratio") +
        ggplot2::annotate("point", !!setting$share, !!setting$ratio, shape = 21, fill = "white")
    ))
  }
  size <- list(n = round(simulated_variables * setting$ratio), d = simulated_variables)
  if (setting$simulate) {
    shares <- rlang::exprs(set.seed(1), share <- 0:20 / 20)
    result <- rlang::expr(hetpca_sim(!!!size, !!!model, weights = !!quote(weights)))
  } else {
    shares <- rlang::exprs(share <- 0:100 / 100)
    result <- rlang::expr(hetpca_predict(!!setting$ratio, !!!model, weights = !!quote(weights)))
  }
  c(
    shares, for_each_weighting(result),
    rlang::exprs(autoplot(!!quote(curves), along = "prop_2", by = "weights") +
      ggplot2::geom_vline(xintercept = !!setting$share, linetype = "dashed"))
  )
}

recovery_by_weighting <- function(setting) {
  recovery <- vapply(weighting_rules, function(weights) {
    hetpca_predict(
      setting$ratio, setting$theta, c(setting$sigma_1, setting$sigma_2),
      c(1 - setting$share, setting$share),
      weights = weights
    )$recovery
  }, 1)
  format_recovery(recovery)
}

noise_page_answer <- function(setting, made) {
  recovery <- recovery_by_weighting(setting)
  sprintf(
    "With %s of samples in group 2, ordinary PCA recovers %s, inverse weights %s, and optimal %s.",
    format_percent(setting$share), recovery[1], recovery[2], recovery[3]
  )
}

noise_page_notes <- function(setting, made) {
  if (setting$view == "phase") {
    return(c(
      Colour = "The recovery under the chosen analysis, at each share and number of samples.",
      Line = "The threshold. With fewer samples, PCA finds only noise.",
      Point = "Your study."
    ))
  }
  c(
    weighting_notes(paste("Recovery", recovery_by_weighting(setting))),
    "Dashed line" = "Your share.",
    "Dotted lines" = "Thresholds, where a curve has one. Past them PCA finds only noise.",
    if (setting$simulate) {
      c("Points and bands" = sprintf(
        "The mean and quartiles of simulated studies with %d variables. %s", simulated_variables,
        "Near a threshold they do better than the curve, which is a limit for large data."
      ))
    }
  )
}
