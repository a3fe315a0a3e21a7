#' @rdname hetpca
#' @param formula A formula with no response, such as `~ a + log(b)` or `~ . - id`. Rows with gaps
#'   are kept.
#' @param data A data frame, list or environment that holds the formula's variables, or a
#'   design from `survey::svydesign()`.
#' @param subset An expression in those variables that picks rows. As in [prcomp()], the formula's
#'   terms are computed first, from all rows.
#' @export
hetpca.formula <- function(formula, data = NULL, ..., groups = NULL, subset = NULL, # nolint
                           se = NULL, limit = NULL, covariates = NULL, subjects = NULL,
                           weights = NULL, strata = NULL, depth = NULL, supplementary = NULL,
                           time = NULL) {
  design <- if (is_survey_design(data)) data
  if (!is.null(design)) data <- design$variables
  scope <- formula_scope(formula, data)
  data <- scope$data
  given <- lapply(rlang::enquos(
    groups = groups, subjects = subjects, covariates = covariates, se = se, limit = limit,
    weights = weights, strata = strata, depth = depth, time = time
  ), annotation_in_data, data)
  if (!is.null(design)) given <- design_annotations(design, given)
  named <- named_columns_of(data, given, supplementary)
  drawn_by <- list(if (!is.null(design)) design_columns(design))
  choices <- if ("." %in% all.vars(scope$formula)) {
    choose_dot_columns(data, c(named, drawn_by), given, scope$formula, ...)
  }
  named <- with_chosen_columns(named, choices)
  given <- read_annotations(given, named, data)
  terms <- main_terms(scope$formula, without_columns(data, c(named, drawn_by)))
  frame <- formula_columns(terms, data)
  terms <- attr(frame, "terms")
  for (arg in c("se", "limit")) refuse_untransformed(given[[arg]], arg, frame, terms)
  rows <- subset_rows(rlang::enquo(subset), data)
  if (!is.null(rows)) {
    given <- Map(subset_annotation, given, annotations, list(data), list(rows))
    data <- take_rows(data, rows)
    frame <- structure(frame[rows, , drop = FALSE], row.names = .row_names_info(data, 0L))
  }
  parts <- list(
    terms = terms, data = snapshot(data), annotation_columns = named, lifted = scope$lifted,
    choices = choices,
    # A term such as `x - mean(x)` cannot be computed again from the chosen rows alone.
    frame = if (!is.null(rows)) frame
  )
  fit_frame(frame, parts, c(list(...), given), match.call())
}

# Of the columns that the dot stands for. Those that the formula names are fitted as told.
choose_dot_columns <- function(data, named, given, formula, rank. = NULL, ..., # nolint
                               family = NULL) {
  if (is.null(rank.)) {
    choose_columns(data, named, given$subjects, c(all.vars(formula), names(family)))
  }
}

# Fits a formula's columns with the `arguments` of the default method, and adds its other `parts`.
fit_frame <- function(frame, parts, arguments, call) {
  class(frame) <- c("hetpca_terms", class(frame))
  fit <- without_telling(rlang::inject(hetpca.default(frame, !!!arguments)))
  fit$details$chosen <- with_earlier_choices(fit$details[["chosen"]], parts[["choices"]])
  keep_data <- !is.null(fit[["data"]])
  fit$call <- recorded_call(call, keep_data)
  fit$terms <- parts$terms
  fit$details[c("annotation_columns", "lifted")] <- parts[c("annotation_columns", "lifted")]
  fit$details$inputs <- formula_variables(parts$terms, parts$data)
  if (keep_data) fit$data <- parts$data
  if (keep_data) fit$details$frame <- parts$frame
  tell_choices(fit)
  fit
}

# As in lm(), the data's columns can be named without quotes, and come before other variables.
annotation_in_data <- function(quosure, data) {
  name <- if (rlang::quo_is_symbol(quosure)) rlang::as_name(quosure)
  if (isTRUE(name %in% names(data))) name else rlang::eval_tidy(quosure, rlang::as_data_mask(
    computable(select_columns(data, names(data) %in% all.vars(rlang::quo_get_expr(quosure))))
  ))
}

# An error or a limit that is named for `a` may or may not be on the scale of `log(a)`.
refuse_untransformed <- function(value, arg, frame, terms) {
  offered <- if (length(dim(value)) == 2) variable_names(value) else names(value)
  absent <- setdiff(variable_names(frame), offered)
  if (length(absent) > 0 && any(setdiff(free_variables(terms), names(frame)) %in% offered)) {
    fail(
      sprintf("`%s` is named for variables that the formula transforms.", arg),
      sprintf("Give it on the terms' scale, under their names, such as %s.", backticked(absent[1]))
    )
  }
}

# A vector of errors or limits has one value per column, and so stays whole.
subset_annotation <- function(value, arg, data, rows) {
  is_table <- length(dim(value)) == 2
  if (!is_table && !arg %in% row_annotations || NROW(value) == 1) {
    return(value)
  }
  value <- match_rows(value, row.names(data), arg)
  if (NROW(value) != nrow(data)) {
    return(value)
  }
  if (is_table) take_rows(value, rows) else unname(plain_values(value)[rows])
}

formula_frame <- function(fit) {
  fit$details[["frame"]] %||% formula_columns(fit$terms, training_data(fit))
}

formula_matrix <- function(fit) as_data_matrix(encode(formula_frame(fit), fit$model[["coding"]]))

# The columns that the formula reads, with no rows. A fit has them even if it kept no data.
formula_inputs <- function(fit) fit$details$inputs

formula_variables <- function(terms, data) {
  select_columns(data, intersect(free_variables(terms), names(data)))[0, , drop = FALSE]
}

# The positions of the chosen rows, or NULL for all.
subset_rows <- function(subset, data) {
  if (rlang::quo_is_null(subset)) {
    return(NULL)
  }
  rows <- plain_numbers(evaluate(rlang::eval_tidy(subset, computable(data)), "subset"))
  if (is.null(rows)) {
    return(NULL)
  }
  if (is.logical(rows)) {
    if (nrow(data) %% max(1, length(rows)) != 0) {
      fail(sprintf("`subset` has %d values, but the data have %d rows.", length(rows), nrow(data)))
    }
    return(which(rep(rows, nrow(data) / max(1, length(rows)))))
  }
  positions <- evaluate(rlang::set_names(seq_len(nrow(data)), row.names(data))[rows], "subset")
  if (anyNA(positions)) fail("`subset` picks rows that the data do not have.")
  unname(positions)
}

# A variable, or a table of them, ready for a user's expression. Value labels stay where haven can
# compute with them, since the expression may call as_factor().
computable <- function(v) {
  if (is.data.frame(v) || rlang::is_bare_list(v)) {
    return(`attributes<-`(lapply(v, computable), attributes(v)))
  }
  if (inherits(v, "haven_labelled") && requireNamespace("haven", quietly = TRUE)) {
    return(`attributes<-`(plain_values(v), attributes(v)))
  }
  if (is_bioconductor_frame(v)) computable(from_bioconductor_frame(v)) else plain_numbers(v)
}

# Rebuilt from the terms that remain, so that `- id` is not needed in new data.
main_terms <- function(formula, data) {
  terms <- evaluate(stats::terms(formula, data = data))
  labels <- attr(terms, "term.labels")
  if (attr(terms, "response") > 0) fail("`formula` must have no response, as in `~ a + b`.")
  if (length(labels) == 0) fail("`formula` names no column.")
  if (any(attr(terms, "order") > 1)) {
    fail("`formula` must have no interaction.", "Write a product as `I(a * b)`.")
  }
  stats::terms(stats::reformulate(labels, env = environment(formula)))
}

formula_columns <- function(terms, data) {
  data <- select_columns(data, names(data) %in% free_variables(terms))
  # A column of text is the likeliest cause of a failure, and has its own message.
  frame <- evaluate(withCallingHandlers(
    stats::model.frame(terms, computable(data), na.action = stats::na.pass),
    error = function(error) as_data_matrix(data)
  ))
  if (nrow(frame) != nrow(data)) {
    fail(sprintf("`formula` gives %d rows, but the data have %d.", nrow(frame), nrow(data)))
  }
  if (.row_names_info(data) < 0) row.names(frame) <- NULL
  frame
}

evaluate <- function(expression, arg = "formula") {
  tryCatch(expression, error = function(error) {
    if (inherits(error, "hetpca_error")) stop(error)
    fail(sprintf("`%s` cannot be evaluated in the data.", arg), conditionMessage(error))
  })
}
