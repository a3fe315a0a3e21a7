# Shares over several decades, of which the largest do not differ between the arms.
abundances <- function(n = 16, d = 300) {
  level <- rnorm(d, 3, 2.2)
  arm <- rep_len(0:1, n)
  effect <- rnorm(d) * (runif(d) < 0.2 & level < 6)
  logs <- rep(level, each = n) + outer(arm, effect) + rnorm(n * d, sd = 0.25)
  list(x = proportions(exp(logs), 1), arm = arm)
}
read_deeply <- function(shares, depth) t(mapply(rmultinom, 1, depth, asplit(shares, 1)))
follows_arm <- function(fit, study) abs(cor(fit$x[, 1], study$arm))

test_that("counts of even depth, and shares, are not fitted as they stand", {
  set.seed(1)
  study <- abundances()
  tables <- list(count = read_deeply(study$x, 1e5), lognormal = 1e6 * study$x)
  for (family in names(tables)) {
    x <- tables[[family]]
    fit <- quietly(hetpca(x))
    expect_setequal(fit$family, family)
    expect_gt(follows_arm(fit, study), 0.95)
    expect_equal(quietly(eval(pasted_call(told(hetpca(x)))))$x, fit$x)
  }
})

test_that("shares of counts get the counts' fit, and their results are shares", {
  set.seed(2)
  counts <- read_deeply(abundances()$x, round(runif(16, 2000, 9000)))
  shares <- replace(proportions(counts, 1), 1, NA)
  fit <- quietly(hetpca(shares))
  own <- fit_counts(replace(counts, 1, NA), fit$rank)
  expect_equal(fit$x, own$x, tolerance = 1e-3)
  expect_equal(fitted(fit), fitted(own) / rowSums(counts), tolerance = 1e-3)
  expect_equal(hetpca_impute(fit), hetpca_impute(own) / rowSums(counts), tolerance = 1e-3)
  expect_equal(residuals(fit) + fitted(fit), shares, ignore_attr = TRUE)
  expect_equal(quietly(hetpca(as_file(shares)))$x, fit$x, tolerance = 1e-3)
  expect_equal(predict(fit, counts[2:3, ]), predict(fit, shares[2:3, ]), tolerance = 1e-3)
})

test_that("intensities whose zeros were not detected are lognormal, with low gaps", {
  set.seed(3)
  study <- abundances()
  x <- round(1e10 * study$x) * (log(study$x) + rnorm(4800, sd = 0.5) > quantile(log(study$x), 0.2))
  fit <- quietly(hetpca(x))
  expect_equal(list(unique(fit$family), fit$spec$gaps), list("lognormal", "low"))
  expect_gt(follows_arm(fit, study), 0.9)
})

test_that("genes in rows stop the call, and a tall table of samples does not", {
  set.seed(4)
  genes <- t(read_deeply(abundances(6, 3000)$x, 1e6))
  expect_refused(hetpca(genes), "genes in rows.*t\\(x\\)")
  expect_s3_class(quietly(hetpca(genes, 1)), "hetpca")
  expect_setequal(quietly(hetpca(sequenced(3000, 20)$x))$family, "count")
})

test_that("species along a gradient are counts, and make no horseshoe", {
  set.seed(5)
  site <- runif(80)
  x <- matrix(rpois(3200, 20 * exp(-outer(site, runif(40), "-")^2 / 0.03)), 80)
  expect_gt(abs(cor(quietly(hetpca(x))$x[, 1], site, method = "spearman")), 0.97)
})
