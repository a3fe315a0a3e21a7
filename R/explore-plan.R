# The explorer's page that finds the number of samples.

explorer_assurance <- 0.8

plan_page <- function() {
  list(
    title = "Plan a study",
    lesson = "Samples may come in groups of unequal quality, such as batches or instruments.",
    fields = list(
      d = variables_field("plan_d"),
      recovery = target_field("plan_target"),
      theta = signal_field("plan_theta", 2),
      missing = missing_field("plan_missing", 0),
      sigma = group_field("plan_sigma", "Noise in each group", "1, 2", upper = 1000),
      prop = group_field("plan_prop", "Share of samples in each group", "0.7, 0.3", upper = 1),
      weights = weights_field("plan_weights", "Analysis"),
      simulate = flag_field("plan_simulate", sprintf(
        "Simulate, so that %s of studies reach the target", format_percent(explorer_assurance)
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
  total <- sum(setting$prop)
  if (!isTRUE(all.equal(total, 1, tolerance = 1e-8))) {
    fail(sprintf("The shares must add up to 1, but add up to %s.", format_number(total, 10)))
  }
}

typed_study <- function(setting) setting[c("d", "theta", "sigma", "prop", "missing")]

plan_by_limit <- function(weights, setting) {
  do.call(hetpca_plan, c(typed_study(setting), recovery = setting$recovery, weights = weights))
}

samples_by_weighting <- function(setting) {
  vapply(weighting_rules, function(weights) plan_by_limit(weights, setting)$n, 1)
}

# Without gaps no matrix is drawn, so size is no obstacle.
can_simulate_plan <- function(setting) {
  setting$missing == 0 ||
    drawing_cost(plan_by_limit(setting$weights, setting)$n, setting$d) <= most_explorer_cells
}

plan_page_code <- function(setting) {
  check_typed_groups(setting)
  study <- typed_study(setting)
  simulate <- setting$simulate && can_simulate_plan(setting)
  goal <- c(setting[c("recovery", "weights")], if (simulate) list(assurance = explorer_assurance))
  powers <- axis_powers(samples_by_weighting(setting))
  c(
    if (simulate) rlang::exprs(set.seed(1)),
    rlang::exprs(
      plan <- hetpca_plan(!!!study, !!!goal),
      n <- unique(round(10^seq(!!powers[1], !!powers[2], length.out = 150)))
    ),
    if (is_constant(setting$sigma)) {
      rlang::exprs(curves <- hetpca_plan(n, !!!study))
    } else {
      for_each_weighting(rlang::expr(hetpca_plan(n, !!!study, weights = !!quote(weights))))
    },
    rlang::exprs(autoplot(curves, along = "n") + !!target_line(setting$recovery) +
      ggplot2::annotate("point", plan$n, plan$recovery, size = 3))
  )
}

# The axis ends, as powers of ten. Below ten samples, rounding would spoil the log spacing.
axis_powers <- function(needed) {
  ends <- c(max(min(10, needed), min(needed) / 100), beyond_answer * max(10, needed))
  pmin(floor(10 * log10(ends)) / 10, log10(max_count))
}

target_line <- function(recovery) {
  rlang::expr(ggplot2::geom_hline(yintercept = !!recovery, linetype = "dashed"))
}

plan_page_answer <- function(setting, made) {
  sentences <- c(
    if (!is_constant(setting$sigma)) paste0(choice_words[[setting$weights]], "."),
    plan_sentence(made$plan),
    if (!is_assured(made$plan)) "That is a best case.",
    if (setting$simulate && !is_assured(made$plan)) "The study is too large to simulate here."
  )
  paste(sentences, collapse = " ")
}

plan_page_notes <- function(setting, made) {
  needed <- vapply(samples_by_weighting(setting), counted, "", "sample")
  c(
    if (is_constant(setting$sigma)) {
      c(Curve = "The best case at each number of samples. With equal noise, weights do not help.")
    } else {
      weighting_notes(paste(needed, "at best"))
    },
    "Dashed line and point" = "Your target, and the number of samples that reaches it.",
    "How sure" = plan_sureness(made$plan)
  )
}

plan_sureness <- function(plan) {
  if (is_assured(plan)) {
    return(paste(simulation_note(plan), "The point may lie off the curves, the best cases."))
  }
  caveats <- limit_caveats(as.data.frame(plan))
  paste0(
    "About half of all studies fall short of a best case",
    if (length(caveats) > 0) paste(", and here perhaps more, since", enumerate(caveats)),
    ". Simulate to allow for that."
  )
}
