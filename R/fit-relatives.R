# Relatives among genotypes.

# Between the second degree and the third (Manichaikul and others, 2010).
least_kinship <- 0.088
# The search takes time for every pair.
most_people_paired <- 30000
# Kinship is read in up to this many common variants, which the core takes so many at a time.
kinship_variants <- c(most = 16384, round = 1024)

# Each pair's `row`, `other` and `kinship`, or NULL if there are too many people.
related_pairs <- function(problem, linkage = 1) {
  x <- problem$data$x
  people <- which(problem$data$used & !haploid_rows(x))
  if (length(people) > most_people_paired) {
    return(NULL)
  }
  common <- intersect(
    problem$columns$active,
    which(heterozygosity(problem$columns$mean) > least_common_heterozygosity)
  )
  # They are drawn in proportion to their weights, and dealt to the rounds in turn.
  total <- cumsum(1 / rep_len(linkage, ncol(x))[common])
  some <- common[!duplicated(ceiling(total / max(total, 1) * kinship_variants[["most"]]))]
  some <- some[order(seq_along(some) %% ceiling(length(some) / kinship_variants[["round"]]))]
  found <- matrix(0, 0, 3)
  if (length(people) > 1 && length(some) > 0) {
    job <- with_variants(x$handle[people, ], some)$bed
    job <- c(job, independent = max(total), least = least_kinship)
    found <- run_core(cpp_relatives, job, problem$threads, "Finding relatives")
  }
  data.frame(row = people[found[, 1] + 1], other = people[found[, 2] + 1], kinship = found[, 3])
}

without_relatives <- function(problem, linkage) {
  pairs <- problem$genome$pairs <- related_pairs(problem, linkage)
  if (NROW(pairs) == 0) {
    return(problem)
  }
  aside <- problem$genome$relatives <- fewest_to_set_aside(pairs, problem$columns$row_count)
  data <- problem$data
  if (sum(data$used) - length(aside) < max(
    least_unrelated_share * sum(data$used), fewest_effective_rows
  )) {
    fail(
      "Nearly everyone is related to everyone else, so no components of ancestry are left.",
      "To see the families' own components, say `linkage = FALSE`."
    )
  }
  data$weights <- replace(data[["weights"]] %||% rep(1, nrow(data$x)), aside, 0)
  problem[c("data", "columns")] <- survey_data(
    data, problem$spec, problem$threads
  )[c("data", "columns")]
  with_design(problem)
}

least_unrelated_share <- 0.05

# Whoever has the most relatives goes first. Of equals it is the one with fewer `calls`, or the
# later.
fewest_to_set_aside <- function(pairs, calls) {
  people <- sort(unique(c(pairs$row, pairs$other)))
  ends <- lapply(pairs[c("row", "other")], match, people)
  kin <- split(c(ends$other, ends$row), c(ends$row, ends$other))
  urgency <- lengths(kin) + rank(-calls[people], ties.method = "first") / (length(people) + 1)
  aside <- logical(length(people))
  while (urgency[next_one <- which.max(urgency)] >= 1) {
    aside[next_one] <- TRUE
    urgency[kin[[next_one]]] <- urgency[kin[[next_one]]] - 1
    urgency[next_one] <- 0
  }
  people[aside]
}

describe_relatives <- function(genome) {
  if (is.null(genome[["pairs"]])) {
    sprintf(
      "Relatives were not sought, since there are over %s people.",
      format_number(most_people_paired)
    )
  } else if (nrow(genome$pairs) > 0) {
    sprintf(
      "%s %s related to others, and only projected. `hetpca_outliers()` lists the pairs.",
      counted(length(genome$relatives), "sample"), by_count(genome$relatives, "is", "are")
    )
  }
}

# A fit with `linkage = FALSE` has not looked yet.
fit_pairs <- function(fit, threads) {
  if (fit$spec$linkage || is.null(fit[["data"]])) {
    return(fit$details$genome[["pairs"]])
  }
  problem <- training_problem(fit, threads)
  problem$genome <- fit$details$genome
  related_pairs(problem, find_linkage(problem)$score)
}

# The weights as the user gave them.
weights_with_relatives <- function(fit) {
  weights <- replace(fit$weights, fit$details[["genome"]]$relatives, 1)
  if (!are_genotypes(fit$spec) || any(weights == 0)) weights
}
