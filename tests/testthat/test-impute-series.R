test_that("one column's fill is the conditional mean of its autoregression", {
  set.seed(1)
  time <- cumsum(sample(1:3, 4000, TRUE, c(6, 2, 2)))
  x <- c(stats::filter(rnorm(max(time)), 0.8, "recursive"))[time]
  gaps <- c(1, 500:502, 4000)
  job <- list(
    x = cbind(replace(x, gaps, NA)), timeline = list(time = time + 0, series = rep(1L, 4000)),
    rank = 0, gaps = gaps - 1, key = 1
  )
  near <- setdiff(c(2, 499, 503, 3999), gaps)
  covariance <- function(a, b) 0.8^abs(outer(time[a], time[b], "-"))
  expected <- covariance(gaps, near) %*% solve(covariance(near, near), x[near])
  expect_near(c(run_core(cpp_fill_series, job, 1L)$values), c(expected), 0.1)
})

test_that("fills beat both a straight line and the row alone, in lost rows too", {
  set.seed(2)
  x <- hetpca_data(400, 15, 4:3, autocorrelation = c(signal = 0.95, noise = 0.7))$x
  for (gaps in list(runif(6000) < 0.2, row(x) %in% outer(1:12 * 30, 0:2, "+"))) {
    y <- replace(x, gaps, NA)
    error <- function(filled) rmse(filled[gaps], x[gaps])
    line <- apply(y, 2, function(values) approx(values, xout = 1:400, rule = 2)$y)
    filled <- quietly(hetpca_impute(hetpca(y, 2)))
    expect_lt(error(filled), 1.02 * error(line))
    expect_lt(error(filled), 0.9 * error(quietly(hetpca_impute(hetpca(y, 2, time = FALSE)))))
    expect_identical(filled[!gaps], x[!gaps])
    order <- sample(400)
    moved <- quietly(hetpca_impute(hetpca(1000 * y[order, ] + 5, 2, time = order)))
    expect_equal((moved - 5) / 1000, filled[order, ], tolerance = 1e-3)
  }
})

test_that("draws cover the lost values, and repeat by their seed", {
  set.seed(3)
  x <- hetpca_data(300, 10, 3, autocorrelation = 0.9)$x
  gaps <- runif(3000) < 0.15 | row(x) %in% 100:104
  fit <- quietly(hetpca(replace(x, gaps, NA), 1))
  drawn <- hetpca_impute(fit, draws = 30)
  values <- sapply(drawn, `[`, gaps)
  z <- (x[gaps] - rowMeans(values)) / apply(values, 1, sd)
  expect_near(mean(abs(z) < qt(0.95, 29)), 0.9, 0.05)
  expect_identical(hetpca_impute(fit, draws = 30, threads = 1), drawn)
})
