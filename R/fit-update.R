#' Refit, count and frame a fit
#'
#' The methods that R's model functions have, for fits with or without a formula.
#'
#' @param object,formula A result of [hetpca()].
#' @param formula. Changes to the formula, such as `~ . - a + log(b)`.
#' @param ... For `update()`, named arguments of [hetpca()] to change, or to remove with `NULL`.
#'   Otherwise unused.
#' @param evaluate Whether to fit, or only to give the new call.
#' @return `update()` gives a new fit, from the data that the fit's call names. `nobs()` gives the
#'   number of rows that have a value. `model.frame()` gives the columns that were fitted, gaps
#'   included, as a data frame.
#' @examples
#' fit <- hetpca(~ log(Ozone) + Wind + Temp, airquality, rank. = 1, scale. = TRUE)
#' update(fit, ~ . + Solar.R, rank. = 2)
#' nobs(fit)
#' head(model.frame(fit))
#' @importFrom stats update
#' @export
update.hetpca <- function(object, formula. = NULL, ..., evaluate = TRUE) { # nolint
  call <- object[["call"]]
  if (is.null(call)) {
    fail("`object` does not record the call that made it.", "Call `hetpca()` again.")
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (!all(nzchar(rlang::names2(changes)))) fail("The arguments to change must have names.")
  if (!is.null(formula.)) call$formula <- updated_formula(object, formula.)
  known <- setdiff(c(names(formals(hetpca.default)), names(formals(hetpca.formula))), "...")
  for (name in names(changes)) {
    full <- known[pmatch(name, known)]
    if (is.na(full)) full <- name
    if (!is.null(changes[[name]]) || full %in% names(call)) call[[full]] <- changes[[name]]
  }
  if (!check_flag(evaluate, "evaluate")) {
    return(call)
  }
  # The package need not be attached.
  call[[1]] <- quote(hetpca::hetpca)
  eval(call, parent.frame())
}

updated_formula <- function(fit, changes) {
  if (!inherits(changes, "formula")) {
    fail("`formula.` must be a formula.", "Name the argument to change, as in `rank. = 2`.")
  }
  if (is.null(fit$terms)) fail("`object` was fitted without a formula, so it has none to change.")
  old <- do.call(substitute, list(fit$terms[[2]], as.list(fit$details[["lifted"]])))
  new <- stats::update.formula(call("~", old), changes)
  if (length(new) == 3 && identical(new[[2]], quote(.))) new <- new[-2]
  as.call(as.list(new))
}

# A method's matched call, as a fit stores it. do.call() puts values in a call, where a formula
# would bring its environment, and a table the data that the fit was asked not to keep.
recorded_call <- function(call, keep_data = TRUE) {
  # Threads change no result, so fits that differ only in them stay identical.
  call$threads <- NULL
  arguments <- lapply(as.list(call)[-1], function(value) {
    if (inherits(value, "formula")) value <- as.call(as.list(value))
    if (!keep_data && length(dim(value)) == 2) as.name("<not kept>") else value
  })
  # What the formula method passes on is named as the default method reads it, for update().
  own <- rlang::names2(arguments) %in% c("formula", "data", "subset", facts)
  if ("formula" %in% names(arguments)) {
    passed <- as.call(c(quote(hetpca), list(x = NULL, groups = NULL), arguments[!own]))
    passed <- as.list(match.call(hetpca.default, passed))[-1]
    arguments <- c(arguments[own], passed[!names(passed) %in% c("x", "groups")])
  }
  as.call(c(quote(hetpca), arguments))
}

#' @rdname update.hetpca
#' @importFrom stats nobs
#' @export
nobs.hetpca <- function(object, ...) {
  if (ncol(object$x) == 0 && object$rank > 0) nrow(object$x) else sum(!is.na(object$row_sigma))
}

#' @rdname update.hetpca
#' @importFrom stats model.frame
#' @export
model.frame.hetpca <- function(formula, ...) {
  check_dots(...)
  if (!is.null(formula$terms)) {
    return(formula_frame(formula))
  }
  as.data.frame(training_source(check_fit(formula), whole_request("A model frame", NULL)))
}
