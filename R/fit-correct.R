#' Take batch effects out of the data
#'
#' Gives the data less the effects of some of the fit's `covariates`. Put the treatment among the
#' covariates too, and leave it out of `remove`: it is then kept whole, even if the batches are
#' unbalanced. Gaps stay gaps, and each column keeps its mean.
#'
#' Counts and lognormal values are divided by the effect, so they stay on their own scale and zeros
#' stay zero. Counts are then no longer whole. Ratings and categories are left as they are.
#'
#' Corrected data are for plots and clustering. A test on them takes the batch effects as known, and
#' finds too much. So test the data as they were, with the batch in the model.
#'
#' @param fit A result of [hetpca()] with `covariates`, of one table or of [several][hetpca_tables].
#' @param remove Names of covariates. By default, all of them.
#' @return The training data in their own container, or the list of tables.
#' @examples
#' sheet <- data.frame(batch = gl(2, 15), treated = rep(c(0, 1, 0, 1), c(10, 5, 5, 10)))
#' x <- outer(sheet$batch == 2, 1:6) + sheet$treated + rnorm(180, sd = 0.1)
#' corrected <- hetpca_correct(hetpca(x, 1, covariates = sheet), remove = "batch")
#' round(coef(lm(corrected ~ batch + treated, sheet)), 1)
#' @export
hetpca_correct <- function(fit, remove = NULL) {
  fit <- check_fit(fit)
  design <- fit$model$design %||% fail(
    "The fit has no `covariates`, so there is nothing to remove.",
    "Give the batch and the treatment: `hetpca(x, covariates = data.frame(batch, treatment))`."
  )
  remove <- remove %||% names(design$levels)
  for (name in remove) check_choice(name, "remove", names(design$levels))
  if (has_tables(fit)) {
    corrected <- Map(
      function(own, name) in_table(name, hetpca_correct(own, remove)), fit$tables$fits,
      names(fit$tables$fits)
    )
    if (!is.null(fit$tables$blocks)) corrected <- Map(function(table, places) {
      take_samples(table, match(seq_len(nrow(fit$x)), places), rownames(fit$x))
    }, corrected, fit$tables$samples$places)
    return(as_they_came(corrected, fit$tables$given, fit$tables$blocks))
  }
  rows <- training_rows(fit, whole = whole_request("Correcting", NULL))
  is_removed <- effect_owners(design)[design$kept] %in% remove
  refuse_confounded(design, rows, remove)
  values <- design_matrix(design, rows$covariates, rows$used)[, is_removed, drop = FALSE] %*%
    standard_effects(fit)[is_removed, , drop = FALSE]
  is_count <- col(values) %in% count_columns(fit$spec)
  values[] <- ifelse(is_count, rows$x * exp(-values), rows$x - values)
  at <- replaceable_cells(fit, rows)
  family <- fit$family[fit_variables(fit)$owner]
  at <- at[!is.na(values[at]) & !is_category(family)[at[, 2]], , drop = FALSE]
  values <- in_own_units(values[at], at[, 1], at[, 2], fit, attr(rows$x, "unit"))
  replace_cells(training_data(fit), at, values, rows$source, fit)
}

# The covariate that each of the design's columns comes from.
effect_owners <- function(design) {
  widths <- pmax(lengths(design$levels) - 1, 1)
  whole <- which(lengths(design$levels) > 1 & !design$baseline)[1]
  rep(names(design$levels), widths + seq_along(widths) %in% whole)
}

# An effect that a removed and a kept covariate both explain could belong to either.
refuse_confounded <- function(design, rows, remove) {
  values <- cbind(indicator_matrix(design, rows$covariates), 1)[rows$used, , drop = FALSE]
  is_removed <- effect_owners(design) %in% remove
  rank <- function(columns) qr(values[, c(columns, TRUE), drop = FALSE])$rank
  if (rank(is_removed) + rank(!is_removed) - 1 > rank(is_removed | TRUE)) {
    fail(
      sprintf(
        "%s cannot be told from the covariates that are kept.", enumerate(backticked(remove))
      ),
      "They are confounded: no correction can remove the one and keep the other."
    )
  }
}
