test_that("the training data give the training scores", {
  x <- survey()
  groups <- rep(c("a", "b"), 45)
  for (noise in noise_settings) {
    fit <- hetpca(x, 2, groups, noise, scale. = TRUE)
    expect_equal(predict(fit, x, groups), fit$x)
    expect_equal(predict(fit, x[7, , drop = FALSE], groups[7]), fit$x[7, , drop = FALSE])
  }
})

test_that("columns are matched by name, else by position", {
  x <- survey()
  fit <- hetpca(x, 2)
  expect_equal(predict(fit, data.frame(note = "extra", x[, 12:1])), fit$x)
  expect_equal(unname(predict(fit, unname(x))), unname(fit$x))
  scores <- NULL
  expect_caution(scores <- predict(fit, x[, -3]), "`v3`")
  x[, 3] <- NA
  expect_equal(scores, predict(fit, x))
  expect_refused(predict(fit, unname(x[, -3])), "11 columns")
  expect_refused(predict(fit, airquality), "none of the fit's columns")
  expect_refused(predict(fit, x, se.fit = 1), "se.fit")
  expect_refused(predict(fit, x, se = TRUE), "se.fit = TRUE")
})

test_that("standard errors cover noise and gaps, also in a new group", {
  set.seed(1)
  drawn <- hetpca_data(3000, 40, c(5, 3), c(1, 1.5, 3), missing = c(0.1, 0.1, 0.6))
  new <- drawn$groups == 3
  fit <- hetpca(drawn$x[!new, ], 2, drawn$groups[!new], center = FALSE)
  found <- predict(fit, drawn$x[new, ], drawn$groups[new], se.fit = TRUE)
  truth <- drawn$scores[new, ] %*% (c(5, 3) * t(drawn$rotation)) %*% fit$rotation
  expect_near(colMeans(abs(found$fit - truth) < 1.96 * found$se.fit), 0.95, 0.025)
})

test_that("a repeated name never hides that columns have moved", {
  x <- survey()
  fit <- hetpca(x, 2)
  expect_refused(predict(fit, cbind(x[, 12:2], v2 = 1)), "`v2` repeats.*`v12` moved")
  expect_equal(predict(fit, `colnames<-`(x, c("v2", colnames(x)[-1]))), fit$x)
})

test_that("adjusted rows land where their population's training rows do", {
  set.seed(2)
  side <- rep(c(-1, 1), 130)
  full <- outer(side, rnorm(2000, sd = 0.16)) + rnorm(260 * 2000)
  position <- function(scores, rows) abs(mean(scores * side[rows]))
  for (missing in c(0, 0.3)) {
    x <- hide(full, missing)
    fit <- hetpca(x[1:60, ], 1)
    ratio <- function(...) position(predict(fit, ...), 61:260) / position(fit$x, 1:60)
    expect_lt(ratio(x[61:260, ]), 0.65)
    expect_near(ratio(x[61:260, ], adjust = TRUE), 1, 0.15)
  }
  thin <- predict(fit, hide(x[61:260, ], 0.9), adjust = TRUE, se.fit = TRUE)
  target <- side[61:260] * mean(fit$x * side[1:60])
  expect_gt(mean(abs(thin$fit - target) < 1.96 * thin$se.fit), 0.9)
})

test_that("training rows' errors cover their pull on the axes, and a noisy new row's grow", {
  set.seed(3)
  drawn <- planted(40, 1500, c(12, 8))
  fit <- hetpca(drawn$x, 2)
  found <- predict(fit, se.fit = TRUE)
  truth <- sweep(drawn$signal, 2, fit$center) %*% fit$rotation
  expect_gt(mean(abs(found$fit - truth) < 1.96 * found$se.fit), 0.88)
  for (noise in noise_settings[c(1, 3, 4)]) {
    fit <- hetpca(drawn$x, 2, noise = noise)
    errors <- predict(fit, matrix(rnorm(3000), 2) * c(1, 3), se.fit = TRUE)$se.fit
    expect_gt(min(errors[2, ] / errors[1, ]), 2)
  }
})

test_that("an axis whose sign the user changed gives scores of that sign", {
  fit <- hetpca(survey(), 2)
  fit$rotation[, 2] <- -fit$rotation[, 2]
  expect_equal(predict(fit, survey()[1:3, ])[, 2], -fit$x[1:3, 2])
})
