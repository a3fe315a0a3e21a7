#' @export
summary.hetpca_simulation <- function(object, ...) {
  check_dots(...)
  table <- whole_table(object)
  setting <- combination_ids(table[c("scenario", "component", input_columns(table))])
  trials <- unname(split(table$recovery, setting))
  quartiles <- vapply(trials, stats::quantile, numeric(2), c(0.25, 0.75), names = FALSE)
  measured <- c("trial", "recovery", "eigenvalue", "agreement")
  settings <- table[!duplicated(setting), setdiff(names(table), measured)]
  predictions <- startsWith(names(settings), "predicted")
  new_result(
    c(
      settings[!predictions],
      list(
        trials = lengths(trials),
        mean = vapply(trials, mean, 1),
        se = vapply(trials, stats::sd, 1) / sqrt(lengths(trials)),
        q25 = quartiles[1, ],
        q75 = quartiles[2, ]
      ),
      settings[predictions]
    ),
    "hetpca_simulation_summary"
  )
}

print_simulation <- function(x) {
  print_heading(x, "Simulated recovery", counted(max(x$trials), "trial"))
  print_scenarios(x, c("mean", "se", "q25", "q75", grep("^predicted", names(x), value = TRUE)))
}
