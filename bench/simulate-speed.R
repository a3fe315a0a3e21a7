# Time per trial, against the loop that an R user would write.

source("bench/shared/common.R")
set.seed(1)

r_trial <- function(n, d, theta, sigma, missing = 0) {
  k <- length(theta)
  u <- qr.Q(qr(matrix(rnorm(d * k), d)))
  y <- matrix(rnorm(n * k), n) %*% (theta * t(u)) + sigma * matrix(rnorm(n * d), n)
  if (missing > 0) y[runif(n * d) < missing] <- 0
  colSums(RSpectra::svds(y, k, nu = 0)$v * u)^2
}

compare <- function(work, settings, trials, r_loop, package) {
  peer <- seconds(function() lapply(settings, r_loop), 3) / length(settings)
  own <- seconds(package) / length(settings) / trials
  data.frame(work, r_loop_ms = 1000 * peer, hetpca_ms = 1000 * own, ratio = peer / own)
}

clean <- seq(0, 1, by = 0.1)
masked <- function(rates) {
  compare(
    paste("missing_pca_sim, m =", toString(rates)), rates, 20,
    function(m) r_trial(2000, 3000, sqrt(20), 1, m),
    function() missing_pca_sim(2000, 3000, 20, rates, trials = 20)
  )
}
several <- function(theta, sigma) {
  compare(
    sprintf("hetpca_sim, theta = %s, sigma = %s", toString(theta), toString(sigma)), 1, 5000,
    function(unused) r_trial(10000, 1000, theta, rep(sigma, each = 10000 / length(sigma))),
    function() hetpca_sim(10000, 1000, theta, sigma, trials = 5000)
  )
}
report(list(
  several(c(3, 2, 1), 1), several(c(3, 2, 1.5), c(1, 2)), several(c(3, 2, 1), c(1, 2)),
  compare(
    "hetpca_sim, p2 from 0 to 1", clean, 1000,
    function(p) r_trial(10000, 1000, 1, ifelse(seq_len(10000) <= 10000 * p, 0.2, 1.8)),
    function() hetpca_sim(10000, 1000, 1, c(1.8, 0.2), cbind(1 - clean, clean), trials = 1000)
  ),
  masked(seq(0.1, 0.9, by = 0.2)), masked(0.1), masked(0.5), masked(0.9)
))

grid <- expand.grid(ratio = seq(0.1, 10, length.out = 300), sigma = seq(0.1, 3, length.out = 300))
heat_map <- function() hetpca_predict(grid$ratio, 1, cbind(grid$sigma, 1))
cat("\nA 300 x 300 prediction with two groups:", signif(seconds(heat_map), 2), "s\n")
