# The explorer's page on missing data.

gaps_page <- function() {
  list(
    title = "Missing data",
    lesson = "Gaps weaken the signal. That costs more than losing the same share of samples.",
    fields = list(
      missing = missing_field("missing", 0.5),
      snr = number_field("snr", "Signal-to-noise ratio", 4, c(0.5, 20), 0.5, c(0.01, 1e6)),
      d = variables_field("gaps_d"),
      recovery = target_field("gaps_target")
    ),
    code = gaps_page_code, answer = gaps_page_answer, notes = gaps_page_notes
  )
}

threshold_ratio <- function(setting) 1 / ((1 - setting$missing) * setting$snr)^2

# The axis holds still as a slider moves, unless the answer would leave it.
gaps_page_code <- function(setting) {
  goal <- setting[c("missing", "recovery")]
  model <- setting[c("snr", "missing")]
  effort <- curve_effort(setting)
  if (setting$draft) goal$method <- "limit" else model <- c(model, setting["d"], effort["trials"])
  d <- setting$d
  c(
    rlang::exprs(
      plan <- hetpca_plan(d = !!d, theta = sqrt(!!setting$snr), !!!goal),
      ends <- range(!!max(0.01, 1 / d), 10000, plan$n / !!d),
      ratio <- exp(seq(log(ends[1]), log(ends[2]), length.out = !!effort$points)),
      law <- missing_pca_predict(ratio, !!!model)
    ),
    add_layers(rlang::expr(autoplot(law)), target_marks(rlang::expr(plan$n / !!d), goal$recovery))
  )
}

gaps_page_answer <- function(setting, made) {
  samples <- function(n) {
    ratio <- n / setting$d
    sprintf("%s (%s per variable)", counted(ceiling(signif(n, 12)), "sample"), format_number(ratio))
  }
  plan <- made$plan
  takes <- sprintf(
    "recovery of %s takes %s%s", format_number(setting$recovery),
    if (isTRUE(plan[["approximate"]])) "roughly " else "", samples(plan$n)
  )
  threshold <- sprintf("The threshold is %s.", samples(threshold_ratio(setting) * setting$d))
  if (setting$draft) {
    return(paste("A", takes, "at best.", threshold, setting$notice))
  }
  if (setting$missing == 0) {
    return(sprintf("With nothing missing, a mean %s. %s", takes, threshold))
  }
  zero_filled <- missing_pca_predict(
    plan$n / setting$d, setting$snr, setting$missing, setting$d,
    trials = 5 * curve_effort(setting)$trials
  )
  sprintf(
    "With hetpca(), a mean %s. With zeros in the gaps, those give %s. %s",
    takes, format_recovery(zero_filled$recovery), threshold
  )
}

gaps_page_notes <- function(setting, made) {
  has_gaps <- setting$missing > 0
  c(
    if (!setting$draft) {
      c("Simulated" = sprintf(
        "%s: the mean study, and a band with 90%% of single ones. %s",
        if (has_gaps) "PCA with zeros in the gaps" else "Ordinary PCA",
        if (keeps_many(setting)) "Near the threshold it beats the law." else few_values(setting)
      ))
    },
    "Law: weaker signal" = "For large data. Gaps shrink the signal-to-noise ratio by their share.",
    if (has_gaps) {
      c(
        "Fewer rows" = "If the gaps cost only the same share of samples. This is too hopeful.",
        "Fewer pairs" = "If only complete pairs of values counted. This is too gloomy.",
        "Complete data" = "The same study with nothing missing."
      )
    },
    "Vertical line" = "The law's threshold. With fewer samples, PCA finds little but noise.",
    "Horizontal line" = "Your target.",
    "Gold point" = paste0(
      "The planned study, fitted with hetpca()", if (has_gaps) ", which puts no zeros in the gaps",
      "."
    ),
    if (!setting$draft) c("How sure" = plan_sureness(made$plan))
  )
}

few_values <- function(setting) {
  sprintf(
    "The law needs many values to a sample, and here one keeps about %s of its %s.",
    format_number(setting$d * (1 - setting$missing), 2), format_number(setting$d)
  )
}
