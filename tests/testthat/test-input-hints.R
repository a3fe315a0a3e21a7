# Saves airquality as text, changes the lines, and reads them with read.csv().
saved <- function(change = identity, ..., row_names = FALSE, write = write.csv) {
  lines <- capture.output(write(airquality[1:40, 1:4], row.names = row_names, ...))
  read.csv(text = change(lines))
}

test_that("files that read cleanly give the same fit", {
  axes <- function(x) suppressWarnings(hetpca(x, 2))$rotation[1:4, ]
  expected <- axes(airquality[1:40, 1:4])
  expect_equal(axes(saved(na = "")), expected)
  expect_equal(axes(saved(function(lines) c(lines, ",,,", ",,,"))), expected)
  expect_equal(axes(saved(function(lines) paste0(lines, ",,"))), expected)
  expect_equal(axes(saved(function(lines) gsub(",", " , ", lines), na = "")), expected)
})

test_that("files that do not are refused with the column and the likely cause", {
  expect_refused(hetpca(saved(na = "n/a"), 2), "`Ozone`.*na.strings")
  expect_refused(hetpca(saved(function(lines) c("New York,,,", lines)), 2), "`New.York`.*skip")
  expect_refused(hetpca(saved(row_names = TRUE), 2), "`X`.*row.names")
  semicolons <- c("a;b;c", "1,5;2;3", "2,5;4;1", "3,5;1;2")
  expect_refused(hetpca(read.csv(text = semicolons), 1), "`a.b.c`.*read.csv2")
  expect_refused(hetpca(read.csv(text = semicolons, sep = ";"), 1), "`a`.*dec = ")
  expect_refused(hetpca(data.frame(name = letters, a = 1:26, b = sin(1:26)), 1), "row.names")
})

test_that("row numbers are caught in any container and order", {
  x <- survey(0)
  expect_refused(hetpca(cbind(X = 1:90, x), 2), "row numbers")
  expect_refused(hetpca(data.frame(X = c(46:90, 1:45), x), 2), "row numbers")
  expect_refused(hetpca(data.frame(V1 = 1:90, x), 2), "row numbers")
  expect_refused(missing_pca_curve(data.frame(X = 1:90, x), 0.1), "row numbers")
  expect_silent(hetpca(as.data.frame(unname(cbind(1:90, x))), 2))
})
