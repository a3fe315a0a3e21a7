test_that("the call without a rank takes counts of uneven depth for what they are", {
  set.seed(1)
  for (made in list(sequenced(100, 40), sequenced(12, 300, total = 1e7), sequenced(300, 9))) {
    expect_message(fit <- hetpca(made$x), "counts of uneven depth")
    expect_equal(fit$rank, 1)
    expect_gt(abs(cor(fit$x, made$scores)), 0.85)
  }
  expect_equal(update(fit, rank. = 1)$x, fit$x)
  expect_identical(quietly(hetpca_rank(made$x))$settings, list(family = "count"))
  expect_true(is.na(quietly(hetpca(rbind(0, made$x)))$x[1]))
  expect_true(all(quietly(hetpca(made$x, family = "gaussian"))$family == "gaussian"))
  expect_refused(hetpca(rbind(made$x, colSums(made$x))), "sum of the others")
})

test_that("other whole numbers are left alone", {
  skip_unless_installed("MASS", "mlbench")
  set.seed(2)
  level <- rnorm(100)
  tables <- list(
    genotypes = matrix(rbinom(3000, 2, plogis(level)), 100),
    ratings = matrix(rbinom(2000, 10, plogis(2 * level)), 100),
    marks = matrix(rbinom(2000, 100, plogis(2 * level + rnorm(2000))), 100),
    percentages = round(100 * proportions(sequenced(100, 12)$x, 1)),
    lengths = round(outer(rlnorm(100, 0, 0.4), 20 * 1:10) * rlnorm(1000, 0, 0.03)),
    computers = MASS::cpus[2:9],
    shapes = get(utils::data("Vehicle", package = "mlbench", envir = environment()))[1:200, 1:18]
  )
  for (x in tables) expect_false("count" %in% quietly(hetpca(x, robust = FALSE))$family)
})

test_that("a component that follows depth is named, however the counts were transformed", {
  set.seed(3)
  x <- sequenced(120, 100, total = 300, effect = 0.2)$x
  deep <- sequenced(30, 100, total = 1e6, effect = 0.2)$x
  logs <- log1p(x)
  tables <- list(x, logs, logs - rowMeans(logs), log1p(1e4 * proportions(x, 1)), log2(deep + 1))
  for (table in tables) {
    found <- quietly(hetpca_check(hetpca(table, 2)))
    expect_match(found$detail[found$check == "depth"], "follows the rows' depth")
  }
  even <- log1p(thinned(x, 100 / pmax(rowSums(x), 100))[rowSums(x) > 100, ])
  halves <- matrix(rbinom(4000, 8, plogis(rnorm(100))), 100) / 2 + 0.25
  for (table in list(even, halves)) expect_silent(hetpca(table, 1))
})
