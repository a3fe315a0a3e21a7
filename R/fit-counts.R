# What a fit holds of its columns of counts.

# An expected count is the row's depth, times the exponential of what the centre, the scores and the
# covariates give.
with_counts <- function(fit, problem) {
  counts <- count_columns(fit$spec)
  if (length(counts) == 0) {
    return(fit)
  }
  cells <- fit$model$cells
  columns <- problem$columns
  given <- problem$data[["depth"]]
  by_row <- function(values) {
    spread_out(values, which(problem$data$used), rownames(fit$x), nrow(fit$x))[, 1]
  }
  by_column <- function(values) {
    values <- spread_out(values, columns$active, rownames(fit$rotation), nrow(fit$rotation))[, 1]
    replace(values, -counts, NA)
  }
  center <- fit$center + by_column(cells$column_level + cells$column_lift)
  constant <- setdiff(counts, columns$active)
  center[constant] <- log(columns$mean[constant]) - mean(cells$log_depth)
  # A fitted depth is on the scale of a row's total, so the centre holds the columns' shares.
  shift <- if (is.null(given)) log(sum(exp(center[counts]), na.rm = TRUE)) else 0
  fit$center[counts] <- nan_to_na(center[counts] - shift)
  fit$depth <- rlang::set_names(given %||% by_row(exp(cells$log_depth + shift)), rownames(fit$x))
  fit$dispersion <- by_column(cells$dispersion)
  fit$model$cells$log_depth <- NULL
  fit$details$row_unit <- attr(problem$data$x, "unit")
  is_equal <- !is.null(given) && isTRUE(all(given == given[1]))
  fit$model$depth <- if (is.null(given)) "fitted" else if (is_equal) given[1] else "given"
  fit$model$usual_offset <- log(mean(fit$depth, na.rm = TRUE))
  fit
}

# For values in these of the fit's `columns`, each with its row's `offset`.
logs_to_counts <- function(fit, values, columns, offset) {
  is_count <- columns %in% count_columns(fit$spec)
  replace(values, is_count, exp(values + offset)[is_count])
}

# For rows that the fit cannot score. One of zeros expects no counts, and an empty one the usual.
unscored_offsets <- function(fit, rows) {
  if (!has_family(fit$spec, "count")) {
    return(numeric(nrow(rows$x)))
  }
  if (!is.null(rows[["depth"]])) {
    return(core_offsets(rows$depth))
  }
  ifelse(rows$used | rowSums(!is.na(rows$x)) == 0, fit$model$usual_offset, -Inf)
}

# Those at which the `predicted` logarithms add up to each row's own counts, unless it has a depth.
matching_offsets <- function(fit, rows, predicted) {
  offsets <- unscored_offsets(fit, rows)
  if (!has_family(fit$spec, "count") || !is.null(rows[["depth"]])) {
    return(offsets)
  }
  counts <- rows$x[, count_columns(fit$spec), drop = FALSE]
  shares <- exp(predicted[, count_columns(fit$spec), drop = FALSE]) + 0 * counts
  ratio <- rowSums(counts + 0 * shares, na.rm = TRUE) / rowSums(shares, na.rm = TRUE)
  ifelse(is.na(ratio), offsets, log(ratio))
}

# Whether the engine for counts made the fit, whose loadings share a covariance matrix.
is_swept <- function(fit) !is.null(fit$model$cells[["column_weight"]])

# Refits agree on the columns that the data settle, and shrink the others alike. So with r the share
# that is settled in each column, they show mean(r^2) / mean(r), and the recovery is mean(r).
evenness_of_counts <- function(fit) {
  settled <- settled_shares(fit)
  unname(colMeans(settled)^2 / colMeans(settled^2))
}

# By fitted column and axis, the share of a loading that the data settle. The prior shrinks the
# rest.
settled_shares <- function(fit) {
  model <- fit$model
  if (!is_swept(fit) || fit$rank == 0) {
    return(matrix(1, length(active_columns(fit)), fit$rank))
  }
  loadings <- model$mean[, seq_len(fit$rank), drop = FALSE]
  turn <- crossprod(loadings, fit$rotation[active_columns(fit), , drop = FALSE])
  unknown <- model$covariance %*% crossprod(model$covariance_basis, turn)^2
  prior <- colMeans((loadings %*% turn)^2 + unknown)
  pmax(1 - t(t(unknown) / prior), 1e-12)
}

# Columns within this many standard errors of the typical loading say what it is.
typical_errors <- 1.5
typical_steps <- 20

# The loadings of columns that do not change. A fitted depth makes the loadings add up to 0, so
# where many counts rise, all others seem to fall. The typical loading is the densest one.
unchanged_loadings <- function(fit, se) {
  out <- 0 * se
  if (!identical(fit$model[["depth"]], "fitted")) {
    return(out)
  }
  active <- active_columns(fit)
  counts <- intersect(active, count_columns(fit$spec))
  settled <- settled_shares(fit)[match(counts, active), , drop = FALSE]
  for (k in seq_len(fit$rank)) {
    loading <- fit$rotation[counts, k] / settled[, k]
    error <- pmax(se[counts, k] / settled[, k], 1e-12)
    typical <- stats::median(loading)
    for (step in seq_len(typical_steps)) {
      is_near <- abs(loading - typical) < typical_errors * error
      weight <- is_near / (error^2 + stats::median(error)^2)
      if (any(weight > 0)) typical <- stats::weighted.mean(loading, weight)
    }
    out[counts, k] <- typical * settled[, k]
  }
  out
}

describe_counts <- function(fit) {
  if (!has_family(fit$spec, "count")) {
    return(NULL)
  }
  depth <- format_number(range(fit[["depth"]] %||% NA, na.rm = TRUE))
  depths <- switch(as.character(fit$model$depth),
    fitted = "fitted depths", given = "given depths", "equal depths"
  )
  sprintf(
    "Counts: negative binomial, with a median dispersion of %s, and %s%s.",
    format_number(stats::median(fit$dispersion, na.rm = TRUE), 2), depths,
    if (is.numeric(fit$model$depth)) "" else sprintf(" from %s to %s", depth[1], depth[2])
  )
}
