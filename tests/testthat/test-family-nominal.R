test_that("complete tables give FAMD and MCA", {
  skip_if_not_installed("FactoMineR")
  x <- transform(mtcars[1:6], cyl = factor(cyl), gear = factor(mtcars$gear))
  peer <- FactoMineR::FAMD(x, graph = FALSE)
  fit <- hetpca(x, 3)
  expect_equal(fit$sdev[1:3]^2, unname(peer$eig[1:3, 1]))
  expect_near(abs(diag(cor(fit$x, peer$ind$coord))), 1, 1e-8)
  factors <- as.data.frame(lapply(mtcars[c("cyl", "vs", "am", "gear")], factor))
  peer <- FactoMineR::MCA(factors, graph = FALSE)
  expect_equal(hetpca(factors, 3)$sdev[1:3]^2 / 4, unname(peer$eig[1:3, 1]))
})

test_that("a biplot puts each level at the mean of its rows, also after rotation", {
  for (fit in list(hetpca(iris, 2), hetpca_rotate(hetpca(iris, 2)))) {
    means <- rowsum(fit$x, iris$Species) / 50
    expect_equal(level_scores(fit), means, ignore_attr = TRUE)
  }
  expect_true("Species=setosa" %in% written(autoplot(fit, "biplot")))
})

test_that("unrelated factors seldom give a component", {
  set.seed(1)
  draw <- function() list2DF(replicate(5, factor(sample(4, 200, TRUE, 4:1)), FALSE))
  expect_lte(sum(replicate(30, quietly(hetpca_rank(draw()))$rank > 0)), 4)
})

test_that("the likeliest level may lie between two others, and draws keep the levels' shares", {
  set.seed(2)
  lost <- runif(150) < plogis(iris$Petal.Width - 2)
  fit <- hetpca(transform(iris, Species = replace(Species, lost, NA)), 3)
  expect_gt(mean((hetpca_impute(fit)$Species == iris$Species)[lost]), 0.88)
  counts <- sapply(hetpca_impute(fit, draws = 10), function(table) table(table$Species))
  expect_near(rowMeans(counts), 50, 4)
})

test_that("new rows may hold text or other levels, and an unseen level is a named gap", {
  x <- flowers()
  fit <- hetpca(x, 2)
  new <- transform(droplevels(x[1:5, 5:1]), Species = as.character(Species))
  expect_near(predict(fit, new), fit$x[1:5, ], 1e-4)
  expect_type(hetpca_impute(fit, transform(new, Species = NA_character_))$Species, "character")
  scores <- NULL
  expect_caution(scores <- predict(fit, transform(new, Species = "{rose}")), "\\{rose\\}.*Species")
  expect_equal(scores, predict(fit, transform(new, Species = NA)))
  kept <- quietly(hetpca_impute(fit, transform(new, Species = c("rose", NA, NA, NA, NA))))
  expect_equal(kept$Species, rep(c("rose", "setosa"), c(1, 4)))
  expect_caution(predict(fit, new[-2]), "`Species` is absent")
})

test_that("a mixed table works through the package", {
  x <- flowers()
  id <- rep(1:50, 3)
  weights <- 1 + 1:150 %% 4
  fit <- hetpca(~., x, rank. = 2, subjects = id, weights = weights, robust = TRUE)
  expect_equal(unname(fit$family), c(rep("gaussian", 3), "nominal", "ordinal"))
  expect_gt(hetpca_reliability(fit, 10)$recovery[1], 0.95)
  expect_equal(nrow(hetpca_loadings(hetpca_rotate(fit), replicates = 4)), 14)
  expect_equal(hetpca_forecast(fit, n = 600, replicates = 4)$pilot_n, c(150, 150))
  for (table in c(list(hetpca_impute(fit), fitted(fit)), hetpca_impute(fit, draws = 1))) {
    expect_false(anyNA(table))
    expect_identical(lapply(table, levels), lapply(x, levels))
  }
  expect_gt(mean(fitted(fit)$size == x$size, na.rm = TRUE), 0.75)
  expect_equal(nrow(hetpca_outliers(fit)$rows), 150)
  expect_false(any(hetpca_check(fit)$found))
  expect_equal(update(fit, rank. = 1)$family, fit$family)
  expect_lte(max(as_factoextra(fit)$var$cos2), 1)
  expect_equal(predict(unserialize(serialize(fit, NULL)), x), fit$x, tolerance = 1e-4)
})

test_that("a subject keeps its own level", {
  set.seed(3)
  id <- rep(1:30, each = 4)
  arm <- factor(c("a", "b", "c"))[id %% 3 + 1]
  x <- data.frame(planted(120, 4, 3)$x, arm = replace(arm, c(1:4, seq(6, 120, 4)), NA))
  fit <- hetpca(x, 1, subjects = id)
  for (table in c(list(hetpca_impute(fit)), hetpca_impute(fit, draws = 2))) {
    expect_equal(table$arm[-(1:4)], arm[-(1:4)])
    expect_length(unique(table$arm[1:4]), 1)
  }
})

test_that("a recipe step takes factors and case weights", {
  withr::local_timezone("UTC")
  skip_if_not_installed("recipes")
  x <- transform(flowers(), w = recipes::importance_weights(1 + 1:150 %% 4))
  steps <- step_hetpca(recipes::recipe(~., x), recipes::all_predictors(), num_comp = 2)
  baked <- recipes::bake(recipes::prep(steps), x)
  expect_near(baked$PC1, hetpca(flowers(), 2, weights = 1 + 1:150 %% 4)$x[, 1], 1e-4)
})

test_that("text is no category by accident, and odd levels and pairings are named", {
  x <- iris[1:40, 1:3]
  with_column <- function(column, ...) hetpca(data.frame(x, column), 1, ...)
  expect_refused(with_column(factor(sprintf("7%d,5", 1:40 %% 6))), "71,5")
  expect_refused(with_column(factor(paste0("p", 1:40))), "names the samples")
  expect_refused(with_column(c("f", "m"), family = c(column = "ordinal")), "order")
  expect_refused(with_column(factor(c("low", "mid", "high", "low")), family = "ordinal"), "order")
  expect_message(with_column(factor("a", c("a", "b"))), "`column` is constant")
  expect_refused(with_column(1:2, family = c(colunm = "nominal")), "`colunm`")
  expect_refused(with_column(1:2, family = "nominl"), "nominal")
  expect_refused(with_column(factor(1:2), se = 1), "`se`.*`column`")
  expect_refused(with_column(ordered(1:2), noise = "row"), "Noise by row")
  rare <- data.frame(x, column = factor(rep(c("a", "b"), c(39, 1))))
  expect_caution(hetpca(rare, 3), "`column=b` is seen only once")
  expect_caution(with_column(c(1:4, 99), family = c(column = "ordinal")), "99.*code")
  text <- with_column(c("f", "m"))
  expect_equal(text$x, with_column(factor(c("f", "m"), c("f", "m", "x")))$x)
})
