test_that("a series is filled at its gaps alone", {
  skip_if_not_installed("zoo")
  x <- unname(survey())
  series <- zoo::zoo(x, as.Date("2020-01-01") + 1:90)
  filled <- quietly(hetpca_impute(hetpca(series, 2)))
  expect_identical(zoo::index(filled), zoo::index(series))
  expect_equal(zoo::coredata(filled), quietly(hetpca_impute(hetpca(x, 2))), ignore_attr = TRUE)
})

test_that("filling leaves the user's object as it was", {
  skip_unless_installed("Biobase", "data.table")
  x <- survey()
  set <- Biobase::ExpressionSet(Biobase::assayDataNew("environment", exprs = t(x)))
  expect_false(anyNA(Biobase::exprs(quietly(hetpca_impute(hetpca(set, 2))))))
  expect_equal(Biobase::exprs(set), t(x))
  table <- data.table::data.table(x)
  fit <- hetpca(table, 2)
  data.table::set(table, 1:90, "v1", 0)
  expect_equal(update(fit, rank. = 1)$x, hetpca(x, 1)$x, ignore_attr = TRUE)
})

test_that("a fill never lands in an SPSS missing range", {
  skip_if_not_installed("haven")
  x <- as.data.frame(survey())
  x$v1 <- haven::labelled_spss(replace(x$v1, abs(x$v1 - 5) < 0.2, NA), na_range = c(4.8, 5.2))
  expect_false(any(is.na(quietly(hetpca_impute(hetpca(x, 2)))$v1)))
})

test_that("a formula may have thousands of columns, and update() keeps a rotation", {
  set.seed(1)
  x <- as.data.frame(planted(20, 3000, c(30, 20))$x)
  expect_equal(hetpca(~., x, rank. = 2)$x, hetpca(x, 2)$x)
  rotated <- hetpca_rotate(hetpca(survey(), 2))
  expect_equal(update(rotated, max_iter = 500)$rotation, rotated$rotation)
})

test_that("objects that need converting say how", {
  for (class in c("genind", "phyloseq")) {
    expect_refused(hetpca(structure(list(), class = class)), "as\\(|tab\\(|otu_table\\(")
  }
})

test_that("an empty factor that stands for a column of numbers is filled with numbers", {
  x <- as.data.frame(survey(0))
  fit <- hetpca(x, 2)
  expect_identical(
    hetpca_impute(fit, transform(x[1:3, ], v2 = factor(NA))),
    hetpca_impute(fit, transform(x[1:3, ], v2 = NA_real_))
  )
})

test_that("a table without gaps comes back as a copy", {
  skip_if_not_installed("data.table")
  mine <- data.table::as.data.table(iris[1:4])
  data.table::set(hetpca_impute(hetpca(iris[1:4], 1), mine), 1L, 1L, 99)
  expect_equal(mine[[1]][1], 5.1)
})

test_that("an empty column of numbered ratings is filled with numbers", {
  set.seed(21)
  x <- data.frame(apply(items(100, 5, c(-1, 1))$x, 2, as.integer))
  fit <- hetpca(x, 1, family = "ordinal")
  for (empty in list(NA, factor(NA), NA_character_)) {
    expect_type(hetpca_impute(fit, replace(x[1:3, ], 1, list(empty)))[[1]], "integer")
  }
})
