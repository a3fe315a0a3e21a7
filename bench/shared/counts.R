# Real tables of counts, with samples in rows, and the peers that fit them.

most_seen <- function(x, d) as.matrix(x[, sort(order(-Matrix::colSums(x > 0))[seq_len(d)])])

# 3,774 sorted blood cells of Zheng and others (2017), as fastglmpca has them.
blood_cells <- function(d) most_seen(Matrix::t(package_data("pbmc_facs", "fastglmpca")$counts), d)

microbes <- function(name, d) most_seen(t(package_data(name, "phyloseq")@otu_table@.Data), d)

species <- function(name) as.matrix(package_data(name, "vegan"))

thinned <- function(x, share) replace(x, TRUE, stats::rbinom(length(x), x, share))

some_rows <- function(x, n) x[sample(nrow(x), n, replace = TRUE), , drop = FALSE]

margins <- function(x) outer(rowSums(x), colSums(x)) / sum(x)

poisson_deviance <- function(x, mean) sum(ifelse(x > 0, x * log(x / mean), 0) - x + mean)

# A fifth of the rows are `new`, and a fifth of their cells are hidden. The model has never seen
# those, nor any part of them.
hold_out <- function(x) {
  is_new <- sample(seq_len(nrow(x)) %% 5 == 0)
  x <- x[, colSums(x[!is_new, ] > 0) >= 2]
  new <- x[is_new, , drop = FALSE]
  list(training = x[!is_new, ], new = hide(new, 0.2), truth = new)
}

# The hidden cells' errors, over those of the margins: of logarithms, and in Poisson's deviance.
held_out_errors <- function(expected, held) {
  is_hidden <- is.na(held$new)
  share <- colSums(held$training)
  usual <- outer(rowSums(held$new, na.rm = TRUE) / drop((!is_hidden) %*% share), share)
  x <- held$truth[is_hidden]
  errors <- function(mean) {
    c(logs = rmse(log1p(x), log1p(mean)), deviance = poisson_deviance(x, mean))
  }
  errors(pmax(expected, least_expected_share * usual)[is_hidden]) / errors(usual[is_hidden])
}

# A fit can expect nothing, or less, so each expects at least this share of what the margins do.
least_expected_share <- 0.01

# Each new row's values by least squares on its seen cells.
regressed <- function(new, center, axes) {
  t(apply(new, 1, function(row) {
    seen <- !is.na(row)
    center + axes %*% qr.solve(axes[seen, ], (row - center)[seen])
  }))
}

# Each fits a table at a rank, and gives its `axes`, and a function that `fill`s new rows.
count_methods <- list(
  hetpca = function(x, rank) {
    fit <- hetpca(x, rank, family = "count")
    list(axes = fit$rotation, fill = function(new) hetpca_impute(fit, new))
  },
  logs = function(x, rank) {
    size <- rowSums(x) / mean(rowSums(x))
    fit <- stats::prcomp(log1p(x / size), rank. = rank)
    list(axes = fit$rotation, fill = function(new) {
      size <- rowSums(new, na.rm = TRUE) / drop((!is.na(new)) %*% colMeans(x))
      expm1(regressed(log1p(new / size), fit$center, fit$rotation)) * size
    })
  },
  log_ratios = function(x, rank) {
    fit <- stats::prcomp(log(x + 0.5) - rowMeans(log(x + 0.5)), rank. = rank)
    list(axes = fit$rotation, fill = function(new) {
      exp(regressed(log(new + 0.5), fit$center, cbind(1, fit$rotation))) - 0.5
    })
  },
  glmpca = function(x, rank) with_glm_rows(glmpca::glmpca(t(x), rank), stats::poisson()),
  glmpca_nb = function(x, rank) {
    fit <- glmpca::glmpca(t(x), rank, fam = "nb")
    with_glm_rows(fit, MASS::negative.binomial(fit$glmpca_family$nb_theta))
  }
)

# glmpca scores no new rows, so each gets a regression of its own, with a normal prior of the fit's
# spread on its scores.
with_glm_rows <- function(fit, family) {
  axes <- cbind(1, as.matrix(fit$loadings))
  level <- fit$coefX[[1]]
  precision <- c(0, 1 / vapply(fit$factors, stats::var, 1))
  expected <- function(scores) drop(exp(level + axes %*% scores))
  list(axes = axes[, -1, drop = FALSE], fill = function(new) {
    t(apply(new, 1, function(row) {
      seen <- !is.na(row)
      loss <- function(scores) {
        sum(family$dev.resids(row[seen], expected(scores)[seen], 1), precision * scores^2)
      }
      start <- c(log(sum(row[seen]) / sum(exp(level[seen]))), numeric(ncol(axes) - 1))
      expected(stats::nlminb(start, loss)$par)
    }))
  })
}

# Rows of uneven depth about `total`, with `rank` components in the logarithms of the shares.
sequenced <- function(n, d, dispersion, total, rank = 0) {
  signal <- matrix(stats::rnorm(n * rank), n) %*% matrix(stats::rnorm(rank * d, sd = 0.5), rank, d)
  share <- exp(signal + rep(stats::rnorm(d, sd = 1.5), each = n))
  mean <- stats::rlnorm(n, log(total), 0.8) * share / rowSums(share)
  matrix(stats::rnbinom(n * d, 1 / max(dispersion, 1e-9), mu = mean), n)
}

# Two arms of a bulk study, whose `effect` is on a tenth of the genes or, more weakly, on all.
two_arms <- function(n, dispersion, effects, d = 1000) {
  effect <- stats::rnorm(d) * switch(effects,
    sparse = stats::runif(d) < 0.1, dense = 0.3, none = 0
  )
  logs <- outer(rep_len(c(-0.5, 0.5), n), effect) + rep(stats::rnorm(d, 5, 1.5), each = n)
  mean <- stats::runif(n, 0.6, 1.6) * exp(logs)
  x <- matrix(stats::rnbinom(n * d, 1 / dispersion, mu = mean), n)
  list(x = x[, colSums(x) > 0], effect = effect[colSums(x) > 0])
}

# Kidney and liver, five lanes of each (Marioni and others, 2008), as NOISeq has them.
bulk_genes <- function(d) {
  x <- t(package_data("Marioni", "NOISeq", "mycounts"))
  x[, sample(which(colSums(x) >= 20), d)]
}
