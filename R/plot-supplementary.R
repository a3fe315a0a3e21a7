# Supplementary columns in a biplot: dashed arrows for numbers, and open triangles for levels.

supplementary_colour <- "#6A3D9A"

# Labels and dates have no direction, and are not drawn.
drawn_supplementary <- function(fit) {
  if (is.null(fit[["data"]]) || is.null(supplementary_columns(fit))) {
    return(list())
  }
  table <- supplementary_table(fit)
  variables_of(select_columns(table, column_roles(table) == ""), "data")
}

# The loadings that a column of the usual spread would have, with these correlations.
supplementary_loadings <- function(fit, variables) {
  scores <- training_scores(fit)
  weights <- fit$weights %||% rep(1, nrow(scores))
  loadings <- vapply(Filter(holds_numbers, variables), function(values) {
    both <- cbind(as_doubles(values), scores)
    known <- is.finite(rowSums(both)) & weights > 0
    if (sum(known) < 3) {
      return(rep(NaN, fit$rank))
    }
    covariance <- stats::cov.wt(both[known, ], weights[known])$cov
    covariance[1, -1] / diag(covariance)[-1] / sqrt(covariance[1, 1]) * fit$model$columns$unit
  }, numeric(fit$rank))
  loadings <- matrix(loadings, ncol = fit$rank, byrow = TRUE)
  rownames(loadings) <- names(Filter(holds_numbers, variables))
  loadings[is.finite(rowSums(loadings)), , drop = FALSE]
}

# The mean score of each level's rows.
supplementary_levels <- function(fit, variables) {
  scores <- training_scores(fit)
  weights <- (fit$weights %||% 1) * !is.na(scores[, 1])
  means <- Map(function(values, name) {
    known <- weights > 0 & has_text(values)
    level <- sprintf("%s=%s", name, trimmed(values[known]))
    rowsum((weights * scores)[known, , drop = FALSE], level) / c(rowsum(weights[known], level))
  }, Filter(is_text, variables), names(Filter(is_text, variables)))
  means <- Filter(function(levels) nrow(levels) <= most_level_points, unname(means))
  do.call(rbind, c(list(scores[0, , drop = FALSE]), means))
}

supplementary_caption <- function(marks) {
  c(
    if (nrow(marks$loadings) > 0) "Dashed arrows: supplementary columns, by their correlations.",
    if (nrow(marks$levels) > 0) "Open triangles: the mean of a supplementary level's rows."
  )
}

supplementary_marks <- function(fit) {
  variables <- drawn_supplementary(fit)
  list(
    loadings = supplementary_loadings(fit, variables), levels = supplementary_levels(fit, variables)
  )
}
