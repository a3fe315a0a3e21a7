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

test_that("skewed, zero-inflated and count noise keep the level", {
  set.seed(8)
  noises <- list(
    rlnorm, function(n) rlnorm(n) * rbinom(n, 1, 0.5), function(n) rpois(n, 0.5),
    function(n) (rexp(n) - 1) * exp(rnorm(1500, sd = 0.5))
  )
  for (noise in noises) {
    expect_lte(sum(replicate(15, hetpca_rank(matrix(noise(15000), 1500))$rank > 0)), 3)
  }
})

test_that("looking ahead finds a high rank, with an entry for each component", {
  set.seed(9)
  for (missing in c(0, 0.3)) {
    found <- hetpca_rank(hide(planted(300, 80, seq(14, 4, length.out = 14))$x, missing))
    expect_equal(found$rank, 14)
    expect_equal(found$evidence$accepted, rep(c(TRUE, FALSE), c(14, 1)))
    expect_true(all((found$evidence$statistic > found$evidence$null_max)[1:14]))
  }
})

test_that("major components are those of Horn's rule", {
  for (x in list(mtcars, swiss, USJudgeRatings, state.x77)) {
    set.seed(10)
    shuffled <- rowMeans(replicate(200, eigen(cor(apply(x, 2, sample)))$values))
    above <- eigen(cor(x))$values - shuffled
    major <- hetpca_rank(x, scale. = TRUE)$major
    expect_true(major >= sum(cumprod(above > 0.05)) && major <= sum(cumprod(above > -0.05)))
  }
  expect_message(hetpca(mtcars, scale. = TRUE), "first 2 are major")
})

test_that("the default call picks nothing that the data cannot identify", {
  set.seed(11)
  tables <- list(
    scale(state.x77), iris[1:4], planted(6, 500, 30 / 1:5)$x, planted(12, 500, 60 / 1:11)$x
  )
  for (x in tables) {
    fit <- NULL
    expect_no_warning(fit <- suppressMessages(hetpca(x)))
    lines <- c(row = nrow(x) - 1, column = ncol(x))[intersect(fit$noise, c("row", "column"))]
    expect_true(all((lines - fit$rank)^2 >= lines + fit$rank))
    expect_lt(fit$rank, 0.7 * min(dim(x)))
  }
})

test_that("the test says when precision ends it", {
  set.seed(12)
  expect_message(hetpca_rank(planted(100, 30, c(1e8, 6))$x), "precision")
})
