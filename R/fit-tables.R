# The fit of several tables is an ordinary one to their joined values, whose engine knows the
# tables. `fit$tables` has each table's own fit, each variable's `block` and `names`, the `samples`
# and their `sheet`.

has_tables <- function(fit) !is.null(fit[["tables"]])

# `given` has the annotations, and `settings` the other arguments of hetpca().
fit_tables <- function(x, blocks, rank, given, settings, threads) {
  tables <- as_table_list(x, blocks)
  check_table_settings(tables, given, settings)
  samples <- match_samples(tables)
  named <- Filter(
    function(value) is.character(value) && length(value) < samples$count && is.null(names(value)),
    c(given, settings["supplementary"])
  )
  aside <- lapply(
    tables, function(table) intersect(unlist(named), colnames(annotation_source(table)))
  )
  absent <- setdiff(unlist(named), unlist(aside))
  if (length(absent) > 0) fail(sprintf("No table has a column %s.", backticked(absent[1])))
  given <- read_annotations(given, named, joined_sheet(tables, samples, aside))
  held <- samples
  held$places <- Map(
    function(places, table) places[rows_with_values(table)], samples$places, tables
  )
  present <- vapply(
    held$places, function(places) seq_len(samples$count) %in% places, logical(samples$count)
  )
  check_tables_meet(`rownames<-`(present, samples$names))
  fits <- Map(function(table, name) {
    own <- c(
      Map(annotation_rows, given, names(given), list(held), name),
      lapply(settings[by_table], setting_of, name)
    )
    if (!is_container(table)) own$supplementary <- aside[[name]]
    in_table(name, fit_alone(take_samples(table, rows_with_values(table)), own, threads))
  }, tables, names(tables))
  aside <- Map(function(table, own) {
    if (is_container(table)) {
      names(annotation_source(table))
    } else {
      named_positions(own$details$annotation_columns, table)
    }
  }, tables, fits)
  parts <- c(
    table_columns(fits),
    list(fits = fits, samples = held, sheet = joined_sheet(tables, samples, aside), blocks = blocks)
  )
  check_cells(samples$count, length(parts$block), joining()$what, joining()$instead)
  rows <- lapply(fits, training_rows, threads = threads, whole = joining())
  problem <- joined_problem(
    joined_values(parts, rows, held, threads), parts, given, settings, threads
  )
  fit <- solve_tables(problem, rank, parts)
  fit$tables <- c(parts, list(given = snapshot(x), annotations = given))
  fit$details$findings <- unlist(
    Map(findings_in_table, lapply(fits, fit_findings), names(fits)), FALSE, FALSE
  )
  as_factors(fit)
}

# These may be named by table.
by_table <- c("family", "robust", "gaps", "assay")

setting_of <- function(value, name) {
  if (is.null(names(value))) value else if (name %in% names(value)) value[[name]]
}

check_table_settings <- function(tables, given, settings) {
  if (length(tables) < 2) fail("`x` has only one table.", "Give that table itself, or add another.")
  for (arg in by_table) {
    unknown <- setdiff(names(settings[[arg]]), names(tables))
    if (length(unknown) > 0 || length(settings[[arg]]) > 1 && is.null(names(settings[[arg]]))) {
      fail(
        sprintf(
          "`%s` must have one value, or be named by table: %s.", arg,
          enumerate(backticked(names(tables)), "or")
        )
      )
    }
  }
  refused <- c(
    lengths(c(given[c("se", "limit", "depth")], settings[c("noise", "scale.")])) > 0,
    center = !isTRUE(settings$center)
  )
  if (any(refused)) {
    fail(
      sprintf("`%s` cannot be given with several tables.", names(which(refused))[1]),
      "Each table gets its own centre, scale, noise and depth."
    )
  }
}

fit_alone <- function(table, arguments, threads) {
  own <- suppressMessages(rlang::inject(hetpca.default(table, !!!arguments, threads = threads)))
  own$call <- NULL
  counts <- scored_counts(own)
  if (length(counts) > 0) {
    x <- training_source(own, joining(), threads)[!is.na(own$row_sigma), counts, drop = FALSE]
    own$margins <- count_margins(x, identical(own$model$depth, "fitted"))
  }
  own
}

# Names that two tables share get their table's before them.
table_columns <- function(fits) {
  variables <- lapply(fits, fit_variables)
  block <- in_order(rep(names(fits), vapply(variables, `[[`, 1, "count")))
  names <- unlist(
    lapply(variables, function(own) own$names %||% seq_len(own$count)), use.names = FALSE
  )
  is_clear <- !anyDuplicated(names) && all(lengths(lapply(variables, `[[`, "names")) > 0)
  list(block = block, names = if (is_clear) names else make.unique(paste(block, names, sep = ".")))
}

joined_problem <- function(values, tables, given, settings, threads) {
  fits <- tables$fits
  family <- rlang::set_names(
    ifelse(unlist(lapply(fits, `[[`, "family")) == "nominal", "nominal", "gaussian"), tables$names
  )
  by_row <- any(vapply(fits, function(own) own$spec$noise$rows != "equal", NA))
  spec <- new_spec(
    new_noise(if (by_row) "row" else "equal", columns = TRUE),
    scale = TRUE, converge_tol = max(settings$converge_tol, least_tables_tolerance),
    max_iter = settings$max_iter, family = family
  )
  given$subjects <- given$subjects %||% chosen_subjects(tables)
  # The tables' own fits have given any warning.
  problem <- suppressWarnings(as_problem(values, given, NULL, spec, threads, NULL, character()))
  warn_empty_rows(
    problem$data$used | weightless_rows(problem$data), rownames(values), "x", "NA scores"
  )
  problem$spec$tables <- as.integer(tables$block)[problem_coding(problem)$owner]
  problem$series <- find_series(problem)
  c(problem, list(values = values))
}

# The factors settle slowly where two live in the same tables, and far within their sampling error.
least_tables_tolerance <- 5e-4

chosen_subjects <- function(tables) {
  names <- unlist(lapply(tables$fits, function(own) own$details[["chosen"]]$settings$subjects))
  if (length(names) > 0) tables$sheet[[names[1]]]
}

most_shared_components <- 30

# A table's own component is among the factors if they explain this share of it, beyond chance.
least_explained <- 0.25

# It starts from the tables' own ranks, and from the test of them all, which linked variants would
# mislead. A wide table can drown a small one's components there, so it grows until it has those
# too.
shared_rank <- function(problem, tables) {
  ranks <- vapply(tables$fits, `[[`, 1, "rank")
  is_linked <- any(vapply(tables$fits, function(own) are_genotypes(own$spec), NA))
  together <- if (!is_linked && max(ranks) < usual_max_rank) test_rank(problem)$rank
  most <- min(max(sum(ranks), together), most_shared_components, largest_rank(problem))
  rank <- min(max(ranks, together), most)
  while (rank < most) {
    solved <- solve_problem(with_room_for(problem, rank), rank)
    lacking <- max(
      unlist(Map(count_unexplained, tables$fits, tables$samples$places, list(solved$fit$x)))
    )
    if (lacking == 0 || solved$solution$empty_components > 0) break
    rank <- min(rank + lacking, most)
  }
  rank
}

# With this many rows a column the prior is too weak to drop spare factors, which would split the
# others. The tests then miss next to nothing, so the fit starts with only those that they `found`.
rows_without_spares <- 10

with_room_for <- function(problem, found) {
  is_tall <- sum(problem$data$used) > rows_without_spares * length(problem$columns$active)
  problem$spec$most_factors <- if (is_tall) max(found, 1) else ncol(problem$data$x)
  problem
}

count_unexplained <- function(own, places, factors) {
  if (own$rank == 0) {
    return(0)
  }
  rows <- stats::complete.cases(own$x, factors[places, , drop = FALSE])
  squares <- stats::cancor(own$x[rows, , drop = FALSE], factors[places[rows], , drop = FALSE])$cor^2
  chance <- ncol(factors) / sum(rows)
  own$rank - sum(squares > chance + (1 - chance) * least_explained)
}

# No column's noise is taken to be under this share of its standard deviation.
least_noise_scale <- 0.2

# The columns are scaled by their noise, so that projecting a row weighs them rightly.
solve_tables <- function(problem, rank, tables) {
  is_open <- is.null(rank)
  rank <- if (is_open) {
    shared_rank(problem, tables)
  } else {
    check_count(rank, "rank.", upper = largest_rank(problem))
  }
  problem <- with_room_for(problem, if (is_open) rank else min(rank, shared_rank(problem, tables)))
  pilot <- rough_model(problem, rank)
  active <- problem$columns$active
  noise <- sqrt(pilot$column_variance * mean(pilot$row_variance)) * problem$columns$unit
  scale <- replace(
    rep(1, ncol(problem$data$x)), active,
    problem$columns$scale[active] * pmax(noise, least_noise_scale)
  )
  problem <- with_settings(problem, list(scale = scale))
  solved <- solve_problem(problem, rank)
  while (is_open && solved$solution$empty_components > 0) {
    solved <- solve_problem(problem, solved$fit$rank - solved$solution$empty_components)
  }
  fit <- with_data(with_series(solved$fit, problem$series), problem$values, problem)
  fit$details$supported <- fit$rank - solved$solution$empty_components
  fit$details$is_rank_chosen <- is_open
  warn_about_solution(replace(solved$solution, "empty_components", 0), problem)
  if (any(fit$weights == 0)) fit$x <- weightless_scores(fit, problem$threads)
  fit
}

# Turns the principal axes into the engine's factors.
as_factors <- function(fit) {
  first <- seq_len(fit$rank)
  if (fit$rank == 0) {
    return(fit)
  }
  model <- fit$model
  # A training row lies further out by its noise in the columns that an axis rests on.
  columns <- 3 / colSums(model$rotation^4)
  signal <- pmax(model$theta^2 / model$row_prior[1], sqrt(columns / nobs.hetpca(fit)))
  fit$model$score_bias <- list(inward = 1 + columns / nobs.hetpca(fit) / signal, shrinkage = 1)
  turn <- crossprod(model$rotation, model$mean[, first, drop = FALSE]) / fit$sdev[first]
  turn <- t(t(turn) / sqrt(colSums(turn^2)))
  fit <- turned(fit, t(t(turn) * sqrt(diag(solve(crossprod(turn))))), "tables")
  fit$theta <- sqrt(
    colSums(model$mean[, first, drop = FALSE]^2)
  ) * model$columns$unit * (first <= fit$details$supported)
  fit
}

findings_in_table <- function(findings, name) {
  lapply(findings, function(found) {
    finding(
      found$check, if (found$found) c(paste0("In table ", backticked(name), ":"), found$detail),
      found$advice
    )
  })
}

tell_tables <- function(fit) {
  fits <- fit$tables$fits
  reasons <- unlist(Map(function(own, name) {
    chosen <- own$details$chosen$reasons
    sprintf("In %s: %s", backticked(name), chosen[!names(chosen) %in% c("scale.", "time")])
  }, fits, names(fits)), use.names = FALSE)
  if (!fit$details$is_rank_chosen) {
    if (length(reasons) > 0) tell(reasons[1], reasons[-1])
    return()
  }
  is_capped <- fit$rank == most_shared_components || any(
    vapply(fits, function(own) own$details$chosen$capped, NA)
  )
  tell(
    chosen_rank(fit$rank), describe_sharing(fit),
    if (is_capped) "The search met its cap, so there may be more.",
    reasons, describe_series(fit$details$series),
    paste(
      "This fit is",
      backticked(
        format_call(with_arguments(fit$call, list(rank. = if (fit$rank > 0) as.double(fit$rank))))
      )
    ),
    class = "hetpca_choices"
  )
}

without_tables_data <- function(fit) {
  fit$tables$fits <- lapply(
    fit$tables$fits, function(own) `[<-`(own, c("data", "covariates"), list(NULL))
  )
  fit$tables[c("given", "annotations", "sheet")] <- NULL
  `[<-`(fit, c("data", "covariates"), list(NULL))
}
