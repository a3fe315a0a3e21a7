# The saved form of a fit: the fields that users read, beside the core's model as it is. The core
# works on the columns that vary, divided by `unit` so that their average variance is 1.

fit_format <- 4L

new_fit <- function(solution, problem) {
  columns <- problem$columns
  spec <- problem$spec
  used <- problem$data$used
  unit <- columns$unit
  model <- new_model(solution$model, solution$row_variance, problem)
  rank <- length(solution$along)
  components <- component_names(rank)
  # The core orders axes by their signal, and noise can change the order of their variances.
  order <- order(-signif(solution$along, 12))
  model$rotation <- model$rotation[, order, drop = FALSE]
  model$theta <- model$theta[order]
  model$order <- order
  # Constant columns get 0, and those with too few values get NA.
  by_column <- function(values, names = NULL) {
    out <- spread_out(values, columns$active, colnames(problem$data$x), length(columns$count), 0)
    out[columns$count < 2, ] <- NA
    `colnames<-`(out, names)
  }
  by_row <- function(values, names = NULL) {
    `colnames<-`(spread_out(values, which(used), rownames(problem$data$x), length(used)), names)
  }
  named <- function(values) rlang::set_names(nan_to_na(values), colnames(problem$data$x))

  rotation <- by_column(model$rotation, components)
  shift <- numeric(length(columns$count))
  if (isTRUE(spec$center)) shift[columns$active] <- model$mean[, rank + 1] * unit
  row_unit <- if (identical(spec$noise, new_noise(columns = TRUE))) {
    1 / sqrt(solution$row_variance[1])
  } else {
    unit * sqrt(mean(model$column_variance))
  }
  is_discrete <- intersect(latent_columns(spec), columns$active)
  jacobian <- (sum(columns$row_count) - sum(columns$count[is_discrete])) * log(unit)
  places <- min(sum(used), sum(columns$count >= 2))
  squares <- whole_scree(solution$along[order], solution$beyond, solution$remainder, places)
  effective <- effective_rows(problem$data$weights[used], sum(used))
  coding <- problem_coding(problem)
  is_scaled <- !isFALSE(spec$scale) || has_family(spec, "nominal")
  likelihood <- if (is.null(problem$data$weights)) solution$log_likelihood else NA_real_
  fit <- structure(
    list(
      sdev = unit * sqrt(squares / (sum(used) - sum(used) / effective)),
      rotation = rotation,
      center = if (isFALSE(spec$center)) {
        FALSE
      } else {
        named(columns$center + ifelse(shift == 0, 0, shift * columns$scale))
      },
      scale = if (is_scaled) named(columns$scale) else FALSE,
      x = by_row(solution$scores[, order, drop = FALSE] * unit, components),
      loadings = rotation,
      rank = rank,
      theta = unit * model$theta,
      row_sigma = by_row(row_unit * sqrt(solution$row_variance))[, 1],
      column_sigma = by_column(unit / row_unit * sqrt(model$column_variance))[, 1],
      objective = solution$objective - jacobian,
      converged = solution$converged,
      data = NULL,
      groups = problem$data$groups,
      subjects = problem$data$subjects,
      time = problem$data[["time"]],
      weights = problem$data$weights,
      strata = problem$data$strata,
      family = rlang::set_names(coding$family, coding$names),
      depth = NULL,
      dispersion = NULL,
      covariates = NULL,
      se = NULL,
      limit = NULL,
      noise = noise_names(spec$noise),
      terms = NULL,
      spec = spec,
      model = model,
      details = list(
        annotation_columns = problem$annotation_columns,
        assay = problem$assay,
        fingerprints = problem$fingerprints,
        iterations = solution$iterations,
        noiseless = solution$noiseless,
        effective_rows = effective,
        observed = sum(columns$count),
        row_count = columns$row_count,
        row_weight = solution$row_weight,
        columns = columns[c("count", "low", "high")],
        measured = rank + length(solution$beyond),
        log_likelihood = likelihood - jacobian
      ),
      format_version = fit_format
    ),
    class = c("hetpca", "prcomp")
  )
  fit <- with_counts(fit, problem)
  fit$theta <- if (solution$closed_form) {
    true_amplitudes(fit)
  } else {
    detectable_amplitudes(replace(fit, "theta", list(unit * solution$amplitude[order])))
  }
  fit$model$score_bias <- score_bias(fit, solution$shrinkage[order], solution$closed_form)
  fit
}

with_data <- function(fit, data, problem) {
  held <- c(problem$data["covariates"], given_by_cell(problem))
  fit[c("data", names(held))] <- c(list(snapshot(data)), lapply(held, kept_annotation))
  fit
}

# The limits of lognormal columns are not the user's, and follow from their zeros.
given_by_cell <- function(problem) {
  list(se = problem$data[["se"]], limit = if (!has_logs(problem$coding)) problem$data[["limit"]])
}

# A matrix of `count` rows, with `values` at some of them.
spread_out <- function(values, at, names, count, filler = NA_real_) {
  out <- matrix(filler, count, NCOL(values), dimnames = list(names, NULL))
  out[at, ] <- values
  out
}

component_names <- function(rank) sprintf("PC%d", seq_len(rank))

nan_to_na <- function(x) replace(x, is.nan(x), NA)

# The fit in the current format.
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
  if (fit$format_version < fit_format) migrate(fit) else fit
}

check_has_components <- function(fit) {
  if (fit$rank == 0) {
    fail("The fit has no component.", "Set `rank.` in `hetpca()` to fit some anyway.")
  }
}

fit_center <- function(fit) if (isFALSE(fit$center)) numeric(nrow(fit$rotation)) else fit$center

fit_scale <- function(fit) if (isFALSE(fit$scale)) rep(1, nrow(fit$rotation)) else fit$scale

# The core's model, with all else that new rows need.
new_model <- function(model, row_variance, problem) {
  model$design <- problem$design
  model$coding <- problem$coding
  # Errors and limits that hold for whole columns hold for new rows too.
  per_cell <- given_by_cell(problem)
  model$by_column <- Filter(function(value) NROW(value) == 1, per_cell)
  model$per_cell <- names(Filter(function(value) NROW(value) > 1, per_cell))
  model$columns <- problem$columns[c("active", "center", "scale", "unit")]
  model$group_variance <- if (problem$spec$noise$rows == "group") {
    c(tapply(row_variance, problem$data$groups[problem$data$used], `[`, 1))
  }
  model
}

# By name, or by position where names do not tell.
supplementary_columns <- function(fit) fit$details$annotation_columns[["supplementary"]]

active_columns <- function(fit) which(as.vector(fit$column_sigma) > 0)

# Root mean square, without squaring the units.
root_mean_square <- function(x) {
  x <- x[!is.na(x)]
  largest <- max(abs(x))
  if (largest == 0) 0 else largest * sqrt(mean((x / largest)^2))
}

training_data <- function(fit) {
  fit[["data"]] %||% fail(
    "This needs the data, which the fit did not keep.",
    "Fit again with `keep_data = TRUE`, or pass the data where there is an argument for them."
  )
}

# The training data as a source. See whole_request() for `whole`.
training_source <- function(fit, whole = NULL, threads = default_threads()) {
  if (!is.null(fit$terms)) {
    return(formula_matrix(fit))
  }
  data <- training_data(fit)
  x <- reading(data, "x", cell_table(data, fit$details[["assay"]], fit$details$annotation_columns))
  check_whole(x, whole)
  if (storage_of(x) == "file") x <- as_source(x, "x", threads)
  check_unchanged(list(x = x), fit)
  coded <- encode(x, fit$model[["coding"]])
  source <- as_source(coded, "x", threads)
  if (are_genotypes(fit$spec) && is.null(whole)) source <- as_packed(source, threads)
  source <- working_form(source, whole, is_mostly_counts(fit$spec))
  # Setting an attribute would copy a matrix.
  if (!is.matrix(coded)) attr(source, "unseen") <- attr(coded, "unseen")
  source
}

# Those that the fit was given. It also holds depths that it fitted.
given_annotations <- function(fit) {
  held <- lapply(rlang::set_names(annotations), function(name) fit[[name]])
  if (identical(fit$model[["depth"]], "fitted")) held["depth"] <- list(NULL)
  held
}

# The problem that the fit solved, to be solved again.
training_problem <- function(fit, threads) {
  data <- c(list(x = training_source(fit, threads = threads)), given_annotations(fit))
  data <- with_zero_limits(with_cell_annotations(data), fit$spec)
  check_unchanged(data[c("se", "limit")], fit)
  problem <- survey_data(data, fit$spec, threads)
  c(problem, list(design = fit$model$design, coding = fit$model[["coding"]]))
}

in_parts <- "Take some rows at a time: `fit$x[rows, ] %*% t(fit$rotation)`, scaled and centred."

# Scores back in the data's own units.
reconstruct <- function(fit, scores) {
  check_work_size(nrow(scores), nrow(fit$rotation), "A value for every cell", in_parts)
  values <- t(tcrossprod(fit$rotation, scores) * fit_scale(fit) + fit_center(fit))
  values[, is.na(fit$column_sigma)] <- NA
  values
}
