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
      "`weights` must be the name of a column, or one number for each of the %s.",
      counted(nrow(x), "row")
    ))
  }
  weights <- as_doubles(weights)
  bad <- which(!is.finite(weights) | weights < 0)
  if (length(bad) > 0) {
    fail(
      sprintf(
        "`weights` is %s for %s.", format(weights[bad[1]]),
        name_lines("row", which(weights %in% weights[bad[1]]))
      ),
      "Every row needs a finite weight of 0 or more. A row of weight 0 has no say in the fit."
    )
  }
  check_weights_spread(weights, rownames(x))
  weights
}

check_weights_spread <- function(weights, names) {
  if (all(weights == 0)) fail("`weights` is 0 for every row.")
  rows <- effective_rows(weights)
  if (rows < fewest_effective_rows) {
    fail(
      sprintf(
        "`weights` rests on so few rows, such as %s, that they count for %s.",
        name_lines("row", which.max(weights), names), format_number(rows, 2)
      ),
      sprintf("PCA needs at least %d rows' worth.", fewest_effective_rows)
    )
  }
}

weightless_rows <- function(data) {
  if (is.null(data[["weights"]])) logical(nrow(data$x)) else data[["weights"]] == 0
}

# To the fit and to every check, a row of weight 0 is an empty one.
without_weightless <- function(data) {
  rows <- weightless_rows(data)
  if (any(rows)) {
    check_finite(data$x)
    data$x <- with_blank_rows(data$x, which(rows))
  }
  data
}

# Such rows are then scored as new ones. `held` is the fit with its data.
weightless_scores <- function(held, threads) {
  rows <- which(held$weights == 0)
  held$x[rows, ] <- score_rows(held, training_rows(held), threads)$fit[rows, ]
  held$x
}

# Their labels may be none of the fit's. A covariate's level that it lacks leaves a row empty.
with_weightless_labels <- function(rows, design) {
  unfitted <- weightless_rows(rows)
  for (arg in c("groups", "subjects", "strata")[any(unfitted)]) {
    if (is.factor(rows[[arg]])) {
      levels(rows[[arg]]) <- union(levels(rows[[arg]]), "(weight 0)")
      rows[[arg]][unfitted & is.na(rows[[arg]])] <- "(weight 0)"
    }
  }
  for (name in names(design$levels)[any(unfitted)]) {
    values <- rows$covariates[[name]]
    is_known <- if (is.factor(values)) values %in% design$levels[[name]] else is.finite(values)
    rows$x <- with_blank_rows(rows$x, which(unfitted & !is_known))
  }
  rows
}

# Kish's number of equally weighted rows that would be as precise.
effective_rows <- function(weights, rows) {
  if (is.null(weights)) rows else sum(weights / max(weights))^2 / sum((weights / max(weights))^2)
}

# The core divides by sums of weights, so 0 becomes a weight that changes no digit.
# Equal ones are none.
core_weights <- function(weights, used) {
  as.double(if (!is_constant(weights[used %||% TRUE])) pmax(weights / max(weights, 0), 1e-12))
}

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
    fail(sprintf("The design has its own %s, so leave that out.", enumerate(backticked(twice))))
  }
  replace(given, names(own), own)
}

# The names of the variables that say how the sample was drawn.
design_columns <- function(design) {
  parts <- list(design$cluster, design$allprob, if (isTRUE(design$has.strata)) design$strata)
  formulas <- Filter(function(part) rlang::is_call(part, "~"), as.list(design$call))
  names <- c(lapply(c(parts, list(design$fpc$popsize)), colnames), lapply(formulas, all.vars))
  intersect(unlist(names), names(design$variables))
}
