test_that("low gaps recover the components, the curve and the lost values", {
  set.seed(1)
  drawn <- intensities(40, 400)
  fit <- hetpca(drawn$x, 2, gaps = "low")
  expect_gt(span(fit$rotation, drawn$axes), 0.97)
  curve <- fit$model$cells
  width <- curve$width / curve$slope
  expect_near(c(curve$center - curve$mean_level * width, width), c(19, 1), 0.15)
  gaps <- is.na(drawn$x)
  error <- function(fit) (quietly(hetpca_impute(fit)) - drawn$full)[gaps]
  expect_lt(abs(mean(error(fit))), 0.1)
  expect_gt(mean(error(quietly(hetpca(drawn$x, 2)))), 0.3)
  expect_output(print(fit), "half are seen at 19")
})

test_that("low gaps cost nothing when the gaps are random", {
  set.seed(2)
  x <- hide(intensities(40, 200)$full, 0.3)
  fit <- hetpca(x, 2, gaps = "low")
  expect_gt(span(fit$rotation, hetpca(x, 2)$rotation), 0.999)
  expect_output(print(fit), "no more often")
})

test_that("low gaps reach their fixed point when the columns share one mean", {
  set.seed(1)
  x <- scale(hetpca_data(30, 600, c(14, 10))$x)
  x[x + rnorm(length(x), sd = 0.3) < -0.7] <- NA
  fit <- hetpca(x, 2, gaps = "low", max_iter = 60)
  expect_true(fit$converged)
  expect_near(mean(fit$center - hetpca(x, 2, gaps = "low", converge_tol = 1e-6)$center), 0, 0.002)
})

test_that("a limit gives the censored normal's estimates, and fills below it", {
  set.seed(3)
  drawn <- planted(2000, 20, 6)
  limit <- c(NA, rep(0.5, 19))
  low <- drawn$x < limit[col(drawn$x)] & col(drawn$x) > 1
  x <- replace(drawn$x, low | (col(low) == 1 & row(low) <= 50), NA)
  fit <- hetpca(x, 1, limit = limit)
  expect_near(c(fit$center, fit$row_sigma[1] - 1), 0, 0.15)
  expect_gt(span(fit$rotation, drawn$axes), 0.995)
  filled <- quietly(hetpca_impute(fit))
  expect_lte(max(filled[low]), 0.5)
  expect_lt(abs(mean((filled - drawn$x)[is.na(x)])), 0.05)
  expect_lte(max(quietly(hetpca_impute(fit, draws = 2))[[2]][low]), 0.5)
  expect_equal(hetpca(x, 1, limit = t(replicate(2000, limit)))$x, fit$x)
  expect_equal(predict(fit, x[1:50, ]), fit$x[1:50, , drop = FALSE], tolerance = 1e-4)
})

test_that("wild cells lose their weight, and clean data lose nothing", {
  set.seed(4)
  clean <- planted(300, 40, c(6, 4, 3))$x
  for (share in c(0, 0.02, 0.1)) {
    x <- hide(spoil(clean, share)$x, 0.1)
    fit <- hetpca(x, 3, robust = TRUE, scale. = TRUE)
    plain <- prcomp(clean, rank. = 3, scale. = TRUE)
    expect_gt(span(fit$rotation, plain$rotation), 0.985)
    expect_equal(fit$sdev[1:3], plain$sdev[1:3], tolerance = 0.03)
    expect_near(fit$model$cells$wild_share, share, 0.025)
  }
})

test_that("known errors add to the fitted noise, and the likelihood is the normal one", {
  set.seed(5)
  drawn <- planted(300, 20, c(5, 3), row_sd = 0.5)
  se <- matrix(pmin(exp(rnorm(6000)), 8), 300) * (runif(6000) < 0.9)
  x <- hide(drawn$x + se * rnorm(6000), 0.1)
  fit <- hetpca(x, 2, se = se)
  expect_near(fit$row_sigma, 0.5, 0.04)
  expect_gt(span(fit$rotation, drawn$axes), 0.98)
  signal <- tcrossprod(t(sample_amplitudes(fit) * t(fit$rotation)))
  by_row <- vapply(1:300, function(i) {
    seen <- !is.na(x[i, ])
    covariance <- (signal + diag(fit$row_sigma[i]^2 + se[i, ]^2))[seen, seen]
    distance <- mahalanobis(x[i, seen], fit$center[seen], covariance)
    -(determinant(2 * pi * covariance)$modulus + distance) / 2
  }, 1)
  expect_equal(as.vector(logLik(fit)), sum(by_row), tolerance = 1e-6)
})

test_that("an error of 0 is none, and an infinite one is a gap", {
  x <- survey()
  expect_equal(hetpca(x, 2, se = 0)$x, hetpca(x, 2)$x, tolerance = 1e-3)
  se <- replace(0.1 + 0 * x, 1:30, Inf)
  expect_equal(hetpca(x, 2, se = se)$x, hetpca(replace(x, 1:30, NA), 2, se = 0.1)$x)
  shuffled <- as.data.frame(se * runif(length(se)))
  expect_equal(hetpca(x, 2, se = shuffled[90:1, 12:1])$x, hetpca(x, 2, se = shuffled)$x)
})

test_that("bad errors and limits are refused, with the cell", {
  x <- abs(survey(0))
  expect_refused(hetpca(x, 2, se = replace(x, 93, -1)), "negative.*`r3`.*`v2`")
  expect_refused(hetpca(x, 2, se = replace(x, 93, NA)), "NA beside.*`r3`.*`v2`")
  expect_refused(hetpca(x, 2, se = unname(x[, -1])), "90 by 11")
  expect_refused(hetpca(x, 2, limit = c(v1 = 1)), "lacks columns `v2`")
  expect_refused(hetpca(x, 2, limit = log(0)), "-Inf")
  expect_refused(hetpca(x, 2, limit = 1, gaps = "low"), "cannot be combined")
  expect_caution(predict(hetpca(x, 2, se = x / 50), x[1:3, ]), "new rows have none")
})

test_that("every kind of cell works through the package, whatever the units, order and threads", {
  set.seed(6)
  x <- intensities(60, 40, 18)$x
  se <- 0 * x + runif(length(x), 0.1, 0.5)
  kinds <- list(
    list(gaps = "low"), list(limit = apply(x, 2, quantile, 0.1, TRUE)), list(robust = TRUE),
    list(se = se),
    list(gaps = "low", robust = TRUE, se = se, noise = "column", covariates = rnorm(60))
  )
  for (kind in kinds) {
    fit_with <- function(x, ..., settings = kind) {
      quietly(do.call(hetpca, c(list(x, 2, ...), settings)))
    }
    fit <- fit_with(x, threads = 1)
    expect_true(fit$converged)
    expect_identical(fit_with(x, threads = 2)[c("x", "model")], fit[c("x", "model")])
    expect_near(with_vector_path("plain", fit_with(x))$rotation, fit$rotation, 1e-4)
    scaled <- modifyList(kind, lapply(kind[names(kind) %in% c("se", "limit")], `*`, 1e-6))
    reversed <- fit_with(1e-6 * x[, rev(colnames(x))], settings = scaled)
    expect_near(reversed$rotation[colnames(x), ], fit$rotation, 2e-3)
    saved <- unserialize(serialize(fit, NULL))
    annotations <- kind[names(kind) %in% c("se", "covariates")]
    expect_equal(do.call(predict, c(list(saved, as.data.frame(x)), annotations)), fit$x)
    expect_false(anyNA(hetpca_impute(saved, draws = 2)[[1]]))
    expect_equal(hetpca_reliability(saved, 10)$verdict[1], "reliable")
    expect_gt(hetpca_forecast(saved, 600, replicates = 4)$recovery[1], 0.95)
    expect_true(is.finite(logLik(saved)))
  }
})

test_that("the rank test is told of each kind of cell", {
  set.seed(7)
  ranks <- replicate(5, {
    clean <- planted(150, 40, c(6, 4))$x
    se <- matrix(exp(rnorm(6000)), 150)
    c(
      hetpca_rank(spoil(clean, 0.05)$x, robust = TRUE)$rank,
      hetpca_rank(clean + se * rnorm(6000), se = se)$rank,
      hetpca_rank(replace(clean, clean < -0.5, NA), limit = -0.5)$rank,
      hetpca_rank(intensities(100, 60)$x, gaps = "low")$rank,
      hetpca_rank(clean + outer(1:150 > 100, rnorm(40)), covariates = 1:150 > 100)$rank
    )
  })
  expect_equal(apply(ranks, 1, median), rep(2, 5))
})

test_that("small tables converge with low gaps, whether or not the gaps are low", {
  set.seed(21)
  for (shape in list(c(15, 8), c(15, 50), c(60, 12))) {
    x <- planted(shape[1], shape[2], c(4, 2.5), 0.5)$x
    low <- x + rnorm(length(x), sd = 0.3) < quantile(x, 0.2)
    for (held in list(hide(x, 0.2), replace(x, low, NA))) {
      expect_true(hetpca(held, 2, gaps = "low")$converged)
      expect_true(hetpca(held, 2, noise = "column", gaps = "low", robust = TRUE)$converged)
    }
  }
})
