test_that("64-bit integers are read as their values", {
  skip_if_not_installed("bit64")
  big <- bit64::as.integer64
  expect_equal(hetpca_predict(big(5), big(2), big(1:2)), hetpca_predict(5, 2, 1:2))
  expect_equal(hetpca_predict(5, data.frame(big(2:3))), hetpca_predict(5, cbind(2:3)))
  expect_equal(hetpca(USArrests, big(2), center = big(1:4))$x, hetpca(USArrests, 2, center = 1:4)$x)
  expect_identical(plain_values(setNames(big(c(7, NA)), c("a", "b"))), c(a = 7, b = NA))
  ids <- c("9007199254740992", "9007199254740993", NA)
  expect_identical(plain_values(big(ids)), ids)
  counts <- transform(USArrests, Assault = big(Assault))
  form <- ~ I(Assault * 0.5) + Rape + Murder
  expect_equal(hetpca(form, counts, 1)$x, hetpca(form, USArrests, 1)$x)
})

test_that("missing codes are gaps in a formula, a subset and a group", {
  skip_if_not_installed("haven")
  gappy <- coded <- USArrests
  gappy$Murder[1:5] <- NA
  coded$Murder <- haven::labelled_spss(replace(gappy$Murder, 1:5, 999), na_range = c(990, 999))
  form <- ~ I(Murder / 10) + log(Rape) + UrbanPop
  expect_equal(hetpca(form, coded, 1)$x, hetpca(form, gappy, 1)$x)
  expect_equal(predict(hetpca(form, gappy, 1), coded), hetpca(form, gappy, 1)$x)
  expect_equal(nobs(hetpca(form, coded, 1, subset = Murder > 5)), sum(gappy$Murder[-1:-5] > 5))
  expect_equal(hetpca(~ log(coded$Murder) + coded$Rape, rank. = 1)$center[[1]],
    hetpca(cbind(log(gappy$Murder), gappy$Rape), 1)$center[[1]]
  )
  coded$site <- haven::labelled_spss(c(9, rep(1:2, length.out = 49)), c(a = 1), na_values = 9)
  expect_refused(hetpca(form, coded, 1, groups = "site"), "no label for row 1")
  expect_equal(nobs(hetpca(form, coded, 1, subset = haven::as_factor(site) == "a")), 25)
  expect_identical(plain_values(haven::labelled_spss(c("a", "x"), na_values = "x")), c("a", NA))
})

test_that("missing codes survive filling and saving", {
  skip_if_not_installed("haven")
  x <- USArrests
  x$UrbanPop <- haven::labelled_spss(replace(x$UrbanPop, 1:5, 999L), c(no = 999L), na_values = 999L)
  file <- withr::local_tempfile(fileext = ".sav")
  haven::write_sav(hetpca_impute(hetpca(x, 1)), file)
  read <- haven::read_sav(file, user_na = TRUE)$UrbanPop
  expect_identical(attr(read, "na_values"), 999)
  expect_lt(max(unclass(read)), 100)
})

test_that("a Bioconductor table is read as the data frame that it stands for", {
  skip_if_not_installed("S4Vectors")
  table <- S4Vectors::DataFrame(iris)
  expect_equal(hetpca(table, 2)$x, hetpca(iris, 2)$x)
  expect_equal(augment(hetpca(iris[1:4], 2), data = table)$Species, iris$Species)
  expect_identical(plain_values(S4Vectors::Rle(iris$Species)), iris$Species)
  air <- S4Vectors::DataFrame(airquality)
  air$Month <- S4Vectors::Rle(air$Month)
  expect_equal(hetpca(air, 2)$x, hetpca(airquality, 2)$x)
  expect_equal(hetpca(~ log(Month) + Wind, air, 1)$x, hetpca(~ log(Month) + Wind, airquality, 1)$x)
  filled <- hetpca_impute(hetpca(air, 2))
  expect_s4_class(filled, "DataFrame")
  expect_equal(filled$Ozone, hetpca_impute(hetpca(airquality, 2))$Ozone)
})

test_that("an unknown container is named", {
  registerS3method("dim", "hetpca_test_box", function(x) c(10L, 3L))
  expect_refused(hetpca(structure(list(), class = "hetpca_test_box"), 1), "hetpca_test_box")
})
