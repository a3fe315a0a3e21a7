#' @rdname hetpca
#' @param formula A formula with no response, such as `~ a + log(b)` or `~ . - id`. Rows with gaps
#'   are kept.
#' @param data A data frame that holds the formula's variables.
#' @param subset An expression in those variables that picks rows.
#' @export
hetpca.formula <- function(formula, data = NULL, ..., groups = NULL, subset = NULL) { # nolint
  data <- data %||% evaluate_formula(stats::get_all_vars(formula))
  check_table(data, "data")
  if (!is.data.frame(data)) data <- as.data.frame(as.matrix(data))
  group_column <- if (is_column_name(groups, data)) groups
  if (!is.null(group_column)) groups <- data[[group_column]]
  rows <- eval(substitute(subset), data, environment(formula))
  if (!is.null(rows)) {
    if (is.logical(rows)) rows <- which(rows)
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

# Rebuilt from the terms that remain, so that `- id` is not needed in new data.
main_terms <- function(formula, data) {
  terms <- evaluate_formula(stats::terms(formula, data = data))
  labels <- attr(terms, "term.labels")
  if (attr(terms, "response") > 0) fail("`formula` must have no response, as in `~ a + b`.")
  if (length(labels) == 0) fail("`formula` names no column.")
  if (any(attr(terms, "order") > 1)) {
    fail("`formula` must have no interaction.", "Write a product as `I(a * b)`.")
  }
  stats::terms(stats::reformulate(labels, env = environment(formula)))
}

formula_columns <- function(terms, data) {
  frame <- evaluate_formula(stats::model.frame(terms, data, na.action = stats::na.pass))
  if (.row_names_info(data) < 0) row.names(frame) <- NULL
  frame
}

evaluate_formula <- function(expression) {
  tryCatch(expression, error = function(error) {
    fail("`formula` cannot be evaluated in the data.", conditionMessage(error))
  })
}
