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
  expect_refused(hetpca(data.frame(name = letters, a = cos(1:26), b = sin(1:26)), 1), "row.names")
})

test_that("row numbers are caught in any container and order", {
  x <- survey(0)
  expect_refused(hetpca(cbind(X = 1:90, x), 2), "row numbers")
  expect_refused(hetpca(data.frame(X = c(46:90, 1:45), x), 2), "row numbers")
  expect_refused(hetpca(data.frame(V1 = 1:90, x), 2), "row numbers")
  expect_refused(missing_pca_curve(data.frame(X = 1:90, x), 0.1), "row numbers")
  expect_caution(hetpca(as.data.frame(unname(cbind(1:90, x))), 2), "`V1`.*number the samples")
})

test_that("with a rank, a column that counts up is fitted, with a note", {
  x <- cbind(1:10, sin(1:10), cos(1:10))
  expect_caution(fit <- hetpca(x, 1), "Column 1.*`supplementary`")
  expect_equal(fit$sdev[1], prcomp(x)$sdev[1])
  expect_silent(hetpca(cbind(dose = 1:10, x[, -1]), 1, family = c(dose = "gaussian")))
})

hint_for <- function(x) {
  gsub("\\s+", " ", conditionMessage(testthat::expect_error(hetpca(x, 1), class = "hetpca_error")))
}

# Reads the lines again, with the arguments that the hint spells out.
follow_hint <- function(lines) {
  hint <- hint_for(read.csv(text = lines))
  arguments <- regmatches(hint, gregexpr("(?<=`)[a-z.]+ = [^`]+", hint, perl = TRUE))[[1]]
  eval(str2lang(sprintf("read.csv(text = lines, %s)", toString(arguments))))
}

test_that("following a hint gives the clean table", {
  clean <- airquality[1:12, 1:4]
  lines <- function(x = clean, ...) capture.output(write.table(x, row.names = FALSE, ...))
  for (sep in c(";", "\t", "|", " ")) expect_equal(follow_hint(lines(sep = sep)), clean)
  expect_equal(follow_hint(lines(sep = ", ")), clean)
  gaps <- lines(sep = ",")
  gaps[6] <- sub("NA,NA", "n/a,-", gaps[6])
  expect_equal(follow_hint(gaps), clean)
  for (footer in c("Total,1900,140,800", "Source: New York,,,")) {
    expect_equal(follow_hint(c(lines(sep = ","), footer)), clean)
  }
  rownames(clean) <- NULL
  clean$Wind <- clean$Wind + 0.01
  for (sep in c(";", "\t")) expect_equal(follow_hint(lines(clean, sep = sep, dec = ",")), clean)
})

test_that("hints that would not help are not given", {
  x <- as.data.frame(survey(0)[1:20, 1:3])
  expect_no_match(hint_for(cbind(ids = paste0("A", 1:20, ";B", 1:20), x)), "sep|csv2")
  expect_no_match(hint_for(cbind(count = paste0(1:20, ",500"), x)), "dec =")
  totals <- cbind(name = c(letters[1:20], "Total"), rbind(x, colSums(x)))
  expect_match(hint_for(totals), "nrows = 20")
  expect_caution(hetpca(totals[-1], 1), "Row `21`.*sum")
  units <- saved(function(lines) append(lines, "-,-,mph,-", 1))
  expect_match(hint_for(units), "type.convert\\(x\\[-c\\(1\\), \\]")
  expect_match(hint_for(read.csv(text = c("a,b", "1,2", "3,5", "4,4"), header = FALSE)), "header =")
})
