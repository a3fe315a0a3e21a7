# Shared argument checks. Each names the argument, and returns the value ready for use.

max_result_rows <- 1e8
# More repeats than this would take days, and change no digit that is shown.
max_repeats <- 1e6
# Counts are held in doubles, which are exact up to about 9e15.
max_count <- 1e15

# Raises the error of one of rlang's checks as this package's own.
as_own_error <- function(check) {
  found <- tryCatch(check, rlang_error = identity)
  if (inherits(found, "rlang_error")) fail(conditionMessage(found)) else found
}

check_supplied <- function(x, arg) {
  if (missing(x)) fail(sprintf("`%s` is absent, and has no default.", arg))
}

check_numbers <- function(x, arg, lower = 0, upper = Inf, open = FALSE, whole = FALSE,
                          finite = TRUE) {
  check_supplied(x, arg)
  if (is.data.frame(x)) x <- as.matrix(new_frame(lapply(x, plain_numbers), nrow(x)))
  x <- plain_numbers(x)
  all_na <- is.logical(x) && all(is.na(x))
  if (!is.numeric(x) && !all_na) fail(sprintf("`%s` must be numeric, not %s.", arg, describe(x)))
  if (length(x) == 0) fail(sprintf("`%s` must have at least one value.", arg))
  bad <- is.na(x) | x < lower | x > upper | (finite & is.infinite(x)) |
    (open & (x == lower | x == upper)) | (whole & x != round(x))
  if (any(bad)) {
    first <- which(bad)[1]
    fail(sprintf(
      "`%s` must be %s, but %s %s.", arg, describe_range(lower, upper, open, whole, finite),
      if (length(x) == 1) "it is" else sprintf("value %d is", first), format(x[first], digits = 15)
    ))
  }
  storage.mode(x) <- "double"
  x
}

check_number <- function(x, arg, ...) {
  x <- check_numbers(x, arg, ...)
  if (length(x) > 1) fail(sprintf("`%s` must be one number, not %d.", arg, length(x)))
  as.vector(x)
}

check_count <- function(x, arg, lower = 1, upper = .Machine$integer.max) {
  as.integer(check_number(x, arg, lower, upper, whole = TRUE))
}

check_counts <- function(x, arg) check_numbers(x, arg, 1, max_count, whole = TRUE)

check_threads <- function(threads) check_count(threads, "threads", upper = 1024)

check_seed <- function(seed) check_number(seed, "seed", -max_count, max_count, whole = TRUE)

describe_range <- function(lower, upper, open, whole, finite) {
  kind <- if (whole) "a whole number" else if (finite) "a finite number" else "a number"
  bounds <- format_number(c(lower, upper))
  if (upper == Inf) {
    return(sprintf(if (open) "%s above %s" else "%s of at least %s", kind, bounds[1]))
  }
  sprintf(if (open) "%s above %s and below %s" else "%s from %s to %s", kind, bounds[1], bounds[2])
}

describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.factor(x)) {
    "a factor"
  } else if (is.character(x)) {
    "text"
  } else if (inherits(x, c("Date", "POSIXt"))) {
    "a date"
  } else {
    paste("of class", quoted(class(x)[1]))
  }
}

check_flag <- function(x, arg) {
  if (!rlang::is_bool(x)) fail(sprintf("`%s` must be TRUE or FALSE.", arg))
  x
}

check_choice <- function(x, arg, choices) as_own_error(rlang::arg_match0(x, choices, arg))

check_dots <- function(...) as_own_error(rlang::check_dots_empty0(...))

default_threads <- function() check_threads(getOption("hetpca.threads", 2))

cell_limit <- function() {
  check_number(getOption("hetpca.max_cells", 1e9), "options(hetpca.max_cells)", 1, finite = FALSE)
}

check_cells <- function(rows, columns, what, instead = NULL) {
  limit <- cell_limit()
  too_many <- which(as.double(rows) * columns > limit | pmax(rows, columns) > .Machine$integer.max)
  if (length(too_many) == 0) {
    return(invisible())
  }
  shape <- format_number(cbind(rows, columns)[too_many[1], ])
  fail(
    sprintf(
      "%s would need a matrix of %s by %s, past the limit of %s cells (and 2^31 - 1 on a side).",
      what, shape[1], shape[2], format_number(limit)
    ),
    instead, "If you have the memory, raise the limit with `options(hetpca.max_cells = )`."
  )
}

check_result_size <- function(rows, columns, what) {
  if (rows > max_result_rows) {
    fail(
      sprintf(
        "%s would give a result of %s rows, past the limit of %s (1e8).",
        what, format_number(rows), format_number(max_result_rows)
      ),
      "Ask for fewer at a time."
    )
  }
  check_work_size(rows, columns, what)
}

# A small table is never refused, whatever the limit on matrices.
check_work_size <- function(rows, columns, what, instead = NULL) {
  if (as.double(rows) * columns > 1e6) check_cells(rows, columns, what, instead)
}

# BiocManager installs any other, whether it is Bioconductor's or not.
on_cran <- c("base64enc", "bit64", "future.apply", "htmltools", "Matrix", "recipes", "shiny")

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    fail(
      sprintf("The %s package is needed %s.", package, purpose),
      sprintf(
        "Install it with `%s(\"%s\")`.",
        if (package %in% on_cran) "install.packages" else "BiocManager::install", package
      )
    )
  }
}
