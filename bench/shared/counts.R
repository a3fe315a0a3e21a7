# Real tables of counts, with samples in rows, and the peers that fit them.

most_seen <- function(x, d) as.matrix(x[, sort(order(-Matrix::colSums(x > 0))[seq_len(d)])])

# 3,774 sorted blood cells of Zheng and others (2017), as fastglmpca has them.
blood_cells <- function(d) most_seen(Matrix::t(package_data("pbmc_facs", "fastglmpca")$counts), d)

microbes <- function(name, d) most_seen(t(package_data(name, "phyloseq")@otu_table@.Data), d)

species <- function(name) as.matrix(package_data(name, "vegan"))

thinned <- function(x, share) replace(x, TRUE, stats::rbinom(length(x), x, share))

some_rows <- function(x, n) x[sample(nrow(x), n, replace = TRUE), , drop = FALSE]

# Each count is split at random into a `seen` half and an `unseen` one.
split_counts <- function(x) {
  seen <- thinned(x, 0.5)
  kept <- list(rowSums(seen) > 0, colSums(seen) > 0)
  list(seen = seen[kept[[1]], kept[[2]]], unseen = (x - seen)[kept[[1]], kept[[2]]])
}

margins <- function(x) outer(rowSums(x), colSums(x)) / sum(x)

# The unseen half's Poisson deviance, over that under the seen half's margins.
held_out_deviance <- function(expected, halves) {
  x <- halves$unseen
  deviance <- function(mean) sum(ifelse(x > 0, x * log(x / mean), 0) - x + mean)
  deviance(expected) / deviance(margins(halves$seen))
}

projected <- function(x, rank) {
  center <- rep(colMeans(x), each = nrow(x))
  found <- irlba::irlba(x - center, rank)
  center + found$u %*% (found$d * t(found$v))
}

# A linear fit can expect less than nothing, so it expects at least this share of the margins'.
least_expected_share <- 0.1

# Each fits a table at a rank, and gives a function for the expected counts.
count_peers <- list(
  glmpca = function(x, rank) {
    fit <- glmpca::glmpca(t(x), rank)
    function() t(stats::predict(fit))
  },
  glmpca_nb = function(x, rank) {
    fit <- glmpca::glmpca(t(x), rank, fam = "nb")
    function() t(stats::predict(fit))
  },
  fastglmpca = function(x, rank) {
    utils::capture.output({
      fastglmpca::set_fastglmpca_threads(getOption("hetpca.threads"))
      fit <- fastglmpca::fit_glmpca_pois(Matrix::Matrix(t(x), sparse = TRUE), rank, verbose = FALSE)
    })
    function() with(fit, exp(V %*% (d * t(U)) + tcrossprod(B, X) + tcrossprod(Z, W)))
  },
  logs = function(x, rank) {
    size <- rowSums(x) / mean(rowSums(x))
    logs <- projected(log1p(x / size), rank)
    function() {
      expected <- pmax(expm1(logs) * size, least_expected_share * margins(x))
      expected * rep(colSums(x) / colSums(expected), each = nrow(x))
    }
  },
  pearson = function(x, rank) {
    usual <- margins(x)
    residuals <- projected((x - usual) / sqrt(usual), rank)
    function() pmax(usual + residuals * sqrt(usual), least_expected_share * usual)
  }
)

# Rows of uneven depth about `total`, with `rank` components in the logarithms of the shares.
sequenced <- function(n, d, dispersion, total, rank = 0) {
  signal <- matrix(stats::rnorm(n * rank), n) %*% matrix(stats::rnorm(rank * d, sd = 0.5), rank, d)
  share <- exp(signal + rep(stats::rnorm(d, sd = 1.5), each = n))
  mean <- stats::rlnorm(n, log(total), 0.8) * share / rowSums(share)
  matrix(stats::rnbinom(n * d, 1 / max(dispersion, 1e-9), mu = mean), n)
}
