#' Forecast recovery from a pilot study
#'
#' Extends the recovery that [hetpca_reliability()] measures to other numbers of samples, drawn as
#' the pilot's were and with the same share of gaps. Give either `n` or `recovery`. For
#' counts, `depth` asks what reading each row more deeply would do.
#'
#' By the theory, the odds of error, `(1 - recovery) / recovery`, fall as `1 / (n - threshold_n)`.
#' The threshold comes from the fit, and the curve is drawn through the measured recovery. A
#' forecast is no surer than that measurement, and its interval is the same curve drawn through the
#' ends of the measurement's. Components of exactly equal strength never come apart, however many
#' samples there are. The interval covers too seldom for nearly tied ones, and is `NA` where the
#' measurement's is. With `subjects`, `n` counts rows, at the pilot's number of rows per
#' subject.
#'
#' @section More rows, or deeper ones?:
#' A depth below 1 is measured, by thinning the pilot's counts at random. A depth above 1 is
#' extrapolated: what halving the depth adds to the odds of error is taken as the part that comes
#' from counting, which falls as `1 / depth`. The rest comes from the rows' own variation, and only
#' more rows reduce it. Beyond about 4 the forecast rests on that form alone, and its interval does
#' not cover the form's error. A component that is noise in the pilot may appear at a greater depth.
#'
#' @param fit A result of [hetpca()] on the pilot's data.
#' @param n Numbers of samples, for which to find the recovery.
#' @param recovery Targets above 0 and below 1, for which to find the number of samples.
#' @param ... Passed to [hetpca_reliability()]: `replicates`, `seed` and `threads`.
#' @param depth For a fit of counts, multiples of the pilot's depth. Alone, it keeps the pilot's
#'   number of samples.
#' @return A data frame with one row per component and value asked for, which
#'   [autoplot()][plot_plans] draws: `component`, `n` and `recovery`, then `pilot_n`,
#'   `pilot_recovery` and the pilot's `verdict`, `threshold_n`, `pilot_lower` and `pilot_upper`.
#'   `lower` and `upper` are a 90% interval for what was solved for. A noise component keeps its
#'   row, with a message, and a recovery of 0 or an `n` of `NA`. With `depth`, there is a row for
#'   each, and `error_ratio` holds the odds of error at that depth over those at the pilot's.
#' @examples
#' set.seed(1)
#' pilot <- hetpca(hetpca_data(80, 100, theta = c(4, 2.5), missing = 0.2)$x, rank. = 2)
#' hetpca_forecast(pilot, n = c(200, 500))
#' autoplot(hetpca_forecast(pilot, recovery = 0.9))
#' @export
hetpca_forecast <- function(fit, n = NULL, recovery = NULL, ..., depth = NULL) {
  fit <- check_fit(fit)
  if (!is.null(depth)) {
    depth <- check_depths(depth, fit)
    if (is.null(recovery)) n <- n %||% nobs.hetpca(fit)
  }
  unknown <- the_unknown(list(n = n, recovery = recovery))
  asked <- if (unknown == "n") check_target(recovery) else as.vector(check_counts(n, "n"))
  do.call(check_dots, list(...)[!rlang::names2(list(...)) %in% c("replicates", "seed", "threads")])
  check_has_components(fit)
  check_result_size(prod(length(asked), fit$rank, length(depth %||% 1)), 1, "This many values")
  pilot <- measure_pilot(fit, ...)
  studies <- pilot
  if (!is.null(depth)) {
    studies <- at_depths(pilot, depth, error_ratios(fit, pilot$pilot_recovery, depth, ...))
  }
  table <- studies[rep(seq_len(nrow(studies)), each = length(asked)), ]
  asked <- rep(asked, nrow(studies))
  table$n <- if (unknown == "n") samples_for(table, asked) else asked
  table$recovery <- if (unknown == "n") asked else recovery_at(table, asked)
  at_pilot <- function(recovery) {
    table$pilot_recovery <- recovery
    if (unknown == "n") samples_for(table, asked, Inf) else recovery_at(table, asked)
  }
  ends <- lapply(table[c("pilot_lower", "pilot_upper")], at_pilot)
  table[c("lower", "upper")] <- if (unknown == "n") rev(ends) else ends
  table[is.na(table$n) | is.na(table$pilot_lower), c("lower", "upper")] <- NA
  tell_no_forecast(pilot, fit$spec$noise)
  columns <- union(c("component", "n", "depth"[!is.null(depth)], "recovery"), names(table))
  new_result(as.list(table[columns]), "hetpca_forecast")
}

tell_no_forecast <- function(pilot, setting) {
  tell_about <- function(rows, cause, advice) {
    if (!any(rows)) {
      return()
    }
    subject <- name_components(pilot$component[rows])
    tell(paste(subject, cause, "in the pilot, so there is nothing to extend."), advice)
  }
  for (line in describe_lost_tail(pilot$component[is.na(pilot$pilot_lower)])) tell(line)
  noise <- pilot$verdict == "noise"
  tell_about(
    noise, "cannot be told from noise",
    "A larger pilot may find more. `hetpca_plan()` works from an assumed strength."
  )
  tell_about(
    !noise & pilot$pilot_recovery == 0, "came behind a noise component",
    if (setting$rows == "row") "Lower `rank.`." else "Fit again with `noise = \"row\"`."
  )
}

measure_pilot <- function(fit, ...) {
  judged <- hetpca_reliability(fit, ...)
  # The scenario has the effective number of rows.
  scenario <- fit_scenario(as_judged(fit, default_threads())$fit)
  rows <- as.double(nobs.hetpca(fit))
  threshold <- scenario$d * cpp_solve_for(scenario, ratio_of(scenario), 1e-9, "n")
  data.frame(
    component = judged$component, pilot_n = rows, pilot_recovery = judged$recovery,
    verdict = judged$verdict,
    # The halves agreed, so each of them was above the threshold.
    threshold_n = pmin(threshold * rows / scenario$n, rows / 2, na.rm = TRUE),
    pilot_lower = judged$lower, pilot_upper = judged$upper
  )
}

# The threshold moves with the error.
at_depths <- function(pilot, depth, ratios) {
  table <- pilot[rep(seq_len(nrow(pilot)), each = length(depth)), ]
  table$depth <- depth
  table$error_ratio <- as.vector(t(ratios))
  table$threshold_n <- pmin(table$threshold_n * table$error_ratio, table$pilot_n / 2)
  table
}

# The odds of error times the samples beyond the threshold, which is the same at every size.
error_scale <- function(table) {
  odds <- (1 - table$pilot_recovery) / table$pilot_recovery * (table[["error_ratio"]] %||% 1)
  odds * (table$pilot_n - table$threshold_n)
}

recovery_at <- function(table, n) {
  beyond <- n - table$threshold_n
  ifelse(beyond > 0, beyond / (beyond + error_scale(table)), 0)
}

samples_for <- function(table, recovery, if_never = NA_real_) {
  n <- table$threshold_n + error_scale(table) * recovery / (1 - recovery)
  ifelse(is.finite(n), pmax(ceiling(n * (1 - 1e-12)), floor(table$threshold_n) + 1, 2), if_never)
}

describe_interval <- function(x) {
  if (is.null(x[["lower"]])) {
    return("")
  }
  ends <- if (any(x$upper > 1, na.rm = TRUE)) {
    lapply(x[c("lower", "upper")], function(n) format_number(signif(n, 2)))
  } else {
    lapply(x[c("lower", "upper")], format_recovery)
  }
  upper <- ifelse(x$upper == Inf, "or more", paste("to", ends$upper))
  ifelse(is.na(x$lower), "", sprintf(" (90%%: %s %s)", ends$lower, upper))
}

describe_depth <- function(depth) {
  if (is.null(depth)) {
    return("")
  }
  ifelse(depth == 1, " at this depth", sprintf(" at %s times the depth", format_number(depth)))
}

print_forecast <- function(x) {
  say("From a pilot of ", counted(x$pilot_n[1], "sample"), ":")
  if (nrow(x) > 12) {
    print_rows(as.data.frame(x)[intersect(
      c("component", "n", "depth", "recovery", "lower", "upper", "pilot_recovery", "verdict"),
      names(x)
    )])
    return()
  }
  is_target <- x$recovery == round(x$recovery, 6)
  outlook <- sprintf(
    "recovery %s now, and %s with %s samples%s%s.", format_recovery(x$pilot_recovery),
    ifelse(is_target, x$recovery, format_recovery(x$recovery)), format_number(x$n),
    describe_depth(x[["depth"]]), describe_interval(x)
  )
  outlook[x$pilot_recovery == 0] <- "pushed out of order by noise, so no forecast."
  outlook[x$verdict == "noise"] <- "noise, so no forecast."
  writeLines(unique(sprintf("Component %d: %s", x$component, outlook)))
}
