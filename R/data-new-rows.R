# Lines up new data with a fit. The result is a data set whose `x` is in the fit's column order,
# with the `source` of each of those columns among the new data's variables.

# The rows of `newdata`, or the training rows if it is NULL. `given` holds the user's annotations,
# and `whole` is a whole_request() or NULL.
rows_for <- function(fit, newdata, given, threads, whole = NULL) {
  given <- Filter(Negate(is.null), given)
  if (is.null(newdata)) {
    if (!is.null(given[["depth"]])) given$depth <- new_depth(fit, given$depth)
    training_rows(fit, given, threads, whole)
  } else if (has_tables(fit)) {
    new <- join_new_tables(newdata, fit, given[["covariates"]], threads)
    given$covariates <- new$covariates
    new_rows(fit, new$values, given, threads, whole)
  } else {
    new_rows(fit, as_table(in_fit_terms(newdata, fit)), given, threads, whole)
  }
}

training_rows <- function(fit, given = list(), threads = default_threads(), whole = NULL) {
  data <- training_data(fit)
  x <- training_source(fit, whole, threads)
  variables <- fit_variables(fit)
  source <- if (is_container(data)) {
    seq_len(variables$count)
  } else if (is.null(fit$terms)) {
    unnamed_variables(data, fit$details$annotation_columns)
  } else {
    match(variables$names, variable_names(data))
  }
  source <- source[variables$owner]
  own <- given_annotations(fit)[setdiff(annotations, names(given))]
  rows <- list(x = x, source = source, unseen = attr(x, "unseen")$cells)
  rows <- finish_rows(c(rows, new_annotations(given, data), own), fit, threads)
  check_unchanged(rows[intersect(c("se", "limit"), names(own))], fit)
  rows
}

# The training rows that had a say in the fit.
fitted_rows <- function(fit) {
  rows <- training_rows(fit)
  rows$used <- rows$used & !weightless_rows(rows)
  rows
}

new_annotations <- function(given, data) {
  sheet <- annotation_source(data)
  given <- read_annotations(given, annotation_columns(given, sheet), sheet)
  transposed_annotations(given, data, "newdata")
}

new_assay <- function(fit, newdata) {
  if (is_container(newdata)) choose_assay(newdata, fit$details[["assay"]], "newdata")
}

new_rows <- function(fit, newdata, given, threads, whole) {
  check_table(newdata, "newdata")
  known <- fit$details$annotation_columns
  known$covariates <- names(fit$model$design$levels)
  known <- Filter(function(names) all(names %in% colnames(annotation_source(newdata))), known)
  given <- c(given, known[intersect(names(known), setdiff(new_row_annotations, names(given)))])
  given <- new_annotations(given, newdata)
  given$depth <- new_depth(fit, given[["depth"]])
  own <- fit$model$by_column[setdiff(names(fit$model$by_column), names(given))]
  newdata <- cell_table(newdata, new_assay(fit, newdata))
  check_whole(newdata, whole)
  has_terms <- !is.null(fit$terms)
  rows <- if (has_terms) match_terms(fit, newdata) else match_columns(fit, newdata, threads)
  rows$unseen <- attr(rows$x, "unseen")$cells
  rows$x <- working_form(warn_unseen_values(rows$x, "newdata"), whole, is_mostly_counts(fit$spec))
  check_finite(rows$x, "newdata")
  check_new_values(fit, rows$x, threads)
  for (arg in if (!has_terms) intersect(c("se", "limit"), names(given))) {
    given[[arg]] <- in_fit_order(given[[arg]], rows, sum(column_widths(newdata)), arg)
  }
  given <- c(given, own)
  if (!is.null(given$limit) && any(rows$absent)) {
    limit <- per_cell(given$limit, rows$x, "limit", "newdata")
    present <- replace(seq_len(ncol(limit)), rows$absent, NA)
    given$limit <- `colnames<-`(annotation_cells(limit, rows$x, "limit", present), colnames(rows$x))
  }
  lacking <- setdiff(fit$model$per_cell, names(given))
  if (length(lacking) > 0) {
    caution(
      sprintf("The fit had %s, but the new rows have none.", enumerate(backticked(lacking))),
      "Their values are taken to have no known error, and their gaps to be random."
    )
  }
  finish_rows(c(rows, given), fit, threads)
}

finish_rows <- function(rows, fit, threads) {
  design <- fit$model$design
  if (is.null(design) && !is.null(rows$covariates)) fail("The fit had no `covariates`.")
  if (fit$spec$gaps == "low" && !is.null(rows$limit)) {
    fail("The fit has `gaps = \"low\"`, which cannot be combined with `limit`.")
  }
  rows <- with_cell_annotations(with_weightless_labels(rows, design), "newdata")
  rows <- with_zero_limits(rows, fit$spec)
  columns <- fit$model$columns
  counts <- if (nrow(rows$x) > 0) row_counts(rows$x, columns, threads)
  rows["depth"] <- list(as_depth(rows[["depth"]], rows$x, fit$spec))
  used <- has_evidence(counts, rows, columns, threads)
  rows$used <- rows_with_depth(rows, used, fit$spec, columns$active, threads)
  rows <- with_row_annotations(rows)
  if (!is.null(design)) rows$covariates <- match_covariates(rows$covariates, design, rows$used)
  rows
}

# A survey's own table, and genotypes at the fit's variants.
in_fit_terms <- function(newdata, fit) {
  newdata <- if (is_survey_design(newdata)) newdata$variables else from_genotype_class(newdata)
  if (inherits(newdata, "hetpca_genotypes")) at_fitted_variants(newdata, fit) else newdata
}

# One sample may come as a plain vector.
as_table <- function(newdata) {
  if (is.null(dim(newdata)) && (is.numeric(newdata) || is.logical(newdata))) t(newdata) else newdata
}

match_columns <- function(fit, newdata, threads) {
  variables <- fit_variables(fit)
  wanted <- variables$names
  offered <- variable_names(newdata)
  refuse_transposed(fit, newdata)
  distinct <- function(names) !is.null(names) && !anyDuplicated(names)
  if (distinct(wanted) && distinct(offered[offered %in% wanted])) {
    source <- match(wanted, offered)
    report_absent(wanted, is.na(source), is.na(fit$column_sigma)[!duplicated(variables$owner)])
  } else {
    named <- fit$details$annotation_columns
    if (sum(column_widths(newdata)) == variables$count) named <- Filter(is.character, named)
    source <- unnamed_variables(newdata, named)
    if (length(source) != variables$count) {
      fail(
        sprintf(
          "`newdata` has %s, but the fit has %d.", counted(length(source), "column"),
          variables$count
        ),
        "Columns are matched by position when their names are absent or duplicated."
      )
    }
    check_positions(wanted, offered[source])
  }
  coding <- fit$model[["coding"]]
  x <- if (is.null(coding)) {
    as_source(newdata, "newdata", threads, source)
  } else {
    coded <- encode(newdata, coding, "newdata", source)
    structure(as_source(coded, "newdata", threads), unseen = attr(coded, "unseen"))
  }
  colnames(x) <- rownames(fit$rotation)
  list(x = x, source = source[variables$owner], absent = is.na(source)[variables$owner])
}

refuse_transposed <- function(fit, newdata) {
  wanted <- rownames(fit$rotation)
  offered <- variable_names(newdata)
  is_transposed <- if (are_names(wanted) && are_names(rownames(newdata))) {
    mean(wanted %in% rownames(newdata)) > 0.5
  } else {
    nrow(newdata) == nrow(fit$rotation) && sum(column_widths(newdata)) != nrow(newdata)
  }
  if (is_transposed && !any(wanted %in% offered)) {
    fail(
      "`newdata` seems to have the fit's variables in its rows.",
      "Rows must be samples. Pass `t(newdata)`."
    )
  }
}

# New rows are in other units if they lie this many times as far from the centre as the training
# rows, or vary this many times less. It takes a few rows to tell that from chance.
other_units_ratio <- c(farther = 3, narrower = 10)
fewest_rows_compared <- 5

check_new_genotypes <- function(x) {
  if (nrow(x) > 0 && any(abs(source_range(x) - 1) > 1)) {
    fail(
      "`newdata` has values outside 0 to 2, so it holds no genotypes.",
      "Make codes for a missing call `NA`."
    )
  }
}

check_new_values <- function(fit, x, threads) {
  if (are_genotypes(fit$spec)) {
    return(check_new_genotypes(x))
  }
  is_compared <- nrow(x) >= fewest_rows_compared && length(fit$model$per_cell) == 0
  if (nrow(x) == 0 || !(is_compared || has_family(fit$spec, "count"))) {
    return()
  }
  job <- list(data = core_data(list(x = x)), spec = core_spec(new_spec(new_noise()), ncol(x)))
  new <- run_core(cpp_survey, c(job, rank = 0), threads, "Reading")
  check_counts_hold(new, fit$spec, x, "newdata")
  if (is_compared) warn_other_units(fit, new, colnames(x))
}

# `new` is the survey of the new rows.
warn_other_units <- function(fit, new, names) {
  known <- fit$model$columns
  at <- intersect(known$active, which(new$count >= fewest_rows_compared))
  at <- setdiff(at, which(fit$spec[["family"]] != "gaussian"))
  old <- fit$details$columns
  # Every value lies beyond the training range, by more than half of its width.
  beyond <- pmax(new$low - old$high, old$low - new$high) > (old$high - old$low) / 2
  apart <- at[beyond[at] & old$count[at] >= 2 * fewest_rows_compared]
  if (length(apart) > 0 || differs_as_a_whole(fit, new, at)) {
    caution(
      sprintf(
        "`newdata` is on another scale than the training data%s, so its scores may mean nothing.",
        if (length(apart) > 0) paste(", in", name_lines("column", apart, names)) else ""
      ),
      "Give it the same units, and transform it in the same way."
    )
  }
}

# `new` surveys the new rows, which have enough values in the columns `at`.
differs_as_a_whole <- function(fit, new, at) {
  known <- fit$model$columns
  size <- function(values) root_mean_square(c(values[at] / known$scale[at] / known$unit, 0))
  shift <- size(new$mean - known$center)
  farther <- sqrt(shift^2 + size(new$spread)^2) > other_units_ratio[["farther"]]
  narrower <- all(
    isTRUE(fit$spec$center), size(new$spread) < 1 / other_units_ratio[["narrower"]], shift > 1 / 2
  )
  length(at) > length(known$active) / 2 && !fit$spec$robust && (farther || narrower)
}

# Where a name does single out a column, it must not contradict the position.
check_positions <- function(wanted, offered) {
  repeated <- unique(c(wanted[duplicated(wanted)], offered[duplicated(offered)]))
  moved <- which(match(offered, wanted, incomparables = repeated) != seq_along(offered))
  if (length(moved) > 0) {
    fail(
      sprintf(
        "`newdata` cannot be matched by name, since %s repeats, or by position, since %s moved.",
        backticked(repeated[1]), backticked(offered[moved[1]])
      ),
      "Give the columns distinct names, or the fit's order."
    )
  }
}

match_terms <- function(fit, newdata) {
  wanted <- names(formula_inputs(fit))
  if (is.null(colnames(newdata))) {
    if (ncol(newdata) != length(wanted)) {
      fail(sprintf("`newdata` needs the formula's columns: %s.", enumerate(backticked(wanted))))
    }
    colnames(newdata) <- wanted
  }
  data <- as_frame(newdata)
  absent <- !wanted %in% names(data)
  report_absent(wanted, absent, FALSE)
  data[wanted[absent]] <- rep(list(rep(NA_real_, nrow(data))), sum(absent))
  frame <- formula_columns(fit$terms, data)
  terms <- as.list(attr(fit$terms, "variables"))[-1]
  is_absent <- vapply(terms, function(term) any(free_variables(term) %in% wanted[absent]), NA)
  variables <- fit_variables(fit)
  list(
    x = as_data_matrix(encode(frame, fit$model[["coding"]], "newdata"), "newdata"),
    absent = rep(is_absent, column_widths(frame))[variables$owner],
    source = match(variables$names, variable_names(newdata))[variables$owner]
  )
}

report_absent <- function(names, absent, left_out) {
  if (all(absent)) {
    fail(
      sprintf("`newdata` has none of the fit's columns: %s.", enumerate(backticked(names))),
      "Columns are matched by name. To match them by position, remove the names."
    )
  }
  lost <- which(absent & !left_out)
  if (length(lost) > 0) {
    caution(sprintf(
      "%s %s absent from `newdata`, and treated as missing.",
      name_lines("Column", lost, names), by_count(lost, "is", "are")
    ))
  }
}

# What describes the new rows that have these `scores`.
new_row_table <- function(newdata, fit, scores) {
  if (has_tables(fit)) {
    scores[, 0]
  } else {
    row_table(as_table(suppressMessages(in_fit_terms(newdata, fit))))
  }
}
