#' How many components stand above the noise?
#'
#' Adds components one at a time, while the residual holds more structure than noise would. It
#' works with gaps, noisy rows and noisy columns, without being told of them.
#'
#' Each step fits the components accepted so far, and divides the residual by its fitted noise
#' levels. The residual's top eigenvalue is then compared with those of copies of the data, whose
#' residuals had their signs flipped at random and were fitted again. The first component that
#' fails ends the search. Components far above the noise are accepted together.
#'
#' The test looks for correlation between columns. So the large variance of one column alone counts
#' as noise, and few columns can show only few components. The search also ends where the data
#' could not identify a further fit. Real data with many rows often have dozens of small but real
#' components. `major` counts those with more variance than unrelated columns give (Horn's rule),
#' which are the ones that most users should interpret.
#'
#' It chooses the settings that are left out just as [hetpca()] does: see [hetpca_choices].
#'
#' @inheritParams hetpca
#' @param noise As in [hetpca()], but `NULL` allows for noisy rows and columns alike.
#' @param level The chance of accepting a component that is noise. At least 0.001.
#' @param seed Sets the random signs, which follow the rows in any order. R's own random stream is
#'   left alone.
#' @param max_rank The search stops here, with a message.
#' @return A list with `rank`; `major`; the `settings` that were chosen; `capped`, which says
#'   whether the search stopped at `max_rank`;
#'   and the `evidence`, which [autoplot()][plot_judgements] draws. That has a row for
#'   each component, with its `statistic` (the residual's top eigenvalue over its mean one), the
#'   copies' `null_mean` and `null_max`, the number of `copies`, `p_value` and `accepted`.
#'   Components that were accepted together share their copies. A step ends as soon as its outcome
#'   is clear, so `p_value` is coarse: for a strong component it is only the least that so few
#'   copies can show, and may exceed `level`.
#' @examples
#' set.seed(1)
#' x <- hetpca_data(200, 80, theta = c(3.5, 2.5), sigma = c(1, 3), prop = c(0.95, 0.05))$x
#' found <- hetpca_rank(x)
#' found
#' autoplot(found)
#' @export
hetpca_rank <- function(x, groups = NULL, noise = NULL, center = TRUE, scale. = NULL, # nolint
                        level = 0.05, seed = 1, threads = getOption("hetpca.threads", 2),
                        max_rank = 20, se = NULL, gaps = NULL, limit = NULL, robust = NULL,
                        covariates = NULL, subjects = NULL, assay = NULL, family = NULL,
                        weights = NULL, strata = NULL, depth = NULL, supplementary = NULL,
                        time = NULL, linkage = TRUE) {
  x <- from_genotype_class(x)
  if (is_table_list(x)) fail("`x` is a list of tables.", "`hetpca(x)` chooses their rank.")
  spec <- new_spec(
    as_noise(noise, !is.null(groups)), center, scale., gaps, robust,
    family = family, linkage = linkage
  )
  open <- c(left_out(environment()), "columns")
  level <- check_number(level, "level", 0.001, 0.5)
  seed <- check_seed(seed)
  max_rank <- check_count(max_rank, "max_rank")
  threads <- check_threads(threads)
  problem <- as_problem(x, mget(annotations), supplementary, spec, threads, assay, open)
  test <- function(problem, noise, most = max_rank, ...) {
    test_rank(problem, noise, most, level = level, seed = seed, ...)
  }
  state <- choose_settings(problem, open, test)
  chosen <- record_choices(state, seed)
  news <- c(
    if (chosen$capped) capped_search(state$rank, "Raise `max_rank` to go on."),
    if (chosen$exhausted) exhausted_search(state$rank),
    chosen$reasons[names(chosen$reasons) != "noise"], describe_series(state$problem$series),
    describe_genotypes(state$problem)
  )
  if (length(news) > 0) tell(news[1], news[-1])
  structure(
    c(state["rank"], chosen["major"], state$found[rank_fields], chosen["settings"]),
    class = "hetpca_rank"
  )
}

usual_max_rank <- 20

rank_fields <- c("capped", "evidence", "level", "noise")

# Latent values have a noise of their own in each column, and one for all rows.
fullest_noise <- function(problem) {
  if (has_latent_columns(problem$spec)) {
    new_noise(columns = length(measured_columns(problem)) > 0)
  } else {
    new_noise("row", columns = TRUE)
  }
}

# The first `least` components are taken for granted, and left out of the rank and the evidence.
test_rank <- function(problem, noise = NULL, max_rank = usual_max_rank, ...) {
  if (!has_slow_noise(problem)) {
    return(test_components(problem, noise, max_rank, FALSE, ...))
  }
  found <- test_components(held_as_matrix(problem), noise, max_rank, TRUE, ...)
  found$row_variance <- rep(found$row_variance[1], sum(problem$data$used))
  if (!has_latent_columns(problem$spec) || found$rank == 0) {
    return(found)
  }
  # Frequencies are those of ratings and counts as they are, in which a component has a curved
  # shadow. Their own model has none, so a component must pass both tests.
  by_model <- test_components(problem, noise, found$rank, FALSE, ...)
  if (by_model$rank < found$rank) by_model else found
}

test_components <- function(problem, noise, max_rank, in_time, level = 0.05, seed = 1, least = 0) {
  untied <- untied_problem(problem, noise %||% fullest_noise(problem), seed)
  if (in_time && has_latent_columns(problem$spec)) untied$noise$columns <- TRUE
  noise <- untied$noise
  possible <- testable_rank(untied$problem, noise) - untied$added
  most <- min(max_rank, possible) + untied$added
  least <- min(least + if (least > 0) untied$added else 0, most)
  job <- problem_job(
    untied$problem, most, noise,
    least = least, level = level, key = seed, in_time = in_time
  )
  job[c("rank", "least", "key")] <- lapply(job[c("rank", "least", "key")], as.double)
  found <- remembered(
    list("rank", job, problem$threads),
    run_core(cpp_choose_rank, job, problem$threads, "Testing components")
  )
  found <- in_own_columns(found, untied, problem)
  found$steps <- found$steps[seq_along(found$steps) > max(least, untied$added)]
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
  c(
    list(
      rank = rank, capped = rank == max_rank && rank < possible, evidence = evidence,
      level = level, noise = noise_names(noise)
    ),
    found[c("axes", "row_variance", "column_variance", "exhausted")]
  )
}

count_major <- function(problem, rank, seed = 1) {
  # They have beaten linked variants, which give more than unrelated ones.
  if (are_genotypes(problem$spec)) {
    return(as.integer(rank))
  }
  in_time <- has_slow_noise(problem)
  if (in_time) problem <- held_as_matrix(problem)
  problem <- with_column_sets(problem, dummy_sets(problem))
  job <- problem_job(problem, rank, new_noise(), key = seed, in_time = in_time)
  as.integer(run_core(cpp_count_major, job, problem$threads, "Testing components"))
}

exhausted_search <- function(rank) {
  paste(
    sprintf("After %s, what is left is below the test's precision.", counted(rank, "component")),
    "Unless the data have no noise, weaker ones may be hidden by one column or an offset."
  )
}

capped_search <- function(rank, advice) {
  cap <- counted(rank, "component")
  sprintf("The search stopped at its cap of %s, and there may be more. %s", cap, advice)
}

describe_major <- function(major, rank) {
  subject <- if (major == 0) {
    "None is"
  } else if (major == 1) {
    if (rank == 1) "It is" else "The first is"
  } else {
    if (major == rank) "All are" else sprintf("The first %d are", major)
  }
  paste(subject, "major, with more variance than unrelated columns give.")
}

#' @export
print.hetpca_rank <- function(x, ...) {
  say(
    "Rank ", x$rank, if (x$capped) " or more (the search stopped at its cap)", ": ",
    if (x$rank == 0) "no component" else counted(x$rank, "component"),
    " above the noise, at level ", x$level, ".",
    if (x$rank > 0) paste0(" ", describe_major(x$major, x$rank))
  )
  if (nrow(x$evidence) > 0) print_rows(x$evidence[names(x$evidence) != "p_value"])
  invisible(x)
}

#' @export
plot.hetpca_rank <- function(x, ...) draw(x, ...)
