# What a problem, and then its fit, must allow for when some columns are not numbers.

# `open` names the arguments that the call left out.
coded_spec <- function(spec, coding, given, open) {
  family <- sub("lognormal", "gaussian", column_families(coding))
  spec$family <- if (any(family != "gaussian")) family
  if (has_logs(coding) && any(lengths(given[c("se", "limit")]) > 0)) {
    fail(
      "`se` and `limit` cannot be used with the lognormal family.",
      "Fit `log(x)`, with `se / x` and `log(limit)`."
    )
  }
  if (has_only_numbers(spec)) {
    return(spec)
  }
  is_latent <- has_latent_columns(spec)
  only_counts <- is_all_counts(spec)
  if ("scale." %in% open) spec$scale <- !only_counts
  if ("noise" %in% open && is_latent) spec$noise <- new_noise()
  refused <- c(
    "`se`"[!is.null(given[["se"]])], "`limit`"[!is.null(given$limit)],
    "`gaps = \"low\"`"[spec$gaps == "low"], "A `center` other than TRUE"[!isTRUE(spec$center)],
    "A `scale.` of numbers"[is.numeric(spec$scale)],
    "Noise by column"[spec$noise$columns && only_counts],
    "Noise by row or group"[spec$noise$rows != "equal" && is_latent],
    "`scale. = TRUE`"[only_counts && isTRUE(spec$scale)]
  )
  if (length(refused) > 0) refuse_pairing(refused[1], coding)
  spec
}

refuse_pairing <- function(setting, coding) {
  categories <- which(is_category(coding$family))
  if (length(categories) == 0) {
    fail(
      sprintf("%s cannot be used with counts, whose noise follows from their size.", setting),
      "Leave it out. A batch can go in `covariates`."
    )
  }
  fail(
    sprintf(
      "%s cannot be used with categories, as in %s.", setting,
      name_lines("column", categories, coding$names)
    ),
    "Leave one of them out. A factor that describes the samples can go in `covariates`."
  )
}

# Their components are those of values behind the cells, and each has a noise of its own.
latent_columns <- function(spec) which(spec[["family"]] %in% c("ordinal", "count"))

has_latent_columns <- function(spec) length(latent_columns(spec)) > 0

has_only_numbers <- function(spec) is.null(spec[["family"]])

problem_coding <- function(problem) {
  x <- problem$data$x
  problem$coding %||% as_coding(colnames(x), problem$spec[["family"]] %||% rep("gaussian", ncol(x)))
}

has_family <- function(spec, family) family %in% spec[["family"]]

# The fitted columns that hold numbers.
measured_columns <- function(problem) {
  active <- problem$columns$active
  if (has_only_numbers(problem$spec)) active else active[problem$spec$family[active] == "gaussian"]
}

# For each column, the number of the factor whose level it is, or 0.
factor_labels <- function(coding, count) {
  if (is.null(coding)) numeric(count) else coding$owner * (column_families(coding) == "nominal")
}

# The user's own variables: their names, and for each of the fit's columns the one that it came
# from.
fit_variables <- function(fit) {
  coding <- fit$model[["coding"]] %||%
    list(names = rownames(fit$rotation), owner = seq_len(nrow(fit$rotation)))
  c(coding[c("names", "owner")], count = max(coding$owner))
}

# For predictions in these of the fit's `columns`, each with its row's `offset` if there are counts.
on_data_scale <- function(fit, values, columns, offset) {
  if (has_family(fit$spec, "count")) values <- logs_to_counts(fit, values, columns, offset)
  latent_to_levels(fit, values, columns)
}

# Those of ordinal columns become their levels' numbers.
latent_to_levels <- function(fit, values, columns) {
  cells <- fit$model$cells
  if (!has_family(fit$spec, "ordinal")) {
    return(values)
  }
  counts <- cells$threshold_counts
  cuts <- split(cells$thresholds * fit$model$columns$unit, rep(fit$model$columns$active, counts))
  places <- split(seq_along(columns), columns)
  for (name in intersect(names(cuts), names(places))) {
    values[places[[name]]] <- findInterval(values[places[[name]]], cuts[[name]], all.inside = TRUE)
  }
  values
}

# A matrix of the fit's columns as a data frame of the user's variables.
decode_table <- function(values, coding) {
  places <- split(seq_along(coding$owner), coding$owner)
  columns <- Map(function(family, levels, at) {
    own <- unname(values[, at, drop = FALSE])
    level <- if (family == "nominal") max.col(own, "first") else own[, 1]
    if (!is_category(family)) {
      level
    } else if (is.character(levels)) {
      factor(levels[level], levels, ordered = family == "ordinal")
    } else {
      levels[level]
    }
  }, coding$family, coding$levels, places)
  names(columns) <- coding$names %||% paste0("V", seq_along(columns))
  new_frame(columns, nrow(values), if (!anyDuplicated(rownames(values))) rownames(values))
}

describe_families <- function(fit) {
  counts <- table(factor(fit$family, families))
  if (are_genotypes(fit$spec) || has_tables(fit)) {
    NULL
  } else if (counts[["lognormal"]] == sum(counts)) {
    "The components are those of the values' logarithms."
  } else if (max(counts[c("gaussian", "count")]) < sum(counts)) {
    kinds <- paste(counts, c("of numbers", "ordinal", "nominal", "of counts", "lognormal"))
    paste0("Columns: ", enumerate(kinds[counts > 0]), ".")
  }
}
