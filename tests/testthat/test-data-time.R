dated <- function(n = 120) {
  x <- withr::with_seed(1, hetpca_data(n, 8, 4, autocorrelation = 0.8)$x)
  data.frame(day = as.Date("2020-01-01") + seq_len(n), x)
}

test_that("time gives one answer, however it is held and whatever the rows' order", {
  x <- dated()
  reference <- quietly(hetpca(x))
  expect_equal(reference$time, x$day)
  expect_equal(reference$rank, 1)
  held <- list(
    x[-1], ts(x[-1]), x[withr::with_seed(2, sample(120)), ], transform(x, day = format(day)),
    transform(x, day = as.POSIXct(day)), transform(x, day = format(day, "%Y/%m/%dT12:00"))
  )
  fits <- c(lapply(held, function(table) quietly(hetpca(table))), list(
    quietly(hetpca(~., x, time = day)), hetpca(x, 1, time = "day"),
    hetpca(x[-1], 1, time = 1e9 + 3600 * seq_len(120))
  ))
  for (fit in fits) {
    expect_equal(fit$rotation, reference$rotation)
    expect_equal(fit$details$series, reference$details$series)
  }
  expect_equal(quietly(update(reference, rank. = 2))$time, x$day)
  expect_false(quietly(hetpca(ts(x[-1]), time = FALSE))$details$series$is_series)
})

test_that("dates that order nothing are only set aside", {
  x <- dated()
  x[-1] <- withr::with_seed(3, x[sample(120), -1])
  expect_null(quietly(hetpca(x))$time)
  expect_null(quietly(hetpca(transform(x, day = day[c(1:60, 1:60)])))$time)
})

test_that("a time that cannot be used names its fault", {
  x <- dated()
  expect_refused(hetpca(x, 1), "name their column in `time`")
  expect_refused(hetpca(x[-1], time = rep(1:60, 2)), "`time` repeats, in rows .*61")
  expect_refused(hetpca(x[-1], time = c(NA, 2:120)), "unknown for row")
  expect_refused(hetpca(x[-1], time = 1:3), "each of the 120 rows")
  expect_refused(hetpca(x[-1], time = format(x$day, "%d/%m/%Y")), "start with the year")
})
