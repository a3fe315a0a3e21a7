# Complete tables with ten columns a row, and a thousand in all, are tested on their Gram matrix.
wide_rank <- function(x, ...) quietly(hetpca_rank(x, scale. = FALSE, robust = FALSE, ...))

test_that("wide noise rarely gives a component, whatever its rows, columns and tails", {
  set.seed(1)
  noises <- list(rnorm, function(count) rlnorm(count) - exp(0.5), function(count) rt(count, 3))
  found <- sapply(noises, function(noise) {
    sapply(rep(c(6, 12, 30), 12), function(n) {
      wide_rank(matrix(noise(n * 1000), n) * outer(rlnorm(n, 0, 0.5), rlnorm(1000, 0, 0.5)))$rank
    })
  })
  expect_lt(mean(found > 0), 0.1)
})

test_that("the Gram matrix finds what the cells do, in any order and on any threads", {
  set.seed(2)
  made <- planted(30, 1200, c(20, 12, 8), rlnorm(30, 0, 0.3), rlnorm(1200, 0, 0.3))
  found <- wide_rank(made$x, threads = 1)
  expect_equal(found$rank, 3)
  expect_identical(wide_rank(made$x, threads = 2), found)
  expect_equal(wide_rank(made$x[30:1, ])$evidence, found$evidence, tolerance = 1e-3)
  # One gap sends the table through the EM fit.
  by_cells <- wide_rank(replace(made$x, 1, NA))
  expect_equal(by_cells$rank, 3)
  expect_equal(by_cells$evidence$statistic[4], found$evidence$statistic[4], tolerance = 0.03)
})

test_that("a quiet group of rows shows a component that a noisy one would drown", {
  set.seed(3)
  groups <- rep(1:2, 10)
  ranks <- replicate(5, wide_rank(planted(20, 1500, 10, c(1, 10)[groups])$x, groups)$rank)
  expect_gte(sum(ranks == 1), 4)
})
