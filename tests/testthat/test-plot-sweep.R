test_that("one varying input gives a curve with its threshold", {
  plot <- autoplot(hetpca_predict(seq(0.5, 10, by = 0.5), 1, 1.5))
  line <- drawn(plot, "GeomLine")
  expect_equal(line$y, hetpca_predict(line$x, 1, 1.5)$recovery)
  expect_near(drawn(plot, "GeomVline")$xintercept, 1.5^4, 1e-3)
  expect_true("Samples per variable" %in% written(plot))
})

test_that("inputs that move together count as one", {
  share <- 0:10 / 10
  plot <- autoplot(hetpca_predict(10, 1, c(1.8, 0.2), cbind(1 - share, share)))
  expect_true("Share of samples in group 2" %in% written(plot))
})

test_that("a full grid gives a heat map with the phase boundary, or a few curves", {
  grid <- expand.grid(ratio = 1:30 / 3, sigma = 5:25 / 10)
  found <- hetpca_predict(grid$ratio, 1, cbind(grid$sigma))
  expect_equal(nrow(drawn(autoplot(found), "GeomRaster")), nrow(grid))
  boundary <- drawn(autoplot(found), "GeomContour")
  expect_near(boundary$y, boundary$x^0.25, 0.02)
  expect_length(unique(drawn(autoplot(found[grid$sigma < 0.75, ]), "GeomLine")$group), 3)
  expect_equal(range(drawn(autoplot(found, along = "sigma_1"), "GeomRaster")$x), c(0.5, 2.5))
  expect_refused(autoplot(found, along = "size"), "along")
  expect_refused(autoplot(found, colour = "red"), "colour = ")
})

test_that("the roots are marked", {
  found <- hetpca_predict(5, 2, c(1, 2), c(0.2, 0.8))
  plot <- autoplot(found, type = "roots")
  expect_setequal(drawn(plot, "GeomVline")$xintercept, c(1, 4))
  expect_equal(drawn(plot, "GeomText")$x, c(12.033, 23.466), tolerance = 1e-4)
})

test_that("simulations show their means and quartiles, beside the law and its rivals", {
  found <- missing_pca_sim(c(40, 60, 80), 20, 4, 0.3)
  plot <- autoplot(found, along = "ratio")
  expect_equal(drawn(plot, "GeomPoint")[c("x", "y")], data.frame(x = 2:4, y = summary(found)$mean))
  expect_equal(drawn(plot, "GeomRibbon")$ymin, summary(found)$q25)
  expect_true(all(c("Fewer rows", "Fewer pairs") %in% written(plot)))
})

test_that("a finite size is drawn with its band, beside the limit", {
  found <- hetpca_predict(1:4, 1, d = 30, trials = 100)
  plot <- autoplot(found)
  expect_equal(drawn(plot, "GeomRibbon")$ymax, found$upper)
  limit <- drawn(plot, "GeomLine")
  expect_equal(limit$y, hetpca_predict(limit$x, 1)$recovery)
  sizes <- missing_pca_predict(2, 4, 0.2, d = c(10, 40, Inf), trials = 100)
  expect_equal(drawn(autoplot(sizes), "GeomRibbon")$ymin, sizes$lower[1:2])
})

test_that("plot() draws what autoplot() gives", {
  withr::local_pdf(NULL)
  found <- missing_pca_predict(2, 4, 0.5)
  expect_equal(drawn(plot(found), "GeomPoint")$y, found$recovery)
})

test_that("the drawn secular functions are those of the paper", {
  prop <- c(0.2, 0.8)
  level <- c(1, 4) * 0.7
  parts <- secular_curves(hetpca_predict(5, 2, c(1, 2), prop, missing = 0.3))
  x <- parts$curves$x[parts$curves$name == "A(x)"]
  a <- vapply(x, function(x) 1 - 5 * sum(prop * level^2 / (x - level)^2), 1)
  b <- vapply(x, function(x) 1 - 5 * 2^2 * sum(prop * 0.7^2 / (x - level)), 1)
  expect_equal(parts$curves$y, pmin(pmax(c(a, b), -50), 50))
  expect_equal(parts$poles$x, level)
})

test_that("a weighting has one colour, and a simulated curve is in the legend", {
  colour_of_optimal <- function(rules) {
    curves <- lapply(rules, function(rule) hetpca_predict(1:9, 2, 1:2, weights = rule))
    tail(drawn(autoplot(do.call(rbind, curves), by = "weights"), "GeomLine")$colour, 1)
  }
  expect_equal(colour_of_optimal(plan_rules), colour_of_optimal(weighting_rules))
  expect_true("Simulated" %in% written(autoplot(missing_pca_predict(1:5, 4, 0.5, 50, trials = 10))))
})
