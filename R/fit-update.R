#' Refit, count and frame a fit
#'
#' The methods that R's model functions have, for fits with or without a formula.
#'
#' `update()` refits the data that the fit holds, unless it is given others, and rotates the result
#' if the fit was rotated. Given a `rank.`, it keeps the settings that [hetpca()] chose. It looks
#' for the data that the fit's call names only if it must: when the fit kept none, or holds just a
#' `subset` of them and the change concerns their rows or terms.
#'
#' @param object,formula A result of [hetpca()].
#' @param formula. Changes to the formula, such as `~ . - a + log(b)`.
#' @param ... For `update()`, named arguments of [hetpca()] to change, or to remove with `NULL`.
#'   Otherwise unused.
#' @param evaluate Whether to fit, or only to give the new call.
#' @return `update()` gives a new fit. `nobs()` gives the number of rows that were fitted.
#'   `model.frame()` and `model.matrix()` give the columns that were fitted, gaps included.
#' @examples
#' fit <- hetpca(~ log(Ozone) + Wind + Temp, airquality, rank. = 1, scale. = TRUE)
#' update(fit, ~ . + Solar.R, rank. = 2)
#' nobs(fit)
#' head(model.frame(fit))
#' @importFrom stats update
#' @export
update.hetpca <- function(object, formula. = NULL, ..., evaluate = TRUE) { # nolint
  fit <- check_fit(object, "object")
  if (is.null(fit[["call"]])) {
    fail("`object` does not record the call that made it.", "Call `hetpca()` again.")
  }
  changes <- named_changes(match.call(expand.dots = FALSE)$...)
  if (!is.null(formula.)) changes$formula <- updated_formula(fit, formula., fit$details[["lifted"]])
  call <- with_arguments(with_design_spelt_out(fit, changes), changes)
  if (!is.null(call[["rank."]])) {
    call <- with_arguments(with_arguments(call, fit$details[["chosen"]]$settings), changes)
  }
  if (!check_flag(evaluate, "evaluate")) {
    return(call)
  }
  if (has_tables(fit)) {
    held <- c(
      list(x = fit$tables[["given"]], blocks = fit$tables$blocks), fit$tables[["annotations"]]
    )
    held <- Filter(
      Negate(is.null), if (!"x" %in% names(changes)) held[setdiff(names(held), names(changes))]
    )
    new <- eval(`[[<-`(with_arguments(call, held), 1, quote(hetpca::hetpca)), parent.frame())
    return(turned_like(`[[<-`(new, "call", call), fit))
  }
  held <- held_settings(fit)
  held <- held[setdiff(intersect(names(held), names(call)), names(changes))]
  new <- without_telling(refit(fit, with_arguments(call, held), changes, formula., parent.frame()))
  had_weights <- !is.null(fit$weights) && !are_genotypes(fit$spec)
  if (had_weights && is.null(new$weights) && !"weights" %in% names(changes)) {
    caution("The fit's weights came from its design, and the new data have none.")
  }
  new$call <- recorded_call(call, !is.null(new[["data"]]))
  tell_choices(new)
  turned_like(new, fit)
}

# With other columns there is nothing to align by.
turned_like <- function(new, fit) {
  if (new$rank > 0 && is_rotated(fit)) new <- hetpca_rotate(new, fit$rotated$method)
  can_align <- new$rank > 0 && !is.null(fit$details[["alignment"]]) &&
    (identical(line_names(new$rotation), line_names(fit$rotation)) ||
       sum(rownames(new$rotation) %in% rownames(fit$rotation)) > 1)
  if (can_align) hetpca_align(new, fit) else new
}

# The fit's call. If the changes concern what its design gave, it names the design's parts instead.
with_design_spelt_out <- function(fit, changes) {
  design <- fit$call[["data"]]
  parts <- rlang::exprs(
    weights = 1 / (!!design)$prob, strata = (!!design)$strata[[1]],
    subjects = (!!design)$cluster[[1]]
  )
  told <- c(names(fit$call), names(fit$details[["chosen"]]$settings))
  parts <- parts[lengths(fit[names(parts)]) > 0 & !names(parts) %in% told]
  if (!any(names(parts) %in% names(changes)) || "data" %in% names(changes)) {
    return(fit$call)
  }
  formula <- updated_formula(fit, ~., fit$details[["lifted"]])
  data <- rlang::expr((!!design)$variables)
  with_arguments(fit$call, c(list(formula = formula, data = data), parts))
}

named_changes <- function(changes) {
  if (!all(nzchar(rlang::names2(changes)))) fail("The arguments to change must have names.")
  known <- setdiff(c(names(formals(hetpca.default)), names(formals(hetpca.formula))), "...")
  full <- known[pmatch(names(changes), known)]
  rlang::set_names(as.list(changes), ifelse(is.na(full), names(changes), full))
}

# NULL removes an argument.
with_arguments <- function(call, arguments) {
  for (name in names(arguments)) {
    if (!is.null(arguments[[name]]) || name %in% names(call)) call[[name]] <- arguments[[name]]
  }
  call
}

held_settings <- function(fit) {
  c(
    list(rank. = fit$rank, noise = fit$noise, scale. = fit$spec$scale),
    fit$spec[c("center", "gaps", "robust", "converge_tol", "max_iter")],
    list(assay = fit$details[["assay"]], keep_data = !is.null(fit[["data"]])),
    list(supplementary = supplementary_columns(fit))
  )
}

# The annotations as the user would give them beside the fit's data.
held_annotations <- function(fit) {
  held <- given_annotations(fit)
  held["weights"] <- list(if (!is.null(fit$weights)) weights_with_relatives(fit))
  is_turned <- is_container(fit$data)
  held[c("se", "limit")] <- lapply(held[c("se", "limit")], function(value) {
    if (NROW(value) == 1) value[1, ] else if (NROW(value) > 1 && is_turned) t(value) else value
  })
  held
}

# Evaluates `call` in `env`, on the data that the fit holds wherever they will do.
refit <- function(fit, call, changes, formula, env) {
  # The package need not be attached.
  call[[1]] <- quote(hetpca::hetpca)
  is_subset <- !is.null(fit$details[["frame"]])
  others <- c("x", "data", "subset", if (is_subset) c("formula", "supplementary", annotations))
  if (is.null(fit[["data"]]) || any(others %in% names(changes))) {
    return(eval(call, env))
  }
  # What was chosen is chosen anew, unless the call now holds it.
  anew <- if (!is_subset) setdiff(names(fit$details[["chosen"]]$settings), names(call))
  held <- held_annotations(fit)[setdiff(annotations, c(names(changes), anew))]
  if (is_subset) {
    others <- c("", "formula", "data", "subset", "supplementary", annotations)
    settings <- as.list(call)[!rlang::names2(call) %in% others]
    parts <- c(unclass(fit)[c("terms", "data")], fit$details)
    return(fit_frame(fit$details$frame, parts, c(lapply(settings, eval, env), held), call))
  }
  named <- intersect(names(held), names(fit$details$annotation_columns))
  held[named] <- fit$details$annotation_columns[named]
  if (is.null(fit$terms)) {
    return(eval(with_arguments(call, c(list(x = fit$data), held)), env))
  }
  scope <- list2env(as.list(environment(fit$terms), all.names = TRUE), parent = env)
  held$formula <- eval(updated_formula(fit, formula %||% ~., NULL), scope)
  new <- eval(with_arguments(call, c(list(data = fit$data), held)), env)
  new$details$lifted <- c(fit$details[["lifted"]], new$details[["lifted"]])
  new
}

# `lifted` has the expressions to put back for the columns that were made of them.
updated_formula <- function(fit, changes, lifted) {
  if (!inherits(changes, "formula")) {
    fail("`formula.` must be a formula.", "Name the argument to change, as in `rank. = 2`.")
  }
  if (is.null(fit$terms)) fail("`object` was fitted without a formula, so it has none to change.")
  old <- do.call(substitute, list(fit$terms[[2]], as.list(lifted)))
  if (is.null(lifted)) changes <- replace_calls(changes, fit$details[["lifted"]])
  new <- stats::update.formula(call("~", old), changes)
  if (length(new) == 3 && identical(new[[2]], quote(.))) new <- new[-2]
  as.call(as.list(new))
}

# Values that do.call() put in a call are shown by their argument's name.
format_call <- function(call) {
  arguments <- as.list(call)[-1]
  is_long <- !vapply(arguments, function(value) is.language(value) || length(value) <= 2, NA)
  arguments[is_long] <- lapply(names(arguments)[is_long], as.name)
  names(arguments)[1] <- if (names(arguments)[1] %in% c("x", "formula")) "" else names(arguments)[1]
  paste(trimws(deparse(as.call(c(call[[1]], arguments)), width.cutoff = 500)), collapse = " ")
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
  own <- rlang::names2(arguments) %in% c("formula", "data", "subset", annotations)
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
  as.data.frame(model.matrix.hetpca(formula))
}

#' @rdname update.hetpca
#' @importFrom stats model.matrix
#' @export
model.matrix.hetpca <- function(object, ...) {
  check_dots(...)
  training_source(check_fit(object, "object"), whole_request("A model matrix", NULL))
}
