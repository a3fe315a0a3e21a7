# Most rows have one of three patterns of gaps, as the forms of a survey do.
by_forms <- function(x) {
  form <- sample(4, nrow(x), TRUE, c(0.5, 0.25, 0.15, 0.1))
  x[form == 2, 1:3] <- NA
  x[form == 3, ncol(x)] <- NA
  x[form == 4, ] <- hide(x[form == 4, ], 0.2)
  x
}

# A file's rows are each solved, whatever their gaps.
expect_as_row_by_row <- function(x, ...) {
  expect_same_fit(quietly(hetpca(x, ...)), unheld(quietly(hetpca(as_file(x), ...))), 1e-4)
}

test_that("rows that share their gaps give the fit that they would one by one", {
  set.seed(1)
  x <- by_forms(planted(900, 14, c(5, 3))$x)
  expect_as_row_by_row(x, 2)
  expect_as_row_by_row(x, 2, center = FALSE)
  expect_as_row_by_row(x * 10^(col(x) %% 5), 2, noise = "column")
  expect_as_row_by_row(x, 2, weights = rexp(900), covariates = factor(sample(3, 900, TRUE)))
  order <- sample(900)
  expect_equal(hetpca(x[order, ], 2)$x, hetpca(x, 2)$x[order, ], tolerance = 1e-5)
  expect_identical(hetpca(x, 2, threads = 1)$x, hetpca(x, 2, threads = 2)$x)
})

test_that("they may have columns that repeat, or are constant in one pattern", {
  set.seed(2)
  x <- by_forms(planted(900, 14, c(5, 3))$x)
  x[, 5] <- x[, 6]
  x[is.na(x[, 1]), 7] <- 0
  expect_as_row_by_row(x, 2)
  expect_as_row_by_row(x, 2, center = FALSE)
  expect_as_row_by_row(x, 2, covariates = is.na(x[, 14]))
})

test_that("their gaps are filled exactly if there is no noise", {
  set.seed(3)
  signal <- planted(900, 14, c(5, 3))$signal
  fit <- quietly(hetpca(by_forms(signal), 2))
  expect_equal(unname(fitted(fit)), unname(signal), tolerance = 1e-4)
})

test_that("a few gaps at a high rank give the fit of the listed cells", {
  set.seed(4)
  for (shape in list(c(330, 70), c(70, 330))) {
    x <- hide(planted(shape[1], shape[2], 20:11)$x, 0.04)
    for (noise in c("equal", "row")) {
      listed <- unheld(hetpca(as_cells(x), 10, noise = noise))
      expect_same_fit(hetpca(x, 10, noise = noise), listed)
    }
  }
})

test_that("rows with unequal noise give the same fit in one pass a step or in two", {
  set.seed(5)
  x <- hide(planted(300, 30, c(9, 7))$x * rep(c(1, 3), 150), 0.2)
  skip_if_not_installed("HDF5Array")
  by_columns <- HDF5Array::writeHDF5Array(x, chunkdim = c(300, 1), with.dimnames = TRUE)
  for (given in list(list(noise = c("row", "column")), list(groups = rep(1:2, 150)))) {
    fit <- function(x) unheld(do.call(hetpca, c(list(x, 2), given)))
    held <- fit(by_columns)
    expect_same_fit(fit(as_file(x)), held)
    expect_same_fit(do.call(hetpca, c(list(x, 2), given)), held)
  }
})
