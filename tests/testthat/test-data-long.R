test_that("numbers are positions, names are sorted, and levels keep their order", {
  expect_equal(as.matrix(hetpca_cells(c(3, 1), 2:1, c(5, 7))), cbind(c(7, NA, NA), c(NA, NA, 5)))
  cells <- hetpca_cells(c("b", "a", "b"), factor(c("y", "y", "x"), c("y", "x")), c(1, 2, NA))
  expect_equal(as.matrix(cells), cbind(y = c(a = 2, b = 1), x = NA))
  expect_equal(do.call(hetpca_cells, as.data.frame(cells)), cells)
  expect_output(print(cells), "2 cells in 2 rows by 2 columns. The other 50% are gaps")
  days <- hetpca_cells(1:2, as.Date(c("2020-02-01", "2020-01-01")), 1:2)
  expect_equal(colnames(days), c("2020-01-01", "2020-02-01"))
})

test_that("a long table is indexed as its matrix is", {
  set.seed(1)
  x <- survey()
  cells <- as_cells(x)
  expect_equal(as.matrix(cells[c("r9", "r2"), -3]), x[c("r9", "r2"), -3])
  expect_equal(as.matrix(cells[, 4:2]), x[, 4:2])
  expect_refused(cells[c(1, 1), ], "each once")
})

test_that("bad cells are errors that name the cause", {
  expect_refused(
    hetpca_cells(c("a", "b", "a"), c(2, 2, 2), 1:3), "Entries 1 and 3 are both row `a`, column 2"
  )
  expect_refused(hetpca_cells(1:3, 1:2, 1:3), "one entry per cell")
  expect_refused(hetpca_cells(c(1, NA), 1:2, 1:2), "`row` is missing in cell 2")
  expect_refused(hetpca_cells(1:2, 0:1, 1:2), "factor\\(column\\)")
  expect_refused(hetpca_cells(c(1, 4e8), 1:2, 1:2), "factor\\(row\\)")
  expect_refused(hetpca_cells(1:2, 1:2, c("1,5", "2,5")), "text")
})
