# The recoveries of single studies of some designs, from fixed draws.

study_key <- 1
# What one call may cost, in the units of the designs' costs.
work_per_call <- 1.5e9
# The core counts a stand-in's work in instructions, of which this is the cost.
cost_per_work <- 0.3
# Studies that show a design's cost and spread. Fewer could not place a 90% range.
pilot_studies <- 32
most_studies <- 10000
# However many designs share a call, each gets the studies that bring its standard error to this.
largest_error <- 0.012
# More studies than bring every standard error to this are of no use, if they place a 90% range.
smallest_error <- 0.002
enough_studies <- 2000

check_trials <- function(trials, simulated, needed) {
  if (is.null(trials)) {
    return(NULL)
  }
  if (!simulated) fail(sprintf("`trials` is used only with %s.", needed))
  check_count(trials, "trials", lower = 10, max_repeats)
}

# Designs may name the `only` component that is wanted.
run_designs <- function(designs, direct, first, count, threads) {
  designs$weight <- matrix(t(designs$weight), ncol = ncol(designs$sigma), byrow = TRUE)
  each <- function(values) rep_len(values, designs$count)
  job <- list(
    designs = designs, direct = each(direct), first = each(as.integer(first)),
    count = each(as.integer(count)), only = as.double(designs[["only"]]), key = study_key
  )
  run_core(cpp_sample_studies, job, threads, "Simulating", sum(job$count))
}

# For each design, a matrix of studies by components: `count` of them, after the `first`.
draw_studies <- function(designs, first, count, threads) {
  found <- run_designs(designs, designs$route == "direct", first, count, threads)
  studies <- structure(found$recovery, work = found$work)
  carried <- which(designs$route == "carried")
  if (length(carried) > 0) {
    small <- shrunk_designs(pick_scenarios(designs, carried))
    count <- rep_len(count, designs$count)[carried]
    by_route <- function(direct) run_designs(small, direct, first, count, threads)$recovery
    # The stand-in has the error of zero-filling that more rows leave, and the rest fades with them.
    fades <- small$analysis == "zero_fill" & !small$wide
    kept <- asplit(clear_components(small) * small$shrink^fades, 1)
    studies[carried] <- Map(carry_error, studies[carried], by_route(FALSE), by_route(TRUE), kept)
  }
  studies
}

# Moves the log odds of the studies by a share `kept` of what the stand-in missed in smaller ones.
carry_error <- function(studies, stand_in, direct, kept) {
  error <- (log_odds(colMeans(direct)) - log_odds(colMeans(stand_in))) * as.vector(kept)
  stats::plogis(log_odds(studies) + rep(error, each = nrow(studies)))
}

# Of one study of each design. `work` is the core's count for one stand-in.
study_cost <- function(designs, work) {
  designs$cost * (designs$route %in% c("direct", "carried")) + cost_per_work * work
}

trial_cost <- function(designs, threads, count = 4) {
  work <- if (designs$route == "direct") 0 else run_designs(designs, FALSE, 0, count, threads)$work
  study_cost(designs, work / count)
}

# As many studies as a `share` of one call's work affords. All designs get the same ones as far as
# they can, which keeps curves smooth.
sample_studies <- function(designs, threads, share = 1, least = 0, trials = NULL) {
  check_study_shape(designs, designs$analysis[1])
  check_result_size(length(designs$theta) * max(trials, least, pilot_studies), 1, "These scenarios")
  if (!is.null(trials)) {
    return(draw_studies(designs, 0, trials, threads))
  }
  pilots <- draw_studies(designs, 0, pilot_studies, threads)
  cost <- study_cost(designs, attr(pilots, "work") / pilot_studies)
  spread <- vapply(pilots, function(studies) max(diag(stats::var(studies))), 1)
  whole <- designs$route %in% c("direct", "carried")
  affordable <- share * work_per_call / ifelse(whole, sum(cost[whole]), sum(cost[!whole]))
  useful <- clamp(max(spread) / smallest_error^2, c(enough_studies, most_studies))
  count <- pmax(pmin(affordable, useful), spread / largest_error^2, least, pilot_studies)
  Map(rbind, pilots, draw_studies(designs, pilot_studies, ceiling(count) - pilot_studies, threads))
}

by_component <- function(studies) {
  unlist(lapply(studies, function(table) unname(split(table, col(table)))), recursive = FALSE)
}

# One row per design and component.
summarise_studies <- function(studies) {
  found <- vapply(by_component(studies), function(recovery) {
    error <- stats::sd(recovery) / sqrt(length(recovery))
    c(mean(recovery), study_quantile(recovery, c(0.05, 0.95)), error)
  }, c(recovery = 0, lower = 0, upper = 0, se = 0))
  as.data.frame(t(found))
}

# Type 6 is unbiased for the share of studies below it.
study_quantile <- function(recovery, shares) {
  stats::quantile(recovery, shares, names = FALSE, type = 6)
}

expect_studies <- function(scenarios, analysis, threads, ...) {
  designs <- as_designs(scenarios, analysis)
  cbind(
    summarise_studies(sample_studies(designs, threads, ...)),
    approximate = rep(is_approximate(designs), each = ncol(designs$theta))
  )
}
