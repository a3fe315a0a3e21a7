# What judges a fit of genotypes: the scores across the genome, the scan, and the checks.

genome_score_recovery <- function(fit, problem) {
  job <- problem_job(problem, fit$rank)
  by_axis <- run_core(cpp_genome_score_recovery, job, problem$threads, "Cross-validating")
  turn <- (fit[["rotated"]]$matrix %||% diag(fit$rank))^2
  colSums(by_axis[fit$model$order] * turn) / colSums(turn)
}

# Under drift a loading, without its weight, is normal with one variance for all variants. That is
# read from the median (Duforet-Frebourg and others, 2016). That of a rare variant is far from
# normal, and is not tested.
genome_scan <- function(fit) {
  genome <- fit$details$genome
  precision <- genome$weight * fit$details$columns$count
  is_tested <- precision > 0 & heterozygosity(fit$center) > least_common_heterozygosity
  squares <- unname(fit$rotation)^2 / replace(precision, !is_tested, NA)
  typical <- apply(squares, 2, stats::median, na.rm = TRUE) / stats::qchisq(0.5, 1)
  chance <- stats::pchisq(sweep(squares, 2, typical, "/"), 1, lower.tail = FALSE)
  place <- list(
    chromosome = genome$variants[["chromosome"]] %||% character(nrow(squares)),
    position = genome$variants[["position"]] %||% seq_len(nrow(squares))
  )
  list2DF(c(
    list(
      column = rep(line_names(fit$rotation), fit$rank), component = as.vector(col(squares)),
      loading = as.vector(fit$rotation), p_value = as.vector(chance),
      q_value = as.vector(apply(chance, 2, stats::p.adjust, "BH"))
    ),
    lapply(place, rep, fit$rank)
  ))
}

# A loading is its variant's slope on the scores, and so has the error of one. Those errors are all
# of an axis that is not the true one.
scanned_loadings <- function(fit, level, seed, threads) {
  table <- genome_scan(fit)
  problem <- training_problem(fit, threads)
  used <- problem$data$used
  squares <- colSums(
    fit$x[used, , drop = FALSE]^2 / (fit$row_sigma[used] / stats::median(fit$row_sigma[used]))^2
  )
  se <- sqrt(outer(fit$details$genome$weight, 1 / squares))
  cosine <- sqrt(pmax(1 - colSums(se^2), least_cosine^2))[table$component]
  table$se <- as.vector(se) / cosine
  reach <- stats::qnorm((1 + level) / 2) * table$se
  table$lower <- pmax(pmin(table$loading / cosine - reach, table$loading), -1)
  table$upper <- pmin(pmax(table$loading / cosine + reach, table$loading), 1)
  note <- ifelse(stands_above_noise(fit, problem, FALSE, seed)$real, "", "noise")
  table$note <- replace(note, local_components(fit), "one region")[table$component]
  table$q_value[table$note == "noise" & !is.na(table$q_value)] <- 1
  first <- c("column", "component", "loading", "se", "lower", "upper", "q_value", "note")
  new_result(as.list(table[union(first, names(table))]), "hetpca_loadings", list(level = level))
}

# A component lies in one region if this share of the genome's weight has this much of it.
region <- c(width = 0.04, share = 0.33)

# For each component, the first and last variant of its region, or NA.
component_regions <- function(fit) {
  place <- cumsum(fit$details$genome$weight)
  ends <- findInterval(place + region[["width"]] * max(place), place)
  chromosome <- chromosome_numbers(fit$details$genome$variants)
  runs <- rle(chromosome)$lengths
  ends <- pmin(ends, rep(cumsum(runs), runs))
  vapply(seq_len(fit$rank), function(component) {
    total <- cumsum(c(0, judged_axes(fit)[, component]^2))
    held <- total[ends + 1] - total[seq_along(ends)]
    start <- which.max(held)
    if (held[start] < region[["share"]]) {
      c(NA, NA)
    } else {
      findInterval(total[start] + c(0.05, 0.95) * held[start], total)
    }
  }, numeric(2))
}

local_components <- function(fit) {
  if (are_genotypes(fit$spec)) which(!is.na(component_regions(fit)[1, ]))
}

find_regions <- function(fit) {
  regions <- component_regions(fit)
  local <- which(!is.na(regions[1, ]))
  variants <- fit$details$genome$variants
  where <- function(ends) {
    if (is.null(variants[["chromosome"]]) || !isTRUE(variants[["position"]][ends[2]] > 0)) {
      return(sprintf("columns %s to %s", format_number(ends[1]), format_number(ends[2])))
    }
    megabases <- format_number(round(variants$position[ends] / 1e6, 1), 4)
    sprintf(
      "chromosome %s, from %s to %s Mb", variants$chromosome[ends[1]], megabases[1], megabases[2]
    )
  }
  finding(
    "region",
    sprintf(
      "Component %d lies in one region: %s.", local, vapply(local, \(j) where(regions[, j]), "")
    ),
    if (length(local) > 0) {
      c(
        "That is linkage, as in an inversion, and not ancestry.",
        if (fit$spec$linkage) {
          "Lower `rank.`, or leave the region out."
        } else {
          "Fit with `linkage = TRUE`."
        }
      )
    }
  )
}

# A component follows the call rate at this squared correlation, if chance cannot explain it.
call_rate_share <- 0.5

find_call_rate <- function(fit) {
  used <- !is.na(fit$row_sigma)
  calls <- fit$details$row_count[used]
  share <- if (!is_constant(calls)) drop(stats::cor(calls, fit$x[used, , drop = FALSE]))^2
  follows <- which(share > max(call_rate_share, 12 / sum(used)))
  if (length(follows) == 0) {
    return(finding("call_rate"))
  }
  finding(
    "call_rate",
    paste(
      name_components(follows), by_count(follows, "follows", "follow"),
      "the share of missing calls."
    ),
    "Unless those samples are a population of their own, that is an effect of the batch."
  )
}

find_fitted_relatives <- function(fit, threads) {
  pairs <- if (!fit$spec$linkage) NROW(fit_pairs(fit, threads)) else 0
  if (pairs == 0) {
    return(finding("relatives"))
  }
  finding(
    "relatives",
    sprintf(
      "The fit has %s of relatives, and a family can make a component.", counted(pairs, "pair")
    ),
    "`hetpca_outliers(fit)$pairs` lists them. Fit with `linkage = TRUE`."
  )
}

# As judge_rows() gives them. No call is wild, and the fit has each person's noise already.
judge_people <- function(fit, newdata, covariates, threads) {
  scores <- predict.hetpca(fit, newdata, covariates = covariates, threads = threads)
  sigma <- if (is.null(newdata)) fit$row_sigma else rep(NA_real_, nrow(scores))
  # One allele has twice the variance of two.
  is_haploid <- if (is.null(newdata)) fit$details$genome$is_haploid else FALSE
  variance <- sigma^2 / (1 + is_haploid)
  list(
    scores = scores, mean_square = variance / stats::median(variance, na.rm = TRUE),
    count = if (is.null(newdata)) fit$details$row_count / linkage_inflation(fit) else sigma,
    cells = matrix(0, 0, 4)
  )
}

outlying_people <- function(fit, newdata, covariates, threads) {
  own <- judge_people(fit, NULL, NULL, threads)
  found <- if (is.null(newdata)) own else judge_people(fit, newdata, covariates, threads)
  rows <- list(x = found$scores, used = rep(TRUE, nrow(found$scores)))
  own$scores <- stats::na.omit(own$scores)
  result <- as_outliers(fit, rows, found, usual_distances(fit, own, threads))
  result$rows$outlier <- result$rows$outlier %in% TRUE
  pairs <- if (is.null(newdata)) fit_pairs(fit, threads)
  if (!is.null(pairs) && !is.null(rownames(fit$x))) {
    pairs[c("name", "other_name")] <- list(rownames(fit$x)[pairs$row], rownames(fit$x)[pairs$other])
  }
  result$pairs <- pairs
  result
}
