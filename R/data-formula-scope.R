# Gathers what a formula takes from outside its data, so that a fit stands alone and stays small.

# Gives the `formula` with an environment of its own, the `data` with every outside vector that has
# one value per row, and the expressions that were `lifted` into columns.
formula_scope <- function(formula, data) {
  env <- environment(formula)
  if (is.environment(data)) {
    env <- data
    data <- NULL
  } else if (rlang::is_bare_list(data)) {
    env <- list2env(data[nzchar(rlang::names2(data))], parent = env)
    data <- frame_of_longest(data)
  }
  if (!is.null(data)) check_table(data, "data")
  if (!is.null(data) && !is.data.frame(data)) data <- as_frame(data)
  lifted <- extractions(formula, names(data), env)
  values <- lapply(lifted, function(expression) decoded(evaluate(eval(expression, env))))
  rows <- nrow(data) %||% max(0, vapply(values, NROW, 1))
  lifted <- lifted[vapply(values, is_column, NA, rows)]
  formula[[length(formula)]] <- replace_calls(formula[[length(formula)]], lifted)
  variables <- setdiff(free_variables(formula), c(".", names(data), names(lifted)))
  outside <- c(values[names(lifted)], outside_variables(variables, env))
  data <- data %||% frame_of_longest(outside)
  in_data <- vapply(outside, is_column, NA, nrow(data))
  for (name in names(outside)[in_data]) data[[name]] <- outside[[name]]
  called <- setdiff(all.names(formula), all.vars(formula))
  constants <- c(outside[!in_data], local_values(called, env, "function"))
  environment(formula) <- list2env(lapply(computable(constants), slim), parent = topenv(env))
  list(formula = formula, data = data, lifted = lifted)
}

is_column <- function(value, rows) is.atomic(value) && !is.null(value) && NROW(value) == rows

frame_of_longest <- function(values) {
  rows <- max(0, vapply(Filter(is.atomic, values), NROW, 1))
  columns <- Filter(function(value) is_column(value, rows), values)
  names <- lapply(columns, function(v) if (is.matrix(v)) rownames(v) else names(v))
  identifies <- function(names) are_names(names) && !count_up(names) && !anyDuplicated(names)
  new_frame(columns, rows, Find(identifies, names))
}

outside_variables <- function(variables, env) {
  absent <- variables[!vapply(variables, exists, NA, envir = env)]
  if (length(absent) > 0) {
    fail(sprintf("`formula` names %s, which the data do not have.", enumerate(backticked(absent))))
  }
  lapply(mget(variables, env, inherits = TRUE), decoded)
}

# A call's arguments. A sum of many terms nests as deep as it is long, so it is laid flat.
operands <- function(expression) {
  later <- list()
  while (is_sum(expression) && is_sum(expression[[2]])) {
    later[[length(later) + 1]] <- expression[[3]]
    expression <- expression[[2]]
  }
  c(as.list(unclass(expression))[-1], rev(later))
}

is_sum <- function(expression) rlang::is_call(expression, c("+", "-"), n = 2)

# As all.vars(), without the names that are not looked up: `b` in `a$b`, and a function's arguments.
free_variables <- function(expression) {
  if (!is.call(expression)) {
    return(all.vars(expression))
  }
  parts <- operands(expression)
  if (rlang::is_call(expression, c("::", ":::"))) parts <- NULL
  if (rlang::is_call(expression, c("$", "@"))) parts <- parts[1]
  if (is.call(expression[[1]])) parts <- c(parts, expression[[1]])
  bound <- if (rlang::is_call(expression, "function")) names(expression[[2]])
  setdiff(as.character(unlist(lapply(parts, free_variables))), bound)
}

# The parts of a formula, such as `mtcars$mpg`, that take something out of an outside container.
extractions <- function(expression, columns, env) {
  if (!is.call(expression) || rlang::is_call(expression, "function")) {
    return(list())
  }
  if (is_extraction(expression) && !any(free_variables(expression) %in% columns) &&
    reads_container(expression, env)) {
    return(rlang::set_names(list(expression), deparse1(expression)))
  }
  found <- do.call(c, unname(lapply(operands(expression), extractions, columns, env)))
  as.list(found[!duplicated(names(found))])
}

# A vector or matrix is not one: it joins the data whole, so that new data can replace it.
reads_container <- function(expression, env) {
  while (is_extraction(expression)) expression <- expression[[2]]
  rlang::is_call(expression, "::") ||
    (is.symbol(expression) && !is.atomic(get0(as.character(expression), env, ifnotfound = 0)))
}

is_extraction <- function(expression) rlang::is_call(expression, c("$", "@", "[[", "["))

replace_calls <- function(expression, lifted) {
  if (length(lifted) == 0) {
    return(expression)
  }
  if (is_sum(expression)) {
    signs <- NULL
    terms <- lapply(operands(expression), replace_calls, lifted)
    while (is_sum(expression)) {
      signs <- c(as.character(expression[[1]]), signs)
      expression <- expression[[2]]
    }
    add_term <- function(sum, i) call(signs[i], sum, terms[[i + 1]])
    return(Reduce(add_term, seq_along(signs), terms[[1]]))
  }
  if (is_extraction(expression) && deparse1(expression) %in% names(lifted)) {
    return(as.name(deparse1(expression)))
  }
  for (i in seq_along(expression)[-1]) {
    if (is.call(expression[[i]])) expression[[i]] <- replace_calls(expression[[i]], lifted)
  }
  expression
}

# Those of the names that are bound in a function's frame. A saved fit finds the others anyway.
local_values <- function(names, env, mode = "any") {
  found <- lapply(rlang::set_names(names), function(name) {
    # An argument that was never given has no value to copy.
    value <- tryCatch(mget(name, env, mode, inherits = TRUE), error = function(error) NULL)
    usable <- !is.null(value) && !rlang::is_missing(value[[1]])
    if (usable && !identical(value[[1]], get0(name, topenv(env), mode, ifnotfound = env))) value
  })
  as.list(do.call(c, unname(found)))
}

# Code that calls these can reach variables that it does not name.
reflective_names <- c(
  "get", "get0", "mget", "exists", "eval", "evalq", "do.call", "match.fun", "environment",
  "parent.env", "UseMethod", "<<-", "..."
)

# A local function would bring along its whole frame. Its copy has only the variables it names.
slim <- function(value, callers = list()) {
  if (!rlang::is_closure(value) || identical(environment(value), topenv(environment(value)))) {
    return(value)
  }
  for (caller in callers) {
    if (identical(caller$original, value)) {
      return(caller$copy)
    }
  }
  code <- as.call(c(quote(list), formals(value), body(value)))
  names <- setdiff(all.names(code), names(formals(value)))
  if (any(names %in% reflective_names)) {
    return(value)
  }
  copy <- utils::removeSource(value)
  environment(copy) <- new.env(parent = topenv(environment(value)))
  callers <- c(callers, list(list(original = value, copy = copy)))
  list2env(lapply(local_values(names, environment(value)), slim, callers), environment(copy))
  copy
}
