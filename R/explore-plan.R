# The explorer's page that finds the number of samples.

explorer_assurance <- 0.8
# hetpca() finds its own weights, so there are two analyses to choose from.
plan_rules <- c("uniform", "optimal")

plan_page <- function() {
  analyses <- rlang::set_names(plan_rules, choice_words[plan_rules])
  list(
    title = "Plan a study",
    lesson = "Samples may come in groups of unequal quality, such as batches or instruments.",
    fields = list(
      d = variables_field("plan_d"),
      recovery = target_field("plan_target"),
      theta = signal_field("plan_theta", 2),
      missing = missing_field("plan_missing", 0),
      autocorrelation = number_field(
        "plan_autocorrelation", "Correlation of each sample with the next", 0, c(0, 0.95), 0.01,
        c(0, 0.99)
      ),
      sigma = group_field("plan_sigma", "Noise in each group", "1, 2"),
      prop = group_field("plan_prop", "Share of samples in each group", "0.7, 0.3", as_shares),
      weights = choice_field("plan_weights", "Analysis", analyses),
      assured = flag_field("plan_simulate", sprintf(
        "Plan for %s of studies, not the mean one", format_percent(explorer_assurance)
      ))
    ),
    code = plan_page_code, answer = plan_page_answer, notes = plan_page_notes
  )
}

check_typed_groups <- function(setting) {
  if (length(setting$prop) != length(setting$sigma)) {
    fail(sprintf(
      "Give one share for each group: you typed %s and %s.",
      counted(length(setting$sigma), "noise level"), counted(length(setting$prop), "share")
    ))
  }
}

drawn_rules <- function(setting) {
  if (!is_constant(setting$sigma) && keeps_many(setting)) plan_rules else setting$weights
}

# The axis holds still as a slider moves, and grows by whole powers of ten if the answer leaves it.
plan_page_code <- function(setting) {
  check_typed_groups(setting)
  study <- setting[c("d", "theta", "sigma", "prop", "missing")]
  if (setting$autocorrelation > 0) study$autocorrelation <- setting$autocorrelation
  goal <- setting[c("recovery", "weights")]
  effort <- curve_effort(setting)
  if (setting$draft) {
    goal$method <- "limit"
    effort <- list(points = 100, method = "limit")
  } else if (setting$assured) {
    goal$assurance <- explorer_assurance
  }
  curves <- rlang::expr(hetpca_plan(n, !!!study, weights = !!quote(weights), !!!effort[-1]))
  c(
    rlang::exprs(
      plan <- hetpca_plan(!!!study, !!!goal),
      powers <- c(if (plan$n < 10) 0.3 else 1, min(max(5, ceiling(log10(plan$n))), 15)),
      n <- unique(round(10^seq(powers[1], powers[2], length.out = !!effort$points)))
    ),
    for_each_weighting(curves, drawn_rules(setting)),
    add_layers(quote(autoplot(curves, along = "n")), target_marks(quote(plan$n), setting$recovery))
  )
}

plan_page_answer <- function(setting, made) {
  plan <- made$plan
  sentences <- c(
    if (!is_constant(setting$sigma)) paste0(choice_words[[setting$weights]], "."),
    plan_sentence(plan), group_sentence(plan),
    if (setting$draft) {
      paste("That is a best case.", setting$notice)
    } else if (!setting$assured) {
      paste(format_share(plan$chance), "of such studies reach it.")
    },
    if (isTRUE(plan[["approximate"]])) "This is approximate."
  )
  paste(sentences, collapse = " ")
}

plan_page_notes <- function(setting, made) {
  analyses <- c(
    uniform = "hetpca() with equal noise, in which every sample counts the same.",
    optimal = "hetpca() when it is told the groups. It finds their noise, and weights them."
  )[drawn_rules(setting)]
  c(
    rlang::set_names(analyses, choice_words[names(analyses)]),
    if (setting$draft) {
      c(Curves = "The limit for large data.")
    } else {
      c(
        "Solid curves and bands" = "The mean simulated study, and 90% of single ones.",
        "Dashed curves" = "The formula for large data.",
        "How sure" = plan_sureness(made$plan)
      )
    },
    "Horizontal line" = "Your target.",
    "Gold point" = "The mean recovery of the planned study."
  )
}

plan_sureness <- function(plan) {
  paste(c(simulation_note(plan), approximation_note(plan$approximate)), collapse = " ")
}
