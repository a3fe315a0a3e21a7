# The ways that gaps really fall. Each gives the cells to hide.
gap_patterns <- list(
  uneven_columns = function(x) runif(length(x)) < rbeta(ncol(x), 0.8, 0.6)[col(x)],
  uneven_rows = function(x) runif(length(x)) < rbeta(nrow(x), 0.8, 0.9)[row(x)],
  blocks = function(x) col(x) %% 4 == 1 + row(x) %% 3 | col(x) %% 4 == 1 + (row(x) + 1) %% 3,
  drop_out = function(x) col(x) > sample(4:ncol(x), nrow(x), TRUE)[row(x)]
)

test_that("however gaps fall, filled values stay near the data and beat the columns' means", {
  set.seed(1)
  for (shape in list(c(12, 300), c(200, 24))) {
    for (pattern in gap_patterns) {
      full <- planted(shape[1], shape[2], sqrt(shape[2]) * c(2, 1.2))$x + 25
      x <- replace(full, pattern(full), NA)
      kept <- colSums(!is.na(x)) >= 2
      x <- x[, kept]
      means <- colMeans(x, na.rm = TRUE)[col(x)]
      for (noise in noise_settings[c(1, 3, 4, 6)]) {
        filled <- quietly(hetpca_impute(hetpca(x, 3, noise = noise)))
        expect_lt(max(abs(filled - 25)), 1.5 * max(abs(full - 25)))
        gaps <- is.na(x)
        expect_lt(rmse(filled[gaps], full[, kept][gaps]), rmse(means[gaps], full[, kept][gaps]))
      }
    }
  }
})

test_that("columns with a few values do not take over, in any mix of units", {
  set.seed(2)
  drawn <- planted(100, 200, c(20, 14, 10))
  x <- drawn$x
  for (j in 1:30) x[-sample(100, 4), j] <- NA
  for (noise in noise_settings[c(1, 3, 4, 6)]) {
    expect_gt(span(hetpca(x, 3, noise = noise)$rotation[-(1:30), ], drawn$axes[-(1:30), ]), 0.97)
    units <- 10^sample(-3:3, 200, TRUE)[col(x)]
    filled <- quietly(hetpca_impute(hetpca(x * units, 3, noise = noise))) / units
    expect_lt(max(abs(filled)), 1.5 * max(abs(drawn$x)))
  }
})

test_that("with noise by column, one column's units leave the others' fills alone", {
  set.seed(3)
  x <- hide(planted(200, 12, c(6, 4))$x, 0.2)
  fill <- function(x) hetpca_impute(hetpca(x, 2, noise = "column"))
  units <- c(1e4, 1e-4, rep(1, 10))[col(x)]
  expect_lt(rmse(fill(x * units) / units, fill(x)), 0.05)
})

test_that("planned gaps do not leave the fit, the refits or the rank test at a local maximum", {
  set.seed(4)
  designs <- list(
    forms = function(x) col(x) > 6 & (col(x) <= 23) == (row(x) <= 300),
    chain = function(x) abs(col(x) - (7.5 + 8.4 * (row(x) %% 4))) > 7.5,
    window = function(x) abs(col(x) - sample(-3:44, nrow(x), TRUE)[row(x)]) > 7
  )
  for (design in designs) {
    found <- replicate(6, simplify = FALSE, {
      drawn <- planted(600, 40, c(20, 15, 10))
      fit <- quietly(hetpca(replace(drawn$x, design(drawn$x), NA), 3))
      list(fit = fit, recovery = span(fit$rotation, drawn$axes))
    })
    expect_gt(min(vapply(found, `[[`, 1, "recovery")), 0.95)
    expect_gt(hetpca_reliability(found[[1]]$fit, 6)$subspace[3], 0.95)
    expect_equal(quietly(hetpca_rank(found[[1]]$fit$data))$rank, 3)
  }
})

test_that("no row's noise collapses at high rank", {
  set.seed(5)
  x <- planted(12, 1500, 30 / sqrt(1:9))$x
  sigma <- hetpca(x, 8, noise = c("row", "column"))$row_sigma
  expect_gt(min(sigma) / max(sigma), 0.3)
})

test_that("one gap leaves nearly prcomp()'s answer, for components of noise too", {
  set.seed(6)
  x <- planted(150, 12, c(6, 4))$x
  fit <- hetpca(replace(x, 1, NA), 7)
  plain <- prcomp(x)
  expect_near(abs(colSums(fit$rotation * plain$rotation[, 1:7])), 1, 0.02)
  expect_equal(fit$sdev, plain$sdev, tolerance = 0.005)
})

test_that("a huge component does not switch the others off", {
  set.seed(7)
  drawn <- planted(200, 40, c(3000, 6, 4))
  expect_gt(span(hetpca(hide(drawn$x, 0.3), 3)$rotation, drawn$axes), 0.97)
})

test_that("a few very precise rows show a component that the plain mean's error would hide", {
  set.seed(1)
  recovery <- replicate(5, {
    drawn <- hetpca_data(120, 100, 0.1, c(3, 0.01), c(0.9, 0.1))
    sum(hetpca(drawn$x, 1, drawn$groups)$rotation * drawn$rotation)^2
  })
  # The formula gives 0.91.
  expect_gt(mean(recovery), 0.75)
})
