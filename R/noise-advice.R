# The `noise` setting that the residuals call for, or NULL if the fit's own will do.
suggest_noise <- function(fit) {
  rows <- which(!is.na(fit$row_sigma))
  columns <- active_columns(fit)
  if (is.null(fit$data) || fit$rank >= length(columns) - 1) {
    return(NULL)
  }
  residual <- residuals.hetpca(fit)[rows, columns, drop = FALSE] / fit$row_sigma[rows]
  squares <- t(t(residual) / (fit_scale(fit) * fit$column_sigma)[columns])^2
  row_scores <- fit$x[rows, , drop = FALSE] / fit$row_sigma[rows]
  loadings <- fit$rotation[columns, , drop = FALSE] / fit$column_sigma[columns]
  by_row <- fit$noise[1] != "row" && has_uneven_lines(squares, row_scores)
  by_column <- !"column" %in% fit$noise && has_uneven_lines(t(squares), loadings)
  if (!by_row && !by_column) {
    return(NULL)
  }
  c(
    if (by_row) "row" else intersect(fit$noise, c("group", "row")),
    if (by_column || "column" %in% fit$noise) "column"
  )
}

# Whether some row of squared residuals is both twice as large or small as the others, and beyond
# chance. Columns are evened out first, and `factors` give each row's leverage.
has_uneven_lines <- function(squares, factors) {
  squares <- t(t(squares) / pmax(colMeans(squares, na.rm = TRUE), 1e-12))
  freedom <- rowSums(!is.na(squares)) - ncol(factors)
  leverage <- if (ncol(factors) > 0) rowSums(qr.Q(qr(factors / max(abs(factors))))^2) else 0
  variance <- rowSums(squares, na.rm = TRUE) / freedom / pmax(1 - leverage, 0.05)
  testable <- freedom >= 3 & variance > 0
  freedom <- freedom[testable]
  ratio <- variance[testable] / mean(variance[testable], trim = 0.1)
  chance <- pmin(
    stats::pchisq(ratio * freedom, freedom),
    stats::pchisq(ratio * freedom, freedom, lower.tail = FALSE)
  )
  any(chance < 1e-4 / length(chance) & abs(log(ratio)) > log(2))
}
