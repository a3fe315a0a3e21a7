# The rules for `noise`, which read the fit at the chosen rank.

# Noisy rows can hide noisy columns, and the other way round.
with_noise_choices <- function(state) {
  while (!is.null(choice <- choose_noise(state) %||% choose_noise_for_gaps(state))) {
    state <- with_choice(state, "noise", choice)
    state$fit <- solve_problem(state$problem, state$rank)
  }
  with_time_noise_choice(state)
}

# Units stretch a column's signal with its noise. Among many columns, one that is merely noisy owns
# nothing once it has its own noise level, and then the others can keep their common unit.
weigh_instead_of_scaling <- function(state) {
  problem <- state$problem
  spread <- problem$columns$spread[problem$columns$active]
  noise <- new_noise(problem$spec$noise$rows, columns = TRUE)
  may_be_noise <- all(
    !is.null(state$choices$scale.), has_only_numbers(problem$spec), length(spread) > few_columns,
    max(spread) < most_noise_ratio * stats::median(spread), state$rank > 0
  )
  if (!may_be_noise || !is_identified(problem, noise, state$rank)) {
    return(state)
  }
  weighed <- with_settings(problem, list(scale = FALSE, noise = noise))
  if (length(owning_columns(pilot_fit(weighed, state$rank)$fit, weighed)) > 0) {
    return(state)
  }
  state$choices$scale. <- NULL
  state$choices$noise <- noise_choice(noise)
  state$found <- in_own_columns(state$found, list(problem = problem), weighed)
  replace(state, c("problem", "fit"), list(weighed, solve_problem(weighed, state$rank)))
}

# A component that has less than this share inside the rank test's span is not one that it found.
same_span <- 0.8

choose_noise <- function(state) {
  noise <- state$problem$spec$noise
  if (state$rank == 0 || !has_only_numbers(state$problem$spec)) {
    return(NULL)
  }
  sides <- noisy_sides(state$fit$fit, state$problem, state$found, same_span)
  freer <- with_noisy_sides(noise, sides)
  if (!identical(freer, noise) && is_identified(state$problem, freer, state$rank)) {
    noise_choice(freer)
  }
}

noise_choice <- function(noise) {
  lines <- paste0(intersect(noise_names(noise), c("row", "column")), "s")
  new_choice(noise_names(noise), sprintf(
    "Noisy %s would take over a component, so they get less weight.", enumerate(lines)
  ))
}

# A column's fitted mean is far from that of its values beyond this many standard deviations.
far_mean <- 0.5

# With equal noise, a component can gain by taking up all that is a column's own. Where that
# column's gaps are a whole group of rows, nothing holds the component to the column's values there.
choose_noise_for_gaps <- function(state) {
  problem <- state$problem
  freer <- new_noise(problem$spec$noise$rows, columns = TRUE)
  are_random <- problem$spec$gaps == "random" && is.null(problem$data$limit)
  measured <- intersect(
    measured_columns(problem), which(problem$columns$count < sum(problem$data$used))
  )
  shift <- function(fit) ((fit$center - problem$columns$mean) / problem$columns$spread)[measured]
  if (identical(freer, problem$spec$noise) || !are_random || !isTRUE(problem$spec$center)) {
    return(NULL)
  }
  before <- shift(state$fit$fit)
  if (!any(abs(before) > far_mean) || !is_identified(problem, freer, state$rank)) {
    return(NULL)
  }
  problem$spec$noise <- freer
  after <- shift(solve_problem(problem, state$rank)$fit)
  strayed <- measured[abs(before) - abs(after) > far_mean / 2]
  if (length(strayed) > 0) {
    new_choice(noise_names(freer), sprintf(
      "The gaps in %s would be filled far from the values, so each column has its own noise level.",
      name_lines("column", strayed, colnames(problem$data$x))
    ))
  }
}
