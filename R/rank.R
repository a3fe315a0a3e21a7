#' How many components stand above the noise?
#'
#' Adds components one at a time, while the residual holds more structure than noise would. It
#' works with gaps, noisy rows and noisy columns, without being told of them.
#'
#' Each step fits the components accepted so far, and divides the residual by its fitted noise
#' levels. The residual's top eigenvalue is then compared with those of copies of the data, whose
#' residuals had their signs flipped at random and were fitted again. The first component that
#' fails ends the search.
#'
#' The test looks for correlation between columns. So the large variance of one column alone counts
#' as noise, and few columns can show only few components. Real data with many rows often have
#' dozens of small but real ones: [hetpca_reliability()] says which are worth keeping.
#'
#' @inheritParams hetpca
#' @param noise As in [hetpca()], but `NULL` allows for noisy rows and columns alike. In sparse
#'   tables, where over 85% of the values equal their column's commonest, it allows for noisy
#'   columns only: a row has too few other values to show its noise level.
#' @param level The chance of accepting a component that is noise. At least 0.001.
#' @param seed Sets the random signs. R's own random stream is left alone.
#' @param max_rank The search stops here, with a message.
#' @return A list with `rank`; `capped`, which says whether the search stopped at `max_rank`; and
#'   the `evidence`, which [autoplot()][plot_judgements] draws. That has a row for each component
#'   tested, with its `statistic` (the residual's top eigenvalue over its mean one), the copies'
#'   `null_mean` and `null_max`, the number of `copies`, `p_value` and `accepted`. A step ends as
#'   soon as its outcome is clear, so `p_value` is coarse: for a strong component it is only the
#'   least that so few copies can show, and may exceed `level`.
#' @examples
#' set.seed(1)
#' x <- hetpca_data(200, 80, theta = c(3.5, 2.5), sigma = c(1, 3), prop = c(0.95, 0.05))$x
#' found <- hetpca_rank(x)
#' found
#' autoplot(found)
#' @export
hetpca_rank <- function(x, groups = NULL, noise = NULL, center = TRUE, scale. = FALSE, # nolint
                        level = 0.05, seed = 1, threads = getOption("hetpca.threads", 2),
                        max_rank = 20) {
  if (!is.null(noise)) noise <- as_noise(noise, groups)
  level <- check_number(level, "level", 0.001, 0.5)
  seed <- check_seed(seed)
  max_rank <- check_count(max_rank, "max_rank")
  problem <- as_problem(x, groups, center, scale., check_threads(threads))
  found <- test_rank(problem, noise, max_rank, level, seed)
  if (found$capped) tell_capped(found$rank, "Raise `max_rank` to go on.")
  found$axes <- NULL
  structure(found, class = "hetpca_rank")
}

test_rank <- function(problem, noise = NULL, max_rank = 20, level = 0.05, seed = 1) {
  noise <- noise %||% c(if (!is_mostly_ties(problem)) "row", "column")
  possible <- min(nrow(problem$x) - 1, length(problem$columns$active)) - 1
  job <- problem_job(problem, min(max_rank, possible), noise, level = level, key = seed)
  found <- run_core(cpp_choose_rank, job, problem$threads, "Testing components")
  from_steps <- function(value, type) vapply(found$steps, value, type)
  evidence <- data.frame(
    component = seq_along(found$steps),
    statistic = from_steps(function(step) step$statistic, 1),
    null_mean = from_steps(function(step) mean(step$copies), 1),
    null_max = from_steps(function(step) max(step$copies), 1),
    copies = from_steps(function(step) length(step$copies), 1L),
    p_value = from_steps(function(step) step$p_value, 1),
    accepted = from_steps(function(step) step$accepted, NA)
  )
  rank <- sum(evidence$accepted)
  list(
    rank = rank, capped = rank == max_rank && rank < possible, evidence = evidence,
    level = level, noise = noise, axes = found$components$rotation
  )
}

# When a row has only a few values that differ from their column's usual one, noise levels for both
# rows and columns chase those values, and the pattern that they leave passes for components.
is_mostly_ties <- function(problem) {
  commonest <- function(j) {
    values <- problem$x[, j]
    max(tabulate(match(values, values, incomparables = c(NA, NaN))))
  }
  active <- problem$columns$active
  sum(vapply(active, commonest, 1L)) > 0.85 * sum(problem$columns$count[active])
}

tell_capped <- function(rank, advice) {
  cap <- counted(rank, "component")
  tell(sprintf("The search stopped at its cap of %s. There may be more.", cap), advice)
}

# The test allows for unequal noise, so a plainer fit may give a component to a noisy row or column.
# Take the plainest setting whose span agrees with the test's.
solve_with_chosen_rank <- function(problem, noise, solve) {
  found <- test_rank(problem, noise)
  default <- noise %||% as_noise(NULL, problem$groups)
  settings <- list(default)
  if (is.null(noise) && found$rank > 0) {
    with_columns <- c(setdiff(default, "equal"), "column")
    settings <- list(default, "row", with_columns, c("row", "column"))
  }
  for (setting in settings) {
    solution <- solve(found$rank, setting)
    if (length(settings) == 1) break
    if (min(svd(crossprod(solution$components$rotation, found$axes), 0, 0)$d)^2 > 0.8) break
  }
  tell_choice(found, setting, default)
  solution
}

tell_choice <- function(found, setting, default) {
  if (found$capped) {
    tell_capped(found$rank, "Set `rank.` yourself, or raise `max_rank` in `hetpca_rank()`.")
  } else if (found$rank == 0) {
    tell("No component stands above the noise, so the rank is 0.", "Set `rank.` to fit anyway.")
  } else {
    tell(sprintf("Chose rank %d: the components that stand above the noise.", found$rank))
  }
  if (!identical(setting, default)) {
    tell(sprintf(
      "Chose `noise = %s`, since noisy %s would take over a component.",
      deparse(setting), enumerate(paste0(setdiff(setting, default), "s"))
    ))
  }
}

#' @export
print.hetpca_rank <- function(x, ...) {
  say(
    "Rank ", x$rank, if (x$capped) " or more (the search stopped at its cap)", ": ",
    if (x$rank == 0) "no component" else counted(x$rank, "component"),
    " above the noise, at level ", x$level, "."
  )
  if (nrow(x$evidence) > 0) print_rows(x$evidence[names(x$evidence) != "p_value"])
  invisible(x)
}

#' @export
plot.hetpca_rank <- function(x, ...) draw(x, ...)
