# Results are data frames whose columns hold everything, so they survive subsetting and rbind().

new_result <- function(columns, class) {
  structure(list2DF(columns), class = c(class, "hetpca_result", "data.frame"))
}

#' @export
`[.hetpca_result` <- function(x, ...) {
  out <- NextMethod()
  whole <- is.data.frame(out) && nrow(out) > 0 && all(names(x) %in% names(out))
  if (is.data.frame(out) && !whole) class(out) <- "data.frame"
  out
}

#' @export
plot.hetpca_result <- function(x, ...) draw(x, ...)

draw <- function(x, ...) invisible(print(autoplot(x, ...)))

# The columns that the user set, as opposed to those that were computed.
input_columns <- function(table) {
  inputs <- grep(
    "^(ratio|n|d|theta|snr|missing|added_noise|weights|estimator|(sigma|prop|missing)_[0-9]+)$",
    names(table),
    value = TRUE
  )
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

print_heading <- function(x, title, ...) {
  groups <- max(1, length(grep("^sigma_[0-9]+$", names(x))))
  counts <- c(
    counted(length(unique(x$scenario)), "scenario"), counted(groups, "group"),
    counted(length(unique(x$component)), "component"), ...
  )
  say(title, ": ", paste(counts, collapse = ", "))
}

# Inputs that never change go on one line, and the rest in the table beside `outputs`.
print_scenarios <- function(x, outputs, inputs = input_columns(x)) {
  x <- as.data.frame(x)
  fixed <- inputs[vapply(x[inputs], is_constant, NA)]
  if (length(fixed) > 0) say(describe_inputs(x[1, fixed, drop = FALSE]))
  shown <- c(if (!is_constant(x$component)) "component", setdiff(inputs, fixed), outputs)
  print_rows(x[shown])
}

describe_inputs <- function(row) {
  values <- vapply(row, function(x) if (is.numeric(x)) format_number(x) else as.character(x), "")
  labels <- names(row)
  stem <- sub("_[0-9]+$", "", labels)
  # Groups are listed under one name only when none of them is left out before the last.
  position <- stats::ave(seq_along(stem), stem, FUN = seq_along)
  listed <- stats::ave(labels == paste0(stem, "_", position), stem, FUN = all)
  labels[listed] <- stem[listed]
  values <- split(values, factor(labels, unique(labels)))
  paste(names(values), "=", vapply(values, enumerate, "", most = 8), collapse = "; ")
}

print_rows <- function(table, most = 20) {
  shown <- if (nrow(table) > most) most / 2 else nrow(table)
  print(utils::head(as.data.frame(table), shown), digits = 4, row.names = FALSE)
  if (shown < nrow(table)) {
    say("... and ", counted(nrow(table) - shown, "more row"), "; see them with as.data.frame().")
  }
}
