traits <- function(n = 120) {
  loading <- kronecker(diag(3), c(0.85, 0.7, 0.6))
  noise <- matrix(rnorm(n * 9), n) * rep(sqrt(1 - rowSums(loading^2)), each = n)
  as.data.frame(matrix(rnorm(n * 3), n) %*% t(loading) + noise)
}

test_that("labels and dates are set aside, named, and handed back", {
  set.seed(1)
  x <- traits()
  x[3, 2] <- NA
  labelled <- cbind(
    Site = sample(120), name = paste("plot", 1:120), x, sampleID = 1000 + 7 * sample(120),
    day = as.Date("2020-01-01") + 1:2, typed = c("01/02/2020", "02/02/2020")
  )
  said <- told(hetpca(labelled))
  expect_match(said, "`Site`, `name` and `sampleID` label the rows.*`typed` hold dates")
  fit <- quietly(hetpca(labelled))
  expect_equal(fit$x, quietly(hetpca(x))$x)
  expect_equal(quietly(eval(pasted_call(said)))$x, fit$x)
  expect_equal(augment(fit)$name, labelled$name)
  expect_false("Site" %in% written(autoplot(fit, "biplot")))
  expect_equal(hetpca_impute(fit)[-(3:11)], labelled[-(3:11)])
  expect_equal(predict(fit, x), fit$x, tolerance = 1e-4, ignore_attr = TRUE)
  expect_equal(quietly(update(fit, rank. = 1))$x, hetpca(x, 1)$x)
  expect_equal(quietly(hetpca_rank(labelled))$settings, fit$details$chosen$settings)
  expect_equal(quietly(hetpca(~., labelled))$x, fit$x)
  expect_refused(hetpca(labelled[2:11], 2), "`name`.*`supplementary`")
  expect_refused(hetpca(labelled[c(3:11, 13)], 2), "`day`.*`supplementary`")
})

test_that("measurements are not taken for labels", {
  set.seed(2)
  x <- traits()
  names(x)[1:4] <- c("lipid", "patient_age", "heat_index", "id_score")
  x[1:3] <- round(3 * x[1:3])
  expect_equal(nrow(quietly(hetpca(cbind(x, patient = 0:1)))$rotation), 10)
  expect_equal(nrow(quietly(hetpca(apply(traits(), 2, rank)))$rotation), 9)
  dosed <- cbind(dose = 1:120, x)
  expect_true("dose" %in% rownames(quietly(hetpca(dosed, family = c(dose = "gaussian")))$rotation))
  expect_true("dose" %in% rownames(quietly(hetpca(~ dose + ., dosed))$rotation))
})

test_that("a running number is set aside however the table is stored", {
  skip_if_not_installed("Matrix")
  set.seed(3)
  x <- cbind(101:220, unname(as.matrix(traits())))
  expected <- quietly(hetpca(x[, -1]))
  held <- list(x, Matrix::Matrix(x, sparse = TRUE), as_file(x))
  held <- c(held, list(hetpca_cells(c(row(x)), c(col(x)), c(x))))
  for (table in held) expect_equal(quietly(hetpca(table))$sdev, expected$sdev)
  fit <- quietly(hetpca(x))
  expect_equal(predict(fit, x[1:3, ]), predict(fit, x[1:3, -1]))
})

test_that("an identifier that repeats gives the subjects", {
  set.seed(4)
  x <- cbind(site_id = 1:5, patient = rep(101:130, each = 4), traits())
  fit <- quietly(hetpca(x))
  expect_equal(fit$subjects, factor(x$patient))
  expect_equal(rownames(fit$rotation), paste0("V", 1:9))
  expect_equal(quietly(update(fit, max_iter = 500))$details$chosen, fit$details$chosen)
  x$patient[1:2] <- NA
  expect_caution(fit <- hetpca(x[-1], 1, subjects = "patient"), "subject of its own")
  expect_equal(nlevels(fit$subjects), 32)
})

test_that("supplementary columns are not fitted, and are there to relate and to draw", {
  fit <- hetpca(iris, 2, supplementary = c("Species", "Petal.Width"))
  expect_equal(fit$x, hetpca(iris[1:3], 2)$x)
  expect_equal(hetpca(iris, 2, supplementary = 4:5)$x, fit$x)
  expect_equal(hetpca(~., iris, rank. = 2, supplementary = c("Species", "Petal.Width"))$x, fit$x)
  expect_setequal(hetpca_associate(fit)$variable, c("Species", "Petal.Width"))
  expect_output(print(fit), "Supplementary: Species and Petal.Width")
  expect_refused(hetpca(iris, 2, supplementary = "Specie"), "`Specie`")
  marks <- supplementary_marks(fit)
  expect_equal(marks$levels["Species=setosa", ], colMeans(fit$x[1:50, ]))
  expect_true(all(c("Species=setosa", "Petal.Width") %in% written(autoplot(fit, "biplot"))))
  # A copy of a fitted column points the same way.
  copied <- cbind(USArrests, copy = USArrests$Rape)
  scaled <- hetpca(copied, 2, scale. = TRUE, supplementary = "copy")
  expect_equal(c(supplementary_marks(scaled)$loadings), unname(scaled$rotation["Rape", ]))
})

test_that("text is a category however it was typed, unless it is misread numbers", {
  with_species <- function(species) hetpca(replace(iris, "Species", list(species)), 2)
  text <- as.character(iris$Species)
  expect_equal(with_species(text)$x, hetpca(iris, 2)$x)
  expect_equal(with_species(replace(text, 1:5, " setosa "))$rotation, hetpca(iris, 2)$rotation)
  expect_equal(
    with_species(replace(text, 1:4, c("", " ")))$x, with_species(replace(iris$Species, 1:4, NA))$x
  )
  expect_refused(with_species(replace(text, 1:5, "Setosa")), "\"Setosa\".*case")
  for (odd in list(c("1,5", "2,5"), c("3", "4", "n.d."), c("3", "4"), paste(1:150 / 10, "kg"))) {
    expect_refused(hetpca(cbind(iris[1:4], odd)), "`odd`")
  }
  expect_equal(with_species(factor(1:150 %% 15))$family[["Species"]], "nominal")
})

test_that("an order that only the alphabet gave is not used", {
  set.seed(5)
  trait <- rnorm(300)
  answer <- function(labels) ordered(labels[findInterval(trait + rnorm(300), c(-0.5, 0.5)) + 1])
  x <- data.frame(replicate(8, answer(c("Disagree", "Neutral", "Agree")), FALSE))
  expect_caution(fit <- hetpca(setNames(x, letters[1:8]), 1), "alphabet")
  expect_gt(abs(cor(fit$x[, 1], trait)), 0.85)
  for (labels in list(c("A", "B", "C"), c("Stage I", "Stage II", "Stage III"))) {
    expect_equal(default_family(answer(labels)), "ordinal")
  }
})

test_that("a factor of too many levels is refused at once", {
  x <- data.frame(a = sin(1:1e5), b = cos(1:1e5), shop = factor(paste0("s", 1:5000)))
  expect_refused(hetpca(x), "`shop`.*5,000 levels.*1,000")
})

test_that("unrelated factors add no component, and nor does one that measures a trait", {
  set.seed(6)
  ranks <- replicate(6, {
    x <- traits(400)
    x$coin <- sample(c("H", "T"), 400, TRUE)
    x$V1 <- cut(x$V1, 6)
    x$V4 <- x$V4 - 5
    quietly(hetpca(x))$rank
  })
  expect_equal(median(ranks), 3)
})

test_that("contrasts are uncorrelated, and the first follows the other columns", {
  set.seed(7)
  level <- sample(4, 500, TRUE, 4:1)
  x <- cbind(diag(4)[level, ], c(0, 3, 1, 0)[level] + rnorm(500))
  found <- cpp_contrasts(x, list(1:4), rep(1, 500))
  expect_equal(crossprod(found$x[, 1:4]) / 500, diag(c(1, 1, 1, 0)))
  expect_equal(cor(found$x[, 1], x[, 5])^2, summary(lm(x[, 5] ~ factor(level)))$r.squared)
  expect_equal(found$x[, 1:4] %*% t(found$covariances[[1]]), sweep(x, 2, colMeans(x))[, 1:4])
})

test_that("dummies and ratings are seen in a table that is not held as a matrix", {
  skip_if_not_installed("Matrix")
  set.seed(8)
  dummies <- do.call(cbind, replicate(6, diag(10)[sample(10, 3000, TRUE), ], FALSE))
  withr::local_options(hetpca.max_cells = 1e5)
  expect_equal(quietly(hetpca(Matrix::Matrix(dummies, sparse = TRUE)))$rank, 0)
  withr::local_options(hetpca.max_cells = 1e4)
  fit <- quietly(hetpca(as_file(items(800, 20)$x)))
  expect_equal(list(fit$rank, unique(fit$family)), list(1, "ordinal"))
})

test_that("noise by column gives a factor's levels one variance", {
  set.seed(9)
  x <- cbind(traits(2000)[1:6], coin = c("H", "T"), die = letters[sample(6, 2000, TRUE, 6:1)])
  fit <- hetpca(x, 2, noise = "column")
  expect_near(fit$column_sigma[-(1:6)], 1, 0.01)
  expect_equal(unname(fit$column_sigma[9:14]), rep(fit$column_sigma[[9]], 6))
  expect_near(fit$column_sigma[1:6]^2, factanal(x[1:6], 2)$uniquenesses, 0.03)
})

test_that("a column that one study lacks is filled near its values", {
  set.seed(10)
  x <- cbind(traits(400), study = rep(c("a", "b"), each = 200))
  x$own <- replace(rnorm(400), x$study == "a", NA)
  x$other <- replace(rnorm(400), x$study == "b", NA)
  problem <- as_problem(x, list(), NULL, new_spec(new_noise()), 1L, NULL, "scale.")
  state <- list(problem = problem, rank = 4, fit = solve_problem(problem, 4))
  expect_gt(max(abs(state$fit$fit$center[c("own", "other")])), 0.5)
  expect_equal(choose_noise_for_gaps(state)$value, "column")
  expect_near(hetpca(x, 4, noise = "column")$center[c("own", "other")], 0, 0.3)
})
