# The rules for `family`. Each gives the `state` under its choice, or as it was.

choose_counts <- function(state, open) {
  problem <- state$problem
  spec <- problem$spec
  is_allowed <- allows_latent(problem, open) && isFALSE(spec$scale) && !spec$robust &&
    !spec$noise$columns
  totals <- if (is_allowed) uneven_totals(problem)
  if (is.null(totals)) {
    return(state)
  }
  coding <- as_coding(colnames(problem$data$x), rep("count", ncol(problem$data$x)))
  state$problem <- with_settings(problem, coded_spec(spec, coding, list(), open))
  ends <- format_number(round(range(totals[totals > 0])))
  state$choices$family <- new_choice("count", sprintf(
    "The values look like counts of uneven depth: the rows add up to between %s and %s.",
    ends[1], ends[2]
  ))
  state
}

# A few whole numbers are taken as ordinal where that changes the answer. Cut at different places,
# items of one trait correlate by their difficulty too, which makes components.

# Finer scales are as good as continuous.
most_rating_levels <- 7
# Fewer rows show the thresholds too poorly.
fewest_rating_rows <- 100
# The answer changes if the rank falls to this share of what it was.
changed_rank_share <- 0.75
# Columns of 0, 1 and 2 are genotypes if there are this many, and are meant to be added up.
fewest_genotype_columns <- 100
# If this share of the columns are larger whole numbers from 0, the small ones are counts too.
least_count_share <- 0.25

choose_ordinal <- function(state, test, open) {
  columns <- if (state$rank > 1) rating_columns(state$problem, open)
  if (length(columns) == 0) {
    return(state)
  }
  ordinal <- replace(state, "problem", list(as_ordinal(state$problem, columns, open)))
  # The test need only go far enough to show that the rank does not fall.
  most <- floor(changed_rank_share * state$rank)
  if (!with_test(ordinal, test, open, most + 1)$found$rank %in% seq_len(most)) {
    return(state)
  }
  ordinal <- with_rank(ordinal, test, open)
  family <- rlang::set_names(ordinal$problem$coding$family, ordinal$problem$coding$names)
  ordinal$choices$family <- new_choice(
    if (is_constant(family)) "ordinal" else family,
    sprintf(
      "%s %s a few steps, which as numbers give %d components.",
      name_lines("Column", columns, colnames(state$problem$data$x)),
      by_count(columns, "holds", "hold"), state$rank
    )
  )
  ordinal
}

rating_columns <- function(problem, open) {
  is_large_matrix <- is.matrix(problem$data$x) && sum(problem$data$used) >= fewest_rating_rows
  if (!is_large_matrix || !allows_latent(problem, open) || is_all_counts(problem$spec)) {
    return(NULL)
  }
  low <- problem$columns$low
  high <- problem$columns$high
  measured <- measured_columns(problem)
  whole <- measured[(low == round(low) & high == round(high))[measured]]
  steps <- cpp_whole_levels(list(x = problem$data$x, picked = whole), most_rating_levels + 1)
  ratings <- whole[steps > 0 & steps <= most_rating_levels & dummy_sets(problem)[whole] == 0]
  counts <- sum(steps > most_rating_levels & low[whole] == 0)
  are_genotypes <- length(ratings) >= fewest_genotype_columns &&
    all(range(low[ratings], high[ratings]) == c(0, 2))
  if (counts < least_count_share * length(measured) && !are_genotypes) ratings
}

allows_latent <- function(problem, open) {
  spec <- problem$spec
  all(
    isTRUE(spec$center), !is.numeric(spec$scale), spec$gaps == "random",
    is.null(problem$data[["se"]]), is.null(problem$data$limit),
    "noise" %in% open || spec$noise$rows == "equal"
  )
}

as_ordinal <- function(problem, columns, open) {
  x <- problem$data$x
  coding <- problem_coding(problem)
  # As numbers, constant columns could not be scaled.
  columns <- c(columns, constant_columns(problem$columns))
  for (j in columns) {
    levels <- sort(unique(x[, j]))
    x[, j] <- match(x[, j], levels)
    coding$levels[[coding$owner[j]]] <- levels
  }
  coding$family[coding$owner[columns]] <- "ordinal"
  problem$data$x <- x
  problem$coding <- coding
  with_settings(problem, coded_spec(problem$spec, coding, list(), open))
}
