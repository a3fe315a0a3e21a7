#' Rotate the components to simple structure
#'
#' Turns a fit's axes, times their `sdev`, as [stats::varimax()] and its kin do. When
#' neighbouring components are nearly tied, their span is often well recovered though its axes are
#' not, and so are its rotated factors.
#'
#' Every function that takes a fit works on the result. [hetpca_reliability()], [hetpca_loadings()]
#' and [hetpca_forecast()] rotate each refit, and match its factors to these.
#'
#' @param fit A result of [hetpca()]. A rotated one is rotated afresh.
#' @param method `"varimax"`, for uncorrelated factors, or `"promax"` or `"oblimin"` for correlated
#'   ones. Oblimin is direct quartimin without Kaiser's normalisation, as in the psych package.
#' @return The fit, with its factors in order of their variance and each one's largest loading
#'   positive. `loadings` holds the rotated loadings, and `rotation` the same with columns of length
#'   1, which are not orthogonal. `x` holds the scores, so that `x %*% t(rotation)` is unchanged.
#'   `sdev` has each factor's part of the variance, and `rotated` holds the `method`, the
#'   `matrix` that turned the loadings, and the factors' `correlation`.
#' @examples
#' fit <- hetpca_rotate(hetpca(mtcars, rank. = 2, scale. = TRUE))
#' round(fit$loadings, 2)
#' hetpca_reliability(fit)
#' @export
hetpca_rotate <- function(fit, method = "varimax") {
  fit <- unrotated(check_fit(fit))
  check_choice(method, "method", c("varimax", "promax", "oblimin"))
  check_has_components(fit)
  sdev <- relative_sdev(fit)
  if (min(sdev) < least_rotated_sdev) {
    fail("The last component has no variance to rotate.", "Lower `rank.`.")
  }
  turn <- cpp_rotate(t(sdev * t(judged_axes(fit))), method)
  turned(fit, turn[, order(-factor_variances(sdev, turn)), drop = FALSE], method)
}

# In units of the first component, so that no square overflows.
relative_sdev <- function(fit) fit$sdev[seq_len(fit$rank)] / fit$sdev[1]

factor_variances <- function(sdev, turn) {
  pmax(diag(solve(crossprod(turn), crossprod(sdev * turn))), 0)
}

# The fit with its loadings multiplied by `turn`. Each factor's largest loading is made positive.
turned <- function(fit, turn, method) {
  first <- seq_len(fit$rank)
  active <- active_columns(fit)
  size <- fit$sdev[1]
  sdev <- relative_sdev(fit)
  loadings <- t(sdev * t(fit$rotation))
  largest <- apply(loadings[active, , drop = FALSE] %*% turn, 2, function(x) x[which.max(abs(x))])
  turn <- t(sign(largest) * t(turn))
  dimnames(turn) <- rep(list(colnames(fit$rotation)), 2)
  lengths <- sqrt(colSums((sdev * turn)^2))
  to_unit <- t(t(sdev * turn) / lengths)

  fit$details$unrotated <- list(sdev = fit$sdev, theta = fit$theta, turn = to_unit)
  fit$rotated <- list(method = method, matrix = turn, correlation = solve(crossprod(turn)))
  fit$loadings <- size * loadings %*% turn
  fit$rotation <- fit$rotation %*% to_unit
  fit$x <- training_scores(fit) %*% t(solve(to_unit))
  fit$sdev[first] <- size * sqrt(factor_variances(sdev, turn))
  fit$theta <- turned_amplitudes(fit$theta, turn)
  fit$details$findings <- lapply(fit_findings(fit), turn_finding, turn)
  fit
}

turned_amplitudes <- function(theta, turn) {
  unname(apply(theta * turn, 2, root_mean_square)) * sqrt(length(theta))
}

# Below this share of the first component's, a standard deviation is rounding.
least_rotated_sdev <- 1e-7

# Wild cells decide a factor that is mostly made of the components that they decided.
turn_finding <- function(finding, turn) {
  finding$unrotated <- finding[["unrotated"]] %||% finding$components
  share <- colSums(turn[finding$unrotated, , drop = FALSE]^2) / colSums(turn^2)
  finding$components <- unname(which(share > deciding_share))
  finding
}

unrotated <- function(fit) {
  fit <- unaligned(fit)
  before <- fit$details[["unrotated"]]
  if (is.null(before)) {
    return(fit)
  }
  fit$loadings <- fit$rotation <- fit$rotation %*% solve(before$turn)
  fit$x <- fit$x %*% t(before$turn)
  fit[c("sdev", "theta")] <- before[c("sdev", "theta")]
  fit$rotated <- fit$details$unrotated <- NULL
  fit
}

rotation_method <- function(fit) fit[["rotated"]]$method %||% "none"

# By the user.
is_rotated <- function(fit) !rotation_method(fit) %in% c("none", "tables")
