draw_ranks <- function(draws, n, d, theta, rows = 1, columns = 1) {
  replicate(draws, {
    noise <- outer(rep_len(rows, n), rep_len(columns, d)) * rnorm(n * d)
    hetpca_rank(hide(hetpca_data(n, d, theta, sigma = 0)$x + noise, 0.3))$rank
  })
}

test_that("noise rarely gives a component, even with noisy rows or columns", {
  set.seed(1)
  few <- c(4, rep(1, 19))
  found <- c(
    draw_ranks(40, 200, 80, 0), draw_ranks(40, 200, 80, 0, rows = few),
    draw_ranks(40, 50, 600, 0, rows = few), draw_ranks(40, 200, 80, 0, columns = few)
  )
  expect_lt(mean(found > 0), 0.09)
})

test_that("a strong component does not hide a weak one", {
  set.seed(2)
  found <- draw_ranks(30, 200, 80, sqrt(c(400, 6, 3)), rows = c(3, rep(1, 19)))
  expect_gt(mean(found == 3), 0.85)
})

test_that("hetpca() returns the components that the test found", {
  set.seed(3)
  drawn <- hetpca_data(200, 80, c(3, 2), c(1, 6), c(0.97, 0.03), 0.2)
  fit <- NULL
  expect_match(capture_messages(fit <- hetpca(drawn$x)), "noise = \"row\"", all = FALSE)
  expect_equal(fit$rank, 2)
  expect_gt(overlap(fit$rotation, drawn$rotation), 0.8)
})

test_that("rank 0 is a result", {
  set.seed(4)
  x <- hide(matrix(rnorm(3000), 100), 0.1)
  fit <- NULL
  expect_message(fit <- hetpca(x), "rank is 0")
  expect_equal(dim(predict(fit, x)), c(100, 0))
  expect_equal(nrow(hetpca_reliability(fit)), 0)
  expect_output(print(summary(fit)), "no component")
})

test_that("the search says when it stops at its cap, and ignores the thread count", {
  found <- NULL
  expect_message(found <- hetpca_rank(survey(), max_rank = 1), "cap")
  expect_output(print(found), "Rank 1 or more")
  expect_identical(hetpca_rank(survey(), threads = 1), hetpca_rank(survey(), threads = 2))
})

test_that("sparse tables of independent 0s and 1s have no components, unless planted", {
  set.seed(7)
  draw <- function(rate) hide(matrix(rbinom(16000, 1, rate), 200), 0.1)
  expect_lte(sum(replicate(20, hetpca_rank(draw(0.02))$rank)), 3)
  block <- outer(1:200 <= 40, 1:80 <= 15)
  expect_equal(hetpca_rank(draw(0.02 + 0.5 * block))$rank, 1)
})
