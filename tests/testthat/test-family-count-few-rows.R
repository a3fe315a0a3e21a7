# Two arms of a bulk study.
arms <- function(n, effect = rnorm(600) * (runif(600) < 0.1), dispersion = 0.04) {
  arm <- rep_len(c(-0.5, 0.5), n)
  mean <- runif(n, 0.6, 1.6) * exp(outer(arm, effect) + rep(rnorm(length(effect), 5), each = n))
  list(x = matrix(rnbinom(length(mean), 1 / dispersion, mu = mean), n), arm = arm, effect = effect)
}

test_that("in few rows the count fit is as good as the PCA of logarithms", {
  set.seed(1)
  for (n in c(6, 12, 24)) {
    study <- arms(n)
    logs <- prcomp(log((study$x + 2) / rowSums(study$x)))$rotation[, 1]
    fit <- fit_counts(study$x, 1)
    expect_gt(cor(fit$rotation[, 1], study$effect)^2, cor(logs, study$effect)^2 - 0.03)
    # The changed genes keep the dispersion that they have.
    expect_near(median(fit$dispersion[abs(study$effect) > 1]), 0.04, 0.025)
  }
})

test_that("the reliability of two dozen rows is near the truth, and few rows say their limit", {
  set.seed(2)
  study <- arms(24)
  fit <- fit_counts(study$x, 1)
  expect_near(hetpca_reliability(fit, 10)$recovery, cor(fit$rotation, study$effect)^2, 0.07)
  expect_output(print(hetpca_reliability(fit_counts(arms(4)$x, 2), 4)), "Component 1")
})

test_that("a sample of a wide table's columns gives the same agreement", {
  set.seed(3)
  fit <- fit_counts(arms(8, rnorm(9000) * (runif(9000) < 0.1))$x, 1)
  problem <- training_problem(fit, 2L)
  agreement <- function(job) mean(run_repeats(cpp_resample, job, 4, 2L, "Resampling")$halves[, 1])
  sampled <- agreement_job(fit, problem, 1)
  expect_equal(ncol(sampled$data$x), 3000)
  expect_near(agreement(sampled), agreement(refit_job(fit, problem, 1)), 0.04)
})

test_that("where many counts rise, the others are not called", {
  set.seed(4)
  study <- arms(40, abs(rnorm(300)) * (runif(300) < 0.2))
  called <- hetpca_loadings(fit_counts(study$x, 1), replicates = 30)$q_value <= 0.1
  expect_lt(mean(study$effect[called] == 0), 0.2)
  expect_gt(mean(called[study$effect > 0.5]), 0.9)
})

test_that("a wild count loses its weight, in new rows too, and the default call sees it", {
  set.seed(5)
  axis <- scale(rnorm(30), scale = FALSE) / 2
  clean <- matrix(rpois(2400, rlnorm(80, 2.3, 0.5) * exp(tcrossprod(rnorm(80), axis))), 80)
  x <- replace(clean, 1, 9999)
  expect_match(told(hetpca(x)), "robust = TRUE")
  fit <- fit_counts(x, 1, robust = TRUE)
  expect_gt(span(fit$rotation, fit_counts(clean, 1)$rotation), 0.995)
  expect_near(predict(fit, x[1:2, ]), predict(fit, clean[1:2, ]), 0.15)
  expect_equal(unlist(hetpca_outliers(fit)$cells[1, c("row", "value")]), c(row = 1, value = 9999))
  expect_output(print(fit), "Wild counts")
  expect_gt(span(fit_counts(clean, 1, robust = TRUE)$rotation, fit$rotation), 0.995)
})
