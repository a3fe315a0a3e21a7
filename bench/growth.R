# Time and peak memory as the data grow.

source("bench/shared/common.R")
set.seed(1)

# Each new column carries as much signal as the old ones, unless `strength` is held fixed.
fit_cost <- function(n, d, missing = 0.5, container = identity, strength = d / 500) {
  theta <- sqrt(strength * c(20, 12, 8, 5, 3))
  x <- container(hetpca_data(n, d, theta, missing = missing)$x)
  input_mb <- 8 * n * d / 2^20
  fit <- function() hetpca(x, 5)
  data.frame(
    n, d, missing, strength,
    input = class(x)[1], input_mb, peak_over_input = peak_mb(fit) / input_mb,
    iterations = length(fit()$objective), ms = 1000 * seconds(fit)
  )
}

report(list(
  fit_cost(5000, 500), fit_cost(50000, 500), fit_cost(500, 5000), fit_cost(500, 50000),
  fit_cost(50000, 500, 0.8), fit_cost(50000, 500, 0), fit_cost(50000, 500, 0.5, as.data.frame),
  fit_cost(500, 50000, strength = 10), fit_cost(20000, 5000)
))

simulated <- peak_mb(function() missing_pca_sim(2000, 3000, 20, c(0.1, 0.5, 0.9), trials = 4))
matrices <- simulated / 2 / (8 * 2000 * 3000 / 2^20)
cat("\nmissing_pca_sim(), 2000 x 3000:", signif(matrices, 2), "data matrices per thread\n")
