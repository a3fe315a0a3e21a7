# Large data of the kinds that the benchmarks fit.

# Counts of cells by genes, with `rank` components of falling strength in the log rates. The
# genes' levels are log-normal, and are set so that about `stored` of the counts are not 0.
sparse_counts <- function(n, d, rank = 30, stored = 0.06) {
  scores <- matrix(stats::rnorm(n * rank), n)
  loadings <- t(matrix(stats::rnorm(d * rank), rank) * 0.35 / seq_len(rank)^0.35)
  depth <- stats::rnorm(n, 0, 0.3)
  level <- stats::rnorm(d, 0, 1.2)
  rates <- function(j) exp(tcrossprod(scores, loadings[j, ]) + outer(depth, level[j], "+"))
  some <- rates(sample(d, 200))
  size <- stats::uniroot(function(s) mean(1 - exp(-s * some)) - stored, c(0, 9), tol = 1e-6)$root
  parts <- lapply(split(seq_len(d), ceiling(seq_len(d) / 250)), function(j) {
    Matrix::Matrix(as.double(stats::rpois(n * length(j), size * rates(j))), n, sparse = TRUE)
  })
  do.call(cbind, parts)
}

log_counts <- function(...) log1p(sparse_counts(...))

# Cells at random places of a table of this rank, with noise of variance 1.
long_table <- function(n, d, cells, rank = 10) {
  at <- arrayInd(sample(as.double(n) * d, cells), c(n, d))
  loadings <- matrix(stats::rnorm(d * rank), d) %*% diag(seq(1.5, 0.7, length.out = rank), rank)
  scores <- matrix(stats::rnorm(n * rank), n)
  value <- rowSums(scores[at[, 1], ] * loadings[at[, 2], ]) + stats::rnorm(cells)
  list(row = at[, 1], column = at[, 2], value = value, axes = qr.Q(qr(loadings)))
}
