# The checks that read a fit's residuals. `found` is the core's summary of them.

summarise_residuals <- function(fit, threads) {
  rows <- training_rows(fit)
  c(run_core(cpp_residuals, scoring_job(fit, rows), threads, "Checking"), list(rows = rows))
}

# With one dimension left, or no noise, the residuals show nothing.
has_residuals <- function(fit) {
  shape <- c(nobs.hetpca(fit) - 1 - length(fit$model$design$kept), length(active_columns(fit)))
  fit$rank < min(shape) - 1 && !isTRUE(fit$details$noiseless)
}

check_unequal_noise <- function(fit, found) {
  suggested <- suggest_noise(fit, found)
  if (is.null(suggested)) {
    return(finding("unequal_noise"))
  }
  finding(
    "unequal_noise",
    sprintf(
      "The residuals suggest that the noise differs by %s.",
      enumerate(setdiff(suggested, fit$noise))
    ),
    sprintf("Try `noise = %s`.", deparse(suggested))
  )
}

# The `noise` setting that the residuals call for, or NULL if the fit's own will do.
suggest_noise <- function(fit, found) {
  if (!has_residuals(fit)) {
    return(NULL)
  }
  noise <- fit$spec$noise
  rows <- which(found$rows$used)
  columns <- active_columns(fit)
  scores <- fit$x[rows, , drop = FALSE] / fit$row_sigma[rows]
  loadings <- fit$rotation[columns, , drop = FALSE] / fit$column_sigma[columns]
  can_free <- freedom_left(c(length(rows) - 1, length(columns)), fit$rank) >= 0
  if (can_free[1] && has_uneven_lines(found$row_squares, found$row_count, scores)) {
    noise$rows <- "row"
  }
  if (can_free[2] && has_uneven_lines(found$column_squares, found$column_count, loadings)) {
    noise$columns <- TRUE
  }
  if (!identical(noise, fit$spec$noise)) noise_names(noise)
}

# The chance of a false alarm in one check.
alarm_level <- 1e-4
# A line with less freedom than this shows nothing of its variance.
least_freedom <- 3

# Whether some line's variance is both twice as large or small as the others', and beyond chance.
# `factors` give each line's leverage.
has_uneven_lines <- function(squares, count, factors) {
  freedom <- count - ncol(factors)
  leverage <- if (ncol(factors) > 0) rowSums(qr.Q(qr(factors / max(abs(factors))))^2) else 0
  variance <- squares / freedom / pmax(1 - leverage, 0.05)
  testable <- freedom >= least_freedom & variance > 0
  freedom <- freedom[testable]
  ratio <- variance[testable] / mean(variance[testable], trim = 0.1)
  chance <- pmin(
    stats::pchisq(ratio * freedom, freedom),
    stats::pchisq(ratio * freedom, freedom, lower.tail = FALSE)
  )
  any(chance < alarm_level / length(chance) & abs(log(ratio)) > log(2))
}

# An offset matters when it is this share of a component's variance, or of a group's residual.
least_offset_share <- 0.05

check_group_offsets <- function(fit, found) {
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

check_repeated_rows <- function(fit, found) {
  n <- sum(found$rows$used)
  # The twins themselves add to the mean square.
  unrelated <- max(found$mean_square_cosine - mean(found$twins^2) / (n - 1), 1e-12)
  dimensions <- min(length(active_columns(fit)) - fit$rank, 1 / unrelated)
  if (!is.null(fit$subjects) || !has_residuals(fit) || dimensions <= 2) {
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
