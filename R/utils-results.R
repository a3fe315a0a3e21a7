# Results are data frames whose columns hold everything, so they survive subsetting and rbind().

# `context` is what only the printout needs.
new_result <- function(columns, class, context = NULL) {
  structure(
    list2DF(columns),
    made = c(list(names = names(columns), rows = length(columns[[1]])), context),
    class = c(class, "hetpca_result", "data.frame")
  )
}

result_context <- function(x) attr(x, "made")

# Whether it still has what its methods need. A budget's rows mean something only together.
is_whole <- function(x) {
  made <- attr(x, "made")
  enough_rows <- identical(nrow(x), made$rows) || (nrow(x) > 0 && !inherits(x, "hetpca_budget"))
  !is.null(made) && enough_rows && all(made$names %in% names(x)) && !anyNA(x[[made$names[1]]])
}

whole_table <- function(object) {
  if (!is_whole(object)) {
    fail(
      "`object` has lost rows or columns that this method needs.",
      "Use the result as it was returned, or treat it as a plain data frame."
    )
  }
  as.data.frame(object)
}

#' @export
as.data.frame.hetpca_result <- function(x, ...) {
  as.data.frame(structure(x, made = NULL, class = "data.frame"), ...)
}

#' @export
`[.hetpca_result` <- function(x, ...) {
  out <- NextMethod()
  if (!is.data.frame(out)) {
    return(out)
  }
  attr(out, "made") <- attr(x, "made")
  if (is_whole(out)) out else as.data.frame.hetpca_result(out)
}

#' @export
plot.hetpca_result <- function(x, ...) draw(x, ...)

draw <- function(x, ...) invisible(print(autoplot(x, ...)))

# The columns that the user set, as opposed to those that were computed.
input_columns <- function(table) {
  single <- paste0(
    "ratio|n|d|theta|fst|snr|missing|added_noise|(signal_|noise_)?autocorrelation|weights|",
    "distribution|estimator"
  )
  inputs <- grep(sprintf("^(%s|(sigma|prop|missing)_[0-9]+)$", single), names(table), value = TRUE)
  if (any(table[["weights"]] == "given")) {
    inputs <- c(inputs, grep("^weight_[0-9]+$", names(table), value = TRUE))
  }
  inputs
}

# Numbers the distinct combinations of some columns, in order of first appearance.
combination_ids <- function(columns, rows = nrow(columns)) {
  number <- function(values) match(values, unique(values))
  Reduce(
    function(ids, values) {
      if (is.double(values)) values <- signif(values, 12)
      number(ids + as.double(rows) * number(values))
    },
    columns, rep(1L, rows)
  )
}

is_constant <- function(values) length(unique(values)) == 1
