#' @rdname hetpca
#' @param formula A formula with no response, such as `~ a + log(b)` or `~ . - id`. Rows with gaps
#'   are kept.
#' @param data A data frame that holds the formula's variables.
#' @param subset An expression in those variables that picks rows.
#' @export
hetpca.formula <- function(formula, data = NULL, ..., groups = NULL, subset = NULL) { # nolint
  data <- data %||% evaluate(stats::get_all_vars(formula))
  check_table(data, "data")
  if (!is.data.frame(data)) data <- as_frame(data)
  outside <- outside_variables(formula, data)
  is_column <- vapply(outside, function(value) is.atomic(value) && NROW(value) == nrow(data), NA)
  for (name in names(outside)[is_column]) data[[name]] <- outside[[name]]
  environment(formula) <- list2env(outside[!is_column], parent = topenv(environment(formula)))
  group_column <- if (is_column_name(groups, data)) groups
  if (!is.null(group_column)) groups <- data[[group_column]]
  rows <- subset_rows(rlang::enquo(subset), data)
  if (!is.null(rows)) {
    if (length(groups) == nrow(data)) groups <- groups[rows]
    data <- data[rows, , drop = FALSE]
  }
  terms <- main_terms(formula, select_columns(data, !names(data) %in% group_column))
  frame <- formula_columns(terms, data)
  fit <- hetpca.default(frame, ..., groups = groups)
  fit$data <- data
  fit$terms <- attr(frame, "terms")
  fit$details["group_column"] <- list(group_column)
  fit
}

# What the formula takes from the caller, copied so that the fit stands alone. Functions come along
# only if they are local.
outside_variables <- function(formula, data) {
  env <- environment(formula)
  variables <- setdiff(all.vars(formula), c(".", names(data)))
  absent <- variables[!vapply(variables, exists, NA, envir = env)]
  if (length(absent) > 0) {
    fail(sprintf("`formula` names %s, which the data do not have.", enumerate(backticked(absent))))
  }
  is_local <- function(name) !identical(get0(name, env), get0(name, topenv(env)))
  functions <- Filter(is_local, setdiff(all.names(formula), all.vars(formula)))
  mget(c(variables, functions), env, inherits = TRUE)
}

subset_rows <- function(subset, data) {
  rows <- evaluate(rlang::eval_tidy(subset, data), "subset")
  if (!is.logical(rows)) {
    return(rows)
  }
  if (nrow(data) %% max(1, length(rows)) != 0) {
    fail(sprintf("`subset` has %d values, but the data have %d rows.", length(rows), nrow(data)))
  }
  which(rep(rows, nrow(data) / max(1, length(rows))))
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
  # A column of text is the likeliest cause of a failure, and has its own message.
  frame <- evaluate(withCallingHandlers(
    stats::model.frame(terms, data, na.action = stats::na.pass),
    error = function(error) as_data_matrix(select_columns(data, names(data) %in% all.vars(terms)))
  ))
  if (.row_names_info(data) < 0) row.names(frame) <- NULL
  frame
}

evaluate <- function(expression, arg = "formula") {
  tryCatch(expression, error = function(error) {
    if (inherits(error, "hetpca_error")) stop(error)
    fail(sprintf("`%s` cannot be evaluated in the data.", arg), conditionMessage(error))
  })
}
