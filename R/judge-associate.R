#' Relate the components to the sample sheet
#'
#' Answers "what is PC2: the treatment, or the batch?". Each variable is set against each
#' component's scores, on the rows that have both.
#'
#' Without weights or subjects, this is the regression of the scores on the variable, with its F
#' test. With them, `r_squared` is weighted, and the test compares subjects or clusters within
#' strata, so that repeated rows do not count as new evidence. It needs more of those than the
#' variable has levels, and has little power with few. If the rows are a series, or the variable is
#' one, blocks of time take the place of subjects.
#'
#' Variables are taken one at a time, so two that go together get the same credit. A variable
#' that was itself fitted is related to the components by construction, and its p-value means
#' nothing. A number is tested for a straight line only.
#'
#' @param fit A result of [hetpca()].
#' @param data A table with one row per row of the fit, matched by name if both have names. By
#'   default, the fit's `supplementary` columns, or else a container's sample table, or the table
#'   that the fit was made from. Numbers, logicals
#'   and dates count as numbers, and factors and text as labels. A variable that is constant, or has
#'   a label for each row, gets `NA`.
#' @return A data frame with one row per `variable` and `component`: `r_squared`; the `sign` of the
#'   slope, for numbers; `p_value`; `q_value`, which is adjusted over the whole table by Benjamini
#'   and Hochberg's rule; and the number of rows, `n`. `autoplot()` draws a heat map.
#' @examples
#' fit <- hetpca(iris[1:4], rank. = 2)
#' found <- hetpca_associate(fit, data.frame(species = iris$Species, order = rep(1:50, 3)))
#' found
#' autoplot(found)
#' @export
hetpca_associate <- function(fit, data = NULL) {
  fit <- check_fit(fit)
  check_has_components(fit)
  scores <- training_scores(fit)
  has_own <- is.null(data) && !is.null(supplementary_columns(fit))
  sheet <- if (has_own) supplementary_table(fit) else sample_sheet(fit, data)
  sheet <- as_frame(sheet, nrow(scores))
  if (ncol(sheet) == 0) fail("There is no variable to relate to.", "Give a sample sheet in `data`.")
  variables <- variables_of(sheet, "data")
  unusable <- which(!are_relatable(variables))
  if (length(unusable) > 0) {
    columns <- name_lines("Column", unusable, names(variables))
    fail(sprintf("%s of `data` must hold numbers or labels.", columns))
  }
  design <- data.frame(weight = fit$weights %||% rep(1, nrow(scores)))
  design$unit <- fit$subjects %||% seq_len(nrow(scores))
  design$stratum <- fit$strata %||% 1
  series <- fit_series(fit)
  if (is.null(fit[["data"]])) series <- series %||% series_among(scores, fit)
  # Unrelated values agree by chance if both persist, and either may be the one that shows it.
  in_time <- lapply(variables, function(values) {
    series %||% if (is.numeric(values)) series_among(cbind(as.double(values)), fit)
  })
  tell_series(fit, Find(Negate(is.null), in_time))
  found <- do.call(rbind, Map(function(values, series) {
    is_simple <- is.null(fit$weights) && is.null(fit$subjects) && is.null(series)
    associate(values, scores, with_time_design(design, fit, series), is_simple)
  }, unname(variables), in_time))
  new_result(
    c(
      list(
        variable = rep(names(variables), each = fit$rank),
        component = rep(seq_len(fit$rank), length(variables))
      ),
      found[c("r_squared", "sign", "p_value")],
      list(q_value = stats::p.adjust(found$p_value, "BH"), n = found$n)
    ),
    "hetpca_association"
  )
}

are_relatable <- function(variables) {
  vapply(variables, function(values) is.atomic(values) || inherits(values, "POSIXlt"), NA)
}

scored_rows <- function(fit) {
  c(given_annotations(fit), list(x = training_scores(fit), used = !is.na(fit$row_sigma)))
}

# Whether the columns of `x`, which go with the fit's rows, are a series.
series_among <- function(x, fit) {
  rows <- replace(scored_rows(fit), "x", list(replace(x, !is.finite(x), NA)))
  find_series(list(data = rows, columns = list(active = seq_len(ncol(x)))))
}

# Blocks of time are the units. Series that wander are related only if their changes are, and
# `place` and `series` then say which rows follow each other.
with_time_design <- function(design, fit, series) {
  if (is.null(series)) {
    return(design)
  }
  rows <- scored_rows(fit)
  design$unit <- time_blocks(rows, series)
  if (series$wanders) design[c("place", "series")] <- timeline(rows)
  design
}

# Each row less the one before it in its series, and 0 for the first.
changes <- function(x, design) {
  if (is.null(design[["place"]])) {
    return(x)
  }
  sorted <- order(design$series, design$place)
  x[sorted[-1], ] <- diff(x[sorted, , drop = FALSE]) * (diff(design$series[sorted]) == 0)
  x[sorted[1], ] <- 0
  sweep(x, 2, colMeans(x))
}

# One variable's rows of the result.
associate <- function(values, scores, design, is_simple) {
  is_label <- is.factor(values) || is.character(values)
  values <- if (is_label) factor(values, exclude = c(NA, "")) else as.double(values)
  is_known <- if (is_label) !is.na(values) else is.finite(values)
  rows <- which(is_known & !is.na(scores[, 1]) & design$weight > 0)
  values <- if (is_label) droplevels(values[rows]) else values[rows]
  effects <- if (is_label) nlevels(values) - 1 else as.integer(!is_constant(values))
  none <- rep(NA_real_, ncol(scores))
  out <- data.frame(r_squared = none, sign = none, p_value = none, n = length(rows))
  if (effects < 1 || effects > length(rows) - 2) {
    return(out)
  }
  design <- design[rows, ]
  weight <- design$weight / max(design$weight)
  centred <- function(x) {
    x <- sweep(x, 2, colSums(weight * x) / sum(weight))
    sweep(x, 2, pmax(apply(abs(x), 2, max), 1e-300), "/")
  }
  y <- centred(unname(scores[rows, , drop = FALSE]))
  if (is_label) {
    explained <- colSums(rowsum(weight * y, values)^2 / drop(rowsum(weight, values)))
  } else {
    x <- centred(cbind(values))
    explained <- drop(crossprod(weight * x, y))^2 / sum(weight * x^2)
    out$sign <- sign(drop(crossprod(weight * x, y)))
  }
  out$r_squared <- pmin(explained / colSums(weight * y^2), 1)
  if (is_simple) {
    dof <- length(rows) - 1 - effects
    ratio <- out$r_squared / effects / ((1 - out$r_squared) / dof)
    out$p_value <- stats::pf(ratio, effects, dof, lower.tail = FALSE)
  } else if (effects <= min(most_effects, length(unique(design$unit)) - 2)) {
    if (is_label) x <- centred(outer(as.integer(values), seq_len(effects), "==") + 0)
    x <- changes(x, design)
    test <- function(score) design_p_value(weight * score * x, design)
    out$p_value <- apply(changes(y, design), 2, test)
  }
  out
}

# A score test: whether the `terms` sum to 0, judged by how the units' sums vary within strata.
design_p_value <- function(terms, design) {
  sums <- rowsum(terms, design$unit, reorder = FALSE)
  stratum <- as.character(design$stratum[!duplicated(design$unit)])
  size <- stats::ave(seq_along(stratum), stratum, FUN = length)
  # A stratum of one unit is compared with 0.
  means <- (rowsum(sums, stratum)[stratum, , drop = FALSE] / size) * (size > 1)
  spread <- qr(crossprod((sums - means) * sqrt(size / pmax(size - 1, 1))))
  total <- colSums(sums)
  dof <- nrow(sums) - length(unique(stratum[size > 1]))
  left <- dof - spread$rank + 1
  if (spread$rank == 0 || left < 1) {
    return(NA_real_)
  }
  distance <- sum(total * qr.coef(spread, total), na.rm = TRUE)
  stats::pf(distance * left / (spread$rank * dof), spread$rank, left, lower.tail = FALSE)
}

print_association <- function(x) {
  table <- as.data.frame(x)
  table <- table[order(table$component, -table$r_squared), ]
  found <- table[which(table$q_value <= discovery_rate), ]
  say(sprintf(
    "%s of %s have q <= %s.", format_number(nrow(found)),
    counted(nrow(table), "pair"), format_number(discovery_rate)
  ))
  if (nrow(found) > 0) {
    print_rows(data.frame(
      component = found$component, variable = as_text(found$variable),
      r_squared = format_recovery(found$r_squared),
      sign = c("-", "+", "")[match(found$sign, c(-1, 1), 3)],
      q_value = format.pval(found$q_value, 2, eps = 1e-4)
    ), most = 30)
  }
  untested <- unique(table$variable[is.na(table$p_value)])
  if (length(untested) > 0) {
    say("Not tested, for too few or too many labels: ", enumerate(backticked(untested)), ".")
  }
}
