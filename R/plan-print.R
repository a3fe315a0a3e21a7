print_plan <- function(x) {
  if (nrow(x) == 1) {
    say(paste(c(plan_sentence(x), group_sentence(x)), collapse = " "))
    given <- setdiff(plan_inputs(x), c("recovery", "assurance"))
    say("Given ", describe_inputs(as.data.frame(x)[given]), ".")
  } else {
    print_heading(x, switch(x$solved[1],
      n = "Samples needed",
      d = if (is.null(x[["fst"]])) "Most variables" else "Independent variants needed",
      theta = "Least signal needed",
      missing = "Most that may be missing",
      recovery = "Recovery to expect"
    ))
    outputs <- c(unique(x$solved), if (is_finite_size(x) && states_chance(x)) "chance")
    if (is_finite_size(x) && x$solved[1] == "recovery") outputs <- c(outputs, "lower", "upper")
    print_scenarios(x, outputs, plan_inputs(x))
  }
  say(paste(plan_notes(as.data.frame(x)), collapse = " "))
}

states_chance <- function(plan) !is_assured(plan) && plan$solved[1] != "recovery"

plan_notes <- function(plan) {
  if (!is_finite_size(plan)) {
    return(if (is_assured(plan)) simulation_note(plan) else best_case_note(plan))
  }
  c(
    if (is_for_scores(plan) && nrow(plan) > 1) "The recovery is that of the scores.",
    if (!is_assured(plan)) mean_study_note(plan),
    simulation_note(plan), approximation_note(plan$approximate)
  )
}

mean_study_note <- function(plan) {
  spread <- if (nrow(plan) > 1) {
    if (states_chance(plan)) "chance is the share that reach it" else "lower and upper hold 90%"
  } else if (states_chance(plan)) {
    paste(format_share(plan$chance), "of studies reach the target")
  } else {
    paste("90% lie between", format_recovery(plan$lower), "and", format_recovery(plan$upper))
  }
  sprintf(
    "That is for the mean study, fitted with hetpca(); %s. %s", spread,
    "Add `assurance = 0.8` to plan for 80% of studies."
  )
}

format_share <- function(share) format_percent(round(share, 2))

approximation_note <- function(approximate) {
  if (any(approximate)) {
    paste(
      if (all(approximate)) "This is" else "Some of this is",
      "approximate, and may promise too much: such studies are too large to simulate whole, and",
      "their gaps or few samples keep the shortcut from being exact."
    )
  }
}

plan_sentence <- function(row) {
  studies <- if (is_assured(row)) paste(" in", format_percent(row$assurance), "of studies") else ""
  recovery <- if (is_for_scores(row)) "score recovery" else "recovery"
  if (row$solved != "recovery") {
    target <- format_number(row$recovery, 6)
    return(sprintf("For a %s of %s%s, %s.", recovery, target, studies, what_is_needed(row)))
  }
  below <- (row[["limit"]] %||% row$achieved) == 0
  sprintf(
    "With %s, expect a %s of %s%s%s%s.",
    counted(row$n, "sample"), recovery, if (is_assured(row)) "at least " else "",
    format_recovery(row$recovery), studies,
    if (below) ": the component is below the threshold" else ""
  )
}

what_is_needed <- function(row) {
  simulated <- !is.null(row[["trials"]])
  if (simulated && row$solved == "theta" && row$theta == 0) {
    return("any signal above 0 will do")
  }
  if (!simulated && at_noiseless_limit(row, row$solved)) {
    enough <- c(theta = "any signal above 0", missing = "any missing rate below 100%")
    return(paste(enough[[row$solved]], "will do in the limit, since there is no noise"))
  }
  switch(row$solved,
    n = paste("you need", counted(row$n, "sample")),
    d = if (is.null(row[["fst"]])) {
      paste("there may be up to", counted(row$d, "variable"))
    } else {
      paste("you need", counted(row$d, "independent variant"))
    },
    theta = paste("the signal must be at least theta =", format_number(row$theta)),
    missing = paste("up to", format_percent(row$missing), "of entries may be missing")
  )
}

# Studies are simulated with these counts, and not with rows that arrive at random.
group_sentence <- function(row) {
  share <- drop(group_matrix(row, "prop"))
  if (sum(share > 0) < 2) {
    return(NULL)
  }
  counts <- drop(nearest_rows(row$n, rbind(share)))
  c(
    sprintf(
      "That is %s.",
      enumerate(paste(format_number(counts), "in group", seq_along(counts)), most = 10)
    ),
    if (min(counts[share > 0]) <= deciding_group[["rows"]]) {
      "Meet each count: if you leave them to chance, the study may fall short."
    }
  )
}

simulation_note <- function(plan) {
  assured <- is_assured(plan)
  error <- if (assured) sqrt(plan$assurance * (1 - plan$assurance) / plan$trials) else plan$se
  sprintf(
    "Found from %s%s simulated studies%s. The %s has a standard error of %s.",
    if (is_constant(plan$trials)) "" else "at least ", format_number(min(plan$trials)),
    if (nrow(plan) > 1) " a row" else "", if (assured) "share that succeeds" else "mean",
    format_error(max(error))
  )
}

best_case_note <- function(plan) {
  caveats <- if (!is_for_scores(plan)) limit_caveats(plan)
  paste0(
    "This is a best case: the limit for large data.",
    if (length(caveats) > 0) {
      sprintf(
        " It may mislead here, since %s. `method = \"finite\"` allows for that.",
        enumerate(caveats)
      )
    }
  )
}
