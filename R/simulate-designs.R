# A design is a scenario with an `analysis`: "zero_fill" for the papers' PCA, or "pooled" or
# "grouped" for hetpca(). This file decides how its studies are simulated. Costs are rough
# nanoseconds of one core, from counts alone, so that no answer depends on the machine.

# The band solver's time grows with the fourth power of the components.
most_finite_components <- 30
# With this many values for each component, in a row and in a column, the stand-in's error is about
# 0.01 at most (bench/finite.R).
long_line <- 30
# Without gaps, this many effective `rows` do as well if each is long, and the `signal` is this
# share of the largest noise. A fit can miss a fainter one that only a few precise rows show.
short_complete_column <- c(rows = 6, signal = 0.3)
# Below this share of the noise, the stand-in's range still holds 90% of zero-filled studies.
notable_lost_signal <- 0.25
# At this share of the threshold, in ratio * snr^2, and this many variables, fits recover
# about 0.03.
buried <- c(strength = 0.2, d = 100)
# A whole data set may cost this much, which leaves a plan its least number of trials.
dearest_trial <- c(zero_fill = 5e6, pooled = 1.5e7, grouped = 1.5e7)
# What one costs for each cell, for each row or column, and once.
cost_rates <- rbind(
  zero_fill = c(2.5, 60, 5e3), pooled = c(30, 1500, 1e5), grouped = c(40, 2000, 1e5)
)
# A smaller study says nothing of a larger one's error unless its limit is clear of the threshold.
least_carried_recovery <- 0.25
# Whole data sets are drawn in single precision, which holds amplitudes this far apart.
widest_drawn_ratio <- 1e5

fit_analysis <- function(weights) if (weights %in% c("inverse", "optimal")) "grouped" else "pooled"

# A fit spends one sample on the mean.
fewest_samples <- function(scenarios, analysis) ncol(scenarios$theta) + (analysis != "zero_fill")

check_study_shape <- function(scenarios, analysis) {
  components <- ncol(scenarios$theta)
  arg <- if (is.null(scenarios$snr)) "theta" else "snr"
  if (components > most_finite_components) {
    fail(
      sprintf(
        "`%s` has %d components, past the limit of %d at finite size.",
        arg, components, most_finite_components
      ),
      "Leave out the weakest, or use the limit for large data."
    )
  }
  least <- c(n = fewest_samples(scenarios, analysis), d = components)
  for (size in names(least)) {
    if (any(scenarios[[size]] < least[[size]] * (1 - 1e-9))) {
      fail(sprintf(
        "`%s` has %s, so `%s` must be at least %d.",
        arg, counted(components, "component"), size, least[[size]]
      ))
    }
  }
  groups <- rowSums(scenarios$prop > 0)
  check_reduced_size(groups, components, pmin(scenarios$n, scenarios$d), most_study_steps)
}

# As in the core.
most_study_steps <- 150

# Adds the core's `weight`, with each scenario's along one row so that scenarios can be picked, and
# the `route`:
# - "exact" or "stand_in": by the reduced sampler, where that is exact or nearly so.
# - "direct": whole data sets, of some `cost`.
# - "carried": the stand-in, corrected by its error on a study whose long side is cut by `shrink`.
# - "rough": the stand-in, where no better is affordable.
as_designs <- function(scenarios, analysis) {
  components <- ncol(scenarios$theta)
  by_formula <- formula_weights(scenarios)
  row <- rep(seq_len(scenarios$count), each = components)
  weight <- if (analysis == "zero_fill") by_formula else scenarios$given[row, , drop = FALSE]
  first <- !duplicated(row)
  kept <- scenarios$prop * (weight[first, , drop = FALSE] > 0)
  lines <- line_lengths(scenarios, kept, by_formula[first, , drop = FALSE]) / components
  cost <- whole_cost(scenarios, scenarios$n * rowSums(kept), analysis)
  shrink <- pmin(dearest_trial[[analysis]] / cost, 1)
  designs <- c(scenarios, list(
    analysis = rep(analysis, scenarios$count),
    weight = matrix(t(weight), scenarios$count, byrow = TRUE), cost = cost * shrink,
    shrink = shrink, wide = lines$row > lines$column
  ))
  gappy <- rowSums(kept * scenarios$missing) > 0
  # Bands of frequencies stand in for a series that is long beside its memory.
  memory <- (1 + apply(abs(scenarios$autocorrelation), 1, max)) /
    (1 - apply(abs(scenarios$autocorrelation), 1, max))
  long <- lines$column / memory >= long_line & (lines$row >= long_line | !gappy) |
    !gappy & memory == 1 & needs_few_rows(scenarios, lines)
  # With one component only the range of studies suffers, which is not worth a correction.
  uneven <- analysis == "zero_fill" & is_swamped(scenarios) & (components > 1 | shrink == 1)
  trusted <- long & !uneven | analysis != "zero_fill" & is_buried(scenarios)
  drawable <- is_drawable(scenarios)
  route <- ifelse(drawable & shrink == 1, "direct", "rough")
  cut <- drawable & shrink < 1 & !trusted & shrink * pmax(lines$row, lines$column) >= long_line
  if (any(cut)) {
    clear <- clear_components(shrunk_designs(pick_scenarios(designs, cut)))
    route[cut][rowSums(clear) > 0] <- "carried"
  }
  route[trusted] <- "stand_in"
  is_plain <- !gappy & !is_in_time(scenarios)
  is_exact <- is_plain & (analysis == "zero_fill" | rowSums(kept > 0) == 1)
  route[is_exact | lines$column == 0] <- "exact"
  c(designs, list(route = route))
}

needs_few_rows <- function(scenarios, lines) {
  signal <- apply(scenarios$theta, 1, min) / pmax(apply(scenarios$sigma, 1, max), 1e-300)
  lines$row >= long_line & lines$column >= short_complete_column[["rows"]] &
    signal >= short_complete_column[["signal"]]
}

# A noiseless group takes all the weight, but a study that lacks it must weigh the others. So its
# noise counts as this share of the largest.
least_weighed_noise <- 1e-7

formula_weights <- function(scenarios) {
  least <- least_weighed_noise * apply(scenarios$sigma, 1, max)
  scenarios$sigma[] <- ifelse(scenarios$sigma == 0, least, scenarios$sigma)
  predict_limits(scenarios)$weight
}

# The values in a row and in a column. Weights may rest on a few rows, so a column's is Kish's
# effective number.
line_lengths <- function(scenarios, kept, weight) {
  seen <- kept * (1 - scenarios$missing)
  lines <- data.frame(
    row = scenarios$d * rowSums(seen) / rowSums(kept),
    column = scenarios$n * rowSums(seen * weight)^2 / rowSums(seen * weight^2)
  )
  replace(lines, is.na(lines), 0)
}

whole_cost <- function(scenarios, n, analysis) {
  components <- ncol(scenarios$theta)
  # Optimal weights take one PCA for each component.
  power <- if (analysis != "zero_fill") 0.5 else if (scenarios$weights == "optimal") 2 else 1
  drop(cbind(n * scenarios$d, n + scenarios$d, 1) %*% cost_rates[analysis, ]) * components^power
}

clear_components <- function(designs) {
  limits <- predict_limits(designs, designs$n / designs$d)$recovery
  matrix(limits >= least_carried_recovery, designs$count, byrow = TRUE)
}

# Whether the signal that zero-filling turns into noise, up to 3 m theta^2 / d, is a large part of
# all the noise. It is not even over rows and columns, as the stand-in takes it to be.
is_swamped <- function(scenarios) {
  lost <- rowSums(scenarios$prop * scenarios$missing) * rowSums(scenarios$theta^2) / scenarios$d
  3 * lost > notable_lost_signal * apply(scenarios$sigma, 1, min)^2
}

# Whether even the best weights leave every component so far under the threshold that any route
# gives nearly 0. Fits are slowest there.
is_buried <- function(scenarios) {
  snr <- (1 - scenarios$missing) * (apply(scenarios$theta, 1, max) / scenarios$sigma)^2
  strength <- scenarios$n / scenarios$d * rowSums(scenarios$prop * snr^2)
  is_weak <- strength < buried[["strength"]] & scenarios$d >= buried[["d"]]
  is_weak %in% TRUE & !is_in_time(scenarios)
}

is_drawable <- function(scenarios) {
  extreme <- function(values, pick) apply(values, 1, pick)
  smallest <- pmax(extreme(scenarios$theta, min), extreme(scenarios$sigma, min))
  extreme(scenarios$theta, max) < widest_drawn_ratio * smallest
}

is_approximate <- function(designs) designs$route %in% c("carried", "rough")

# The largest studies of the same kind that can be drawn whole. With fewer variables, each keeps its
# share of the signal.
shrunk_designs <- function(designs) {
  d <- pmax(round(designs$d * designs$shrink^designs$wide), ncol(designs$theta))
  designs$theta <- designs$theta * sqrt(d / designs$d)
  designs$n <- designs$n * designs$shrink^!designs$wide
  replace(designs, "d", list(d))
}
