fit <- hetpca(USArrests, 2, scale. = TRUE)
plain <- prcomp(USArrests, scale. = TRUE)
percent <- 100 * prop.table(plain$sdev^2)[1:2]

test_that("broom's tidiers give what they give for prcomp()", {
  skip_if_not_installed("broom")
  expect_equal(broom::tidy(fit, "pcs"), broom::tidy(plain, "pcs")[1:2, ], tolerance = 1e-4)
  for (matrix in c("scores", "loadings")) {
    expected <- broom::tidy(plain, matrix)
    expected <- expected[expected$PC <= 2, ]
    expect_equal(broom::tidy(fit, matrix)[1:2], expected[1:2])
    expect_equal(abs(broom::tidy(fit, matrix)$value), abs(expected$value))
  }
  expect_named(broom::augment(fit, USArrests), names(broom::augment(plain, USArrests))[1:7])
  expect_equal(100 * broom::glance(fit)$explained, sum(percent))
})

test_that("factoextra shows the right percentages", {
  skip_if_not_installed("factoextra")
  expect_equal(factoextra::get_eigenvalue(fit)$variance.percent[1:2], percent)
  expect_true("Dim1 (62%)" %in% written(suppressWarnings(factoextra::fviz_pca_biplot(fit))))
})

test_that("as_factoextra() gives the full PCA's cos2 and contributions, despite an empty column", {
  skip_if_not_installed("factoextra")
  handed <- as_factoextra(quietly(hetpca(cbind(USArrests, empty = NA), 2, scale. = TRUE)))
  for (get in c(factoextra::get_pca_ind, factoextra::get_pca_var)) {
    expect_near(get(handed)$cos2, get(plain)$cos2[, 1:2], 1e-3)
    expect_near(get(handed)$contrib, 100 * proportions(get(plain)$contrib[, 1:2], 2), 1e-3)
  }
  expect_equal(factoextra::get_eigenvalue(handed)[1:2, 2], percent, ignore_attr = TRUE)
  expect_true("Dim1 (62%)" %in% written(suppressWarnings(factoextra::fviz_pca_biplot(handed))))
})

test_that("ggfortify's habits hold, and its own method works too", {
  skip_if_not_installed("ggfortify")
  expect_true("PC1 (62.01%)" %in% written(autoplot(fit, data = USArrests, colour = "Rape")))
  theirs <- suppressWarnings(getS3method("autoplot", "prcomp")(fit))
  expect_true("PC2 (24.74%)" %in% written(theirs))
})

test_that("base graphics draw the fitted components, with gaps too", {
  withr::local_pdf(NULL)
  screeplot(fit)
  expect_equal(par("usr")[4], plain$sdev[1]^2)
  biplot(plain, pc.biplot = TRUE)
  expected <- diff(par("usr")[1:2])
  biplot(fit, pc.biplot = TRUE)
  expect_equal(diff(par("usr")[1:2]), expected, tolerance = 0.3)
  gappy <- suppressWarnings(hetpca(rbind(cbind(survey(), NA, 1), NA), 2))
  expect_silent(biplot(gappy))
})

test_that("a package that is absent is named", {
  expect_refused(check_installed("absent.package", "to test"), "absent.package")
})

test_that("augment() keeps a table's shape and repeated names", {
  counts <- table(mtcars$carb, mtcars$gear)
  expect_equal(augment(hetpca(counts, 1))[["4"]], as.vector(counts[, "4"]))
  x <- survey()
  dimnames(x) <- list(rep("u v", 90), rep("a", 12))
  found <- augment(hetpca(x, 1))
  expect_equal(c(found$.rownames[2], names(found)[3]), c("u v", "a"))
})
