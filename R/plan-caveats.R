# Where the limit misleads, judged without simulation so that printing stays quick.

# An effect that the limit leaves out matters once it adds this share to the limit's error.
notable_excess <- 0.1
# A study's error scatters by about sqrt(2 / size) of itself, which is 14% at this size.
least_steady_size <- 100

# The reasons that hold for any row of a plan, as clauses.
limit_caveats <- function(plan) {
  limits <- predict_rows(plan)
  notable <- notable_excess * (1 - limits$recovery)
  study <- pooled_groups(plan)
  shorter_side <- pmin(plan$n, plan$d)
  found <- list(
    "components of similar strength mix" = neighbour_mixing(plan, study) > notable,
    "gaps among few variables act as extra noise" =
      zero_fill_error(plan, study, limits$recovery) > notable,
    # At finite size the threshold is blurred over a relative width of size^(-1/3).
    "the signal is near or below the threshold" =
      plan$theta < limits$critical_theta * (1 + shorter_side^(-1 / 3)),
    "small studies vary widely" = shorter_side < least_steady_size
  )
  names(Filter(function(rows) any(rows, na.rm = TRUE), found))
}

# The share observed and the noise variance of one group that stands for them all.
pooled_groups <- function(plan) {
  seen <- group_matrix(plan, "prop") * (1 - group_matrix(plan, "missing"))
  observed <- rowSums(seen)
  list(observed = observed, noise = rowSums(seen * group_matrix(plan, "sigma")^2) / observed)
}

# The squared angle by which an axis turns to its neighbours: l1 l2 / (n (l1 - l2)^2) for each.
neighbour_mixing <- function(plan, study) {
  scenario <- combination_ids(plan[c("scenario", setdiff(plan_inputs(plan), "theta"))])
  ranked <- order(scenario, plan$theta)
  noise <- study$noise / study$observed
  towards <- function(shifted) {
    other <- shifted[order(ranked)]
    angle <- (plan$theta^2 + noise) * (plan$theta[other]^2 + noise) /
      (plan$n * (plan$theta^2 - plan$theta[other]^2)^2)
    is_neighbour <- scenario[other] == scenario & plan$component[other] != plan$component
    ifelse(is_neighbour %in% TRUE, angle, 0)
  }
  towards(c(ranked[-1], NA)) + towards(c(NA, utils::head(ranked, -1)))
}

# Zeros in the gaps add noise of variance 3 m theta^2 / d, and tilt the axis towards its largest
# loadings by a squared angle of 6 (m / (q d))^2, which more samples do not remove.
zero_fill_error <- function(plan, study, recovery) {
  missing <- 1 - study$observed
  added_noise <- 3 * missing * plan$theta^2 / plan$d
  tilt <- 6 * (missing / (study$observed * plan$d))^2
  tilt + ifelse(study$noise > 0, (1 - recovery) * added_noise / study$noise, 0)
}
