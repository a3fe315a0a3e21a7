expect_same_axes <- function(x, reference, within = 1e-6) {
  axes <- hetpca(reference, 2)$rotation
  expect_near(hetpca(x, 2)$rotation[seq_len(nrow(axes)), ], axes, within)
}

test_that("containers, storage, names, units and offsets give the same result", {
  skip_unless_installed("data.table", "haven", "Matrix")
  for (x in list(survey(), survey(0))) {
    frame <- as.data.frame(x)
    labelled <- replace(frame, 2, list(haven::labelled(frame$v2, c(low = 1))))
    coded <- haven::labelled_spss(replace(frame$v1, is.na(frame$v1), -9), na_values = -9)
    forms <- list(
      frame, tibble::as_tibble(x), data.table::as.data.table(x), labelled,
      replace(frame, 1, list(coded)), data.frame(spectrum = I(x)), Matrix::Matrix(x), unname(x),
      `colnames<-`(x, rep("same", 12)), replace(x, is.na(x), NaN), x * 1e150, x * 1e-150,
      `storage.mode<-`(round(x * 1e4), "integer")
    )
    for (form in forms) expect_same_axes(form, x)
    expect_same_axes(x + 1e9, x, 1e-4)
    # Twice the rows halve the weight of the prior.
    expect_same_axes(rbind(x, x), x, 5e-3)
    expect_same_axes(x > 5, (x > 5) + 0)
    expect_same_axes(Matrix::Matrix(x * (x > 5), sparse = TRUE), x * (x > 5))
  }
})

test_that("columns that are not numbers are named, as typed", {
  frame <- as.data.frame(survey())
  for (column in list(rownames(frame), factor(1:90), Sys.Date() + 1:90)) {
    frame[["{stop()} %s"]] <- column
    expect_refused(hetpca(frame, 2), "`\\{stop\\(\\)\\} %s`")
  }
  expect_refused(hetpca(1:10, 1), "matrix or a data frame")
})

test_that("infinite values are counted and located", {
  expect_refused(
    hetpca(replace(survey(), c(93, 200), -Inf), 2),
    "2 infinite values.*row 3, column 2.*log\\(0\\)"
  )
})

test_that("empty rows and columns keep their places, with a warning", {
  x <- survey()
  clean <- hetpca(x, 2)
  fit <- NULL
  expect_caution(fit <- hetpca(rbind(lost = NA, x), 2), "`lost`")
  expect_equal(fit$x, rbind(lost = NA, clean$x))
  expect_caution(fit <- hetpca(cbind(x, once = c(1, rep(NA, 89))), 2), "`once`")
  expect_equal(fit$rotation, rbind(clean$rotation, once = NA))
})

test_that("a constant column has no loading, and is named if the others are scaled", {
  x <- cbind(survey(), flat = 0.1)
  expect_equal(hetpca(x, 2)$rotation, rbind(hetpca(survey(), 2)$rotation, flat = 0))
  expect_message(fit <- hetpca(x, 2, scale. = TRUE), "`flat` is constant")
  expect_equal(fit$x, hetpca(survey(), 2, scale. = TRUE)$x)
  expect_equal(unname(fitted(fit)[, "flat"]), x[, "flat"], ignore_attr = TRUE)
})

test_that("shapes with nothing to fit are refused", {
  x <- survey(0)
  expect_refused(hetpca(x[0, ], 1), "0 rows")
  expect_refused(hetpca(x[1, , drop = FALSE], 1), "1 row")
  expect_refused(hetpca(x[, 1, drop = FALSE], 1), "1 column")
  expect_refused(hetpca(x * NA, 1), "nothing to fit")
})

test_that("noiseless data fit, and warn of a rank above theirs", {
  set.seed(1)
  exact <- hetpca_data(80, 15, c(3, 2), sigma = 0)
  for (x in list(exact$x, hide(exact$x, 0.2))) {
    expect_near(overlap(hetpca(x, 2)$rotation, exact$rotation), 1, 1e-8)
    expect_caution(hetpca(x, 4), "rank 2")
  }
})

test_that("patterns that identify nothing warn", {
  x <- survey(0)
  x[(row(x) <= 45) == (col(x) <= 6)] <- NA
  expect_match(capture_warnings(hetpca(x, 2)), "2 blocks", all = FALSE)
  expect_match(capture_warnings(hetpca(survey(0.88), 2)), "too few values", all = FALSE)
})

test_that("the largest rank, and very wide data, fit", {
  for (x in list(survey(0.05), t(survey(0.05)))) {
    expect_equal(unname(crossprod(suppressWarnings(hetpca(x, 11))$rotation)), diag(11))
  }
  skip_on_cran()
  set.seed(2)
  wide <- hetpca_data(100, 78000, c(120, 80), missing = 0.2)
  expect_gt(overlap(hetpca(wide$x, 2)$rotation, wide$rotation), 0.85)
})

test_that("a group of one row, or of none, does no harm", {
  x <- survey()
  groups <- factor(c("alone", rep("rest", 89)), c("alone", "unused", "rest"))
  expect_gt(overlap(hetpca(x, 2, groups)$rotation, hetpca(x, 2)$rotation), 0.999)
})

test_that("respondents who give one answer throughout do not take over", {
  answers <- pmin(pmax(round(survey(n = 200, d = 20, sigma = 0.7)), 3), 7)
  fit <- hetpca(rbind(answers, matrix(5, 20, 20)), 2, noise = "row")
  expect_gt(overlap(fit$rotation, hetpca(answers, 2)$rotation), 0.98)
  expect_gt(min(fit$row_sigma), 0.3)
})

test_that("how much a row is missing does not become a component", {
  set.seed(3)
  rate <- rep(c(0.05, 0.85), 150)
  drawn <- hetpca_data(300, 60, c(5, 3))
  fit <- hetpca(hide(drawn$x + 50, rate), 3)
  expect_lt(max(abs(cor(fit$x, rate))), 0.25)
  expect_gt(overlap(fit$rotation, drawn$rotation), 0.9)
})

test_that("a column whose units swamp the others is named", {
  x <- survey()
  x[, 3] <- 1e8 * x[, 3]
  for (rank in c(1, 3)) expect_match(capture_warnings(hetpca(x, rank))[1], "`v3`.*scale. = TRUE")
  expect_silent(hetpca(x, 2, scale. = TRUE))
})
