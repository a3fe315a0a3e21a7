#' Spend a budget on samples
#'
#' Finds how many samples to buy from each source, for the highest predicted recovery of one
#' component. It assumes that they are then weighted optimally, as [hetpca()] does with `groups`.
#'
#' The best purchase buys out the sources that give most for their cost, and part of one more. Which
#' those are depends on the budget: cheap, noisy samples are worth more when there are many. Money
#' left over from rounding to whole samples goes to the next source.
#'
#' @param budget What there is to spend.
#' @param cost The cost of one sample from each source, above 0. Names label the sources, and
#'   other named arguments are matched to them.
#' @param d The number of variables.
#' @param theta The component's signal amplitude.
#' @param sigma,missing Each source's noise standard deviation and missing rate.
#' @param available The most samples that each source can supply.
#' @return A data frame with one row per source, which [autoplot()][plot_plans] draws. It holds the
#'   inputs, the `n` to buy, what that would `spend`, and the `recovery` of the whole purchase.
#' @examples
#' plan <- hetpca_budget(
#'   budget = 2000, cost = c(lab = 10, field = 1), d = 100, theta = 1, sigma = c(0.5, 2),
#'   available = c(120, Inf)
#' )
#' plan
#' autoplot(plan)
#' @export
hetpca_budget <- function(budget, cost, d, theta, sigma, missing = 0, available = Inf) {
  study <- list(
    budget = check_number(budget, "budget"),
    d = check_number(d, "d", 1, max_count, whole = TRUE),
    theta = check_number(theta, "theta")
  )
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
  bought <- cpp_best_purchase(sources, study$budget, study$d, study$theta)
  if (bought$recovery == 0) {
    tell(
      "No purchase within `budget` recovers the component.",
      "The one shown comes closest to the threshold."
    )
  }
  new_result(
    c(
      list(source = labels), sources, lapply(study, rep, count),
      list(n = bought$n, spend = bought$n * sources$cost, recovery = rep(bought$recovery, count))
    ),
    "hetpca_budget"
  )
}

max_sources <- 200L

source_labels <- function(sources, count) {
  named <- Find(function(values) length(names(values)) == count, sources)
  labels <- as_text(names(named) %||% character(count))
  ifelse(is.na(labels) | labels == "", as.character(seq_len(count)), labels)
}

print_budget <- function(x) {
  bought <- x$n > 0
  purchase <- paste(format_number(x$n[bought]), "from source", quoted(x$source[bought]))
  say(
    "Buy ", if (any(bought)) enumerate(purchase) else "nothing", ". That spends ",
    format_number(sum(x$spend), 6), " of ", format_number(x$budget[1], 6), ", for a recovery of ",
    format_recovery(x$recovery[1]), "."
  )
  print_rows(as.data.frame(x)[c("source", "cost", "sigma", "missing", "available", "n", "spend")])
}
