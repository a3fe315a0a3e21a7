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
  expect_refused(predict(fit, x, se = 1), "se.fit")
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
