# Sparse, long and high-rank fits beside their peers, and how they grow.

source("bench/shared/common.R")
source("bench/shared/large.R")
source("bench/shared/peers.R")
invisible(loadNamespace("Matrix"))

megabytes <- function(...) as.double(utils::object.size(list(...))) / 2^20

# `work` gives a list with the axes in `v`.
timed <- function(method, work, truth, repeats = 3) {
  found <- NULL
  time <- seconds(function() found <<- work(), repeats)
  data.frame(
    method, seconds = time, iterations = c(found$iterations, NA)[1],
    recovery = span_recovery(found$v, truth)
  )
}

own_fit <- function(...) {
  function() {
    fit <- hetpca(...)
    list(v = replace(fit$rotation, is.na(fit$rotation), 0), iterations = fit$details$iterations)
  }
}

# The truth is a PCA to a tight tolerance.
sparse_speed <- function(x) {
  means <- Matrix::colMeans(x)
  spectra <- function(...) RSpectra::svds(x, 30, opts = list(center = means, ...))
  truth <- spectra(tol = 1e-12)$v
  list(
    timed("hetpca", own_fit(x, 30), truth, 5),
    timed("irlba", function() irlba::irlba(x, 30, center = means), truth, 5),
    timed("RSpectra", spectra, truth, 5),
    timed("hetpca, row and column noise", own_fit(x, 30, noise = c("row", "column")), truth, 1)
  )
}
part("sparse", 1, sparse_speed(log_counts(sized(20000), 5000)))

sparse_judgements <- function(x) {
  fit <- hetpca(x, 30)
  cost <- function(call, work) data.frame(call, seconds = seconds(work, 1))
  list(
    cost("hetpca_reliability(), 10 replicates", function() hetpca_reliability(fit, 10)),
    cost("hetpca_rank()", function() hetpca_rank(x))
  )
}
part("judgements", 1, sparse_judgements(log_counts(sized(20000), 5000)))

high_rank <- function() {
  planted <- hetpca_data(sized(5000), 1000, seq(12, 3, length.out = 50), missing = 0.3)
  x <- planted$x
  list(
    timed("hetpca", own_fit(x, 50), planted$rotation),
    timed("hetpca, converge_tol = 1e-3", own_fit(x, 50, converge_tol = 1e-3), planted$rotation),
    timed("softImpute", function() list(v = peers$softImpute(x, 50)), planted$rotation)
  )
}
part("rank_50", 2, high_rank())

# softImpute needs a penalty here. It gets the best of three, and the search is not timed.
long_speed <- function(long) {
  penalised <- function(share) {
    x <- softImpute::Incomplete(long$row, long$column, long$value)
    lambda <- share * softImpute::lambda0(x)
    work <- function() softImpute::softImpute(x, 10, lambda, type = "als")
    timed(sprintf("softImpute, %.2f of the largest penalty", share), work, long$axes, 1)
  }
  own <- function() own_fit(hetpca_cells(long$row, long$column, long$value), 10)()
  c(list(timed("hetpca", own, long$axes, 1)), lapply(c(0.1, 0.25, 0.5), penalised))
}
part("long", 3, long_speed(long_table(sized(2e5), 2e4, sized(4e6))))

# A stored cell is a value and an index. The result is the fit without its data.
growth <- function(kind, x, cells, rank) {
  peak <- peak_mb(function() hetpca(x, rank))
  time <- system.time(fit <- hetpca(x, rank, keep_data = FALSE))[["elapsed"]]
  data.frame(
    kind, rows = nrow(x), cells, seconds = time, iterations = fit$details$iterations,
    peak_mb = peak, stored_mb = 12 * cells / 2^20, result_mb = megabytes(fit)
  )
}
sparse_growth <- function(n) {
  x <- log_counts(sized(n), 5000)
  growth("sparse", x, length(x@x), 30)
}
long_growth <- function(n) {
  long <- long_table(sized(n), sized(n / 10), sized(20 * n))
  growth("long", hetpca_cells(long$row, long$column, long$value), length(long$value), 10)
}
part("growth", 4, c(lapply(c(4e3, 4e4), sparse_growth), lapply(c(2e4, 2e5), long_growth)))
