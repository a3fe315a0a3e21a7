# Multiple imputation. The core draws the tables, from a model that is richer than the user's fit.

# One column per draw. Empty rows are drawn too. The `request` has the number of `draws`, the `seed`
# and the columns that are `shared` within subjects.
drawn_gaps <- function(fit, rows, at, is_training, request, threads) {
  check_cells(length(rows$x), request$draws, "This many `draws`")
  values <- matrix(fit$model$columns$center[at[, 2]], nrow(at), request$draws)
  active <- fit$model$columns$active
  column <- match(at[, 2], active)
  modelled <- which(!is.na(column))
  if (length(modelled) == 0) {
    return(values)
  }
  problem <- if (!is.null(fit[["data"]])) training_problem(fit, threads)
  is_held <- is.matrix(problem$data$x)
  model <- if (is_held) imputation_fit(fit, problem) else fit
  job <- every_row_job(model, rows)
  if (is_held && !is_training) job <- stacked_jobs(job, every_row_job(model, problem$data))
  job <- c(job, list(
    key = request$seed, absent_rows = if (is_held || is_training) 0 else nobs.hetpca(fit),
    gaps = at[modelled, 1] - 1 + (column[modelled] - 1) * as.double(nrow(job$data$x)),
    is_shared = as.double(active %in% request$shared)
  ))
  values[modelled, ] <- t(run_repeats(cpp_draw_gaps, job, request$draws, threads, "Drawing")$values)
  # The core's units blur a count's last digits.
  is_count <- at[, 2] %in% count_columns(fit$spec)
  values[is_count, ] <- round(values[is_count, ])
  if (fit$spec$gaps == "low") pmax(values, lowest_draw(fit, rows, at, threads)) else values
}

new_draws <- function(tables, assay) {
  structure(tables, assay = assay, class = c("hetpca_draws", "list"))
}

# Nothing in the data bounds a value that is only known to be low, and a column with few others has
# a long tail. So it ends this share of the table's range below every value and every expected one.
low_tail_share <- 0.25

lowest_draw <- function(fit, rows, at, threads) {
  seen <- range(fit$details$columns[c("low", "high")], finite = TRUE)
  min(seen, expected_gaps(fit, rows, at, threads), na.rm = TRUE) - low_tail_share * diff(seen)
}

# The model has a component for this many rows, or columns, up to the most. Its prior switches off
# those that the data do not support.
lines_per_component <- 4
most_spare_components <- 20

# Each column has noise of its own, whatever the user's setting. Levels need none for that.
imputation_fit <- function(fit, problem) {
  spare <- min(min(problem_shape(problem)) %/% lines_per_component, most_spare_components)
  rank <- min(max(fit$rank, min(spare, countable_rank(problem)), 1), largest_rank(problem))
  rows <- if (fit$spec$noise$rows == "equal") "equal" else "row"
  problem$spec$noise <- new_noise(rows, columns = has_only_numbers(fit$spec))
  problem$spec$tables <- NULL
  problem$spec[names(imputation_stopping)] <- imputation_stopping
  solve_problem(problem, rank)$fit
}

# The chains estimate the parameters afresh, but for the detection curve.
imputation_stopping <- list(converge_tol = 2e-3, max_iter = 60L)

every_row_job <- function(fit, rows) {
  covariates <- core_data(rows, fit$model$design)$covariates
  rows$used[] <- TRUE
  if (!is.null(rows$groups)) rows$groups <- addNA(rows$groups, ifany = TRUE)
  if (!is.null(rows$subjects)) rows$subjects <- addNA(rows$subjects, ifany = TRUE)
  job <- scoring_job(fit, rows)
  job$data$covariates <- covariates
  job
}

# New rows are drawn together with the training rows, which come after them.
stacked_jobs <- function(new, training) {
  parts <- list(new$data, training$data)
  stack <- function(name) {
    do.call(rbind, lapply(parts, function(part) {
      if (ncol(part[[name]]) == 0) part$x + NA else for_every_row(part[[name]], part$x)
    }))
  }
  for (name in c("x", "se", "limit")) {
    if (ncol(parts[[1]][[name]]) + ncol(parts[[2]][[name]]) > 0) new$data[[name]] <- stack(name)
  }
  count <- nrow(parts[[1]]$x)
  new$data$covariates <- rbind(parts[[1]]$covariates, parts[[2]]$covariates)
  new$data[c("group", "stratum", "weight")] <- list(integer(), integer(), numeric())
  new$data$subject <- if (length(parts[[2]]$subject) > 0) {
    c(seq_len(count) - 1L, parts[[2]]$subject + count)
  } else {
    integer()
  }
  # Rows whose depths are not all known have them all fitted.
  offsets <- lapply(parts, `[[`, "offset")
  new$data$offset <- if (all(lengths(offsets) > 0)) unlist(offsets) else numeric()
  new$row_variance <- c(new$row_variance, training$row_variance)
  new
}

#' @rdname hetpca_impute
#' @param data,x The tables that `draws` gave.
#' @param expr An analysis of one table, such as `lm(y ~ a + b)`.
#' @param ... Must be empty.
#' @export
with.hetpca_draws <- function(data, expr, ...) {
  check_dots(...)
  expr <- substitute(expr)
  env <- parent.frame()
  lapply(data, function(table) {
    if (is_table_list(table)) {
      return(eval(expr, table, env))
    }
    sheet <- if (is_container(table)) annotation_source(table)
    eval(expr, c(as_frame(cell_table(table, attr(data, "assay"))), sheet), env)
  })
}

#' @export
`[.hetpca_draws` <- function(x, i) new_draws(unclass(x)[i], attr(x, "assay"))

#' @rdname hetpca_impute
#' @export
print.hetpca_draws <- function(x, ...) {
  say(
    "A list of ", counted(length(x), "filled table"), ". Analyse each, as in ",
    "`with(tables, lm(y ~ a))`, and combine the results with `mice::pool()`."
  )
  invisible(x)
}
