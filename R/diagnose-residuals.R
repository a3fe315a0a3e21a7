# The checks that read a fit's residuals. `found` is the core's summary of them.

summarise_residuals <- function(fit, threads) {
  rows <- fitted_rows(fit)
  c(run_core(cpp_residuals, scoring_job(fit, rows), threads, "Checking"), list(rows = rows))
}

# With one dimension left, or no noise, the residuals show nothing.
has_residuals <- function(fit) {
  shape <- c(nobs.hetpca(fit) - 1 - length(fit$model$design$kept), length(active_columns(fit)))
  fit$rank < min(shape) - 1 && !isTRUE(fit$details$noiseless)
}

find_unequal_noise <- function(fit, suggested) {
  if (is.null(suggested)) {
    return(finding("unequal_noise"))
  }
  finding(
    "unequal_noise",
    sprintf(
      "The noise differs by %s, and the noisiest shape a component.",
      enumerate(setdiff(suggested, fit$noise))
    ),
    sprintf("Try `noise = %s`.", deparse(suggested))
  )
}

# Lines make a component out of noise if their noise alone is this many times a usual line's whole
# variance. So a column that merely shares little with the others keeps its component.
takeover_ratio <- 2.5
# A line of few values is that far out by chance, so the ratio grows by this over their number.
takeover_slack <- 40

# Whether noisy rows, and noisy columns, carry a leading component out of the span of
# `fuller`, a model that allows for both. Inside means by at least the `share`.
noisy_sides <- function(fit, problem, fuller, share) {
  outside <- share_inside(fit, fuller$axes) < share & seq_len(fit$rank) <= leading_components
  columns <- problem$columns
  scores <- unrotated(fit)$x[problem$data$used, , drop = FALSE] / columns$unit
  by_row <- utils::head(fuller$row_variance, nrow(scores))
  by_column <- utils::head(fuller$column_variance, length(columns$active))
  carries <- function(parts, noise, usual) {
    ratio <- takeover_ratio + takeover_slack * length(noise) / sum(columns$row_count)
    any((colSums(proportions(parts^2, 2) * noise) > ratio * usual)[outside], na.rm = TRUE)
  }
  row_noise <- by_row * mean(by_column)
  c(
    row = carries(scores, row_noise, stats::median(row_noise) + max(1 - mean(row_noise), 0)),
    column = !isTRUE(problem$spec$scale) && carries(
      fit$model$rotation, by_column * mean(by_row),
      stats::median((columns$spread / columns$scale / columns$unit)[columns$active]^2)
    )
  )
}

with_noisy_sides <- function(noise, sides) {
  new_noise(if (sides[["row"]]) "row" else noise$rows, noise$columns || sides[["column"]])
}

# The `noise` setting that the residuals call for, or NULL if the fit's own will do.
suggest_noise <- function(fit, problem, found) {
  can_differ <- has_only_numbers(fit$spec) && !weighs_time(fit$spec)
  if (!has_residuals(fit) || fit$rank == 0 || !can_differ) {
    return(NULL)
  }
  noise <- fit$spec$noise
  rows <- which(found$rows$used)
  columns <- active_columns(fit)
  scores <- fit$x[rows, , drop = FALSE] / fit$row_sigma[rows]
  loadings <- fit$rotation[columns, , drop = FALSE] / fit$column_sigma[columns]
  uneven <- dof_left(c(row = length(rows) - 1, column = length(columns)), fit$rank) >= 0 & c(
    has_uneven_lines(found$row_squares, found$row_count, scores),
    has_uneven_lines(found$column_squares, found$column_count, loadings)
  )
  if (identical(with_noisy_sides(noise, uneven), noise)) {
    return(NULL)
  }
  matters <- remembered(list("noisy sides", fit), {
    fuller <- rough_model(problem, fit$rank, with_noisy_sides(noise, uneven))
    noisy_sides(fit, problem, fuller, unchanged_share)
  })
  advised <- with_noisy_sides(noise, uneven & matters)
  if (!identical(advised, noise)) noise_names(advised)
}

# The chance of a false alarm in one check.
alarm_level <- 1e-4
# A line with less dof than this shows nothing of its variance.
fewest_dof <- 3

# Whether some line's variance is both twice as large or small as the others', and beyond chance.
# `factors` give each line's leverage.
has_uneven_lines <- function(squares, count, factors) {
  dof <- count - ncol(factors)
  leverage <- if (ncol(factors) > 0) rowSums(qr.Q(qr(factors / max(abs(factors))))^2) else 0
  variance <- squares / dof / pmax(1 - leverage, 0.05)
  testable <- dof >= fewest_dof & variance > 0
  dof <- dof[testable]
  ratio <- variance[testable] / mean(variance[testable], trim = 0.1)
  chance <- pmin(
    stats::pchisq(ratio * dof, dof),
    stats::pchisq(ratio * dof, dof, lower.tail = FALSE)
  )
  any(chance < alarm_level / length(chance) & abs(log(ratio)) > log(2))
}

# An offset matters when it is this share of a component's variance, or of a group's residual.
least_offset_share <- 0.05

find_group_offsets <- function(fit, found) {
  used <- found$rows$used
  groups <- fit$groups[used]
  if (nlevels(groups) < 2 || nlevels(groups) > sum(used) / 2) {
    return(finding("group_offsets"))
  }
  scores <- fit$x[used, , drop = FALSE]
  moved <- which(vapply(seq_len(fit$rank), function(j) differs_by_group(scores[, j], groups), NA))
  # By chance a group's offset is a chi-square, on no fewer dimensions than the residuals fill.
  dimensions <- min(length(active_columns(fit)) - fit$rank, 1 / found$mean_square_cosine)
  ratio <- found$offsets / found$chance
  chance <- stats::pchisq(ratio * dimensions, dimensions, lower.tail = FALSE)
  apart <- chance < alarm_level / length(chance) & (ratio - 1) / table(groups) > least_offset_share
  if (length(moved) == 0 && !(has_residuals(fit) && any(apart, na.rm = TRUE))) {
    return(finding("group_offsets"))
  }
  finding(
    "group_offsets",
    paste0(
      "The groups differ in their means",
      if (length(moved) > 0) paste(", which shapes", name_lines("component", moved)), "."
    ),
    "Weights do not remove an offset. If it is a batch effect, give the groups in `covariates` too."
  )
}

# Welch's test, since the groups' noise differs.
differs_by_group <- function(scores, groups) {
  variance <- tapply(scores, groups, stats::var)
  kept <- groups %in% names(which(variance > 0))
  if (length(unique(groups[kept])) < 2) {
    return(FALSE)
  }
  share <- stats::var(stats::ave(scores, groups)) / stats::var(scores)
  share > least_offset_share &&
    stats::oneway.test(scores[kept] ~ droplevels(groups[kept]))$p.value < alarm_level
}

# A row's twin is one whose residual has at least this cosine with its own, and more than chance
# gives to the share `level` of rows. Rows repeat when the `share` have one. Real residuals are
# lumpy, so loose twins count only if most rows have them.
least_twin_cosine <- 0.5
twin_rules <- data.frame(level = c(0.02, 1e-4), share = c(0.5, 0.2))
# Among few rows, fewer twins than this are an accident.
fewest_twins <- 4

find_repeated_rows <- function(fit, found) {
  n <- sum(found$rows$used)
  # The twins themselves add to the mean square.
  unrelated <- max(found$mean_square_cosine - mean(found$twins^2) / (n - 1), 1e-12)
  dimensions <- min(length(active_columns(fit)) - fit$rank, 1 / unrelated)
  are_labelled <- !is.null(fit$subjects) || !is.null(fit_series(fit))
  if (are_labelled || !has_residuals(fit) || dimensions <= 2) {
    return(finding("repeated_rows"))
  }
  by_chance <- stats::qbeta(2 * twin_rules$level / n, 0.5, (dimensions - 1) / 2, lower.tail = FALSE)
  share <- colMeans(outer(found$twins, pmax(least_twin_cosine, sqrt(by_chance)), ">"))
  if (all(share < pmax(twin_rules$share, fewest_twins / length(found$twins)))) {
    return(finding("repeated_rows"))
  }
  finding(
    "repeated_rows",
    sprintf("About %s of the rows have a near copy.", format_percent(round(max(share), 1))),
    c(
      "Repeated measurements inflate the reliability: label them in `subjects`.",
      "Tight clusters and items with few values give copies too, and those need nothing."
    )
  )
}
