# What every fit looks out for, at little cost: wild cells, codes for "missing", and low gaps. Each
# check gives a finding, which hetpca_check() lists.

finding <- function(check, detail = NULL, advice = NULL, components = integer()) {
  list(
    check = check, found = length(detail) > 0, detail = paste(detail, collapse = " "),
    advice = paste(advice, collapse = " "), components = components
  )
}

notice <- function(fit, problem, gap_heights) {
  if (are_genotypes(fit$spec)) {
    return(list(find_regions(fit), find_call_rate(fit)))
  }
  list(
    find_wild_cells(fit, problem), find_code(problem), find_low_gaps(problem, gap_heights),
    find_units(fit, problem), find_depth(fit, problem)
  )
}

# A code's cells are wild too, and are spoken of once. Units are the user's choice, and a late
# component can wait for hetpca_check().
speak_up <- function(findings) {
  found <- Filter(function(finding) finding$found, findings)
  checks <- vapply(found, `[[`, "", "check")
  wild <- unlist(lapply(found, `[[`, "components"))
  can_wait <- "missing_code" %in% checks || all(wild > leading_components)
  quiet <- c("units", "call_rate", if (can_wait) "wild_cells")
  for (finding in found[!checks %in% quiet]) {
    tell(finding$detail, finding$advice, "`hetpca_check()` lists all that looks wrong.")
  }
}

inspect_columns <- function(core, problem, picked, ...) {
  data <- problem$data[c("x", "used")]
  if (is_file(data$x)) {
    data$x <- source_columns(data$x, picked)
    picked <- seq_along(picked)
  }
  run_core(core, list(data = core_data(data), picked = picked, ...), problem$threads, "Checking")
}

# Enough columns to tell wild cells by, and no more cells than a block of a file has.
most_columns_read <- 200

readable <- function(picked, problem, most = most_columns_read) {
  x <- problem$data$x
  room <- if (!is.matrix(x)) max(min(most_block_cells, cell_limit()) %/% nrow(x), 1)
  utils::head(picked, min(most, room))
}

sampled_columns <- function(problem) {
  readable(evenly_spaced(measured_columns(problem), most_columns_read), problem)
}

# This many columns show a trend or a typical value as well as all do.
most_columns_sampled <- 2000

evenly_spaced <- function(columns, most = most_columns_sampled) {
  columns[round(seq(1, length(columns), length.out = min(length(columns), most)))]
}

# A fault misleads when it reaches this many components, the ones that users interpret.
leading_components <- 5

# Spans are compared to two digits, so their fits need no more.
rough_stopping <- list(converge_tol = 3e-3, max_iter = 10L)

# The `axes` of a rough fit, the `row_variance` and `column_variance` they leave, and its `model`.
rough_model <- function(problem, rank, noise = problem$spec$noise, stopping = rough_stopping) {
  problem$spec[names(stopping)] <- stopping
  run_core(cpp_rough_model, problem_job(problem, rank, noise), problem$threads, "Fitting")
}

# The share of each of the fit's axes that lies in the span of `axes`.
share_inside <- function(fit, axes) {
  colSums(cpp_cross_product(axes, fit$model$rotation)^2)
}

# Advice changes the components if it turns one this far out of their span: about 18 degrees.
unchanged_share <- 0.9

would_change <- function(fit, advised) {
  fit$rank > 0 && has_changed(fit, rough_model(advised, fit$rank)$axes)
}

has_changed <- function(fit, axes) any(share_inside(fit, axes) < unchanged_share)
