#' Tidy a fit
#'
#' These follow the broom package's methods for [prcomp()], and keep rows with gaps.
#'
#' @param x A result of [hetpca()].
#' @param matrix `"scores"` (also `"u"`, `"samples"` or `"x"`), `"loadings"` (also `"v"`,
#'   `"rotation"` or `"variables"`), or `"eigenvalues"` (also `"d"` or `"pcs"`). Or `"blocks"`,
#'   for [several tables][hetpca_tables].
#' @param data The table to add the training scores to. The default is the training data.
#'   Where it and the fit both have row names, rows are matched by name and come in the fit's order,
#'   and rows that the fit does not have are left out. A table with no row names may hold them in a
#'   column. Otherwise rows are matched by position, unless the fit's are numbered out of order.
#' @param conf.int,conf.level Whether to add the intervals of [hetpca_loadings()] to the loadings,
#'   under its names and under broom's, and their level. `...` then goes to that function.
#' @inheritParams predict.hetpca
#' @return A tibble. `tidy()` gives `row`, `PC` and `value` for scores; `column`, `PC` and `value`
#'   for loadings; and `PC`, `std.dev`, `percent` and `cumulative` for the fitted components.
#'   For blocks it gives each `block` and `component`, its `share` of that table's variance, and
#'   whether it is `active` there.
#'   `augment()` adds `.fittedPC1` and so on to the data. `glance()` gives one row about the fit.
#' @examples
#' fit <- hetpca(airquality[1:4], rank. = 2, scale. = TRUE)
#' tidy(fit, matrix = "loadings")
#' augment(fit, data = airquality)
#' glance(fit)
#' @export
tidy.hetpca <- function(x, matrix = "u", ..., conf.int = FALSE, conf.level = 0.9) { # nolint
  if (!check_flag(conf.int, "conf.int")) check_dots(...)
  x <- check_fit(x, "x")
  names <- list(
    scores = c("u", "samples", "scores", "x"),
    loadings = c("v", "rotation", "loadings", "variables"),
    eigenvalues = c("d", "pcs", "eigenvalues"), blocks = "blocks"
  )
  check_choice(matrix, "matrix", unlist(names))
  if (conf.int) {
    if (!matrix %in% names$loadings) fail("`conf.int` is for `matrix = \"rotation\"`.")
    return(tidy_intervals(x, conf.level, ...))
  }
  if (matrix == "blocks") {
    return(tibble::as_tibble(tables_of_fit(x)))
  }
  if (matrix %in% names$scores) {
    return(long_form(training_scores(x), "row"))
  }
  if (matrix %in% names$loadings) {
    return(long_form(x$rotation, "column"))
  }
  share <- variance_shares(x)
  tibble::tibble(
    PC = as.double(seq_along(share)), std.dev = x$sdev[seq_along(share)],
    percent = share, cumulative = cumsum(share)
  )
}

tidy_intervals <- function(fit, level, ...) {
  do.call(check_dots, list(...)[!rlang::names2(list(...)) %in% c("replicates", "seed", "threads")])
  found <- as.data.frame(hetpca_loadings(fit, level, ...))
  found <- found[order(rep(seq_len(nrow(fit$rotation)), fit$rank)), ]
  broom_names <- list(
    std.error = found$se, conf.low = found$lower, conf.high = found$upper, q.value = found$q_value
  )
  own_names <- as.list(found[c("se", "lower", "upper", "q_value", "note")])
  tibble::as_tibble(c(long_form(fit$rotation, "column"), broom_names, own_names))
}

long_form <- function(values, line) {
  columns <- list(
    rep(rownames(values) %||% seq_len(nrow(values)), each = ncol(values)),
    as.double(rep(seq_len(ncol(values)), nrow(values))),
    as.vector(t(values))
  )
  tibble::as_tibble(rlang::set_names(columns, c(line, "PC", "value")))
}

#' @rdname tidy.hetpca
#' @export
augment.hetpca <- function(x, data = NULL, newdata = NULL, groups = NULL, ..., se = NULL,
                           limit = NULL, covariates = NULL, depth = NULL) {
  check_dots(...)
  x <- check_fit(x, "x")
  if (is.null(newdata)) training_scores(x)
  scores <- predict.hetpca(
    x, newdata, groups,
    se = se, limit = limit, covariates = covariates, depth = depth
  )
  given <- if (is.null(newdata)) {
    sample_sheet(x, data)
  } else {
    new_row_table(newdata, x, scores)
  }
  table <- as_frame(given, nrow(scores))
  added <- rlang::set_names(as.data.frame(scores), sprintf(".fitted%s", colnames(scores)))
  labels <- list(.rownames = line_names(given))
  columns <- c(labels, as.list(table)[!names(table) %in% c(".rownames", names(added))], added)
  tibble::as_tibble(columns, .name_repair = "minimal")
}

#' @rdname tidy.hetpca
#' @export
glance.hetpca <- function(x, ...) {
  check_dots(...)
  x <- check_fit(x, "x")
  likelihood <- logLik.hetpca(x)
  tibble::tibble(
    nobs = attr(likelihood, "nobs"), variables = nrow(x$rotation), missing = missing_share(x),
    rank = x$rank, noise = paste(x$noise, collapse = " + "), sigma = typical_sigma(x),
    explained = sum(variance_shares(x)), logLik = as.vector(likelihood),
    AIC = stats::AIC(likelihood), BIC = stats::BIC(likelihood),
    iterations = x$details$iterations, converged = x$converged
  )
}
