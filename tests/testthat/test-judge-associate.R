test_that("associations are those of lm(), on the rows that have the variable", {
  set.seed(1)
  fit <- hetpca(iris[1:4], 2)
  sheet <- data.frame(
    species = iris$Species, width = hide(iris$Sepal.Width, 0.1), id = paste0("p", 1:150), one = 1,
    day = as.Date("2020-01-01") + 1:150
  )
  found <- hetpca_associate(fit, sheet)
  for (name in c("species", "width", "day")) {
    model <- lm(fit$x[, 2] ~ sheet[[name]])
    row <- found[found$variable == name & found$component == 2, ]
    expect_equal(row$r_squared, summary(model)$r.squared)
    expect_equal(row$p_value, anova(model)[1, "Pr(>F)"])
  }
  expect_equal(found$sign[3], sign(cor(fit$x[, 1], sheet$width, "complete.obs")))
  expect_true(all(is.na(found$r_squared[5:8])))
  expect_caution(hetpca_associate(fit, sheet[150:1, ]), "reordered")
  expect_output(print(found), "species.*Not tested.*`id` and `one`")
  expect_equal(nrow(drawn(autoplot(found), "GeomTile")), 10)
})

test_that("a sheet is matched by name, and a container brings its own", {
  skip_if_not_installed("Biobase")
  x <- survey()
  sheet <- data.frame(first = x[, 1], row.names = rownames(x))
  found <- hetpca_associate(hetpca(x, 2), sheet[90:1, , drop = FALSE])
  set <- Biobase::ExpressionSet(t(x), Biobase::AnnotatedDataFrame(sheet))
  expect_equal(hetpca_associate(hetpca(set, 2)), found)
})

test_that("repeated and weighted rows are no evidence of their own", {
  set.seed(2)
  id <- rep(1:30, each = 5)
  weights <- rlnorm(150, sdlog = 0.5)
  x <- unname(planted(30, 6, 4)$x[id, ]) + rnorm(900, sd = 0.2)
  fit <- hetpca(x, 1, subjects = id, weights = weights)
  dice <- list2DF(rlang::set_names(replicate(300, rnorm(30)[id], FALSE), 1:300))
  found <- hetpca_associate(fit, dice)
  expect_lt(mean(found$p_value < 0.05), 0.1)
  expect_equal(found$r_squared[1], summary(lm(fit$x ~ dice[[1]], weights = weights))$r.squared)
  real <- data.frame(side = factor(fit$x[, 1] > 0))
  expect_lt(hetpca_associate(fit, real)$p_value, 1e-3)
})
