# Survey weights, and the designs that carry them.

# With less than this many rows' worth of weight, there is no variance to divide.
fewest_effective_rows <- 3

as_weights <- function(weights, x) {
  if (is.null(weights)) {
    return(NULL)
  }
  weights <- plain_numbers(match_rows(weights, rownames(x), "weights"))
  if (!is.numeric(weights) || length(weights) != nrow(x) || NCOL(weights) != 1) {
    fail(sprintf(
      "`weights` must be the name of a column, or one number for each of the %s.", counted(nrow(x), "row")
    ))
  }
  weights <- as_doubles(weights)
  bad <- which(!is.finite(weights) | weights < 0)
  if (length(bad) > 0) {
    fail(
      sprintf("`weights` is %s for %s.", format(weights[bad[1]]), name_lines("row", bad[weights[bad] %in% weights[bad[1]]])),
      "Every row needs a finite weight of 0 or more. A row of weight 0 has no say in the fit."
    )
  }
  weights
}

check_weights_spread <- function(data) {
  rows <- effective_rows(data$weights[data$used], sum(data$used))
  if (!is.null(data$weights) && !isTRUE(rows >= fewest_effective_rows)) {
    heaviest <- which.max(data$weights * data$used)
    fail(
      if (is.na(rows)) {
        "`weights` is 0 for every row that has a value."
      } else {
        sprintf(
          "`weights` rests on so few rows, such as %s, that they count for %s.",
          name_lines("row", heaviest, rownames(data$x)), format_number(rows, 2)
        )
      },
      sprintf("PCA needs at least %d rows' worth.", fewest_effective_rows)
    )
  }
}

# Kish's number of equally weighted rows that would be as precise.
effective_rows <- function(weights, rows) {
  if (is.null(weights)) rows else sum(weights / max(weights))^2 / sum((weights / max(weights))^2)
}

# The core divides by sums of weights, so 0 becomes a weight that changes no digit.
core_weights <- function(weights) as.double(pmax(weights / max(weights, 0), 1e-12))

is_survey_design <- function(x) inherits(x, c("survey.design", "svyrep.design"))

# The first stage's clusters are the units that were drawn independently.
design_annotations <- function(design, given) {
  if (!inherits(design, "survey.design2") || !is.data.frame(design$variables)) {
    fail(
      "`data` is a kind of survey design that does not hold its rows, strata and clusters.",
      "Use `survey::svydesign()`, or give a data frame with `weights`, `strata` and `subjects`."
    )
  }
  clusters <- design$cluster[[1]]
  own <- list(
    weights = 1 / unname(as.vector(design$prob)),
    strata = if (isTRUE(design$has.strata)) design$strata[[1]],
    subjects = if (anyDuplicated(clusters)) clusters
  )
  own <- Filter(Negate(is.null), own)
  twice <- intersect(names(own), names(Filter(Negate(is.null), given)))
  if (length(twice) > 0) {
    fail(sprintf("The design has its own %s.", enumerate(backticked(twice))), "Leave that argument out.")
  }
  replace(given, names(own), own)
}
