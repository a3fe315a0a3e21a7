fit <- hetpca(iris[1:4], 2, scale. = TRUE)

test_that("a style is a column's name, a vector or one value", {
  by_name <- drawn(autoplot(fit, iris, colour = "Species"), "GeomPoint")$colour
  expect_equal(as.integer(factor(by_name, unique(by_name))), as.integer(iris$Species))
  expect_equal(drawn(autoplot(fit, colour = iris$Species), "GeomPoint")$colour, by_name)
  fixed <- drawn(autoplot(fit, colour = "red", size = 3, alpha = 0.5), "GeomPoint")
  expect_equal(as.list(unique(fixed[c("colour", "size", "alpha")])), list("red", 3, 0.5),
    ignore_attr = TRUE
  )
  sized <- drawn(autoplot(fit, size = "Petal.Width"), "GeomPoint")$size
  expect_equal(rank(sized), rank(iris$Petal.Width))
  expect_lt(length(written(autoplot(fit, colour = as.Date("2020-01-01") + 1:150))), 30)
  expect_refused(autoplot(fit, colour = iris$Species[-1]), "150 rows")
})

test_that("a named vector is matched to the rows, and needs no kept data", {
  bare <- hetpca(survey(), 2, keep_data = FALSE)
  labels <- stats::setNames(rep(c("a", "b"), c(30, 60)), rownames(survey()))
  colours <- function(colour) drawn(autoplot(bare, colour = colour), "GeomPoint")$colour
  expect_equal(colours(rev(labels)), colours(unname(labels)))
  expect_equal(unique(colours("red")), "red")
  expect_refused(colours("v1"), "column of `data`")
})

test_that("hulls and ellipses outline each group", {
  setosa <- fit$x[1:50, ]
  outline <- function(...) {
    frames <- drawn(autoplot(fit, colour = iris$Species, ...), "GeomPolygon")
    expect_length(unique(frames$group), 3)
    as.matrix(frames[frames$group == 1, c("x", "y")])
  }
  expect_setequal(outline(frame = TRUE)[, "x"], setosa[chull(setosa), 1])
  ellipse <- outline(frame.type = "norm", frame.level = 0.8)
  expect_near(mahalanobis(ellipse, colMeans(setosa), cov(setosa)), 2 * qf(0.8, 2, 49), 1e-6)
  expect_silent(written(autoplot(fit, colour = c("a", rep("b", 149)), frame.type = "norm")))
})

test_that("bars are the scores' 90% intervals", {
  gappy <- hetpca(survey(), 2)
  found <- predict(gappy, se.fit = TRUE)
  bars <- drawn(autoplot(gappy, se = TRUE), "GeomLinerange")
  expect_equal(bars$ymax, unname(found$fit + qnorm(0.95) * found$se.fit)[, 2])
})

test_that("`scale` gives ggfortify's scores, and titles carry the reliability", {
  plain <- prcomp(iris[1:4], scale. = TRUE)
  expected <- plain$x[, 2] / (plain$sdev[2] * sqrt(150))
  expect_equal(abs(drawn(autoplot(fit, scale = 1), "GeomPoint")$y), abs(expected), tolerance = 1e-4)
  judged <- hetpca_reliability(fit)
  titles <- written(autoplot(fit, reliability = judged))
  expect_true("PC1 (72.96%)\nrecovery 1.00, reliable" %in% titles)
  expect_refused(autoplot(fit, reliability = judged[1, ]), "reliability")
})

test_that("arrows are the loadings on one scale, and each axis has its share of them", {
  tips <- drawn(autoplot(fit, "biplot"), "GeomSegment")
  expect_equal(sort(tips$yend / tips$xend), sort(unname(fit$rotation[, 2] / fit$rotation[, 1])))
  wide <- hetpca(survey(d = 200), 2)
  named <- drawn(autoplot(wide, loadings = TRUE), "GeomTextRepel")$label
  expect_length(named, 10)
  expect_true(all(apply(abs(wide$rotation), 2, \(x) names(sort(-x))[1:5]) %in% named))
  plain <- autoplot(fit, "biplot", loadings.label.repel = FALSE, loadings.label.colour = "red")
  expect_equal(drawn(plain, "GeomText")$colour, rep("red", 4))
  single <- hetpca(iris[1:4], 1)
  heights <- drawn(autoplot(single, "biplot"), "GeomSegment")$yend
  expect_equal(sort(heights / max(heights)), sort(c(single$rotation) / max(single$rotation)))
})

test_that("a container's sample table serves by name", {
  skip_if_not_installed("Biobase")
  set <- Biobase::ExpressionSet(t(survey()))
  set$site <- rep(c("north", "south"), 45)
  held <- hetpca(set, 2)
  colours <- function(colour) drawn(autoplot(held, colour = colour), "GeomPoint")$colour
  expect_equal(colours("site"), colours(set$site))
})
