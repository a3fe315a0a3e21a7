# Decides how to lay out a sweep: the input `along` the x axis, the inputs that curves are told
# apart `by`, and whether one such input has so many values that it makes a `heat` map.

most_curves <- 6

choose_axes <- function(table, inputs, along = NULL, by = NULL) {
  for (name in by) check_choice(name, "by", names(table))
  numbers <- names(Filter(is.numeric, table))
  if (!is.null(along)) check_choice(along, "along", setdiff(numbers, by))
  free <- varying_inputs(table, inputs, given = c(along, by))
  if (is.null(along)) {
    choices <- intersect(free, numbers)
    along <- if (length(choices) > 0) choices[which.max(lengths(lapply(table[choices], unique)))]
  }
  rest <- varying_inputs(table, free, given = c(along, by))
  by <- setdiff(c(by, rest), "component")
  curves <- count_settings(table, by)
  heat <- curves > most_curves && is_full_grid(table, along, by)
  if (!heat && curves > 2 * most_curves) {
    fail(
      sprintf("Too many inputs vary to draw: %s.", enumerate(backticked(c(along, by)))),
      "Plot some of the rows, or choose with `along` and `by`. A heat map needs a full grid."
    )
  }
  list(along = along, by = by, heat = heat)
}

# The most settings of these inputs that any one component has.
count_settings <- function(table, inputs) {
  first <- !duplicated(combination_ids(table[c("component", inputs)]))
  max(table(table$component[first]))
}

# Inputs that vary while those `given` stand still. Of several that move together, the first that
# rises stands for all.
varying_inputs <- function(table, inputs, given = NULL) {
  settings <- function(names) combination_ids(table[c("component", names)])
  fixed <- max(settings(given))
  inputs <- Filter(function(name) max(settings(c(given, name))) > fixed, inputs)
  falls <- vapply(inputs, function(name) {
    values <- unique(table[[name]][table$component == table$component[1]])
    is.numeric(values) && isTRUE(values[2] < values[1])
  }, NA)
  preferred <- inputs[order(falls)]
  intersect(inputs, preferred[!duplicated(lapply(preferred, settings))])
}

is_full_grid <- function(table, along, by) {
  length(along) == 1 && length(by) == 1 && is.numeric(table[[by]]) &&
    count_settings(table, c(along, by)) == count_settings(table, along) * count_settings(table, by)
}

choice_words <- c(
  uniform = "No weights", inverse = "Inverse-variance weights", optimal = "Optimal weights",
  given = "Given weights", zero_fill = "Zero-filled PCA", em = "EM fit"
)

# A factor that names each row's curve.
name_series <- function(table, by) {
  parts <- lapply(by, function(name) {
    values <- table[[name]]
    shown <- if (is.numeric(values)) format_number(values, 4) else as_text(values)
    if (is.numeric(values)) {
      return(paste(input_label(table, name), "=", shown))
    }
    if (name %in% c("weights", "estimator")) unname(choice_words[shown]) else shown
  })
  if (!is_constant(table$component)) parts <- c(parts, list(paste("Component", table$component)))
  labels <- if (length(parts) > 0) do.call(paste, c(parts, sep = ", ")) else character(nrow(table))
  factor(labels, unique(labels[do.call(order, unname(table[c(by, "component")]))]))
}
