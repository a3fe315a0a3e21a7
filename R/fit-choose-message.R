# What a fit keeps of its choosing, and the message that tells it.

record_choices <- function(state, seed = 1) {
  problem <- state$problem
  chosen <- list(
    notes = c(
      describe_series(problem$series), describe_constant(problem), describe_mixture(problem),
      describe_genotypes(problem),
      if (!has_slow_noise(problem)) describe_subjects(problem)
    ),
    major = count_major(problem, state$rank, seed), capped = state$found$capped,
    exhausted = state$found$exhausted
  )
  with_earlier_choices(chosen, state$choices)
}

# `settings` has each argument's value, `typed` the same as a user would type it, and `reasons` why.
with_earlier_choices <- function(chosen, choices) {
  if (is.null(chosen)) {
    return(NULL)
  }
  typed <- function(choice) choice$typed %||% str2lang(deparse1(choice$value))
  chosen$settings <- c(lapply(choices, `[[`, "value"), chosen$settings)
  chosen$typed <- c(lapply(choices, typed), chosen$typed)
  chosen$reasons <- c(vapply(choices, `[[`, "", "reason"), chosen$reasons)
  chosen
}

# Two columns' signs agree in all of s subjects once in 2^(s - 1) copies, so fewer show little.
fewest_telling_subjects <- 10

describe_subjects <- function(problem) {
  count <- nlevels(problem$data$subjects)
  if (count > 0 && count < fewest_telling_subjects) {
    sprintf("With only %d subjects, the test can miss even a strong component.", count)
  }
}

describe_mixture <- function(problem) {
  coding <- problem$coding
  fitted <- unique(coding$owner[problem$columns$active])
  categories <- fitted[is_category(coding$family[fitted])]
  numbers <- fitted[coding$family[fitted] == "gaussian"]
  if (length(categories) > 0 && length(numbers) > 0 && isTRUE(problem$spec$scale)) {
    sprintf(
      "The numbers are scaled, to be comparable with the categories in %s.",
      name_lines("column", categories, coding$names)
    )
  }
}

chosen_rank <- function(rank) {
  if (rank == 0) {
    "No component stands above the noise, so the rank is 0. Set `rank.` to fit some anyway."
  } else {
    sprintf("Chose rank %d: the components that stand above the noise.", rank)
  }
}

tell_choices <- function(fit) {
  chosen <- fit$details[["chosen"]]
  if (is.null(chosen)) {
    return()
  }
  rank <- fit$rank
  major <- if (rank > 0) {
    paste0(
      describe_major(chosen$major, rank),
      if (chosen$major > 0 && chosen$major < rank) " Most users should interpret only those."
    )
  }
  call <- with_arguments(fit$call, c(if (rank > 0) list(rank. = as.double(rank)), chosen$typed))
  tell(
    chosen_rank(rank), major, if (chosen$capped) capped_search(rank, "Set `rank.` yourself."),
    if (chosen$exhausted) exhausted_search(rank), chosen$reasons, chosen$notes,
    paste("This fit is", backticked(format_call(call))),
    class = "hetpca_choices"
  )
}

# For a method that tells the choices itself, with the call that the user made.
without_telling <- function(code) {
  withCallingHandlers(code, hetpca_choices = function(message) invokeRestart("muffleMessage"))
}
