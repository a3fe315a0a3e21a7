#' Draw a data set with known components
#'
#' One data set from the model of [hetpca_predict()], to try a method on. It follows [set.seed()].
#'
#' @inheritParams hetpca_sim
#' @return A list: the `n` by `d` matrix `x`, with `NA` in its gaps; the factor `groups`; the true
#'   orthonormal directions `rotation`; and the true `scores`, which have variance 1, so that the
#'   signal is `scores %*% diag(theta) %*% t(rotation)`.
#' @examples
#' set.seed(1)
#' truth <- hetpca_data(500, 50, theta = 2, sigma = c(0.5, 3), missing = 0.3)
#' fit <- hetpca(truth$x, rank. = 1, groups = truth$groups)
#' sum(fit$rotation * truth$rotation)^2
#' @export
hetpca_data <- function(n, d, theta, sigma = 1, prop = NULL, missing = 0,
                        distribution = "gaussian", autocorrelation = 0) {
  scenario <- as_scenarios(
    check_shape(n, d), theta, sigma, prop, missing,
    autocorrelation = autocorrelation
  )
  if (scenario$count > 1) {
    fail(
      sprintf("`hetpca_data()` draws one data set, not %d.", scenario$count),
      "Give one `n` and one `d`, and vectors for `theta`, `sigma`, `prop` and `missing`."
    )
  }
  check_cells(scenario$n, scenario$d, "`n` and `d`")
  planted <- as_planted(scenario, matrix(1, ncol(scenario$theta), ncol(scenario$prop)))
  job <- list(scenarios = planted, distribution = as_distributions(distribution), key = draw_key())
  drawn <- run_core(cpp_draw_data, job, threads = 1L, "Drawing")
  labels <- seq_along(planted$rows)
  list(
    x = drawn$x, groups = factor(rep(labels, planted$rows), labels),
    rotation = drawn$rotation, scores = drawn$scores
  )
}

# Scenarios as the samplers take them, with whole rows in place of shares.
as_planted <- function(scenarios, weight) {
  components <- ncol(scenarios$theta)
  if (any(pmin(scenarios$n, scenarios$d) < components)) {
    fail(sprintf(
      "`%s` has %d components, so `n` and `d` must be at least %d.",
      if (is.null(scenarios$snr)) "theta" else "snr", components, components
    ))
  }
  c(
    scenarios[c("d", "theta", "sigma", "missing", "autocorrelation")],
    list(rows = rows_per_group(scenarios$n, scenarios$prop), weight = weight)
  )
}

# Largest remainder, with ties going to the earlier group.
nearest_rows <- function(n, prop) {
  exact <- n * prop / rowSums(prop)
  rows <- floor(exact)
  place <- rows
  place[order(row(rows), rows - exact, prop == 0)] <- seq_len(ncol(rows))
  rows + (place <= n - rowSums(rows))
}

rows_per_group <- function(n, prop) {
  rows <- nearest_rows(n, prop)
  starved <- which(rows == 0 & prop > 0, arr.ind = TRUE)
  if (nrow(starved) > 0) {
    at <- starved[1, , drop = FALSE]
    fail(
      sprintf(
        "`prop` gives group %d a share of %s, too small to get any of `n` = %s rows.",
        at[2], format_number(prop[at]), format_number(n[at[1]])
      ),
      sprintf("Raise `n` to %s, or set the share to 0.", format_number(ceiling(1 / prop[at])))
    )
  }
  rows
}

as_distributions <- function(distribution) {
  chosen <- c(loading = "gaussian", score = "gaussian", noise = "gaussian")
  roles <- names(distribution) %||% if (length(distribution) == 1) names(chosen)
  if (!is.character(distribution) || length(roles) == 0 || anyDuplicated(roles) ||
    !all(roles %in% names(chosen))) {
    fail("`distribution` must be one name, or a vector named `loading`, `score` and `noise`.")
  }
  chosen[roles] <- distribution
  for (name in chosen) {
    check_choice(name, "distribution", c("gaussian", "rademacher", "uniform", "laplace"))
  }
  chosen
}
