skip_if_not_installed("recipes")

prepared <- function(data, ..., step = step_hetpca) {
  recipes::recipe(~., data) |>
    recipes::step_normalize(recipes::all_double()) |>
    step(recipes::all_double(), ...) |>
    recipes::prep()
}

test_that("complete data give step_pca()'s columns and tidy tables", {
  ours <- prepared(mtcars, num_comp = 10, prefix = "axis", id = "id")
  theirs <- prepared(mtcars, num_comp = 10, prefix = "axis", id = "id", step = recipes::step_pca)
  expect_equal(abs(recipes::bake(ours, mtcars)), abs(recipes::bake(theirs, mtcars)))
  expect_equal(tidy(ours, 2)[-2], tidy(theirs, 2)[1:110, -2])
  variances <- tidy(theirs, 2, type = "variance")
  expect_equal(tidy(ours, 2, type = "variance"), variances[variances$component <= 10, ])
  expect_named(
    recipes::bake(prepared(mtcars, threshold = 0.9), NULL),
    names(recipes::bake(prepared(mtcars, threshold = 0.9, step = recipes::step_pca), NULL))
  )
})

test_that("training data and new data may have gaps, and groups", {
  data <- data.frame(survey(), batch = factor(1:2))
  steps <- recipes::recipe(~., data[1:60, ]) |>
    step_hetpca(recipes::all_double(), num_comp = 2, options = list(groups = "batch")) |>
    recipes::prep()
  baked <- recipes::bake(steps, data[61:90, ])
  expect_named(baked, c("batch", "PC1", "PC2"))
  expected <- predict(hetpca(data[1:60, ], 2, "batch"), data[61:90, ])
  expect_equal(as.matrix(baked[-1]), expected, ignore_attr = TRUE)
})

test_that("the step follows the conventions of recipes", {
  expect_named(recipes::bake(prepared(mtcars, num_comp = 0), NULL), names(mtcars))
  expect_length(recipes::bake(prepared(mtcars, num_comp = 99, keep_original_cols = TRUE), NULL), 21)
  steps <- step_hetpca(recipes::recipe(~., mtcars), mpg, disp)
  expect_equal(tidy(steps, 1)$terms, c("mpg", "disp"))
  expect_equal(generics::tunable(steps$steps[[1]])$name, c("num_comp", "threshold"))
  expect_true("hetpca" %in% generics::required_pkgs(steps))
  shown <- c(capture_messages(output <- capture.output(print(steps))), output)
  expect_match(shown, "PCA that allows gaps", all = FALSE)
})

test_that("constant columns lower the number of components", {
  data <- cbind(mtcars[1:4], a = 0, b = 0)
  steps <- recipes::prep(step_hetpca(recipes::recipe(~., data), recipes::all_numeric()))
  scores <- as.matrix(recipes::bake(steps, data))
  expect_equal(abs(scores), abs(prcomp(mtcars[1:4])$x), ignore_attr = TRUE, tolerance = 1e-6)
})

test_that("the step keeps no training rows, and scores as the whole fit does", {
  step_for <- function(data, ...) {
    recipes::recipe(~., data) |>
      step_hetpca(recipes::all_double(), num_comp = 2, options = list(groups = "batch", ...)) |>
      recipes::prep(retain = FALSE)
  }
  data <- data.frame(survey(n = 600), batch = factor(1:3))
  for (noise in noise_settings) {
    steps <- step_for(data, noise = noise)
    expected <- predict(hetpca(data, 2, "batch", noise), data[9:1, ])
    expect_equal(as.matrix(recipes::bake(steps, data[9:1, ])[-1]), expected, ignore_attr = TRUE)
  }
  size <- function(data) length(serialize(step_for(data)$steps[[1]]$res, NULL))
  expect_lt(size(data), size(data[1:60, ]) + 500)
  expect_refused(tidy(steps$steps[[1]]$res), "keep_data")
  expect_equal(dim(step_for(data, keep_data = TRUE)$steps[[1]]$res$x), c(600, 2))
})

test_that("the step honours the kinds of cell, covariates and subjects", {
  data <- data.frame(survey(), age = sin(1:90), id = rep(1:30, 3))
  for (options in list(
    list(robust = TRUE, covariates = "age", subjects = "id"), list(gaps = "low"),
    list(limit = 4, se = 0.1)
  )) {
    steps <- recipes::recipe(~., data[1:60, ]) |>
      step_hetpca(v1:v12, num_comp = 2, options = options) |>
      recipes::prep()
    columns <- c(1:12, if (!is.null(options$covariates)) 13:14)
    fit <- do.call(hetpca, c(list(data[1:60, columns], 2), options))
    baked <- recipes::bake(steps, data[61:90, ])[c("PC1", "PC2")]
    expect_equal(as.matrix(baked), predict(fit, data[61:90, ]), ignore_attr = TRUE)
  }
})

test_that("each cell's error may come from columns of the data", {
  errors <- abs(survey(0)) / 20
  data <- data.frame(survey(), se = errors)
  steps <- recipes::recipe(~., data) |>
    step_hetpca(v1:v12, num_comp = 2, options = list(se = names(data)[13:24])) |>
    recipes::prep()
  baked <- recipes::bake(steps, data)[c("PC1", "PC2")]
  expect_equal(as.matrix(baked), hetpca(survey(), 2, se = errors)$x, ignore_attr = TRUE)
})

test_that("a factor that is constant in a fold is left out, and weights are shown", {
  skip_if_not_installed("recipes")
  withr::local_timezone("UTC")
  fold <- transform(iris[1:50, ], w = recipes::importance_weights(1 + 1:50 %% 3))
  steps <- step_hetpca(recipes::recipe(~., fold), recipes::all_predictors(), num_comp = 9)
  trained <- quietly(recipes::prep(steps))
  expected <- hetpca(iris[1:50, 1:4], 3, scale. = TRUE, weights = 1 + 1:50 %% 3)
  expect_near(recipes::bake(trained, fold)$PC1, expected$x[, 1], 1e-6)
  said <- c(capture_messages(printed <- capture.output(print(trained))), printed)
  expect_match(paste(said, collapse = " "), "weighted")
})
