print_plan <- function(x) {
  if (nrow(x) == 1) {
    say(plan_sentence(x))
    given <- setdiff(plan_inputs(x), c("recovery", "assurance"))
    say("Given ", describe_inputs(as.data.frame(x)[given]), ".")
  } else {
    print_heading(x, switch(x$solved[1],
      n = "Samples needed",
      theta = "Least signal needed",
      missing = "Most that may be missing",
      recovery = "Recovery to expect"
    ))
    print_scenarios(x, unique(x$solved), plan_inputs(x))
  }
  if (is_assured(x)) say(simulation_note(x)) else say(best_case_note(as.data.frame(x)))
}

plan_sentence <- function(row) {
  studies <- if (is_assured(row)) paste(" in", format_percent(row$assurance), "of studies") else ""
  target <- sprintf("For a recovery of %s%s, ", format_number(row$recovery, 6), studies)
  if (is_assured(row) && row$solved == "theta" && row$theta == 0) {
    return(paste0(target, "any signal above 0 will do."))
  }
  if (!is_assured(row) && at_noiseless_limit(row, row$solved)) {
    enough <- c(theta = "any signal above 0", missing = "any missing rate below 100%")
    return(paste0(target, enough[[row$solved]], " will do in the limit, since there is no noise."))
  }
  switch(row$solved,
    n = paste0(target, "you need ", counted(row$n, "sample"), "."),
    theta = paste0(target, "the signal must be at least theta = ", format_number(row$theta), "."),
    missing = paste0(target, "up to ", format_percent(row$missing), " of entries may be missing."),
    recovery = sprintf(
      "With %s, expect a recovery of %s%s%s%s.",
      counted(row$n, "sample"), if (is_assured(row)) "at least " else "",
      format_recovery(row$recovery), studies,
      if (row$achieved == 0) ": the component is below the threshold" else ""
    )
  )
}

simulation_note <- function(plan) {
  error <- max(sqrt(plan$assurance * (1 - plan$assurance) / plan$trials))
  sprintf(
    "Found from %s%s simulated studies%s. The share that succeeds has a standard error of %s.",
    if (is_constant(plan$trials)) "" else "at least ", format_number(min(plan$trials)),
    if (nrow(plan) > 1) " a row" else "", format_number(error, 1)
  )
}

best_case_note <- function(plan) {
  caveats <- limit_caveats(plan)
  paste0(
    "This is a best case: the limit for large data.",
    if (length(caveats) > 0) {
      sprintf(
        " It may mislead here, since %s. Add `assurance = 0.8` to plan by simulation.",
        enumerate(caveats)
      )
    }
  )
}
