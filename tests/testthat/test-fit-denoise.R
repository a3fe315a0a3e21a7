# The squared error of `values`, over that of the best multiple for each group of rows.
excess_error <- function(values, signal, groups = 1) {
  best <- values
  for (rows in split(seq_len(nrow(values)), groups)) {
    best[rows, ] <- values[rows, ] * sum(values[rows, ] * signal[rows, ]) / sum(values[rows, ]^2)
  }
  (rmse(values, signal) / rmse(best, signal))^2
}

test_that("complete data get the closed form of optimal shrinkage", {
  set.seed(1)
  x <- planted(200, 400, c(4, 2))$x
  parts <- svd(x / 20, 2, 2)
  y <- parts$d[1:2]
  shrunk <- 20 * sqrt((y^2 - 1.5)^2 - 2) / y
  denoised <- hetpca_denoise(hetpca(x, 2, center = FALSE))
  expect_equal(svd(denoised, 0, 0)$d[1:2], shrunk, tolerance = 0.01)
  expect_equal(dimnames(denoised), dimnames(x))
})

test_that("training rows and new ones are each shrunk as far as is best", {
  set.seed(2)
  level <- rep(1:2, 40)
  for (case in list(list(0, 1, "equal"), list(0.3, 1, "equal"), list(0.2, c(0.7, 2), "row"))) {
    drawn <- planted(160, 500, 3.2, case[[2]])
    x <- hide(drawn$x, case[[1]])
    fit <- hetpca(x[1:80, ], 1, noise = case[[3]], center = FALSE)
    expect_lt(excess_error(hetpca_denoise(fit), drawn$signal[1:80, ], level), 1.05)
    expect_lt(excess_error(hetpca_denoise(fit, x[-(1:80), ]), drawn$signal[-(1:80), ], level), 1.05)
    expect_gt(excess_error(fitted(fit), drawn$signal[1:80, ], level), 1.2)
  }
})

test_that("components of noise are shrunk away, with few rows too", {
  set.seed(3)
  drawn <- planted(12, 1000, 12)
  error <- function(rank) rmse(hetpca_denoise(hetpca(drawn$x, rank, center = FALSE)), drawn$signal)
  expect_lt(error(4), 1.02 * error(1))
})

test_that("a row's weight sets its pull, and a row of weight 0 is a new one", {
  set.seed(4)
  drawn <- planted(150, 500, 3.5)
  weights <- rep(c(0, 1, 5), 50)
  fit <- hetpca(drawn$x, 1, weights = weights, center = FALSE)
  expect_lt(excess_error(hetpca_denoise(fit), drawn$signal, weights), 1.03)
  without <- hetpca(drawn$x[weights > 0, ], 1, weights = weights[weights > 0], center = FALSE)
  expect_equal(hetpca_denoise(fit), hetpca_denoise(without, drawn$x), tolerance = 1e-3)
})

test_that("training rows are known among new data, also by a fit that kept none", {
  x <- survey(n = 30, d = 40, sigma = 1)
  for (settings in list(list(), list(noise = "row"), list(robust = TRUE))) {
    fit <- function(...) quietly(do.call(hetpca, c(list(x, 2, ...), settings)))
    all <- hetpca_denoise(fit())
    expect_equal(hetpca_denoise(fit(keep_data = FALSE), x[5:3, ]), all[5:3, ], tolerance = 1e-5)
  }
  expect_equal(hetpca_denoise(fit(), x[4, ]), all[4, ], tolerance = 1e-5)
  expect_refused(hetpca_denoise(fit(keep_data = FALSE)), "keep_data = TRUE")
})

test_that("units, rotation, signs and threads change nothing", {
  x <- survey()
  fit <- hetpca(x, 2, scale. = TRUE)
  denoised <- hetpca_denoise(fit, threads = 1)
  expect_identical(hetpca_denoise(fit, threads = 2), denoised)
  units <- 10^(seq_len(12) * 10)[col(x)]
  expect_equal(hetpca_denoise(hetpca(x * units, 2, scale. = TRUE)) / units, denoised)
  expect_equal(hetpca_denoise(hetpca_rotate(fit, "promax")), denoised)
  expect_equal(hetpca_denoise(hetpca_rotate(fit), x[1:3, ]), denoised[1:3, ])
  fit$rotation <- -fit$rotation
  fit$x <- -fit$x
  expect_equal(hetpca_denoise(fit), denoised)
})

test_that("means and covariates' effects are kept whole, and data without noise are left alone", {
  set.seed(5)
  dose <- rnorm(60)
  x <- outer(dose, 1:8) + rnorm(480)
  fit <- quietly(hetpca(x, covariates = dose))
  expect_equal(fit$rank, 0)
  expect_equal(hetpca_denoise(fit), fitted(lm(x ~ dose)), ignore_attr = TRUE)
  moved <- hetpca_denoise(fit, x[1:2, ], covariates = dose[3:4])
  expect_equal(moved, hetpca_denoise(fit)[3:4, ])
  for (n in 30:49) {
    exact <- planted(n, 8, c(3, 2))$signal + 4
    expect_equal(expect_no_warning(hetpca_denoise(hetpca(exact, 2))), exact)
  }
})

test_that("wild cells, known errors and limits are heeded", {
  set.seed(6)
  drawn <- planted(150, 30, 5)
  error <- function(x, ...) rmse(hetpca_denoise(quietly(hetpca(x, 1, ...))), drawn$signal)
  wild <- spoil(drawn$x, 0.03)
  expect_lt(error(wild$x, robust = TRUE), 1.15 * error(drawn$x))
  expect_lt(error(wild$x, se = 20 * wild$wild), 1.15 * error(drawn$x))
  expect_lt(error(replace(drawn$x, drawn$x < -0.5, NA), limit = -0.5), 1.2 * error(drawn$x))
})

test_that("a frame keeps its levels and other columns, and what cannot be denoised is named", {
  x <- flowers()
  fit <- hetpca(x, 3)
  denoised <- hetpca_denoise(fit)
  expect_equal(lapply(denoised, attributes), lapply(x, attributes))
  expect_false(anyNA(denoised))
  expect_gt(mean(denoised$Species == iris$Species), 0.9)
  expect_gt(mean(denoised$size == flowers(0)$size), 0.8)

  fit <- hetpca(~ log(Ozone) + Wind + Temp, airquality, rank. = 1, scale. = TRUE)
  expect_caution(denoised <- hetpca_denoise(fit), "log\\(Ozone\\).* cannot be denoised")
  expect_equal(denoised[-(3:4)], airquality[-(3:4)])
  expect_lt(sd(denoised$Wind), sd(airquality$Wind))
  expect_refused(hetpca_denoise(hetpca(~ log(Wind) + log(Temp), airquality, rank. = 1)), "fitted")

  fit <- hetpca(survey(), 2)
  expect_caution(empty <- hetpca_denoise(fit, rbind(NA, survey()[1, ])), "columns' means")
  expect_equal(empty[1, ], fit$center)
})

test_that("sparse, long and Bioconductor tables give the matrix's answer", {
  skip_unless_installed("Matrix", "SummarizedExperiment")
  x <- pmax(survey(0) - 5, 0)
  denoised <- hetpca_denoise(hetpca(x, 2))
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expect_equal(hetpca_denoise(hetpca(sparse, 2)), denoised)
  held <- SummarizedExperiment::SummarizedExperiment(list(logcounts = Matrix::t(sparse)))
  expect_equal(SummarizedExperiment::assay(hetpca_denoise(hetpca(held, 2))), t(denoised))
  x <- unname(survey())
  seen <- !is.na(x)
  long <- hetpca_denoise(hetpca(hetpca_cells(row(x)[seen], col(x)[seen], x[seen]), 2))
  expect_s3_class(long, "hetpca_cells")
  expect_equal(as.matrix(long), hetpca_denoise(hetpca(x, 2)))
})

test_that("fits of the first format are denoised to near their projection", {
  for (saved in readRDS(test_path("fixtures", "fit-format-1.rds"))) {
    if (is.null(saved$fit)) next
    projected <- scale(fitted(saved$fit), saved$fit$center, FALSE)
    denoised <- data.matrix(quietly(hetpca_denoise(saved$fit)))[, colnames(projected)]
    denoised <- scale(denoised, saved$fit$center, FALSE)
    expect_lt(sum(denoised^2), sum(projected^2))
    expect_gt(cor(c(denoised), c(projected)), 0.9)
  }
})
