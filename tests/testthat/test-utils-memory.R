test_that("a result is worked out once for the same inputs, and old ones make room", {
  forget_results()
  runs <- 0
  ask <- function(key) remembered(key, runs <<- runs + 1)
  expect_equal(c(ask("a"), ask("b"), ask("a")), c(1, 2, 1))
  for (key in seq_len(most_remembered[["results"]])) ask(key)
  expect_equal(ask("a"), 3 + most_remembered[["results"]])
  remembered("large", numeric(most_remembered[["bytes"]] / 8))
  expect_equal(remembered("large", "again"), "again")
})

test_that("what was remembered changes no answer and no fit", {
  fit <- quietly(hetpca(survey()))
  before <- fit
  judge <- function() list(hetpca_reliability(fit), hetpca_loadings(fit), hetpca_check(fit))
  warm <- judge()
  expect_identical(judge(), warm)
  forget_results()
  expect_identical(judge(), warm)
  expect_identical(fit, before)
})

test_that("another table, or another seed, is not taken for the last", {
  set.seed(1)
  x <- planted(60, 12, 5)$x
  expect_equal(quietly(hetpca_rank(x))$rank, 1)
  x[] <- apply(x, 2, sample)
  expect_equal(quietly(hetpca_rank(x))$rank, 0)
  fit <- hetpca(survey(), 2)
  expect_false(identical(hetpca_reliability(fit, seed = 1), hetpca_reliability(fit, seed = 2)))
})
