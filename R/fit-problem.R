# A problem is a data set that is checked and ready for the core, with its `spec` and the core's
# survey of its `columns`.

# `given` holds the annotations, as the user gave them, and `open` names the settings left out.
as_problem <- function(x, given, supplementary, spec, threads, assay, open) {
  if (is_survey_design(x)) {
    fail("`x` is a survey design.", "Name its variables, as in `hetpca(~ a + b + c, design)`.")
  }
  check_table(x, "x")
  if (spec$gaps == "low" && !is.null(given$limit)) {
    fail(
      "`gaps = \"low\"` and `limit` both say why values are missing, so they cannot be combined.",
      "Use `limit` if the limits are known, and `gaps = \"low\"` to estimate a detection curve."
    )
  }
  spec <- with_genotype_family(spec, x)
  are_counts <- !is.null(given[["depth"]]) || holds_only_counts(x, assay)
  spec$family <- spec[["family"]] %||% if (are_counts) "count"
  assay <- choose_assay(x, assay, "x", "count" %in% spec[["family"]])
  parted <- parted_table(x, given, supplementary, assay, names(spec$family), "columns" %in% open)
  given <- parted$given
  given["time"] <- list(given[["time"]] %||% own_time(x) %||% if (weighs_time(spec)) TRUE)
  x <- if (storage_of(parted$x) == "file") as_source(parted$x, "x", threads) else parted$x
  given["weights"] <- list(as_weights(given$weights, x))
  coding <- new_coding(x, spec$family, if (is.null(given$weights)) TRUE else given$weights > 0)
  spec <- coded_spec(spec, coding, given, open)
  coding <- if_recoded(with_share_coding(coding, x, given[["depth"]]))
  given["depth"] <- list(as_depth(given[["depth"]] %||% default_depth(spec), x, spec))
  source <- as_source(warn_unseen_values(encode(x, coding), "x"), "x", threads)
  cells <- working_form(source, are_counts = is_mostly_counts(spec))
  spec <- with_low_zeros(spec, coding, cells, open)
  data <- with_zero_limits(with_cell_annotations(c(list(x = cells), given)), spec)
  problem <- survey_data(data, spec, threads)
  problem$coding <- coding
  check_limits_hold(problem$data, problem$columns)
  if (!is.null(given$weights)) check_weights_spread(given$weights * problem$data$used, rownames(x))
  problem <- with_design(problem)
  check_time_noise(problem)
  warn_left_out(problem)
  if (are_genotypes(spec)) problem <- with_genotypes(problem, open) else warn_unseen_levels(problem)
  c(problem, list(
    annotation_columns = parted$named, choices = parted$choices, dates = parted$dates,
    assay = assay, fingerprints = fingerprints(x, problem$data)
  ))
}

# The table's cells `x`, apart from what is `given` in its `named` columns. If it `chooses`, its
# labels are among those, but for the columns that are to be `fitted`.
parted_table <- function(x, given, supplementary, assay, fitted, chooses) {
  sheet <- annotation_source(x)
  named <- named_columns_of(sheet, given, supplementary)
  cells <- cell_table(x, assay, named)
  check_whole(cells, if (storage_of(cells) == "memory") whole_request("`x`", large_advice))
  may_hold_labels <- !is_container(x) && !inherits(x, "hetpca_genotypes")
  choices <- if (chooses && may_hold_labels) choose_columns(x, named, given$subjects, fitted)
  if (length(choices) > 0) {
    named <- with_chosen_columns(named, choices)
    cells <- cell_table(x, assay, named)
  } else if (may_hold_labels) {
    check_fitted_labels(cells, fitted)
  }
  given <- transposed_annotations(read_annotations(given, named, sheet), x, "x")
  dates <- if (chooses) date_column(x, named[["supplementary"]])
  list(x = cells, given = given, named = named, choices = choices, dates = dates)
}

with_design <- function(problem) {
  data <- problem$data <- with_row_annotations(problem$data)
  problem$design <- new_design(data$covariates, data$used, isTRUE(problem$spec$center))
  check_subjects(data)
  problem
}

# The same data under other settings.
with_settings <- function(problem, settings) {
  problem$spec[names(settings)] <- settings
  problem$data$x <- working_form(problem$data$x, are_counts = is_mostly_counts(problem$spec))
  found <- survey_data(problem$data, problem$spec, problem$threads)
  problem$columns <- found$columns
  # As counts, a row of zeros says nothing.
  is_kept <- found$data$used | !problem$data$used
  warn_empty_rows(is_kept, rownames(problem$data$x), "x", "NA scores")
  problem$data$used <- problem$data$used & is_kept
  if (all(is_kept)) problem else with_design(problem)
}

large_advice <- "A sparse or file-backed matrix, or `hetpca_cells()`, has no such limit."

check_subjects <- function(data) {
  if (nlevels(data$subjects) == 1) {
    fail("`subjects` has one label for all rows, so none are independent.", "Give two or more.")
  }
}

survey_data <- function(data, spec, threads) {
  data <- without_weightless(data)
  x <- data$x
  if (nrow(x) < 2) fail(sprintf("`x` has %s, and PCA needs at least 2.", counted(nrow(x), "row")))
  if (ncol(x) < 2) {
    fail(sprintf(
      "`x` has %s, and at least 2 are needed to tell signal from noise.", counted(ncol(x), "column")
    ))
  }
  data <- without_useless_values(data)
  read <- data[intersect(c("x", "limit", "weights"), names(data))]
  read$used <- is_shown(x) & !weightless_rows(data)
  job <- list(data = core_data(read), spec = core_spec(spec, ncol(x)), rank = 0)
  columns <- run_core(cpp_survey, job, threads, "Reading")
  if (!all(read$used)) columns$row_count <- replace(numeric(nrow(x)), read$used, columns$row_count)
  if (any(columns$low == -Inf | columns$high == Inf)) check_finite(x)
  check_counts_hold(columns, spec, x, "x")
  check_variation(columns, spec, colnames(x))
  if (spec$robust) check_reach(columns, colnames(x))
  data$used <- has_evidence(columns$row_count, data, columns, threads) & read$used
  data$used <- rows_with_depth(data, data$used, spec, columns$active, threads)
  if (sum(data$used) < 2) fail("`x` has fewer than 2 rows with a usable value.")
  columns$row_count[!data$used] <- 0
  list(data = data, spec = spec, columns = columns, threads = threads)
}

# A robust fit holds its cells in single precision, and squares them.
farthest_weighed <- 1e15

check_reach <- function(columns, names) {
  far <- ifelse(columns$high > -columns$low, columns$high, columns$low)
  reach <- abs(far - columns$center) / columns$scale / columns$unit
  absurd <- intersect(which(reach > farthest_weighed), columns$active)
  if (length(absurd) > 0) {
    fail(
      sprintf(
        "%s of `x` holds %s, which is too far from its other values to be weighed.",
        name_lines("Column", absurd[1], names), format(far[absurd[1]])
      ),
      "Correct it, or make it `NA`."
    )
  }
}

constant_columns <- function(columns) which(replace(columns$count >= 2, columns$active, FALSE))

# Unscaled, a constant column has its loading of 0 like any other.
describe_constant <- function(problem) {
  constant <- constant_columns(problem$columns)
  coding <- problem_coding(problem)
  constant <- unique(coding$owner[constant])
  if (isTRUE(problem$spec$scale) && length(constant) > 0) {
    sprintf(
      "%s %s constant, and left out.", name_columns(constant, coding$names),
      by_count(constant, "is", "are")
    )
  }
}

check_variation <- function(columns, spec, names) {
  if (length(columns$active) == 0) {
    fail("No column of `x` has two different values, so there is nothing to fit.")
  }
  counts <- which(spec[["family"]] == "count")
  if (length(counts) > 0 && !any(counts %in% columns$active)) {
    fail(
      sprintf("The counts in %s do not vary.", name_lines("column", counts, names)),
      "Leave them out."
    )
  }
  if (!is.finite(columns$unit) || !is.finite(1 / columns$unit)) {
    fail("The values of `x` are too large or too small to add up.", "Change their units.")
  }
}

warn_left_out <- function(problem) {
  warn_left_out_columns(problem, !are_genotypes(problem$spec))
  is_scored <- problem$data$used | weightless_rows(problem$data)
  warn_empty_rows(is_scored, rownames(problem$data$x), "x", "NA scores")
}

warn_left_out_columns <- function(problem, among = TRUE) {
  sparse <- which(problem$columns$count < 2 & among)
  if (length(sparse) > 0) {
    caution(sprintf(
      "%s of `x` %s fewer than two values, and %s left out, with NA loadings.",
      name_lines("Column", sparse, colnames(problem$data$x)), by_count(sparse, "has", "have"),
      by_count(sparse, "is", "are")
    ))
  }
}

# A job `in_time` works on the frequencies of its rows.
problem_job <- function(problem, rank, noise = problem$spec$noise, ...,
                        in_time = isTRUE(noise[["time"]])) {
  shape <- dim(problem$data$x)
  # With gaps, each row and each column has a covariance matrix of its own.
  spec <- replace(problem$spec, "noise", list(noise))
  is_full <- all(problem$columns$count[problem$columns$active] == sum(problem$data$used)) &&
    sum(problem$columns$row_count) == prod(problem_shape(problem))
  is_complete <- are_genotypes(spec) || !any(
    !is_full, spec$robust, spec$gaps == "low",
    lengths(problem$data[c("se", "limit")]) > 0, has_latent_columns(spec)
  )
  lines <- if (is_all_counts(problem$spec)) shape[2] + shape[1] / (rank + 1) else sum(shape)
  check_work_size(lines, if (is_complete) rank else choose(rank + 2, 2), "This `rank.`")
  data <- core_data(problem$data, problem$design)
  if (are_genotypes(spec)) data$column_set <- findInterval(seq_len(shape[2]), spec$genotypes$starts)
  data$table <- as.integer(spec[["tables"]]) - 1L
  if (in_time) {
    data$x <- source_rows(data$x, seq_len(shape[1]))
    data$timeline <- timeline(problem$data)
  }
  list(
    data = data, spec = core_spec(spec, shape[2]), columns = problem$columns, is_full = is_full,
    rank = rank, ...
  )
}

# The rows and columns that are fitted.
problem_shape <- function(problem) c(sum(problem$data$used), length(problem$columns$active))

# The rows that are left after centring and the covariates, and the columns after fitted depths.
free_shape <- function(problem) {
  fits_depth <- has_family(problem$spec, "count") && is.null(problem$data[["depth"]])
  problem_shape(problem) - c(1 + length(problem$design$kept), fits_depth)
}

largest_rank <- function(problem) min(free_shape(problem), ncol(problem$data$x) - 1)
