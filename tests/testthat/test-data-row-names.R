ids <- c("s1", "s2", "s3")

test_that("vectors, matrices and data frames come back in the rows' order", {
  expect_equal(match_rows(c(s3 = 3, s1 = 1, s2 = 2), ids, "v"), c(s1 = 1, s2 = 2, s3 = 3))
  expect_equal(match_rows(cbind(c(s3 = 3, s1 = 1, s2 = 2)), ids, "v")[, 1], setNames(1:3, ids))
  sheet <- data.frame(age = 4:1, row.names = paste0("s", 4:1))
  attr(sheet$age, "label") <- "Age"
  expect_equal(match_rows(sheet, ids, "v")$age, structure(1:3, label = "Age"))
  expect_equal(match_rows(sheet, c("s2", "s2", "s1"), "v")$age, c(2, 2, 1), ignore_attr = TRUE)
  numbered <- data.frame(age = 3:1, row.names = 103:101)
  expect_equal(match_rows(numbered, c("101", "102", "103"), "v")$age, 1:3)
})

test_that("names that do not identify rows leave the order alone", {
  unchanged <- function(value, names) expect_identical(match_rows(value, names, "v"), value)
  sorted <- data.frame(a = 1:5)[c(3, 1, 2), , drop = FALSE]
  unchanged(sorted, ids)
  expect_equal(match_rows(sorted, c("2", "3", "1"), "v")$a, c(2, 3, 1))
  unchanged(data.frame(a = 1:5)[3:5, , drop = FALSE], ids)
  unchanged(c(b = 1, c = 2, a = 3), NULL)
  unchanged(c(b = 1, c = 2, a = 3), c("a", "", ""))
  unchanged(c(low = 1, high = 2)[c("low", "high", "low")], ids)
  unchanged(c(a = 1, a = 2, b = 3), c("a", "a", "b"))
  unchanged(as.data.frame(cbind(c(a = 1, a = 2, `b c` = 3))), c("a", "a", "b c"))
})

test_that("names that do not match are an error, and are shown as typed", {
  expect_refused(match_rows(c(s1 = 1, s2 = 2, `{x}` = 3), ids, "v"), "`v`.*`s3`.*`\\{x\\}`")
  expect_refused(match_rows(c(s1 = 1, s2 = 2, s3 = 3, s1 = 4), ids, "v"), "repeats `s1`")
})

test_that("a sorted sample sheet labels the right samples", {
  x <- survey(0)
  fit <- hetpca(x, 2)
  sheet <- data.frame(score = fit$x[, 1], high = fit$x[, 1] > 0)[order(x[, 3]), ]
  added <- augment(fit, data = sheet)
  expect_equal(added$.fittedPC1, added$score, ignore_attr = TRUE)
  expect_equal(added$.rownames, rownames(x))
  points <- drawn(autoplot(fit, data = sheet, colour = "high"), "GeomPoint")
  expect_equal(nrow(unique(data.frame(points$x > 0, points$colour))), 2)
  expect_refused(augment(fit, data = sheet[-1, ]), "lacks")
  expect_message(added <- augment(fit, tibble::as_tibble(sheet, rownames = "id")), "column `id`")
  expect_equal(added$.fittedPC1, added$score, ignore_attr = TRUE)
})

test_that("a sheet without names is not guessed to follow a fit's reordered rows", {
  set.seed(21)
  order <- sample(150)
  fit <- hetpca(iris[order, 1:4], 1)
  sheet <- data.frame(species = iris$Species)
  expect_refused(hetpca_associate(fit, sheet), "reordered")
  expect_gt(hetpca_associate(fit, sheet[rownames(fit$x), , drop = FALSE])$r_squared, 0.9)
  expect_equal(augment(fit, `rownames<-`(iris[order, ], NULL))$Species, iris$Species[order])
})
