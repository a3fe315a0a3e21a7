chosen_by <- function(x, ...) quietly(hetpca(x, ...))$details$chosen$settings

test_that("ordinary tables get prcomp()'s components, scaled only where units own one", {
  tables <- list(
    mtcars, na.omit(airquality[1:4]), USJudgeRatings, swiss, attitude, iris[1:4], USArrests,
    state.x77, EuStockMarkets
  )
  for (x in tables) {
    fit <- quietly(hetpca(x))
    plain <- prcomp(x, scale. = !isFALSE(fit$scale))$rotation[, seq_len(fit$rank)]
    expect_gt(min(colSums(fit$rotation * plain)^2), 0.999)
  }
  expect_equal(chosen_by(USArrests), list(scale. = TRUE))
  expect_length(chosen_by(iris[1:4]), 0)
  constant <- quietly(hetpca(cbind(USArrests, year = 1973)))
  expect_equal(constant$x, quietly(hetpca(USArrests))$x, tolerance = 1e-6)
  expect_false(quietly(hetpca(USArrests, scale. = FALSE))$scale)
  expect_false(quietly(hetpca(USArrests, 2))$scale)
})

test_that("wild cells, low gaps and noisy lines are acted on", {
  set.seed(1)
  drawn <- planted(300, 40, c(6, 4))
  fit <- quietly(hetpca(spoil(drawn$x, 0.02)$x))
  expect_true(fit$spec$robust)
  expect_gt(span(fit$rotation[, 1:2], drawn$axes), 0.95)
  expect_equal(chosen_by(intensities(30, 300)$x)$gaps, "low")
  expect_equal(chosen_by(planted(200, 100, c(3, 2), rep(c(1, 6), c(190, 10)))$x)$noise, "row")
  columns <- planted(400, 100, c(3, 2), column_sd = rep(c(1, 6), c(95, 5)))$x
  expect_equal(chosen_by(columns), list(noise = "column"))
  expect_length(chosen_by(hide(drawn$x, 0.2)), 0)
})

test_that("the message ends in the call that reproduces the fit, and update() keeps the choices", {
  set.seed(2)
  x <- spoil(planted(200, 8, c(5, 3))$x, 0.02)$x * rep(c(100, rep(1, 7)), each = 200)
  said <- conditionMessage(rlang::catch_cnd(hetpca(x), "hetpca_choices"))
  call <- str2lang(sub("(?s).*This fit is\\s+`(.*)`.*", "\\1", said, perl = TRUE))
  fit <- quietly(hetpca(x))
  expect_true(call$scale. && call$robust)
  expect_equal(quietly(eval(call))$x, fit$x)
  expect_equal(quietly(update(fit, rank. = 1))$spec, fit$spec)
  found <- quietly(hetpca_rank(x))
  expect_equal(found[c("rank", "settings")], list(rank = fit$rank, settings = chosen_by(x)))
})

test_that("codes, totals and square summaries stop the call, which says how to go on", {
  set.seed(3)
  x <- planted(60, 8, 4)$x + 10
  expect_refused(hetpca(replace(x, c(3, 70, 200), -999)), "-999.*code")
  expect_refused(hetpca(rbind(x, colSums(x))), "sum of the others")
  expect_refused(hetpca(cor(x)), "correlation")
  expect_refused(hetpca(as.matrix(dist(x))), "robust = FALSE")
  expect_s3_class(quietly(hetpca(cor(x), robust = FALSE)), "hetpca")
  wide <- matrix(rnbinom(6e4, 1, mu = rep(rlnorm(3000, 1), each = 20)), 20)
  for (columns in split(1:3000, 1:3)) {
    expect_s3_class(quietly(hetpca_rank(wide[, columns], max_rank = 1)), "hetpca_rank")
  }
  counts <- matrix(rpois(6000, rep(rlnorm(60), each = 100)), 100)
  expect_s3_class(quietly(hetpca(log1p(counts / rowSums(counts) * 100))), "hetpca")
})

test_that("exact sums and dummies make no component, and hide none", {
  set.seed(4)
  log_ratios <- function(x) x - rowMeans(x)
  dummies <- function() do.call(cbind, replicate(5, diag(4)[sample(4, 400, TRUE, 4:1), ], FALSE))
  ranks <- replicate(8, quietly(c(
    hetpca(log_ratios(matrix(rnorm(1200), 200)))$rank, hetpca(dummies())$rank
  )))
  expect_lte(max(rowSums(ranks > 0)), 2)
  ranks <- replicate(5, quietly(hetpca(log_ratios(planted(300, 12, c(4, 3))$x)))$rank)
  expect_equal(median(ranks), 2)
})

test_that("theta estimates the true amplitude, with gaps too", {
  set.seed(5)
  for (missing in c(0, 0.4)) {
    found <- replicate(8, hetpca(hetpca_data(100, 1000, 4, missing = missing)$x, 1)$theta)
    expect_equal(mean(found), 4, tolerance = 0.1)
  }
})

test_that("theta is no larger for noise under a fit that iterates", {
  set.seed(6)
  noise <- replicate(8, hetpca(matrix(rnorm(2e4), 100), 1, noise = "column")$theta)
  expect_lt(mean(noise), 0.7)
})
