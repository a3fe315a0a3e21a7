# The genotype family. Its columns are numbers on a given scale, its relatives are rows of weight 0,
# and its stretches of the genome are the columns' units of dependence. `spec$genotypes` marks it.

are_genotypes <- function(spec) !is.null(spec[["genotypes"]])

with_genotype_family <- function(spec, x) {
  asked <- spec[["family"]] %||% if (inherits(x, "hetpca_genotypes")) "genotype"
  if (!is.character(asked) || !"genotype" %in% asked) {
    return(spec)
  }
  if (!is_constant(asked) || !is.null(names(asked))) {
    fail(
      "Genotypes cannot be fitted beside columns of another family.",
      "Give those in `covariates` or `supplementary`."
    )
  }
  replace(spec, c("family", "genotypes"), list(NULL, list(inflation = 1)))
}

genotype_obstacle <- function(problem) {
  spec <- problem$spec
  data <- problem$data
  obstacles <- c(
    "`scale.`" = !isFALSE(spec$scale), "a `center` other than TRUE" = !isTRUE(spec$center),
    "`robust = TRUE`" = spec$robust, "`gaps = \"low\"`" = spec$gaps == "low",
    "`se`" = !is.null(data[["se"]]), "`limit`" = !is.null(data[["limit"]]),
    "`time`" = has_time(data),
    "noise by column" = spec$noise$columns,
    "`weights` other than 0 and 1" = !all(data[["weights"]] %in% 0:1)
  )
  if (any(obstacles)) names(which(obstacles))[1]
}

# A wide table of 0, 1 and 2 needs this many columns to be taken for genotypes, and any this many
# to be cut into stretches.
fewest_variants <- c(chosen = 500, fitted = 48)

choose_genotypes <- function(state, open) {
  problem <- state$problem
  x <- problem$data$x
  active <- problem$columns$active
  may_be <- length(active) >= max(fewest_variants[["chosen"]], nrow(x) + 1) &&
    is.null(problem$coding) && has_only_numbers(problem$spec) &&
      is.null(genotype_obstacle(problem)) &&
    all(problem$columns$low %in% c(0:2, Inf), problem$columns$high %in% c(0:2, -Inf))
  if (!may_be || !look_like_genotypes(x, sampled_columns(problem))) {
    return(state)
  }
  problem$spec$genotypes <- list(inflation = 1)
  state$problem <- with_genotypes(problem, open)
  state$choices$family <- new_choice(
    "genotype", "The values are 0, 1 and 2, and are taken as genotypes."
  )
  state
}

look_like_genotypes <- function(x, sampled) {
  is_whole <- function(slab) all(slab$values == round(slab$values), na.rm = TRUE)
  all(c(0, 2) %in% source_columns(x, sampled)) && all(by_slabs(x, matrix(0, 1, ncol(x)), is_whole))
}

# Scales the variants, cuts the genome, and sets relatives aside.
with_genotypes <- function(problem, open) {
  obstacle <- genotype_obstacle(problem)
  if (!is.null(obstacle)) {
    fail(sprintf("Genotypes cannot be fitted with %s.", obstacle), "Leave it out.")
  }
  if (length(problem$columns$active) < fewest_variants[["fitted"]]) {
    fail(
      sprintf("The genotype family needs %d variants that vary.", fewest_variants[["fitted"]]),
      "Fit fewer as numbers: `hetpca(as.matrix(x), scale. = TRUE)`."
    )
  }
  x <- problem$data$x <- as_packed(problem$data$x, problem$threads)
  problem$data$time <- FALSE
  problem$genome <- list(variants = x$handle$variants, is_haploid = haploid_rows(x))
  linkage <- list(score = rep(1, ncol(x)), severed = numeric(ncol(x)))
  if (problem$spec$linkage) {
    linkage <- find_linkage(problem)
    problem <- without_relatives(problem, linkage$score)
    linkage$score <- linkage$score * ifelse(are_seldom_called(problem), seldom_called_discount, 1)
  }
  if (problem$spec$noise$rows == "group" || problem$spec$linkage && "noise" %in% open) {
    problem$spec$noise <- new_noise("row")
  }
  columns <- problem$columns
  active <- columns$active
  scale <- rep(1, ncol(x))
  scale[active] <- sqrt(heterozygosity(columns$mean) * linkage$score)[active]
  problem$spec$scale <- problem$columns$scale <- scale
  problem$columns$unit <- root_mean_square((columns$spread / scale)[active])
  weight <- replace(numeric(ncol(x)), active, 1 / linkage$score[active])
  problem$spec$genotypes <- list(
    inflation = length(active) / sum(weight),
    starts = stretch_starts(weight, linkage$severed, chromosome_numbers(problem$genome$variants))
  )
  problem$genome$weight <- weight
  problem
}

# 2pq
heterozygosity <- function(mean) mean * (1 - mean / 2)
# That of a variant whose rarer allele has a frequency of 0.05.
least_common_heterozygosity <- 0.095

# Where one allele was read, hardly any call is heterozygous: under this share of the calls.
most_haploid_heterozygotes <- 1e-3

haploid_rows <- function(x) x$survey[[1]][2, ] < most_haploid_heterozygotes * x$survey[[1]][1, ]

chromosome_numbers <- function(variants) {
  chromosome <- variants[["chromosome"]] %||% character(nrow(variants))
  match(chromosome, unique(chromosome))
}

# Linkage is measured in up to this many people, among those with over half the calls of the best.
linkage_sample <- 400

find_linkage <- function(problem) {
  x <- problem$data$x
  chromosome <- chromosome_numbers(problem$genome$variants)
  steps <- sign(diff(problem$genome$variants[["position"]] %||% chromosome)[diff(chromosome) == 0])
  if (is.unsorted(chromosome) || min(
    sum(steps > 0), sum(steps < 0)
  ) > most_backward_steps * ncol(x)) {
    fail(
      "The variants are not in the genome's order, so their linkage cannot be measured.",
      "Sort them: `x[, order(x$variants$chromosome, x$variants$position)]`."
    )
  }
  calls <- problem$columns$row_count
  best <- sort(calls[problem$data$used], decreasing = TRUE)
  people <- which(calls >= best[min(linkage_sample / 4, length(best))] / 2 & problem$data$used)
  bed <- replace(x$bed, "people", list(x$bed$people[evenly_spaced(people, linkage_sample)]))
  run_core(cpp_linkage, c(bed, list(chromosome = chromosome)), problem$threads, "Measuring linkage")
}

# A few variants are out of place after a change of the genome's build.
most_backward_steps <- 0.1

# Zeros in the gaps of a variant that a whole batch lacks would give that batch components of its
# own. Such a variant has this much of the usual one's calls, less four standard errors.
least_usual_calls <- 0.9
seldom_called_discount <- 1e3

are_seldom_called <- function(problem) {
  count <- problem$columns$count
  usual <- stats::quantile(count[problem$columns$active], 0.9, names = FALSE)
  lost <- sum(problem$data$used) - usual
  !any(problem$genome$is_haploid) & count < least_usual_calls * usual - 4 *
    sqrt(min(lost, usual) + 1)
}

# Shared haplotypes can run the length of a chromosome. So if there are between these many, and none
# has over this share of the weight, each is one stretch. Otherwise there are so many stretches:
# more would cut through shared haplotypes, and find hardly any weaker ancestry.
whole_chromosomes <- c(fewest = 5, most = 48, share = 0.35)
genome_stretches <- 8
# The core holds this many variants in a word, and cuts only between words.
variants_per_word <- 16

stretch_starts <- function(weight, severed, chromosome) {
  shares <- Filter(function(share) share > 0, tapply(weight, chromosome, sum) / sum(weight))
  are_whole <- length(shares) == clamp(length(shares), whole_chromosomes) &&
    max(shares) <= whole_chromosomes[["share"]] && !is.unsorted(chromosome)
  if (are_whole) {
    return(unique(c(1, match(names(shares), chromosome))))
  }
  # Each has about the same weight, and starts where the least linkage is severed.
  cuts <- seq(1, length(weight), by = variants_per_word)[-1]
  place <- genome_stretches * cumsum(weight)[cuts - 1] / sum(weight)
  offset <- abs(place - round(place))
  near <- which(offset < 0.4 & round(place) %in% seq_len(genome_stretches - 1))
  near <- near[order((severed[cuts] + offset)[near])]
  c(1, sort(cuts[near[!duplicated(round(place[near]))]]))
}

describe_genotypes <- function(problem) {
  genome <- problem[["genome"]]
  if (is.null(genome)) {
    return(NULL)
  }
  left_out <- !genome$variants$is_fitted
  constant <- sum(genome$weight == 0 & !left_out)
  seldom <- sum(genome$weight > 0 & genome$weight <= 1 / seldom_called_discount)
  haploid <- if (problem$spec$noise$rows == "row") sum(genome$is_haploid & problem$data$used) else 0
  c(
    if (any(left_out)) {
      sprintf(
        "Left out: %s on chromosome %s.", counted(sum(left_out), "variant"),
        enumerate(unique(genome$variants$chromosome[left_out]))
      )
    },
    if (constant > 0) sprintf("Left out: %s with no variation.", counted(constant, "variant")),
    if (seldom > 0) {
      sprintf("Next to no weight: %s that many people lack.", counted(seldom, "variant"))
    },
    if (haploid > 0) {
      sprintf(
        "One allele seems to have been read in %s, which get less weight.",
        counted(haploid, "sample")
      )
    },
    if (problem$spec$linkage) describe_relatives(genome)
  )
}

# Relatives are projected. So are people with less than this share of the calls, as new ones are.
least_plain_calls <- 0.9

with_genome <- function(fit, problem) {
  fit$details$genome <- problem$genome
  fit$family[] <- "genotype"
  x <- problem$data$x
  is_sparse <- problem$columns$row_count < least_plain_calls * length(problem$columns$active)
  at <- which(weightless_rows(problem$data) | fit$spec$linkage & is_sparse)
  if (length(at) > 0 && fit$rank > 0) {
    rows <- list(
      x = file_source(x$handle[at, ], "x", problem$threads), weights = problem$data$weights[at],
      covariates = if (!is.null(problem$design)) rows_of(problem$data$covariates, at)
    )
    fit$x[at, ] <- score_rows(fit, finish_rows(rows, fit, problem$threads), problem$threads)$fit
  }
  fit
}

# How many variants count for one that is independent. It is 1 for any other fit.
linkage_inflation <- function(fit) fit$spec[["genotypes"]]$inflation %||% 1

describe_linkage <- function(fit) {
  if (are_genotypes(fit$spec) && fit$spec$linkage) {
    independent <- format_number(round(signif(sum(fit$details$genome$weight), 2)))
    c(
      sprintf("The variants are weighted by their linkage, and count for about %s.", independent),
      describe_relatives(fit$details$genome)
    )
  }
}

# The model gives all variants one noise level. But those with the most weight have the most noise,
# and the errors of linked ones add up as far as a row has calls for them.
linked_noise <- function(fit, rows, threads) {
  if (linkage_inflation(fit) == 1) {
    return(1)
  }
  weight <- fit$details$genome$weight[fit$model$columns$active]
  called <- row_counts(rows$x, fit$model$columns, threads)[rows$used] / length(weight)
  ((1 - called) * mean(weight^2) / mean(weight) + called) / mean(weight)
}
