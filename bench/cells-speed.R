# What each kind of cell, the noticing and the loadings' intervals cost, at 2,000 x 500 and rank 5.

source("bench/shared/common.R")
source("bench/shared/faults.R")
source("bench/shared/peers.R")
set.seed(1)

full <- hetpca_data(sized(2000, 100), sized(500, 50), sqrt(c(60, 40, 25, 15, 10)))$x
input_mb <- 8 * length(full) / 2^20

# The plain fit gets the same table. Memory is over the size of `x`, without `se`.
kind_cost <- function(kind) {
  given <- cell_kinds[[kind]](full)
  # On complete data the plain fit is a closed form, so every table has gaps.
  if (!anyNA(given$x)) given$x <- hide(given$x, 0.1)
  fit <- function() do.call(hetpca, c(given, rank. = 5))
  peak <- peak_mb(fit)
  time <- seconds(fit)
  plain <- seconds(function() hetpca(given$x, 5))
  data.frame(
    kind, ms = 1000 * time, plain_ms = 1000 * plain, ratio = time / plain,
    peak_over_input = peak / input_mb
  )
}
part("kinds", 1, lapply(c("gaps", "low", "limit", "wild", "se", "covariates"), kind_cost))

against_macro <- function(x) {
  loadNamespace("cellWise")
  own <- seconds(function() hetpca(x, 5, robust = TRUE))
  peer <- seconds(function() macro_pca(x, 5), 1)
  data.frame(robust_ms = 1000 * own, MacroPCA_ms = 1000 * peer, ratio = peer / own)
}
part("MacroPCA", 2, list(against_macro(hide(make_wild(full, 0.02), 0.1))))

# The time of the internal notice(), over that of the rest of the fit.
noticing_cost <- function(data, x) {
  internal <- asNamespace("hetpca")
  fit <- hetpca(x, 5)
  problem <- internal$training_problem(fit, getOption("hetpca.threads"))
  heights <- internal$summarise_residuals(fit, problem$threads)$gap_heights
  noticing <- seconds(function() internal$notice(fit, problem, heights), 15)
  whole <- seconds(function() hetpca(x, 5), 15)
  adds <- noticing / (whole - noticing)
  data.frame(data, fit_ms = 1000 * whole, notice_ms = 1000 * noticing, adds)
}
part("noticing", 3, list(
  noticing_cost("complete", full), noticing_cost("30% missing", hide(full, 0.3)),
  noticing_cost("2% wild", make_wild(full, 0.02)),
  noticing_cost("bladderbatch", bladder_expression())
))

loadings_cost <- function(missing) {
  fit <- hetpca(hide(full, missing), 5)
  peak <- function(replicates) peak_mb(function() hetpca_loadings(fit, replicates = replicates))
  loadings <- seconds(function() hetpca_loadings(fit), 3)
  reliability <- seconds(function() hetpca_reliability(fit), 3)
  data.frame(
    missing, loadings, reliability, ratio = loadings / reliability,
    mb_at_100 = peak(100), mb_at_1000 = peak(1000)
  )
}
part("loadings", 4, lapply(c(0, 0.3), loadings_cost))
