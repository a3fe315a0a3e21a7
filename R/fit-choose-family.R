# The rule for ratings, which gives the `state` under its choice, or as it was.

# A few whole numbers are taken as ordinal where that changes the answer. Cut at different places,
# items of one trait correlate by their difficulty too, which makes components.

# Finer scales are as good as continuous.
most_rating_levels <- 7
# Fewer rows show the thresholds too poorly.
fewest_rating_rows <- 100
# The answer changes if the rank falls to this share of what it was.
changed_rank_share <- 0.75
# It takes this many ratings to make each component that is to go.
ratings_per_component <- 2
# Columns of 0, 1 and 2 are genotypes if there are this many, and are meant to be added up.
fewest_genotype_columns <- 100
# If this share of the columns are larger whole numbers from 0, the small ones are counts too.
least_count_share <- 0.25

choose_ordinal <- function(state, test, open) {
  columns <- if (state$rank > 1) rating_columns(state$problem, open)
  most <- floor(changed_rank_share * state$rank)
  if (state$rank <= 1 || length(columns) < ratings_per_component * (state$rank - most)) {
    return(state)
  }
  ordinal <- replace(state, "problem", list(as_ordinal(state$problem, columns, open)))
  # One more component shows that the rank does not fall.
  if (with_test(ordinal, test, open, most + 1, least = most)$found$rank > 0) {
    return(state)
  }
  ordinal <- with_rank(ordinal, test, open)
  if (!ordinal$rank %in% seq_len(most)) {
    return(state)
  }
  coding <- ordinal$problem$coding
  changed <- coding$owner[columns]
  ordinal$choices$family <- new_choice(
    if (is_constant(coding$family)) "ordinal" else rlang::set_names(coding$family, coding$names),
    sprintf(
      "%s, since as numbers %s would give %d components.", describe_ratings(coding, changed),
      by_count(changed, "it", "they"), state$rank
    ),
    typed_families(coding, changed)
  )
  ordinal
}

describe_ratings <- function(coding, variables) {
  are_binary <- all(lengths(coding$levels[variables]) == 2)
  paste(
    name_columns(variables, coding$names), by_count(variables, "is", "are"), "taken as",
    if (are_binary) "yes or no" else by_count(variables, "a rating", "ratings")
  )
}

# The shortest way to ask for the coding's families, of which the `changed` are not the default.
typed_families <- function(coding, changed) {
  family <- rlang::set_names(coding$family, coding$names)
  runs <- rle(coding$family)
  ways <- list(call("rep", runs$values, as.double(runs$lengths)))
  if (identical(coding$names, make.names(coding$names, unique = TRUE))) {
    ways <- c(ways, list(family[changed], c("ordinal", family[family != "ordinal"])))
  }
  ways <- vapply(c(ways, "ordinal"[is_constant(coding$family)]), deparse1, "")
  str2lang(ways[which.min(nchar(ways))])
}

rating_columns <- function(problem, open) {
  has_rows <- sum(problem$data$used) >= fewest_rating_rows
  # Whoever made some columns ordinal has left the others as numbers.
  if (any(!has_rows, !allows_latent(problem, open), has_latent_columns(problem$spec))) {
    return(NULL)
  }
  low <- problem$columns$low
  high <- problem$columns$high
  measured <- measured_columns(problem)
  whole <- measured[(low == round(low) & high == round(high))[measured]]
  if (length(whole) == 0 || !can_untie(problem)) {
    return(NULL)
  }
  some <- source_rows(problem$data$x, rows_to_hold(problem))
  steps <- cpp_whole_levels(list(x = some, picked = whole), most_rating_levels + 1)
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
  family <- replace(rep("gaussian", ncol(x)), columns, "ordinal")
  levels <- lapply(column_values(x, family == "ordinal", problem$data$used), sort)
  ratings <- as_coding(colnames(x), family, levels)
  coding <- problem_coding(problem)
  coding$family[coding$owner[columns]] <- "ordinal"
  coding$levels[coding$owner[columns]] <- levels[columns]
  problem$data$x <- as_source(encode(x, ratings), "x", problem$threads)
  problem$coding <- coding
  with_settings(problem, coded_spec(problem$spec, coding, list(), open))
}
