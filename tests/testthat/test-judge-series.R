red_noise <- function(n, d, phi) {
  apply(matrix(rnorm(n * d), n), 2, function(steps) c(stats::filter(steps, phi, "recursive")))
}
in_time <- function(n, d, theta, signal, noise = signal, ...) {
  hetpca_data(n, d, theta, ..., autocorrelation = c(signal = signal, noise = noise))
}
rank_of <- function(x, ...) quietly(hetpca_rank(x, max_rank = 4, ...))$rank
is_series <- function(x, ...) quietly(hetpca(x, ...))$details$series$is_series

test_that("unrelated series seldom give a component", {
  set.seed(1)
  mixed <- function() cbind(red_noise(150, 4, 1) / 5, red_noise(150, 12, 0))
  kinds <- list(
    \() red_noise(150, 20, 0.5), \() red_noise(150, 20, 1), \() red_noise(150, 20, c(1.2, -0.8)),
    \() hide(red_noise(150, 20, 0.9), 0.2), \() red_noise(50, 600, 0.9), mixed
  )
  found <- sapply(kinds, function(make) replicate(12, rank_of(make())))
  expect_lt(mean(found > 0), 0.13)
  expect_gt(rank_of(red_noise(150, 20, 0.9), time = FALSE), 3)
})

test_that("nor do they in panels, at uneven steps, with wild rows or as counts", {
  set.seed(2)
  found <- replicate(10, {
    x <- red_noise(240, 15, 0.8)
    kept <- sort(sample(240, 150))
    c(
      rank_of(x[kept, ], time = kept),
      rank_of(x + matrix(rnorm(90), 6)[gl(6, 40), ], time = rep(1:40, 6), subjects = gl(6, 40)),
      rank_of(x + (1:240 %in% c(50, 130)) * rnorm(3600, sd = 8), robust = FALSE),
      rank_of(matrix(rpois(3600, exp(2 + x / 4)), 240), family = "count")
    )
  })
  expect_lt(mean(found > 0), 0.15)
})

test_that("planted components stay, on the axes of PCA", {
  set.seed(3)
  ranks <- replicate(
    8, c(rank_of(in_time(300, 30, 4:3, 0.9, 0.7)$x), rank_of(in_time(300, 30, 4:3, 0.95, 0)$x))
  )
  expect_gt(mean(ranks == 2), 0.8)
  x <- in_time(300, 30, 4:3, 0.9, 0.7)$x
  expect_equal(abs(hetpca(x, 2, time = TRUE)$rotation), abs(prcomp(x, rank. = 2)$rotation))
})

test_that("independent rows, sorted tables and designs are no series", {
  set.seed(4)
  tall <- planted(300, 20, 5)$x
  classes <- planted(600, 12, 3)$x + matrix(rnorm(144, sd = 2), 12)[gl(12, 50), ]
  design <- cbind(expand.grid(a = 1:5, b = 1:6, c = 1:7), planted(210, 6, 4)$x)
  for (x in list(iris[1:4], tall[order(tall %*% svd(tall)$v[, 1]), ], classes, design)) {
    expect_false(is_series(x))
  }
  alarms <- replicate(100, {
    x <- hide(planted(sample(10:200, 1), sample(3:30, 1), 3)$x, 0.1)
    cpp_persistence(x, timeline(list(x = x)), FALSE)$is_series
  })
  expect_lte(mean(alarms), 0.03)
})

test_that("a series is worth the rows that Bartlett's formula gives", {
  set.seed(5)
  fit <- hetpca(red_noise(4000, 20, 0.8), 1, time = TRUE)
  expect_equal(fit$details$series$effective_rows, 4000 * (1 - 0.64) / (1 + 0.64), tolerance = 0.1)
  expect_output(print(fit), "a series, worth about [89]\\d0 independent")
  expect_false(grepl("series", capture_output(print(hetpca(red_noise(400, 20, 0.8), 1)))))
})

test_that("intervals cover, and say why they are wide", {
  set.seed(6)
  found <- replicate(20, {
    made <- in_time(400, 20, 2.5, 0.85)
    fit <- hetpca(made$x, 1)
    cosine <- sum(fit$rotation * made$rotation)
    judged <- quietly(hetpca_reliability(fit, 30))
    loadings <- quietly(hetpca_loadings(fit, replicates = 30))
    truth <- sign(cosine) * made$rotation
    c(judged$recovery - cosine^2, mean(loadings$lower <= truth & truth <= loadings$upper))
  })
  expect_lt(abs(mean(found[1, ])), 0.05)
  expect_gt(mean(found[2, ]), 0.82)
  expect_message(hetpca_reliability(hetpca(in_time(200, 10, 3, 0.8)$x, 1)), "rows are a series")
})

test_that("stations that open, close or take turns add no component", {
  set.seed(11)
  designs <- list(
    \(x) row(x) < sample(300, 40)[col(x)], \(x) col(x) > 6 & (col(x) <= 23) == (row(x) <= 200),
    \(x) abs(col(x) - (7.5 + 8.4 * (row(x) %% 4))) > 7.5
  )
  ranks <- sapply(rep(designs, 3), function(is_lost) {
    x <- in_time(400, 40, c(15, 10), 0.7)$x
    rank_of(replace(x, is_lost(x), NA), time = TRUE)
  })
  expect_gte(sum(ranks == 2), 8)
})

test_that("walks are never reliable, and point to differences", {
  set.seed(7)
  judged <- quietly(hetpca_reliability(hetpca(red_noise(120, 12, 1), 2)))
  expect_false(any(judged$verdict == "reliable"))
  expect_match(capture_messages(hetpca(red_noise(120, 12, 1))), "diff\\(x\\)", all = FALSE)
})

test_that("an unrelated index is seldom associated, and a related one is", {
  set.seed(8)
  p_value <- function(x, index, ...) {
    quietly(hetpca_associate(hetpca(x, 1, ...), data.frame(index = c(index))))$p_value
  }
  unrelated <- replicate(30, c(
    p_value(in_time(300, 12, 4, 0.9, 0.5)$x, red_noise(300, 1, 0.9)),
    p_value(in_time(300, 12, 4, 0.9, 0.5)$x, red_noise(300, 1, 0.9), keep_data = FALSE),
    p_value(in_time(300, 12, 2, 0.9, 0)$x, red_noise(300, 1, 0.9)),
    p_value(red_noise(200, 12, 1), red_noise(200, 1, 1))
  ))
  expect_lt(mean(unrelated < 0.05), 0.12)
  made <- in_time(300, 12, 4, 0.9, 0.5)
  expect_lt(p_value(made$x, made$scores + rnorm(300)), 0.01)
})

test_that("weights for frequencies find a quick signal under slow noise", {
  set.seed(9)
  made <- in_time(300, 40, 1, 0, 0.9)
  expect_lt(overlap(hetpca(made$x, 1)$rotation, made$rotation), 0.4)
  for (x in list(made$x, hide(made$x, 0.2))) {
    fit <- hetpca(x, 1, noise = "time")
    expect_gt(overlap(fit$rotation, made$rotation), 0.95)
    expect_identical(hetpca(x, 1, noise = "time", threads = 1), fit)
    expect_equal(predict(fit, x), fit$x, tolerance = 1e-6)
  }
  chosen <- quietly(hetpca(made$x))
  expect_equal(chosen$noise, "time")
  expect_equal(quietly(hetpca_reliability(chosen))$verdict[1], "reliable")
  expect_false(any(hetpca_check(chosen)$found))
  expect_refused(hetpca(made$x, 1, noise = "time", robust = TRUE), "cannot be used with `robust")
})

test_that("the scores are drawn against time, and a series is not told to be transposed", {
  set.seed(10)
  days <- as.Date("2020-01-01") + 1:600
  x <- red_noise(600, 1, 0.98)[, rep(1, 6)] + red_noise(600, 6, 0.5) / 3
  fit <- hetpca(x, 2, time = days)
  line <- drawn(autoplot(fit, "series", components = 2), "GeomLine")
  expect_equal(line[c("x", "y")], data.frame(x = as.double(days), y = unname(fit$x[, 2])))
  expect_false(any(grepl("t(x)", hetpca_check(hetpca(x, 2))$advice, fixed = TRUE)))
})
