#' Spend a budget on samples
#'
#' Finds how many samples to buy from each source, for the highest recovery of the component that is
#' recovered worst. The study is then analysed by [hetpca()], with the sources as `groups`.
#'
#' In the limit, the best purchase buys out the sources that give most for their cost, and part of
#' one more. Which those are depends on the budget: cheap, noisy samples are worth more when there
#' are many. Money left over from rounding to whole samples goes to the next source.
#'
#' At finite size, number also counts against the mixing of components. `"finite"` simulates, as
#' [hetpca_plan()] does, the purchases that are best by each such measure of worth, and then blends
#' of the best two. It takes the best of those, which is not proved to be the best of all.
#'
#' @param budget What there is to spend.
#' @param cost The cost of one sample from each source, above 0. Names label the sources, and
#'   other named arguments are matched to them.
#' @param d The number of variables.
#' @param theta Each component's signal amplitude.
#' @param sigma,missing Each source's noise standard deviation and missing rate.
#' @param available The most samples that each source can supply.
#' @inheritParams hetpca_plan
#' @return A data frame with one row per source and `component`, which [autoplot()][plot_plans]
#'   draws. It holds the inputs, the `n` to buy, what that would `spend`, and the component's
#'   `recovery` from the whole purchase. `n` and `spend` repeat for each component. `"finite"` adds
#'   `lower`, `upper`, `se`, `limit` and `approximate`, as in [hetpca_plan()].
#' @examples
#' plan <- hetpca_budget(
#'   budget = 2000, cost = c(lab = 10, field = 1), d = 100, theta = 1, sigma = c(0.5, 2),
#'   available = c(120, Inf)
#' )
#' plan
#' autoplot(plan)
#' @export
hetpca_budget <- function(budget, cost, d, theta, sigma, missing = 0, available = Inf,
                          method = "finite", threads = getOption("hetpca.threads", 2)) {
  finite <- check_method(method) == "finite"
  threads <- check_threads(threads)
  study <- list(
    budget = check_number(budget, "budget"),
    d = check_number(d, "d", 1, max_count, whole = TRUE)
  )
  theta <- as_rows(check_numbers(theta, "theta"), "theta")
  if (nrow(theta) > 1) fail("`theta` must be a vector: a budget is for one scenario.")
  theta <- as.vector(theta)
  sources <- list(
    cost = check_numbers(cost, "cost", open = TRUE),
    sigma = check_numbers(sigma, "sigma"),
    missing = check_numbers(missing, "missing", 0, 1),
    available = check_numbers(available, "available", whole = TRUE, finite = FALSE)
  )
  count <- common_size(lengths(sources), "source")
  if (count > max_sources) fail(sprintf("`cost` may list %d sources at most.", max_sources))
  labels <- source_labels(sources, count)
  sources <- lapply(align_by_name(sources), function(values) rep_len(as.vector(values), count))
  if (any(pmin(study$budget / sources$cost, sources$available) > max_count)) {
    fail("`budget` buys more than 1e15 samples at this `cost`, which is past the limit.")
  }
  # In the limit, the weakest component is the worst recovered under any purchase.
  n <- cpp_best_purchase(sources, study$budget, study$d, min(theta))
  if (finite) n <- best_finite_purchase(n, sources, study, theta, threads)
  found <- purchase_outcomes(rbind(n), sources, study$d, theta, if (finite) threads)
  if (min(found[["limit"]] %||% found$recovery) == 0) {
    tell(
      sprintf(
        "No purchase within `budget` lifts %s above the threshold.",
        by_count(theta, "the component", "every component")
      ),
      "The one shown comes closest."
    )
  }
  source <- rep(seq_len(count), length(theta))
  component <- rep(seq_along(theta), each = count)
  new_result(
    c(
      list(source = labels[source], component = component), lapply(sources, `[`, source),
      lapply(study, rep, length(source)),
      list(theta = theta[component], n = n[source], spend = (n * sources$cost)[source]),
      lapply(found, `[`, component)
    ),
    "hetpca_budget"
  )
}

# One row per purchase and component. Given `threads`, it is for studies of that size.
purchase_outcomes <- function(purchases, sources, d, theta, threads) {
  n <- rowSums(purchases)
  # Too few samples to fit recover nothing, and are worked out as if they were enough.
  enough <- n >= if (is.null(threads)) 1 else length(theta) + 1
  purchases[!enough, ] <- length(theta) + 1
  scenarios <- as_scenarios(
    list(n = rowSums(purchases), d = d), theta, sources$sigma, purchases / rowSums(purchases),
    sources$missing, "optimal"
  )
  found <- data.frame(recovery = predict_limits(scenarios)$recovery)
  if (!is.null(threads)) {
    found <- cbind(expect_studies(scenarios, "grouped", threads, budget_share), limit = found[[1]])
  }
  short <- rep(!enough, each = length(theta))
  list2DF(lapply(found, function(values) replace(values, short, FALSE)))
}

# A budget simulates three times, and each gets this share of one call's work.
budget_share <- 0.5
blends <- c(0.25, 0.5, 0.75)

best_finite_purchase <- function(by_limit, sources, study, theta, threads) {
  ranked <- function(purchases) {
    purchases <- unique(purchases)
    if (nrow(purchases) == 1) {
      return(purchases)
    }
    found <- purchase_outcomes(purchases, sources, study$d, theta, threads)
    purchases[order(-apply(matrix(found$recovery, length(theta)), 2, min)), , drop = FALSE]
  }
  candidates <- t(cpp_candidate_purchases(sources, study$budget, unique(range(theta))))
  best <- utils::head(ranked(rbind(by_limit, candidates, deparse.level = 0)), 2)
  blended <- floor(outer(blends, best[1, ]) + outer(1 - blends, best[nrow(best), ]))
  ranked(rbind(best[1, ], blended))[1, ]
}

max_sources <- 200L

source_labels <- function(sources, count) {
  named <- Find(function(values) length(names(values)) == count, sources)
  labels <- as_text(names(named) %||% character(count))
  ifelse(is.na(labels) | labels == "", as.character(seq_len(count)), labels)
}

print_budget <- function(x) {
  x <- as.data.frame(x)
  sources <- x[x$component == x$component[1], ]
  bought <- sources[sources$n > 0, ]
  purchase <- paste(format_number(bought$n), "from source", quoted(bought$source))
  say(
    "Buy ", if (nrow(bought) > 0) enumerate(purchase) else "nothing", ". That spends ",
    format_number(sum(sources$spend), 6), " of ", format_number(x$budget[1], 6), ", for a ",
    if (is_finite_size(x)) "mean ", "recovery of ", purchase_recoveries(x), "."
  )
  print_rows(sources[c("source", "cost", "sigma", "missing", "available", "n", "spend")])
  if (any(x[["approximate"]])) say(approximation_note(x$approximate))
}

purchase_recoveries <- function(table) {
  enumerate(format_recovery(table$recovery[!duplicated(table$component)]))
}
