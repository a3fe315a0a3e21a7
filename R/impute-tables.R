# Fills, draws and denoised values of several tables: those of the joined values, written back.

fill_tables <- function(fit, newdata, covariates, threads, bounds, ...) {
  if (!is.null(bounds)) fail("`bounds` cannot be used with several tables.")
  write_to_tables(fit, newdata, covariates, threads, function(joined, values, covariates) {
    hetpca_impute(joined, values, ..., threads = threads, covariates = covariates)
  })
}

# `work` takes the joined fit, its new rows and their covariates, and gives one such table or a list
# of draws. `everywhere` says whether all cells are written, or only the gaps.
write_to_tables <- function(fit, newdata, covariates, threads, work, everywhere = FALSE) {
  joined <- `[[<-`(fit, "tables", NULL)
  # The tables' own fits have given any warning, and in the user's names.
  quiet_work <- function(...) suppressWarnings(suppressMessages(work(joined, ...)))
  if (is.null(newdata) || identical(newdata, fit$tables[["given"]])) {
    given <- fit$tables[["given"]] %||% training_data(fit)
    tables <- as_table_list(given, fit$tables$blocks)
    new <- list(
      tables = tables, samples = fit$tables$samples,
      rows = lapply(fit$tables$fits, training_rows, whole = joining())
    )
    found <- quiet_work(NULL, covariates)
  } else {
    given <- newdata
    new <- join_new_tables(newdata, fit, covariates, threads)
    found <- quiet_work(new$values, new$covariates)
  }
  signal <- if (!is.list(found)) signal_shares(fit)
  write <- function(values) {
    tables <- lapply(rlang::set_names(names(fit$tables$fits)), function(name) {
      is_own <- fit$tables$block == name
      write_to_table(
        fit$tables$fits[[name]], name, new, values[, is_own, drop = FALSE], signal[is_own],
        everywhere
      )
    })
    as_they_came(tables, given, if (identical(given, fit$tables[["given"]])) fit$tables$blocks)
  }
  if (is.list(found)) new_draws(lapply(found, write), NULL) else write(found)
}

# Of each variable's variance.
signal_shares <- function(fit) {
  signal <- rowSums(t(t(judged_axes(fit)) * fit$theta)^2)
  noise <- (fit$column_sigma * root_mean_square(fit$row_sigma))^2
  pmax(signal / (signal + noise), 0, na.rm = TRUE)[!duplicated(fit_variables(fit)$owner)]
}

# One table that was cut into `blocks` is put together again.
as_they_came <- function(tables, given, blocks) {
  if (is.null(blocks)) {
    return(tables)
  }
  given <- snapshot(as_base_table(given, "x"))
  for (name in names(tables)) given[, blocks == name] <- tables[[name]]
  given
}

# The user's table with a row for every sample. One that they did not give has only gaps.
with_every_sample <- function(table, own, samples) {
  if (is.null(table)) {
    coding <- own$model[["coding"]]
    gaps <- matrix(
      NA_real_, samples$count, nrow(own$rotation),
      dimnames = list(samples$names, rownames(own$rotation))
    )
    return(if (any(is_category(own$family))) decode_table(gaps, coding) else gaps)
  }
  at <- if (is.null(samples$names)) {
    seq_len(samples$count)
  } else {
    match(samples$names, sample_names(table))
  }
  take_samples(table, at, samples$names, own$details[["assay"]])
}

write_to_table <- function(own, name, new, values, signal, everywhere) {
  table <- with_every_sample(new$tables[[name]], own, new$samples)
  variables <- fit_variables(own)
  rows <- new$rows[[name]]
  places <- new$samples$places[[name]]
  x <- matrix(NA_real_, nrow(values), nrow(own$rotation))
  if (!is.null(rows)) x[places, ] <- rows$x
  unit <- attr(rows$x, "unit") %||% own$details[["row_unit"]]
  if (!is.null(unit)) {
    attr(x, "unit") <- replace(rep(stats::median(unit), nrow(x)), places, attr(rows$x, "unit"))
  }
  first <- !duplicated(variables$owner)
  is_new <- is.null(rows) || is_container(table) != is_container(new$tables[[name]])
  source <- if (is_new) seq_len(variables$count) else rows$source[first]
  is_written <- (everywhere | is.na(x[, first, drop = FALSE])) & !is.na(values)
  is_written[, is.na(source)] <- FALSE
  at <- which(is_written, arr.ind = TRUE, useNames = FALSE)
  # Each value is now its variable's, so a level goes by its number.
  own_coding <- own$model[["coding"]]
  by_variable <- if (!is.null(own_coding)) as_coding(
    NULL, sub("nominal", "ordinal", own_coding$family), own_coding$levels
  )
  assay <- new_assay(own, table)
  if (everywhere) table <- dense_holder(table, assay)
  fill_variables(table, at, own_values(values[at], at, own, x, signal), source, by_variable, assay)
}
