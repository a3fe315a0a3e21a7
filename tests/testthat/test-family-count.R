test_that("the axes, depths and dispersions are the true ones", {
  set.seed(1)
  made <- sequenced(400, 60, 2, dispersion = 0.3)
  fit <- fit_counts(made$x, 2)
  expect_gt(span(fit$rotation, made$axes), 0.98)
  expect_gt(cor(log(fit$depth), log(made$depth)), 0.98)
  expect_near(median(fit$dispersion), 0.3, 0.02)
  expect_near(fit$theta / svd(made$axes)$d, 1, 0.12)
  expect_equal(unname(apply(fit$x, 2, sd)), fit$sdev[1:2], tolerance = 1e-3)
  expect_lt(summary(lm(log(made$depth) ~ fit$x))$r.squared, 0.03)
  expect_lt(median(fit_counts(sequenced(400, 60, dispersion = 0)$x, 1)$dispersion), 0.01)
})

test_that("with no component to speak of, each column is a negative binomial regression", {
  skip_if_not_installed("MASS")
  set.seed(2)
  made <- sequenced(600, 10, 0, dispersion = 0.4)
  dose <- rnorm(600)
  x <- thinned(made$x, plogis(outer(dose, seq(-1, 1, length.out = 10))))
  fit <- fit_counts(x, 1, depth = made$depth, covariates = dose)
  for (j in c(1, 10)) {
    oracle <- MASS::glm.nb(x[, j] ~ dose + offset(log(made$depth)))
    expect_near(coef(fit)[2, j], coef(oracle)[2], 0.015)
    expect_equal(sum(fitted(fit)[, j]), sum(x[, j]), tolerance = 1e-4)
    expect_near(fit$dispersion[j] * oracle$theta, 1, 0.15)
  }
  density <- dnbinom(x, rep(1 / fit$dispersion, each = 600), mu = fitted(fit), log = TRUE)
  expect_equal(as.double(logLik(fit)), sum(density), tolerance = 0.005)
})

test_that("expected counts follow from the fields, and are near the true ones", {
  set.seed(3)
  made <- sequenced(200, 50, dispersion = 0)
  fit <- fit_counts(made$x, 1)
  logs <- tcrossprod(fit$x, fit$rotation) + outer(log(fit$depth), fit$center, "+")
  expect_near(log(fitted(fit)), logs, 0.01)
  expect_lt(rmse(log(fitted(fit)), log(made$mean)), 0.1)
  expect_equal(rowSums(fitted(fit)), rowSums(made$x), tolerance = 0.02)
  expect_equal(residuals(fit), made$x - fitted(fit))
})

test_that("order, threads, the processor and the unit of depth change nothing", {
  set.seed(4)
  made <- sequenced(150, 70, 2)
  x <- hide(made$x, 0.1)
  fields <- function(fit) {
    list(fit$rotation[colnames(x), ], fit$x[rownames(x), ], fit$dispersion[colnames(x)])
  }
  plain <- fields(fit_counts(x, 2, threads = 1))
  expect_identical(fields(fit_counts(x, 2, threads = 2)), plain)
  expect_equal(fields(fit_counts(x[sample(150), sample(70)], 2)), plain, tolerance = 1e-3)
  for (path in narrower_paths) {
    expect_equal(fields(with_vector_path(path, fit_counts(x, 2))), plain, tolerance = 1e-3)
  }
  expect_equal(
    fields(fit_counts(x, 2, depth = made$depth * 1e6)),
    fields(fit_counts(x, 2, depth = made$depth)),
    tolerance = 1e-3
  )
})

test_that("sparse matrices, files and containers give the matrix's fit without becoming one", {
  skip_unless_installed("Matrix", "SummarizedExperiment")
  set.seed(5)
  for (shape in list(c(130, 40), c(30, 150))) {
    x <- hide(rbind(sequenced(shape[1], shape[2], total = 200)$x, empty = 0), 0.02)
    dense <- quietly(fit_counts(x, 1))
    container <- SummarizedExperiment::SummarizedExperiment(
      list(logcounts = log1p(t(x)), counts = as_sparse(t(x)))
    )
    for (held in list(as_sparse(x), as_file(x), container)) {
      fit <- unheld(quietly(fit_counts(held, 1)))
      expect_same_fit(fit, dense, 1e-3)
      expect_equal(unheld(quietly(predict(fit, held))), dense$x, tolerance = 1e-3)
    }
    file <- as_file(x)
    expect_identical(unheld(quietly(hetpca(file)))$family, dense$family)
    expect_lte(file$largest, 2000)
  }
  expect_same_fit(quietly(fit_counts(as_cells(x), 1)), dense)
  expect_same_fit(unheld(quietly(fit_counts(as_cells(x), 1))), dense, 1e-3)
})

test_that("workers sweep their own blocks of a file, with the identical result", {
  skip_on_cran()
  skip_if_not_installed("future.apply")
  set.seed(6)
  file <- as_file(sequenced(200, 30)$x)
  run <- function() unheld(fit_counts(file, 1, converge_tol = 0.01))[c("rotation", "x", "depth")]
  here <- run()
  local_workers()
  read <- file$read
  expect_identical(run(), here)
  expect_lt(file$read - read, 2 * 200 * 30)
})

test_that("workers give the identical fit", {
  set.seed(6)
  file <- as_file(sequenced(400, 30)$x)
  run <- function() {
    set.seed(1)
    fit <- unheld(quietly(hetpca(file)))
    fit[c("rotation", "x", "depth", "sdev")]
  }
  here <- run()
  ledger <- local_workers_in_turn(3)
  expect_identical(run(), here)
  expect_gt(length(ledger$bytes), 30)
})

test_that("new rows land where they belong at any depth, within their errors", {
  set.seed(7)
  made <- sequenced(700, 80, dispersion = 0.05)
  fit <- fit_counts(made$x[1:400, ], 1)
  expect_equal(predict(fit, made$x[1:400, 80:1]), fit$x, tolerance = 1e-4)
  expect_identical(predict(fit, made$x[401:402, ])[, 1], predict(fit, made$x[401:700, ])[1:2, 1])
  signal <- (made$scores[401:700] - mean(made$scores[1:400])) * sum(made$axes * fit$rotation)
  for (share in c(1, 0.05)) {
    found <- predict(fit, thinned(made$x[401:700, ], share), se.fit = TRUE, adjust = TRUE)
    expect_near(coef(lm(found$fit ~ signal))[2], 1, 0.07)
    expect_near(mean(abs(found$fit - signal) < 1.96 * found$se.fit), 0.95, 0.04)
  }
  expect_refused(predict(fit, -made$x[1, ]), "negative")
  expect_caution(expect_true(is.na(predict(fit, 0 * made$x[1, ]))), "no usable value")
  expect_caution(predict(fit, made$x[1:2, ], depth = 1:2), "took each row's depth from its counts")
})

test_that("given depths follow their rows, and are asked of new ones", {
  set.seed(8)
  made <- sequenced(80, 20)
  frame <- data.frame(made$x, reads = made$depth)
  fit <- hetpca(frame, 1, depth = "reads")
  expect_equal(unname(fit$depth), made$depth)
  expect_equal(predict(fit, frame[80:1, ])[80:1, ], fit$x[, 1], tolerance = 1e-4)
  expect_equal(fit_counts(made$x, 1, depth = rev(fit$depth))$x, fit$x)
  expect_equal(hetpca(~., frame, rank. = 1, depth = reads)$x, fit$x)
  expect_equal(update(fit, rank. = 2)$depth, fit$depth)
  expect_caution(predict(fit, made$x), "new rows have none")
  equal <- fit_counts(made$x, 1, depth = 1)
  expect_gt(abs(cor(equal$x[, 1], log(made$depth))), 0.9)
  expect_equal(predict(equal, made$x), equal$x, tolerance = 1e-4)
  expect_refused(fit_counts(made$x, 1, depth = replace(made$depth, 3, 0)), "is 0 for row 3")
  expect_refused(fit_counts(made$x, 1, depth = 1:3), "one number for each of the 80 rows")
  expect_refused(hetpca(made$x, 1, family = "gaussian", depth = 1), "only for counts")
})

test_that("a batch leaves the components, and a weight counts as that many rows", {
  set.seed(9)
  made <- sequenced(150, 60, effect = 0.2)
  batch <- gl(3, 50)
  x <- thinned(made$x, matrix(runif(180), 3)[batch, ])
  expect_gt(abs(cor(fit_counts(x, 1, covariates = batch)$x, made$scores)), 0.85)
  expect_lt(abs(cor(fit_counts(x, 1)$x, made$scores)), 0.4)
  weights <- rep(c(1, 4, 0), each = 50)
  repeated <- fit_counts(x[rep(1:150, weights), ], 1)
  expect_gt(span(fit_counts(x, 1, weights = weights)$rotation, repeated$rotation), 0.999)
})

test_that("zeros, fractions and bad values are what they are", {
  set.seed(10)
  x <- sequenced(40, 20)$x
  expect_caution(fit <- fit_counts(rbind(0, cbind(0, x)), 1), "Row 1")
  expect_equal(unname(c(fit$x[1], fit$rotation[1], fitted(fit)[2, 1])), c(NA, 0, 0))
  expect_equal(unname(fit$x[-1, ]), unname(fit_counts(x, 1)$x[, 1]), tolerance = 1e-3)
  expect_gt(span(fit_counts(x + 0.3 * (x > 0), 1)$x, fit$x[-1, , drop = FALSE]), 0.999)
  expect_refused(fit_counts(replace(x, 45, -1), 1), "`g2` of `x` has negative values")
  expect_refused(fit_counts(replace(x, 45, 1e20), 1), "too large for a count")
  settings <- list(list(noise = "row"), list(scale. = TRUE), list(se = 1))
  for (setting in settings) {
    expect_refused(do.call(fit_counts, c(list(x, 1), setting)), "cannot be used with counts")
  }
})

test_that("components beyond those that the data hold are weak, and still have scores", {
  set.seed(11)
  fit <- expect_silent(fit_counts(sequenced(100, 60)$x, 6))
  expect_lt(fit$theta[6], fit$theta[1] / 5)
  expect_equal(crossprod(fit$rotation), diag(6), ignore_attr = TRUE)
  expect_gt(min(apply(fit$x, 2, sd)), 0)
  expect_false(is.unsorted(rev(fit$sdev[1:6])))
  expect_length(fit$sdev, min(dim(fit$data)))
})

test_that("counts stand beside numbers, ratings and factors", {
  set.seed(12)
  made <- sequenced(200, 15, dispersion = 0.2)
  z <- made$scores[, 1]
  frame <- data.frame(
    made$x, age = z + rnorm(200), stage = ordered(findInterval(z + rnorm(200), -1:1)),
    site = gl(2, 1, 200)
  )
  family <- rlang::rep_named(colnames(made$x), "count")
  fit <- hetpca(frame, 1, family = family)
  alone <- fit_counts(made$x, 1)
  expect_gt(span(fit$rotation[1:15, , drop = FALSE], alone$rotation), 0.99)
  expect_equal(fit$dispersion[1:15], alone$dispersion, tolerance = 0.1)
  error <- function(expected) rmse(log(as.matrix(expected)), log(made$mean))
  expect_lt(error(fitted(fit)[1:15]), error(fitted(alone)))
  expect_equal(predict(fit, frame[200:1, ])[200:1, ], fit$x[, 1], tolerance = 1e-3)
  frame$g1[1:20] <- NA
  drawn <- hetpca_impute(hetpca(frame, 1, family = family), draws = 1)[[1]]$g1
  expect_true(all(drawn >= 0 & drawn == round(drawn)))
  expect_output(print(hetpca(frame[c(2, 16:18)], 1, family = family[2])), "equal depths")
})

test_that("gaps get expected counts, and draws vary as counts do", {
  set.seed(13)
  made <- sequenced(200, 30, dispersion = 0.3)
  x <- hide(made$x, 0.2)
  gaps <- is.na(x)
  fit <- fit_counts(x, 1)
  expect_lt(rmse(log(hetpca_impute(fit)[gaps]), log(made$mean[gaps])), sqrt(0.3) / 2)
  drawn <- hetpca_impute(fit, draws = 1)[[1]][gaps]
  expect_true(all(drawn >= 0 & drawn == round(drawn)))
  ratios <- function(counts) log((counts + 1) / (made$mean[gaps] + 1))
  expect_near(mean(ratios(drawn)), mean(ratios(made$x[gaps])), 0.1)
  expect_near(sd(ratios(drawn)) / sd(ratios(made$x[gaps])), 1.05, 0.12)
})

test_that("denoised counts are nearer to the true means than the counts are, for new rows too", {
  set.seed(15)
  made <- sequenced(300, 40, dispersion = 0)
  fit <- fit_counts(made$x[1:200, ], 1)
  error <- function(values, rows) rmse(sqrt(values), sqrt(made$mean[rows, ]))
  expect_lt(error(hetpca_denoise(fit), 1:200), error(made$x[1:200, ], 1:200) / 3)
  new <- made$x[201:300, ]
  expect_lt(error(hetpca_denoise(fit, new), 201:300), error(new, 201:300) / 3)
})

test_that("a wild count is listed, and sound ones are not", {
  set.seed(14)
  x <- sequenced(150, 40)$x
  expect_equal(nrow(hetpca_outliers(fit_counts(x, 1))$cells), 0)
  x[7, 3] <- 30 * (x[7, 3] + 5)
  expect_equal(unlist(hetpca_outliers(fit_counts(x, 1))$cells[1:2]), c(row = 7, column = 3))
})
