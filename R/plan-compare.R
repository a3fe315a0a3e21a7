#' Should I drop the noisy batch?
#'
#' Compares ways to treat groups of unequal quality, by their predicted recovery: pool them in
#' a fit with equal noise, weight them, or drop the noisiest and pool the rest.
#'
#' By default the figures are means over studies of this size that are analysed with [hetpca()], as
#' in [hetpca_plan()]. `"inverse"` and `"optimal"` are then the same fit, which is given `groups`.
#' In the limit they are the weights of [hetpca_predict()], and no dropping can beat the optimal.
#'
#' Groups are ordered by `sigma^2 / (1 - missing)`, since gaps act as noise.
#' `hetpca_compare_groups()` takes the groups' sizes, noise and gaps from a fit. It corrects the
#' fitted `theta` for the upward bias of sample eigenvalues, and treats columns as scaled to equal
#' noise. Like all predictions its figures are best cases, so read their order more than their size.
#' They know nothing of a group's offset, so the printout says when the fit shows one.
#'
#' @inheritSection hetpca_predict Scenarios
#' @inheritParams hetpca_sim
#' @inheritParams hetpca_plan
#' @param fit A result of [hetpca()] that was given `groups`, with `noise` by group or by row.
#' @return A data frame with one row per scenario, component and strategy, which
#'   [autoplot()][plot_plans] draws. It holds the inputs, `strategy` (`"pool"`, `"inverse"`,
#'   `"optimal"`, and `"drop_1"`, `"drop_2"` and so on), the groups `dropped`, the share of rows
#'   `kept`, and `recovery`. `"finite"` adds `lower`, `upper`, `se`, `limit` and `approximate`,
#'   as in [hetpca_plan()].
#' @examples
#' hetpca_compare(n = 1000, d = 100, theta = 1, sigma = c(0.7, 2), prop = c(0.4, 0.6))
#'
#' set.seed(1)
#' study <- hetpca_data(1000, 100, theta = 1.5, sigma = c(0.7, 2), prop = c(0.4, 0.6))
#' autoplot(hetpca_compare_groups(hetpca(study$x, rank. = 1, groups = study$groups)))
#' @export
hetpca_compare <- function(n, d, theta, sigma, prop = NULL, missing = 0, method = "finite",
                           threads = getOption("hetpca.threads", 2)) {
  scenarios <- as_scenarios(check_shape(n, d), theta, sigma, prop, missing)
  compare_strategies(scenarios, as.character(seq_len(ncol(scenarios$sigma))), method, threads)
}

#' @rdname hetpca_compare
#' @export
hetpca_compare_groups <- function(fit, method = "finite",
                                  threads = getOption("hetpca.threads", 2)) {
  fit <- check_fit(fit)
  if (is.null(fit$groups) || fit$spec$noise$rows == "equal") {
    fail(
      "`fit` has no groups with noise levels of their own.",
      "Fit again with `groups`, and leave `noise` at its default."
    )
  }
  check_has_components(fit)
  labels <- as_text(levels(fit$groups))
  found <- compare_strategies(fit_scenario(fit, fit$groups), labels, method, threads)
  findings <- summary_findings(fit)
  offsets <- findings[findings$found & findings$check == "group_offsets", ]
  new_result(as.list(found), "hetpca_comparison", list(findings = offsets))
}

compare_strategies <- function(scenarios, labels, method, threads) {
  finite <- check_method(method) == "finite"
  threads <- check_threads(threads)
  width <- length(labels)
  check_result_size(length(scenarios$theta) * (width + 2), 3 * width, "These groups")
  # Place 1 is the noisiest group that has rows.
  noise <- ifelse(scenarios$missing == 1, Inf, scenarios$sigma / sqrt(1 - scenarios$missing))
  place <- noise
  place[order(row(noise), scenarios$prop == 0, -noise)] <- seq_len(width)
  inputs <- scenario_columns(scenarios, c("n", "d"))
  inputs$weights <- NULL
  # The strategies share one call's work.
  share <- 1 / (width + 1)
  outcome <- function(strategy, weights, dropped = 0) {
    scenarios$weights <- weights
    scenarios$given[] <- place > dropped
    kept <- rowSums(scenarios$prop * scenarios$given)
    scenarios$given[kept == 0, ] <- 1
    names <- if (dropped > 0) {
      apply(place, 1, function(p) enumerate(labels[order(p)[seq_len(dropped)]], most = 4))
    }
    found <- data.frame(
      row = seq_along(inputs$scenario), strategy = strategy,
      dropped = names[inputs$scenario] %||% "", kept = kept[inputs$scenario],
      recovery = predict_limits(scenarios)$recovery
    )
    if (!finite) {
      return(found)
    }
    studies <- if (strategy %in% c("inverse", "optimal")) {
      weighted
    } else {
      expect_studies(scenarios, "pooled", threads, share)
    }
    cbind(found[names(found) != "recovery"], studies, limit = found$recovery)
  }
  weighted <- if (finite) {
    expect_studies(replace(scenarios, "weights", "optimal"), "grouped", threads, share)
  }
  drops <- seq_len(width - 1)
  found <- do.call(rbind, unname(c(
    Map(outcome, c("pool", "inverse", "optimal"), c("uniform", "inverse", "optimal")),
    Map(outcome, sprintf("drop_%d", drops), rep("given", width - 1), drops)
  )))
  found <- found[found$kept > 0, ]
  found <- found[order(found$row), ]
  new_result(c(lapply(inputs, `[`, found$row), found[-1]), "hetpca_comparison")
}

print_comparison <- function(x) {
  print_heading(x, "Recovery by strategy")
  print_scenarios(x, c("strategy", "dropped", "kept", "recovery"))
  if (any(x[["approximate"]])) say(approximation_note(x$approximate))
  offsets <- result_context(x)$findings
  if (NROW(offsets) > 0) {
    say(offsets$detail, " These figures ignore that, and so promise too much. ", offsets$advice)
  } else if (is_constant(x$scenario)) {
    for (rows in split(as.data.frame(x), x$component)) {
      label <- if (!is_constant(x$component)) sprintf("Component %d: ", rows$component[1])
      if (all(c("pool", "optimal") %in% rows$strategy)) say(label, strategy_advice(rows))
    }
  }
}

strategy_advice <- function(rows) {
  pool <- rows$recovery[rows$strategy == "pool"]
  optimal <- rows$recovery[rows$strategy == "optimal"]
  if ((rows[["limit"]] %||% rows$recovery)[rows$strategy == "optimal"] == 0) {
    return("No strategy lifts it above the threshold. It needs more or better samples.")
  }
  # A difference must show in two decimals, and stand out from the simulation's error.
  notable <- max(0.005, 2 * rows[["se"]])
  drops <- rows[rows$dropped != "" & rows$recovery > pool, ]
  best <- drops[which.max(drops$recovery), ]
  dropping <- sprintf(
    "%s %s gives %s", ifelse(best$strategy == "drop_1", "group", "groups"), best$dropped,
    format_recovery(best$recovery)
  )
  if (any(best$recovery - max(optimal, pool) >= notable)) {
    return(sprintf("Dropping %s, against %s with weights.", dropping, format_recovery(optimal)))
  }
  if (optimal - pool < notable) {
    return(sprintf(
      "Keep every group. Pooling them gives %s, and weights do no better.", format_recovery(pool)
    ))
  }
  sprintf(
    "Keep every group and weight them, as hetpca() does: %s, against %s pooled. %s, %s.",
    format_recovery(optimal), format_recovery(pool), "Without weights",
    if (nrow(best) == 0) "dropping a group does not help" else paste("dropping", dropping)
  )
}
