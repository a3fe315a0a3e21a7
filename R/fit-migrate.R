# Fits saved in earlier formats. A migration keeps every field that users read, and adds the rest.

migrate <- function(fit) {
  saved <- fit$format_version
  for (step in list(from_format_1, from_format_2, from_format_3)[saved:3]) fit <- step(fit)
  fit$format_version <- fit_format
  if (saved == 1) with_later_details(fit) else fit
}

# Format 3 had one fingerprint, which for a file of categories was that of their codes. Its
# fills did not look at neighbouring rows, and stay as they were.
from_format_3 <- function(fit) {
  own <- if (is.null(fit$model[["coding"]])) fit$details[["fingerprint"]]
  fit$details[c("fingerprint", "fingerprints")] <- NULL
  fit$details$fingerprints <- list(x = own)
  fit$details$fills_by_row <- TRUE
  fit
}

# Format 2 had the sample's amplitudes in `theta`, and counted every value at its full weight.
from_format_2 <- function(fit) {
  fit$format_version <- fit_format
  names(fit$model)[names(fit$model) == "pull"] <- "score_bias"
  names(fit$details)[names(fit$details) == "fact_columns"] <- "annotation_columns"
  fit[c("weights", "strata", "depth", "dispersion")] <- list(NULL)
  fit$family <- rlang::set_names(rep("gaussian", nrow(fit$rotation)), rownames(fit$rotation))
  fit$details$effective_rows <- nobs.hetpca(fit)
  if (is.null(fit$details[["row_count"]])) {
    return(fit)
  }
  fit$details$row_weight <- fit$details$row_count[!is.na(fit$row_sigma)]
  fit$theta <- true_amplitudes(unrotated(fit))
  if (!is.null(fit[["rotated"]])) {
    fit$details$unrotated$theta <- fit$theta
    fit$theta <- turned_amplitudes(fit$theta, fit$rotated$matrix)
  }
  fit
}

# What format 1 did not record is found again from its data.
with_later_details <- function(fit) {
  fit$model$score_bias <- score_bias(fit, rep(1, fit$rank), is_plain = FALSE)
  heights <- summarise_residuals(fit, 1L)$gap_heights
  fit$details$findings <- notice(fit, training_problem(fit, 1L), heights)
  fit
}

# Format 1 had no prior on the loadings, so its model is what its fields say, known exactly.
from_format_1 <- function(fit) {
  old <- fit$details
  active <- active_columns(fit)
  column_unit <- root_mean_square(fit$column_sigma[active])
  row_variance <- function(sigma) unname(sigma * column_unit / old$unit)^2
  rotation <- unname(fit$rotation[active, , drop = FALSE])
  theta <- fit$theta / old$unit
  noise <- as_noise(fit$noise, !is.null(fit$groups))
  common <- if (noise$rows == "equal") {
    mean(fit$row_sigma, na.rm = TRUE)
  } else {
    old$row_prior[["sigma"]]
  }
  fit$spec <- new_spec(
    noise, if (old$fitted_center) TRUE else fit$center, if (old$fitted_scale) TRUE else fit$scale
  )
  fit$model <- list(
    mean = cbind(t(theta * t(rotation)), if (old$fitted_center) 0),
    covariance = matrix(0, 0, 0), covariance_basis = matrix(0, 0, 0),
    score_precision = diag(nrow = fit$rank),
    column_variance = unname(fit$column_sigma[active] / column_unit)^2,
    row_prior = c(row_variance(common), old$row_prior[["strength"]], 0),
    rotation = rotation, theta = theta, order = seq_len(fit$rank), cells = list(),
    columns = list(
      active = active, center = fit_center(fit), scale = fit_scale(fit), unit = old$unit
    ),
    group_variance = if (noise$rows == "group") {
      c(tapply(row_variance(fit$row_sigma), fit$groups, max, na.rm = TRUE))
    }
  )
  fit[setdiff(annotations, "groups")] <- list(NULL)
  fit$details$annotation_columns <- list(groups = old$group_column)[!is.null(old$group_column)]
  columns <- survey_data(list(x = training_source(fit)), fit$spec, 1L)$columns
  fit$details <- c(
    fit$details["annotation_columns"],
    old[c("observed", "log_likelihood")],
    list(
      row_count = columns$row_count, columns = columns[c("count", "low", "high")],
      measured = fit$rank, iterations = length(fit$objective),
      inputs = if (!is.null(fit$terms)) formula_variables(fit$terms, fit$data)
    )
  )
  fit
}
