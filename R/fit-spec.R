# A spec holds a fit's settings. Its `noise` says how the noise varies between `rows` ("equal",
# "group" or "row"), whether it varies between `columns`, and perhaps that it does with `time`'s
# frequencies. Once the data are read, `family` has
# one entry per column of the core's, or none if all are Gaussian.

new_spec <- function(noise, center = TRUE, scale = NULL, gaps = NULL, robust = NULL,
                     converge_tol = 1e-5, max_iter = 1000, family = NULL, linkage = TRUE) {
  list(
    noise = noise, center = center, scale = scale %||% FALSE,
    gaps = check_choice(gaps %||% "random", "gaps", c("random", "low")),
    family = family, robust = check_flag(robust %||% FALSE, "robust"),
    converge_tol = check_number(converge_tol, "converge_tol", 0, 1, open = TRUE),
    max_iter = check_count(max_iter, "max_iter"), linkage = check_flag(linkage, "linkage")
  )
}

new_noise <- function(rows = "equal", columns = FALSE) list(rows = rows, columns = columns)

as_noise <- function(noise, grouped) {
  noise <- noise %||% if (grouped) "group" else "equal"
  allowed <- list(
    "equal", "group", "row", "time", "column", c("group", "column"), c("row", "column"),
    c("time", "column")
  )
  found <- Find(function(setting) is.character(noise) && setequal(setting, noise), allowed)
  if (is.null(found)) {
    fail(
      "`noise` must be \"equal\", \"group\", \"row\", \"time\" or \"column\".",
      "\"column\" may be combined with one of the others, as in `c(\"row\", \"column\")`."
    )
  }
  if ("group" %in% found && !grouped) {
    fail("`noise = \"group\"` needs `groups`.", "Without labels, use `noise = \"row\"`.")
  }
  rows <- if (found[1] %in% c("column", "time")) "equal" else found[1]
  c(new_noise(rows, "column" %in% found), if ("time" %in% found) list(time = TRUE))
}

# As the user writes it.
noise_names <- function(noise) {
  rows <- if (isTRUE(noise[["time"]])) "time" else noise$rows
  if (noise$columns) c(setdiff(rows, "equal"), "column") else rows
}

# The settings as the core takes them, for `d` columns. A scale of NA is taken from the data.
core_spec <- function(spec, d) {
  per_column <- function(value, arg, if_true, if_false, lower) {
    if (rlang::is_bool(value)) {
      return(rep(if (value) if_true else if_false, d))
    }
    if (!is.numeric(value) || length(value) != d) {
      fail(sprintf("`%s` must be TRUE, FALSE or %d numbers, one per column.", arg, d))
    }
    as.vector(check_numbers(value, arg, lower, open = TRUE))
  }
  list(
    fit_mean = isTRUE(spec$center),
    center = per_column(spec$center, "center", 0, 0, -Inf),
    scale = per_column(spec$scale, "scale.", NA_real_, 1, 0),
    row_noise = spec$noise$rows, column_noise = spec$noise$columns,
    family = as.character(spec[["family"]]), low_gaps = spec$gaps == "low", robust = spec$robust,
    converge_tol = spec$converge_tol, max_iter = spec$max_iter, are_genotypes = are_genotypes(spec),
    most_factors = spec[["most_factors"]] %||% 0L
  )
}
