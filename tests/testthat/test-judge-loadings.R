test_that("intervals cover the true loadings, and q-values hold their rate", {
  set.seed(1)
  truth <- rep(c(1, 0), c(30, 120)) / sqrt(30)
  found <- rowMeans(replicate(12, {
    x <- hide(outer(rnorm(70, sd = 4), truth) + rnorm(70 * 150), 0.2)
    table <- hetpca_loadings(hetpca(x, 1), replicates = 40)
    signed <- truth * sign(sum(table$loading * truth))
    called <- table$q_value <= 0.1
    covered <- table$lower <= signed & signed <= table$upper
    c(mean(covered), mean(truth[called] == 0), mean(called[1:30]))
  }))
  expect_near(found[1], 0.91, 0.04)
  expect_lt(found[2], 0.14)
  expect_gt(found[3], 0.9)
})

test_that("the standard errors are Anderson's, for normal data with many rows", {
  set.seed(2)
  x <- planted(3000, 6, c(4, 2))$x
  plain <- prcomp(x)
  values <- plain$sdev^2
  leakage <- values[1] * values[-1] / (values[1] - values[-1])^2
  variance <- plain$rotation[, -1]^2 %*% leakage / 3000
  table <- hetpca_loadings(hetpca(x, 1), replicates = 400)
  expect_equal(table$se, sqrt(as.vector(variance)), tolerance = 0.1)
})

test_that("intervals that cannot be trusted are marked", {
  set.seed(3)
  x <- planted(200, 30, c(9, 4, 4))$x
  x[-(1:5), 30] <- NA
  table <- hetpca_loadings(quietly(hetpca(cbind(x, none = NA, flat = 1), 4)))
  expect_equal(table$note[table$column == "v1"], c("", "mixed", "mixed", "noise"))
  expect_equal(table$note[30], "few values")
  expect_equal(table$q_value[31:32], c(NA, 1))
  expect_true(all(table$q_value[table$component == 4] == 1, na.rm = TRUE))
  expect_output(print(table), "cannot be trusted")
})

test_that("the seed fixes the result, and tidy() has the same", {
  fit <- hetpca(survey(), 2)
  table <- hetpca_loadings(fit, threads = 1)
  expect_identical(hetpca_loadings(fit, threads = 2), table)
  expect_false(identical(hetpca_loadings(fit, seed = 2), table))
  tidied <- tidy(fit, "rotation", conf.int = TRUE)
  expect_equal(tidied$conf.low[tidied$PC == 2], table$lower[table$component == 2])
})
