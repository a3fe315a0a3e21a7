# Plans for the scores, and for two populations whose signal grows with the variants: theta^2 = d
# Fst. A plan's table, and its scenarios, have a `target` and an `fst` only if they were asked for.

is_for_scores <- function(plan) identical(plan[["target"]][1], "scores")

with_fst_signal <- function(plan) {
  if (!is.null(plan[["fst"]])) plan$theta[] <- sqrt(plan$d * plan$fst)
  plan
}

# The formula's value of what the plan is for.
plan_limit <- function(plan) {
  predict_rows(plan)[[if (is_for_scores(plan)) "score_recovery" else "recovery"]]
}

# The scores of a table are the axes of its transpose, if its rows are all alike.
can_transpose <- function(scenarios) ncol(scenarios$sigma) == 1 && !any(is_in_time(scenarios))

# A fit spends a row on the mean, before it is transposed and after.
transposed_scenarios <- function(scenarios, analysis) {
  spent <- analysis != "zero_fill"
  rows <- scenarios$n - spent
  scenarios$theta <- scenarios$theta * sqrt(rows / scenarios$d)
  replace(scenarios, c("n", "d"), list(scenarios$d + spent, rows))
}

# What is simulated in the scenarios' place.
as_studied <- function(scenarios, analysis) {
  if (is_for_scores(scenarios)) transposed_scenarios(scenarios, analysis) else scenarios
}

# As solve_by_limit(), along the scale that the simulations search.
solve_for_scores <- function(plan, scenarios, unknown) {
  vapply(seq_len(nrow(plan)), function(at) {
    row <- plan[at, ]
    scale <- search_scale(pick_scenarios(scenarios, row$scenario), unknown, NA, 1)
    shortfall <- function(x) plan_limit(set_input(row, unknown, scale$value(x))) - row$recovery
    if (shortfall(scale$bounds[2]) < 0) {
      return(NaN)
    }
    is_met <- shortfall(scale$bounds[1]) >= 0
    root <- if (is_met) {
      scale$bounds[1]
    } else {
      stats::uniroot(shortfall, scale$bounds, tol = 1e-10)$root
    }
    scale$value(scale$round_up(root))
  }, 1)
}
