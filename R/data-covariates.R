# Covariates: a data frame, and the design that turns it into standardised numbers.

as_covariates <- function(covariates, used, row_names, groups) {
  if (is.null(covariates)) {
    return(NULL)
  }
  covariates <- match_rows(covariates, row_names, "covariates")
  if (NROW(covariates) != length(used) || NCOL(covariates) == 0) {
    fail(sprintf(
      "`covariates` must name columns, or be a table or vector with an entry for each of the %s.",
      counted(length(used), "row")
    ))
  }
  table <- if (length(dim(covariates)) == 2) as_frame(covariates) else list(covariate = covariates)
  columns <- lapply(table, covariate_values, groups[used], used)
  # A sample sheet's column of identifiers only served to match the rows.
  is_id <- vapply(columns, function(v) identical(as.character(v), row_names) && is.factor(v), NA)
  columns <- columns[!is_id | all(is_id)]
  for (name in names(columns)) {
    values <- columns[[name]]
    unknown <- which(used & (is.na(values) | is.infinite(values)))
    if (length(unknown) > 0) {
      fail(
        sprintf("Covariate %s has no value for %s.", backticked(name), name_lines("row", unknown)),
        "Leave such rows out, or give them a level of their own, such as \"unknown\"."
      )
    }
  }
  new_frame(rlang::set_names(rlang::duplicate(columns), make.unique(names(columns))), length(used))
}

# Numbers that label the `groups` are labels here too. Times count as numbers, which keep their
# unit. All else is labels.
covariate_values <- function(values, groups, used) {
  values <- plain_values(values)
  if (!is.atomic(values) || NCOL(values) != 1) {
    fail("Each column of `covariates` must be one vector of numbers or labels.")
  }
  is_number <- is.numeric(values) || inherits(values, c("Date", "POSIXct", "difftime"))
  are_groups <- length(groups) > 0 && identical(as.character(values[used]), as.character(groups))
  if (is_number && !are_groups) {
    return(structure(as.double(values), seconds = seconds_per_unit(values)))
  }
  factor(unname(values), exclude = c(NA, ""), ordered = FALSE)
}

# NULL for plain numbers. Its name tells a point in time from a duration.
seconds_per_unit <- function(values) {
  if (inherits(values, "difftime")) {
    c(duration = as.double(as.difftime(1, units = units(values)), units = "secs"))
  } else if (inherits(values, c("Date", "POSIXct"))) {
    c(date = if (inherits(values, "Date")) 86400 else 1)
  } else {
    attr(values, "seconds")
  }
}

# With gaps, a cell costs the square of the number of effects.
most_effects <- 100

# As in lm(), a factor's first level is the baseline, and a column that others explain is left out.
new_design <- function(covariates, used, centred) {
  if (is.null(covariates)) {
    return(NULL)
  }
  levels <- lapply(covariates, function(v) if (is.factor(v)) levels(droplevels(v[used])))
  width <- sum(pmax(lengths(levels) - 1, 1))
  if (width + centred >= sum(used) - 1) {
    fail(
      sprintf("`covariates` need %d effects, too many for %s.", width, counted(sum(used), "row")),
      "Leave out identifiers, and convert numbers that were read as text."
    )
  }
  if (width > most_effects) {
    fail(
      sprintf(
        "`covariates` need %s, past the limit of %d.", counted(width, "effect"), most_effects
      ),
      "Take a factor's means out first, as in `x - apply(x, 2, ave, f)`.",
      "If its levels are people who were measured several times, give it in `subjects`."
    )
  }
  design <- list(levels = levels, baseline = centred, seconds = lapply(covariates, attr, "seconds"))
  raw <- indicator_matrix(design, covariates)[used, , drop = FALSE]
  design$center <- if (centred) colMeans(raw) else numeric(ncol(raw))
  raw <- sweep(raw, 2, design$center)
  design$scale <- apply(raw, 2, root_mean_square)
  varies <- which(design$scale > 1e-12 * abs(design$center))
  found <- qr(scale(raw, FALSE, design$scale)[, varies, drop = FALSE])
  design$kept <- sort(varies[found$pivot[seq_len(found$rank)]])
  design$names <- colnames(raw)
  aliased <- setdiff(seq_len(ncol(raw)), design$kept)
  if (length(aliased) > 0) {
    caution(sprintf(
      "%s of `covariates` %s constant, or explained by the others, and %s no coefficient.",
      name_lines("Effect", aliased, design$names), by_count(aliased, "is", "are"),
      by_count(aliased, "gets", "get")
    ))
  }
  design
}

# Without a fitted centre, the first factor has no baseline.
indicator_matrix <- function(design, covariates) {
  whole <- if (!design$baseline) which(lengths(design$levels) > 0)[1]
  parts <- lapply(seq_along(design$levels), function(j) {
    name <- names(design$levels)[j]
    levels <- design$levels[[j]]
    if (is.null(levels)) {
      return(matrix(covariates[[name]], dimnames = list(NULL, name)))
    }
    if (length(levels) > 1 && !j %in% whole) levels <- levels[-1]
    `colnames<-`(outer(as.character(covariates[[name]]), levels, "==") + 0, paste0(name, levels))
  })
  do.call(cbind, parts)
}

design_matrix <- function(design, covariates, used) {
  values <- t((t(indicator_matrix(design, covariates)) - design$center) / design$scale)
  values[!used & rowSums(!is.finite(values[, design$kept, drop = FALSE])) > 0, ] <- 0
  unname(values[, design$kept, drop = FALSE])
}

# New rows' covariates, in the form of the fit's.
match_covariates <- function(covariates, design, used) {
  wanted <- names(design$levels)
  # A plain vector has no name of its own.
  is_single <- length(wanted) == 1 && length(covariates) == 1
  if (is_single && "covariate" %in% c(wanted, names(covariates))) names(covariates) <- wanted
  absent <- setdiff(wanted, names(covariates))
  if (length(absent) > 0) {
    fail(sprintf("New rows need `covariates`, with %s.", enumerate(backticked(absent))))
  }
  for (name in wanted) {
    levels <- design$levels[[name]]
    if (is.null(levels) && is.factor(covariates[[name]])) {
      fail(sprintf("Covariate %s was fitted as numbers, but holds labels.", backticked(name)))
    }
    covariates[[name]] <- in_time_unit(covariates[[name]], design$seconds[[name]], name)
    new <- if (!is.null(levels)) setdiff(as.character(covariates[[name]][used]), levels)
    if (length(new) > 0) {
      fail(
        sprintf(
          "Covariate %s has a level that was not fitted: %s.", backticked(name), quoted(new[1])
        ),
        "Its effect is unknown. Fit again with some of its rows."
      )
    }
  }
  covariates
}

in_time_unit <- function(values, fitted, name) {
  own <- attr(values, "seconds")
  if (is.null(fitted) || is.factor(values)) {
    return(values)
  }
  if (!identical(names(own), names(fitted))) {
    fail(sprintf(
      "Covariate %s was fitted as a %s, and must be one.", backticked(name), names(fitted)
    ))
  }
  structure(as.vector(values) * unname(own / fitted), seconds = fitted)
}

# A column with no value at a level says nothing of that level's effect on it.
warn_unseen_levels <- function(problem) {
  active <- problem$columns$active
  gappy <- active[problem$columns$count[active] < sum(problem$data$used)]
  factors <- Filter(is.factor, problem$data$covariates)
  for (name in if (length(gappy) > 0) names(factors)) {
    level <- droplevels(factors[[name]][problem$data$used])
    seen <- inspect_columns(cpp_level_counts, problem, gappy, level = as.integer(level) - 1L)
    unseen <- which(seen == 0, arr.ind = TRUE)
    if (nrow(unseen) > 0) {
      caution(
        sprintf(
          "%s %s no value at a level of %s, such as %s.",
          name_lines("Column", gappy[sort(unique(unseen[, 1]))], colnames(problem$data$x)),
          by_count(unique(unseen[, 1]), "has", "have"), backticked(name),
          quoted(levels(level)[unseen[which.min(unseen[, 1]), 2]])
        ),
        "The data do not show that level's effect there, so its fills are those of a usual level."
      )
    }
  }
}

#' The effects of covariates
#'
#' @param object A result of [hetpca()].
#' @param ... Must be empty.
#' @return A matrix in the data's own units, shaped as [lm()] gives it for several responses: a row
#'   for the intercept and for each effect, and a column for each column of the data. A factor's
#'   first level is the baseline. An effect that the others explain is `NA`.
#' @examples
#' coef(hetpca(iris, rank. = 2, covariates = "Species"))
#' @importFrom stats coef
#' @export
coef.hetpca <- function(object, ...) {
  check_dots(...)
  object <- check_fit(object, "object")
  design <- object$model$design
  slopes <- matrix(
    NA_real_, length(design$names), nrow(object$rotation),
    dimnames = list(design$names, rownames(object$rotation))
  )
  slopes[design$kept, ] <- standard_effects(object) / design$scale[design$kept]
  at_centre <- colSums(design$center[design$kept] * slopes[design$kept, , drop = FALSE])
  rbind("(Intercept)" = if (!isFALSE(object$center)) object$center - at_centre, slopes)
}

# The effects of the standardised covariates on every column, in the data's own units.
standard_effects <- function(fit) {
  model <- fit$model
  count <- length(model$design$kept)
  active <- model$columns$active
  effects <- model$mean[, ncol(model$mean) - count + seq_len(count), drop = FALSE]
  effects <- effects * model$columns$scale[active] * model$columns$unit
  effects <- spread_out(effects, active, NULL, nrow(fit$rotation), 0)
  effects[is.na(fit$column_sigma), ] <- NA
  t(effects)
}

# What the covariates add to each cell of some rows.
covariate_part <- function(fit, rows) {
  if (is.null(fit$model$design)) {
    return(0)
  }
  design_matrix(fit$model$design, rows$covariates, rows$used) %*% standard_effects(fit)
}
