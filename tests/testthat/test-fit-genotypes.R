patterson <- function(x) {
  p <- colMeans(x, na.rm = TRUE) / 2
  scale(x, 2 * p, sqrt(2 * p * (1 - p)))
}

# Over 400 people are read in passes, and fewer are held as matrices.
sizes <- c(50, 420)

test_that("without linkage it is the PCA of Patterson's scaling, with covariates too", {
  set.seed(1)
  for (n in sizes) {
    x <- genomes(n, 60)$x
    fit <- quietly(hetpca(cbind(x, 0), 3, family = "genotype", linkage = FALSE))
    plain <- prcomp(patterson(x))
    expect_equal(abs(fit$x), abs(plain$x[, 1:3]), tolerance = 1e-3)
    expect_equal(
      c(fit$sdev[1:3], sum(fit$sdev^2)), c(plain$sdev[1:3], sum(plain$sdev^2)), tolerance = 1e-4
    )
    age <- rnorm(n)
    fit <- hetpca(x, 2, family = "genotype", linkage = FALSE, covariates = age)
    expect_gt(span(fit$x, prcomp(resid(lm(patterson(x) ~ age)))$x[, 1:2]), 0.99999)
    expect_equal(coef(fit), coef(lm(x ~ age)), tolerance = 1e-4, ignore_attr = TRUE)
  }
})

test_that("each variant is weighted by its linkage, as a naive sum has it", {
  x <- withr::with_seed(2, genomes(100, 220, 0)$x)
  linkage <- cor(x)^2
  chromosome <- rep(1:2, c(2005, 195))
  is_near <- abs(row(linkage) - col(linkage)) <= 240 & outer(chromosome, chromosome, "==")
  naive <- colSums(linkage * (is_near & linkage > 0.14))
  fit <- quietly(hetpca(as_plink(x, chromosome), 1))
  expect_equal((fit$scale / attr(patterson(x), "scaled:scale"))^2, naive, tolerance = 1e-3)
})

test_that("threads, vector paths, the people's order and the counted allele change nothing", {
  set.seed(3)
  for (n in sizes) {
    x <- hide(genomes(n, 60, 0.8)$x, 0.03)
    fit <- quietly(hetpca(x, threads = 1))
    expect_identical(quietly(hetpca(x, threads = 2)), fit)
    expect_equal(with_vector_path("plain", quietly(hetpca(x)))$x, fit$x, tolerance = 1e-3)
    expect_gt(cor(quietly(hetpca(2 - x[n:1, ]))$x[n:1, 1], fit$x[, 1])^2, 0.999)
    expect_gt(cor(predict(fit, x[-1, ])[, 1], fit$x[-1, 1]), 0.999)
  }
})

test_that("linkage makes no component, and two populations make one", {
  set.seed(4)
  rank_of <- function(n, drift) quietly(hetpca_rank(genomes(n, 250, drift)$x))$rank
  expect_lte(sum(vapply(rep(c(12, 60, 420), 5), rank_of, 1, 0) > 0), 2)
  expect_equal(vapply(c(12, sizes), rank_of, 1, 0.6), rep(1, 3))
})

test_that("an inversion is weighted down, and is named where it is not", {
  set.seed(5)
  made <- genomes(120, 400, 0.2)
  made$x[, 1101:1300] <- abs(rbinom(120, 2, 0.4) - (runif(24000) < 0.02))
  x <- as_plink(made$x)
  expect_gt(ancestry_in(quietly(hetpca(x)), made$side), 0.8)
  expect_message(fit <- hetpca(x, 2, linkage = FALSE), "chromosome 3, from 11.* to 1[23].* Mb")
  judged <- hetpca_reliability(fit, 4)
  expect_equal(judged$verdict[1], "weak")
  expect_lt(judged$score_recovery[1], 0.2)
  expect_equal(subset(hetpca_check(fit), found)$check, "region")
  expect_equal(unique(hetpca_loadings(fit)$note), c("one region", ""))
})

test_that("relatives are listed and projected, and make no component", {
  set.seed(6)
  made <- genomes(60, 1500, 0.15)
  x <- made$x[, seq(1, 15000, by = 10)]
  child <- function() rbinom(1500, 1, x[1, ] / 2) + rbinom(1500, 1, x[3, ] / 2)
  x <- rbind(x, a = child(), b = child(), twin = x[10, ])
  fit <- quietly(hetpca(x))
  pairs <- hetpca_outliers(fit)$pairs
  expect_equal(paste(pairs$row, pairs$other), c("1 61", "1 62", "3 61", "3 62", "10 63", "61 62"))
  expect_near(pairs$kinship, c(rep(0.25, 4), 0.5, 0.25), 0.06)
  expect_equal(c(fit$rank, which(fit$weights == 0)), c(1, 61:63))
  expect_equal(fit$x[63, ], fit$x[10, ], tolerance = 1e-3)
  kept <- quietly(update(fit, linkage = FALSE))
  expect_null(kept$weights)
  expect_true(subset(hetpca_check(kept), check == "relatives")$found)
  expect_refused(hetpca(x[rep(1:2, 10), ], family = "genotype"), "Nearly everyone")
})

test_that("low coverage and a second array make no component", {
  set.seed(7)
  made <- genomes(150, 500)
  ancient <- merged <- made$x
  ancient[101:150, ] <- one_allele(made$x[101:150, ], 0.9)
  merged[1:70, sample(5000, 2500)] <- NA
  expect_message(hetpca(ancient), "One allele seems to have been read in 50 samples")
  for (x in list(ancient, merged)) {
    fit <- quietly(hetpca(x))
    expect_equal(fit$rank, 1)
    expect_gt(ancestry_in(fit, made$side), 0.85)
    expect_equal(range(hetpca_impute(fit)), c(0, 2))
  }
})

test_that("a sample with few calls is placed among the others, with honest errors", {
  set.seed(8)
  made <- genomes(300, 1000, 0.15)
  fit <- quietly(hetpca(made$x[1:100, ], 1, family = "genotype"))
  placed <- predict(fit, one_allele(made$x[-1:-100, ], 0.97), adjust = TRUE, se.fit = TRUE)
  errors <- (placed$fit - predict(fit, made$x[-1:-100, ], adjust = TRUE)) / placed$se.fit
  expect_near(sd(errors), 1, 0.2)
})

test_that("the scores' recovery follows their share of ancestry", {
  set.seed(9)
  errors <- vapply(rep(c(0.12, 0.2), 4), function(drift) {
    made <- genomes(100, 600, drift)
    fit <- quietly(hetpca(made$x, 1, family = "genotype"))
    hetpca_reliability(fit, 2)$score_recovery - ancestry_in(fit, made$side)
  }, 1)
  expect_lt(mean(abs(errors)), 0.1)
})

test_that("the scan finds selection and not drift, and is drawn along the genome", {
  set.seed(10)
  made <- genomes(200, 500, 0.15)
  made$x[, 1:4 * 1000] <- rbinom(800, 2, 0.5 + 0.35 * made$side)
  fit <- quietly(hetpca(as_plink(made$x)))
  scan <- hetpca_loadings(fit)
  expect_equal(scan$position[which(scan$q_value < 0.01)], 1:4 * 1e7)
  expect_true(all(as.character(1:8) %in% written(autoplot(scan))))
  expect_equal(
    max(drawn(autoplot(fit, "loadings"), "GeomPoint")$y), -log10(min(scan$p_value, na.rm = TRUE))
  )
})

test_that("a saved fit opens, and its refits run on workers", {
  skip_unless_installed("future", "future.apply")
  skip_on_cran()
  fit <- quietly(hetpca(as_plink(withr::with_seed(11, genomes(40, 60)$x)), 1))
  saveRDS(fit, file <- withr::local_tempfile())
  here <- hetpca_reliability(fit, 4)
  before <- future::plan("multisession", workers = 2)
  withr::defer(future::plan(before))
  expect_identical(hetpca_reliability(readRDS(file), 4), here)
})
