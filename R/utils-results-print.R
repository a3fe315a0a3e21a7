# A result that was edited, or given print options, is shown as the data frame that it is.
#' @export
print.hetpca_result <- function(x, ...) {
  as_made <- is_whole(x) && !mixes_questions(x) && ...length() == 0
  if (as_made) print_whole(x) else print(as.data.frame(x), ...)
  invisible(x)
}

# rbind() can stack what no one heading or advice fits: several fits, or plans of different kinds.
mixes_questions <- function(x) {
  if (inherits(x, "hetpca_plan")) {
    return(!is_constant(x$solved))
  }
  if (inherits(x, "hetpca_forecast")) {
    pilots <- unique(as.data.frame(x)[c("component", "pilot_n", "pilot_recovery")])
    return(!is_constant(pilots$pilot_n) || anyDuplicated(pilots$component) > 0)
  }
  inherits(x, "hetpca_reliability") && anyDuplicated(x$component) > 0
}

# Each of the results that rbind() stacks numbers its scenarios from 1.
renumber_scenarios <- function(x) {
  if (is.null(x[["scenario"]])) {
    return(x)
  }
  line <- combination_ids(as.data.frame(x)[names(x) %in% c("scenario", "component", "strategy")])
  if (anyDuplicated(line)) {
    copy <- stats::ave(line, line, FUN = seq_along)
    x$scenario <- combination_ids(list(x$scenario, copy), nrow(x))
  }
  x
}

print_whole <- function(x) {
  if (inherits(x, "hetpca_simulation")) x <- summary(x)
  printers <- list(
    hetpca_prediction = print_prediction, missing_pca_prediction = print_missing_prediction,
    hetpca_simulation_summary = print_simulation, hetpca_reliability = print_reliability,
    hetpca_forecast = print_forecast, hetpca_plan = print_plan,
    hetpca_comparison = print_comparison, hetpca_budget = print_budget,
    hetpca_check = print_check, hetpca_loadings = print_loadings,
    hetpca_association = print_association
  )
  printers[[intersect(class(x), names(printers))[1]]](renumber_scenarios(x))
}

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
