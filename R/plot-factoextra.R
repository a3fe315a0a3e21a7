#' Hand a fit to factoextra
#'
#' factoextra reads a fit as it reads `prcomp(rank. = )`. Its scores, arrows and percentages are
#' then right for the fitted components. But it takes those components for the whole of the data, so
#' each row's `cos2` adds up to 1, and one left-out column turns every column's contribution into
#' `NA`. Give it `as_factoextra(fit)` instead.
#'
#' A row's `cos2` is its squared score over its squared distance from the centre. A column's is its
#' squared coordinate over its variance. In both, a gap counts as its fitted value plus a residual
#' of that row's or column's usual size. Rotated factors' `cos2` need not add up.
#'
#' @param fit A result of [hetpca()] or [hetpca_rotate()] that kept its data.
#' @return A list of class `"PCA"`, for factoextra's `fviz_*()` and `get_*()` functions. `eig` has
#'   the variances. `ind` and `var` have `coord`, `cos2` and `contrib`, for the columns that were
#'   fitted and for every row, with `NA` in an empty one.
#' @examplesIf requireNamespace("factoextra", quietly = TRUE)
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' factoextra::get_pca_ind(as_factoextra(fit))$cos2[1:3, ]
#' @export
as_factoextra <- function(fit) {
  fit <- check_fit(fit)
  check_has_components(fit)
  rows <- seq_len(nrow(training_scores(fit)))
  columns <- active_columns(fit)
  part <- function(values, lines) {
    dimnames(values) <- list(make.unique(line_names(values)), paste0("Dim.", seq_len(fit$rank)))
    values[lines, , drop = FALSE]
  }
  scores <- part(fit$x, rows)
  axes <- part(fit$rotation, columns)
  signal <- tcrossprod(scores, axes)^2
  noise <- t(t(residuals.hetpca(fit)) / fit_scale(fit))[rows, columns, drop = FALSE]^2
  plain <- unrotated(fit)
  explained <- drop(part(plain$rotation, columns)^2 %*% plain$sdev[seq_len(fit$rank)]^2)
  # A latent value's residual is not seen, and has the variance that the components leave.
  is_latent <- which(fit$spec[["family"]][columns] == "ordinal")
  noise[, is_latent] <- rep(pmax(1 - explained[is_latent], 0), each = length(rows))
  # That of a count's logarithm is the noise that the count stands for.
  is_count <- which(fit$spec[["family"]][columns] == "count")
  noise[, is_count] <- outer(fit$row_sigma, fit$column_sigma[columns][is_count])^2
  distance <- rowSums(signal) + length(columns) * rowMeans(noise, na.rm = TRUE)
  # Coordinates come from the model's variances, so the columns' totals must too.
  coord <- t(t(axes) * fit$sdev[seq_len(fit$rank)])
  variance <- explained +
    colMeans(noise, na.rm = TRUE) * nobs.hetpca(fit) / (nobs.hetpca(fit) - 1)
  structure(
    list(
      eig = variance_table(fit), ind = factor_map(scores, distance),
      var = c(factor_map(coord, variance), list(cor = coord / sqrt(variance))),
      call = list(scale.unit = isTRUE(fit$spec$scale))
    ),
    class = c("PCA", "list")
  )
}

factor_map <- function(coord, total) {
  contrib <- 100 * t(t(coord^2) / colSums(coord^2, na.rm = TRUE))
  list(coord = coord, cos2 = coord^2 / total, contrib = contrib)
}

variance_table <- function(fit) {
  shown <- seq_len(min(fit$details$measured, length(fit$sdev)))
  percent <- 100 * proportions(fit$sdev^2)[shown]
  cbind(
    eigenvalue = fit$sdev[shown]^2, "percentage of variance" = percent,
    "cumulative percentage of variance" = cumsum(percent)
  )
}
