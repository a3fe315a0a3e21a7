#' A recipe step for PCA with missing entries
#'
#' Like [recipes::step_pca()], but by [hetpca()], so the training data and new data may have gaps.
#' Unlike `step_pca()` it centres the columns, since gaps cannot be filled well without their means.
#' It needs the recipes package. It takes factors too, and uses case weights as survey weights.
#'
#' `tidy()` gives the loadings (`type = "coef"`) or the components' variances (`type = "variance"`),
#' in the columns that it has for `step_pca()`. `num_comp` and `threshold` are tunable.
#'
#' @param recipe A recipe.
#' @param ... Selectors that choose the variables. For the methods, unused.
#' @param role The role of the new columns.
#' @param trained,res,columns Set by [recipes::prep()]. `res` is the fit, without the data and
#'   scores of the training rows unless `options` has `keep_data = TRUE`.
#' @param num_comp The number of components. It is cut to one less than the number of variables or
#'   rows, and to the number of variables that vary. 0 leaves the data as they are.
#' @param threshold A share of the variance to cover, which overrides `num_comp`.
#' @param options More arguments for [hetpca()], such as `scale.` or `noise`. What has one entry
#'   per row must be named, since rows change: `groups`, `subjects` and `covariates` name columns,
#'   and so do `se` and `limit`, one for each variable, unless they are one number per variable.
#' @param prefix The start of the new columns' names.
#' @param keep_original_cols Whether to keep the variables too.
#' @param skip Whether to skip the step when new data are baked.
#' @param id A name for the step.
#' @return The recipe with the step added.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' steps <- recipes::recipe(Temp ~ Ozone + Solar.R + Wind, airquality) |>
#'   step_hetpca(recipes::all_predictors(), num_comp = 2, options = list(scale. = TRUE)) |>
#'   recipes::prep()
#' recipes::bake(steps, head(airquality))
#' tidy(steps, number = 1)
#' @export
step_hetpca <- function(recipe, ..., role = "predictor", trained = FALSE, num_comp = 5,
                        threshold = NA, options = list(), res = NULL, columns = NULL,
                        prefix = "PC", keep_original_cols = FALSE, skip = FALSE,
                        id = recipes::rand_id("hetpca")) {
  check_installed("recipes", "for `step_hetpca()`")
  if (!inherits(recipe, "recipe")) {
    fail(sprintf("`recipe` must be a result of `recipes::recipe()`, not %s.", describe(recipe)))
  }
  if (any(c("rank", "rank.") %in% names(options))) fail("Set `num_comp`, not a rank in `options`.")
  if (!rlang::is_string(prefix)) fail("`prefix` must be one string.")
  check_step_options(options)
  recipes::add_step(recipe, recipes::step(
    subclass = "hetpca", terms = rlang::enquos(...), role = role, trained = trained,
    num_comp = num_comp, threshold = threshold, options = options, res = res, columns = columns,
    prefix = prefix, keep_original_cols = check_flag(keep_original_cols, "keep_original_cols"),
    skip = skip, id = id
  ))
}

check_step_options <- function(options) {
  if (!is.list(options)) fail("`options` must be a list.")
  for (arg in intersect(annotations, names(options))) {
    value <- options[[arg]]
    is_per_row <- arg %in% row_annotations || !is.null(dim(value))
    if (is_per_row && !is.null(value) && !is.character(value)) {
      fail(sprintf("`%s` in `options` must name columns of the data.", arg))
    }
  }
}

#' @exportS3Method recipes::prep
prep.step_hetpca <- function(x, training, info = NULL, ...) { # nolint: object_name_linter.
  x$columns <- recipes::recipes_eval_select(x$terms, training, info)
  x$trained <- TRUE
  x["res"] <- list(NULL)
  wanted <- check_count(x$num_comp, "num_comp", lower = 0)
  if (wanted == 0 || length(setdiff(x$columns, named_columns(x, annotations))) < 2) {
    return(x)
  }
  weights <- recipes::get_case_weights(info, training)
  data <- step_columns(x, training)
  variables <- training[setdiff(x$columns, named_columns(x, annotations))]
  most <- most_components(variables, x$options$family)
  options <- utils::modifyList(x$options, c(step_annotations(x, training), list(keep_data = NULL)))
  if (!is.null(weights)) options$weights <- options[["weights"]] %||% as_doubles(weights)
  fit_rank <- function(rank) rlang::inject(hetpca(data, rank. = !!min(rank, most), !!!options))
  fit <- if (anyNA(x$threshold)) fit_rank(wanted) else fit_to_cover(x$threshold, fit_rank)
  keep <- check_flag(x$options[["keep_data"]] %||% FALSE, "keep_data")
  x$res <- if (keep) fit else without_rows(fit)
  x$num_comp <- fit$rank
  x$case_weights <- if (!is.null(fit$weights)) TRUE
  x
}

# Constant columns and empty rows, which a resample can have by chance, hold no component.
most_components <- function(data, family) {
  # The fit gives the same warnings.
  coding <- if_recoded(suppressWarnings(new_coding(data, family)))
  x <- as_data_matrix(encode(data, coding))
  varies <- apply(x, 2, function(values) length(unique(values[!is.na(values)])) > 1)
  rows <- sum(rowSums(!is.na(x[, varies, drop = FALSE])) > 0)
  tied <- sum(coding$family[unique(coding$owner[varies])] == "nominal") + ("count" %in% family)
  max(1, min(rows - 1, ncol(x) - 1, sum(varies) - tied))
}

named_columns <- function(step, args) {
  unlist(Filter(is.character, step$options[args]), use.names = FALSE)
}

step_columns <- function(step, data) {
  variables <- setdiff(step$columns, named_columns(step, c("se", "limit")))
  data[union(variables, intersect(named_columns(step, row_annotations), names(data)))]
}

# The errors and limits that are columns of the data, in the variables' order.
step_annotations <- function(step, data) {
  lapply(Filter(is.character, step$options[c("se", "limit")]), function(names) {
    absent <- setdiff(names, names(data))
    if (length(absent) > 0) fail(sprintf("The data lack %s.", enumerate(backticked(absent))))
    unname(as_data_matrix(data[names], "options"))
  })
}

# Doubles the rank until it covers the share, or can grow no further.
fit_to_cover <- function(threshold, fit_rank) {
  threshold <- check_number(threshold, "threshold", 0, 1)
  for (rank in 2^(0:30)) {
    fit <- fit_rank(rank)
    needed <- sum(cumsum(variance_shares(fit)) < threshold) + 1
    if (needed <= fit$rank || fit$rank < rank) break
  }
  if (needed < fit$rank) fit_rank(needed) else fit
}

#' @exportS3Method recipes::bake
bake.step_hetpca <- function(object, new_data, ...) { # nolint: object_name_linter.
  if (is.null(object$res)) {
    return(new_data)
  }
  recipes::check_new_data(object$columns, object, new_data)
  given <- c(list(object$res, step_columns(object, new_data)), step_annotations(object, new_data))
  scores <- as.data.frame(do.call(predict.hetpca, given))
  names(scores) <- recipes::names0(ncol(scores), object$prefix)
  if (!object$keep_original_cols) new_data <- new_data[!names(new_data) %in% object$columns]
  taken <- intersect(names(scores), names(new_data))
  if (length(taken) > 0) {
    fail(sprintf("The data already have %s.", enumerate(backticked(taken))), "Change `prefix`.")
  }
  new_data[names(scores)] <- scores
  new_data
}

#' @export
print.step_hetpca <- function(x, width = max(20, getOption("width") - 29), ...) {
  recipes::print_step(
    x$columns, x$terms, x$trained, "PCA that allows gaps, with ", width, x[["case_weights"]]
  )
  invisible(x)
}

#' @rdname step_hetpca
#' @param x The step.
#' @param type `"coef"` or `"variance"`.
#' @export
tidy.step_hetpca <- function(x, type = "coef", ...) {
  check_dots(...)
  check_choice(type, "type", c("coef", "variance"))
  fit <- x$res
  if (is.null(fit)) {
    terms <- if (x$trained) unname(x$columns) else recipes::sel2char(x$terms)
    return(tibble::tibble(terms = terms, value = NA_real_, component = NA_character_, id = x$id))
  }
  if (type == "coef") {
    return(tibble::tibble(
      terms = rep(rownames(fit$rotation), fit$rank), value = as.vector(fit$rotation),
      component = rep(colnames(fit$rotation), each = nrow(fit$rotation)), id = x$id
    ))
  }
  variance <- fit$sdev[seq_len(fit$rank)]^2
  percent <- 100 * variance_shares(fit)
  measures <- paste0(c("", "cumulative "), rep(c("", "percent "), each = 2), "variance")
  tibble::tibble(
    terms = rep(measures, each = fit$rank),
    value = c(variance, cumsum(variance), percent, cumsum(percent)),
    component = rep(seq_len(fit$rank), 4), id = x$id
  )
}

#' @exportS3Method generics::tunable
tunable.step_hetpca <- function(x, ...) { # nolint: object_name_linter.
  tibble::tibble(
    name = c("num_comp", "threshold"),
    call_info = list(
      list(pkg = "dials", fun = "num_comp", range = c(1L, 4L)),
      list(pkg = "dials", fun = "threshold")
    ),
    source = "recipe", component = "step_hetpca", component_id = x$id
  )
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_hetpca <- function(x, ...) "hetpca" # nolint: object_name_linter.
