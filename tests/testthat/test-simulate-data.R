test_that("planted data follow the model", {
  set.seed(1)
  drawn <- hetpca_data(2000, 100, c(3, 2), c(0.5, 2), c(0.25, 0.75), c(0, 0.4))
  expect_equal(crossprod(drawn$rotation), diag(2))
  expect_equal(as.vector(table(drawn$groups)), c(500, 1500))
  noise <- drawn$x - drawn$scores %*% (c(3, 2) * t(drawn$rotation))
  second <- drawn$groups == 2
  expect_same_distribution(noise[!second, ], rnorm(5e4, sd = 0.5))
  expect_near(sd(noise[second, ], na.rm = TRUE), 2, 0.02)
  expect_near(mean(is.na(noise[second, ])), 0.4, 0.01)
})

test_that("normal draws are right in the tails, on both paths", {
  set.seed(2)
  draw <- function() hetpca_data(1000, 1000, 0)$x
  for (x in list(draw(), with_vector_path("plain", draw()))) {
    counts <- table(cut(x, c(-Inf, -4:4, Inf)))
    expect_gt(chisq.test(counts, p = diff(pnorm(c(-Inf, -4:4, Inf))))$p.value, 1e-3)
  }
})

test_that("shares are rounded by largest remainder", {
  groups <- hetpca_data(10, 3, 1, rep(1, 4), c(0.26, 0.37, 0.37, 0))$groups
  expect_equal(as.vector(table(groups)), c(2, 4, 4, 0))
})
