#' Does the model suit the data?
#'
#' Every refit shares a fit's blind spots, so [hetpca_reliability()] cannot see them. This looks for
#' the common ones, and says what to do about each. [hetpca()] runs the cheap ones itself.
#'
#' * `"wild_cells"`: a few cells decide a component, or a robust fit would turn one.
#' * `"missing_code"`: a value such as -999 repeats far from the others, or 0 seems to stand for
#'   "not detected" or "not measured". The zeros of counts, transformed or not, are left alone.
#' * `"outlying_rows"`: rows lie far out, and the components would turn without them.
#' * `"low_gaps"`: values seem to be missing because they are low.
#' * `"unequal_noise"`: noisy rows or columns shape a component.
#' * `"group_offsets"`: the fit's `groups` differ in their means.
#' * `"repeated_rows"`: many rows have a near copy, which inflates the reliability.
#' * `"units"`: a column owns a component by its spread, the values look like raw intensities, or
#'   the samples seem to be in the columns.
#' * `"depth"`: the values are counts or their logarithms, fitted as numbers, and a component
#'   follows how deeply the rows were read.
#'
#' [Genotypes][hetpca_genotypes] have three checks instead: a component lies in one `"region"`, or
#' follows the `"call_rate"`, and there are `"relatives"` in the fit.
#'
#' Odd rows, wild cells and unequal noise are reported only if allowing for them turns a component
#' by about 18 degrees. [hetpca_outliers()] lists the others too. A check that finds nothing does
#' not prove the model right.
#'
#' @param fit A result of [hetpca()].
#' @inheritParams hetpca_sim
#' @return A data frame with one row per `check`, and `found`, `detail` and `advice`.
#' @seealso `vignette("messy-data")`
#' @examples
#' crabs <- MASS::crabs[4:8]
#' crabs$RW[7] <- -999
#' hetpca_check(hetpca(crabs, rank. = 2, scale. = TRUE))
#' @export
hetpca_check <- function(fit, threads = getOption("hetpca.threads", 2)) {
  fit <- check_fit(fit)
  if (has_tables(fit)) {
    return(check_each_table(fit, threads))
  }
  problem <- training_problem(fit, check_threads(threads))
  fit$x[weightless_rows(problem$data), ] <- NA
  residuals <- if (can_weigh_residuals(problem)) summarise_residuals(fit, problem$threads)
  findings <- c(
    notice(fit, problem, residuals$gap_heights),
    find_outliers(fit, problem),
    if (!is.null(residuals)) {
      list(
        find_unequal_noise(fit, suggest_noise(fit, problem, residuals)),
        find_group_offsets(fit, residuals), find_repeated_rows(fit, residuals)
      )
    }
  )
  # Where two findings answer one check, the first that found something stands.
  table <- as_findings(findings)
  table <- table[order(match(table$check, checks), !table$found), ]
  new_result(as.list(table[!duplicated(table$check), ]), "hetpca_check")
}

# Those of counts cost the square of the rank for every cell, stored or not.
can_weigh_residuals <- function(problem) {
  !are_genotypes(problem$spec) && (is.matrix(problem$data$x) || !is_all_counts(problem$spec))
}

checks <- c(
  "wild_cells", "missing_code", "outlying_rows", "low_gaps", "unequal_noise", "group_offsets",
  "repeated_rows", "units", "depth", "region", "call_rate", "relatives"
)

as_findings <- function(findings) {
  field <- function(name, type) vapply(findings, `[[`, type, name)
  data.frame(
    check = field("check", ""), found = field("found", NA), detail = field("detail", ""),
    advice = field("advice", "")
  )
}

find_outliers <- function(fit, problem) {
  if (are_genotypes(fit$spec)) {
    return(list(find_fitted_relatives(fit, problem$threads)))
  }
  if (!is.matrix(problem$data$x)) {
    tell(
      "Outlying rows, and wild cells that decide no component, are not sought in data this large.",
      "That weighs every cell. Use `hetpca_outliers()`, if need be on a fit to some of the rows."
    )
    return(NULL)
  }
  judge <- robust_version(fit, problem$threads)
  outliers <- outliers_by(judge, training_rows(fit), TRUE, problem$threads)
  outliers$cells <- outliers$cells[problem$data$used[outliers$cells$row], ]
  outliers$rows[!problem$data$used, c("score_distance", "residual_distance")] <- NA
  list(find_listed_cells(fit, problem, outliers, judge), find_outlying_rows(fit, problem, outliers))
}

find_listed_cells <- function(fit, problem, outliers, judge) {
  cells <- outliers$cells
  are_counts <- is_all_counts(fit$spec)
  if (are_counts) problem$data$x[cbind(cells$row, cells$column)] <- NA
  they_matter <- !fit$spec$robust && nrow(cells) > 0 &&
    if (are_counts) would_change(fit, problem) else has_changed(fit, judge$model$rotation)
  if (!they_matter) {
    return(finding("wild_cells"))
  }
  finding(
    "wild_cells",
    sprintf(
      "%s %s far from what the rest of the row predicts.", counted(nrow(cells), "cell"),
      by_count(cells$z, "lies", "lie")
    ),
    c(
      "`hetpca_outliers(fit)$cells` lists them. Correct any mistakes, or",
      if (are_counts) "make them `NA`." else "fit with `robust = TRUE`."
    )
  )
}

find_outlying_rows <- function(fit, problem, outliers) {
  rows <- outliers$rows
  limits <- distance_limits(outliers, alarm_level / nrow(rows))
  noisy <- fit$spec$noise$rows != "row" & rows$residual_distance > limits$residual
  far <- which(noisy | rows$score_distance > limits$score)
  far <- far[order(-outlier_excess(outliers, limits)[far])]
  problem$data$used[far] <- FALSE
  if (length(far) == 0 || !would_change(fit, problem)) {
    return(finding("outlying_rows"))
  }
  finding(
    "outlying_rows",
    paste(
      name_lines("Row", far, rownames(fit$x)), by_count(far, "is", "are"),
      "unlike the others, and the components would differ without that."
    ),
    c(
      "See `autoplot(hetpca_outliers(fit))`, and leave out rows that do not belong.",
      if (any(noisy, na.rm = TRUE) && !has_latent_columns(fit$spec)) noise_by_row_advice(fit)
    )
  )
}

noise_by_row_advice <- function(fit) {
  noise <- noise_names(replace(fit$spec$noise, "rows", "row"))
  sprintf("`noise = %s` would give the noisy ones less weight.", deparse(noise))
}

fit_findings <- function(fit) fit$details$findings

# A summary makes no pass over a file, which may be large or have moved.
summary_findings <- function(fit) {
  has_more <- !is.null(fit[["data"]]) && is.null(fit$details$fingerprints$x) && !has_tables(fit) &&
    !(is_all_counts(fit$spec) && is.null(fit$groups))
  problem <- if (has_more) training_problem(fit, default_threads())
  if (!has_more || !can_weigh_residuals(problem)) {
    return(as_findings(fit_findings(fit)))
  }
  residuals <- summarise_residuals(fit, problem$threads)
  suggested <- suggest_noise(fit, problem, residuals)
  more <- list(find_unequal_noise(fit, suggested), find_group_offsets(fit, residuals))
  structure(as_findings(c(fit_findings(fit), more)), suggested_noise = suggested)
}

print_check <- function(x) {
  if (!any(x$found)) {
    say("No sign of trouble in ", counted(nrow(x), "check"), ".")
    return()
  }
  say(sprintf("%d of %s found something.", sum(x$found), counted(nrow(x), "check")))
  found <- as.data.frame(x)[x$found, ]
  is_cause <- found$check %in% causes
  print_findings(found[order(match(found$check, causes)), ])
  if (any(is_cause) && !all(is_cause)) {
    cat("\n")
    say("Mend ", enumerate(intersect(causes, found$check)), " first: the rest may then go away.")
  }
}

# What is wrong with the table itself makes sound cells look wild, and sound rows odd.
causes <- c("missing_code", "depth", "units", "low_gaps")

print_findings <- function(findings) {
  for (row in seq_len(NROW(findings))) {
    cat("\n")
    say(findings$check[row], ": ", findings$detail[row])
    say(findings$advice[row])
  }
}
