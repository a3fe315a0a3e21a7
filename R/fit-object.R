# The saved form of a fit, and the way to and from the core's units. The core works on the columns
# that vary, divided by `unit` so that their average variance is 1.

fit_format <- 1L

new_fit <- function(solution, problem, data, center, scale) {
  found <- solution$components
  columns <- problem$columns
  unit <- columns$unit
  variables <- colnames(problem$x)
  components <- component_names(solution$rank)
  # Constant columns get 0, and those with too few values get NA.
  by_column <- function(values) {
    out <- matrix(0, length(columns$count), NCOL(values))
    out[columns$count < 2, ] <- NA
    out[columns$active, ] <- values
    out
  }
  by_row <- function(values) {
    out <- matrix(NA_real_, length(problem$used), NCOL(values))
    out[problem$used, ] <- values
    out
  }
  named <- function(values, names) rlang::set_names(as.vector(values), names)

  rotation <- matrix(NA_real_, length(columns$count), 0)
  if (solution$rank > 0) rotation <- by_column(found$rotation)
  dimnames(rotation) <- list(variables, components)
  scores <- by_row(solution$scores$projected * unit)
  dimnames(scores) <- list(problem$row_names, components)
  shift <- numeric(length(columns$count))
  shift[columns$active] <- found$mean * unit * columns$scale[columns$active]
  row_unit <- if (identical(solution$noise, "column")) {
    1 / sqrt(found$row_variance[1])
  } else {
    unit * sqrt(mean(found$column_variance))
  }
  jacobian <- sum(columns$row_count) * log(unit)
  structure(
    list(
      sdev = unit * model_sdev(found, sum(columns$count >= 2)),
      rotation = rotation,
      center = if (isFALSE(center)) FALSE else named(nan_to_na(columns$center + shift), variables),
      scale = if (isFALSE(scale)) FALSE else named(nan_to_na(columns$scale), variables),
      x = scores,
      loadings = rotation,
      rank = as.integer(solution$rank),
      theta = unit * found$theta,
      row_sigma = named(by_row(row_unit * sqrt(solution$scores$row_variance)), problem$row_names),
      column_sigma = named(by_column(unit / row_unit * sqrt(found$column_variance)), variables),
      objective = solution$objective - jacobian,
      converged = solution$converged,
      data = data,
      groups = problem$groups,
      noise = solution$noise,
      terms = NULL,
      details = list(
        unit = unit,
        fitted_center = isTRUE(center),
        fitted_scale = isTRUE(scale),
        group_column = problem$group_column,
        row_prior = c(sigma = row_unit * sqrt(found$row_center), strength = found$row_strength),
        observed = sum(columns$count),
        log_likelihood = solution$scores$log_likelihood - jacobian
      ),
      format_version = fit_format
    ),
    class = c("hetpca", "prcomp")
  )
}

component_names <- function(rank) sprintf("PC%d", seq_len(rank))

nan_to_na <- function(x) replace(x, is.nan(x), NA)

# Signal plus average noise along each axis, then the rest of the noise spread evenly.
model_sdev <- function(found, d) {
  n <- length(found$row_variance)
  noise <- mean(found$row_variance) * found$column_variance
  along <- colSums(noise * found$rotation^2)
  others <- min(n, d) - length(along)
  rest <- max(0, sum(noise) - sum(along))
  sqrt(c(found$theta^2 + along, rep(rest / others, others)) * n / (n - 1))
}

check_fit <- function(fit, arg = "fit") {
  check_supplied(fit, arg)
  if (!inherits(fit, "hetpca")) {
    fail(sprintf("`%s` must be a result of `hetpca()`, not %s.", arg, describe(fit)))
  }
  if (!isTRUE(fit$format_version <= fit_format)) {
    fail(
      sprintf("`%s` was saved in a format that this version of hetpca does not know.", arg),
      "Update the package."
    )
  }
}

check_has_components <- function(fit) {
  if (fit$rank == 0) {
    fail("The fit has no component.", "Set `rank.` in `hetpca()` to fit some anyway.")
  }
}

fit_center <- function(fit) if (isFALSE(fit$center)) numeric(nrow(fit$rotation)) else fit$center

fit_scale <- function(fit) if (isFALSE(fit$scale)) rep(1, nrow(fit$rotation)) else fit$scale

active_columns <- function(fit) unname(which(fit$column_sigma > 0))

# Root mean square, without squaring the units.
root_mean_square <- function(x) {
  x <- x[!is.na(x)]
  largest <- max(abs(x))
  if (largest == 0) 0 else largest * sqrt(mean((x / largest)^2))
}

# The fit as the core takes it, for rows whose noise is `row_sigma`, or NA where it is unknown.
core_model <- function(fit, row_sigma) {
  active <- active_columns(fit)
  unit <- fit$details$unit
  column_unit <- root_mean_square(fit$column_sigma[active])
  row_variance <- function(sigma) (sigma * column_unit / unit)^2
  list(
    columns = list(active = active, center = fit_center(fit), scale = fit_scale(fit), unit = unit),
    components = list(
      rotation = fit$rotation[active, , drop = FALSE],
      theta = fit$theta / unit,
      mean = numeric(length(active)),
      row_variance = row_variance(row_sigma),
      column_variance = (fit$column_sigma[active] / column_unit)^2,
      row_center = row_variance(fit$details$row_prior[["sigma"]]),
      row_strength = fit$details$row_prior[["strength"]]
    )
  )
}

training_matrix <- function(fit) {
  x <- fit$data
  if (!is.null(fit$terms)) {
    x <- formula_columns(fit$terms, x)
  } else if (!is.null(fit$details$group_column)) {
    x <- select_columns(x, -match(fit$details$group_column, colnames(x)))
  }
  as_data_matrix(x)
}

# The problem that the fit solved, to be solved again on resampled rows.
training_problem <- function(fit, threads) {
  setting <- function(fitted, value) if (fitted) TRUE else value
  survey_data(
    training_matrix(fit), fit$groups, setting(fit$details$fitted_center, fit$center),
    setting(fit$details$fitted_scale, fit$scale), threads
  )
}

# Scores back in the data's own units.
reconstruct <- function(fit, scores) {
  values <- t(tcrossprod(fit$rotation, scores) * fit_scale(fit) + fit_center(fit))
  values[, is.na(fit$column_sigma)] <- NA
  values
}

training_data <- function(fit) fit[["data"]] %||% fail("The fit did not keep its data.")
