cars <- withr::with_seed(1, hide(as.matrix(mtcars), 0.1))

# A fit whose components are these of `fit`, with these signs.
shuffled <- function(fit, moves) {
  structure(list(rotation = t(sign(moves) * t(fit$rotation[, abs(moves)]))), class = "prcomp")
}

test_that("named columns get positive loadings, and the model stays", {
  fit <- hetpca(cars, 2, scale. = TRUE)
  for (to in list(c("mpg", "am"), c("wt", "qsec"))) {
    aligned <- hetpca_align(fit, to)
    expect_true(all(diag(aligned$rotation[to, ]) > 0))
    expect_equal(fitted(aligned), fitted(fit))
    expect_equal(hetpca_impute(aligned), hetpca_impute(fit))
    expect_equal(predict(aligned, cars[1:5, ]), aligned$x[1:5, ])
    expect_true(all(diag(update(aligned, x = cars[-1, ])$rotation[to, ]) > 0))
  }
  expect_equal(hetpca_align(fit, c(6, NA))$x, hetpca_align(fit, c("wt", NA))$x)
})

test_that("all that judges a fit follows its components to their new places", {
  moves <- c(2, -3, -1)
  moved <- function(x) unname(t(sign(moves) * t(x[, abs(moves)])))
  plain <- hetpca(cars, 3, scale. = TRUE)
  for (fit in list(plain, hetpca_rotate(plain, "oblimin"), hetpca(flowers(), 3))) {
    aligned <- hetpca_align(fit, shuffled(fit, moves))
    expect_equal(unname(aligned$x), moved(fit$x))
    expect_equal(aligned$sdev[1:3], fit$sdev[abs(moves)])
    expect_equal(hetpca_denoise(aligned), hetpca_denoise(fit))
    expect_equal(
      hetpca_align(aligned, fit)[c("x", "rotation", "theta")], fit[c("x", "rotation", "theta")]
    )
    for (column in c("recovery", "verdict", "score_recovery")) {
      expect_equal(
        hetpca_reliability(aligned, 10)[[column]], hetpca_reliability(fit, 10)[[column]][abs(moves)]
      )
    }
    errors <- function(fit) matrix(hetpca_loadings(fit, replicates = 10)$se, ncol = 3)
    expect_equal(errors(aligned), errors(fit)[, abs(moves)])
    needed <- function(fit) quietly(hetpca_forecast(fit, 500, replicates = 10))$recovery
    expect_equal(needed(aligned), needed(fit)[abs(moves)])
    expect_equal(hetpca_rotate(aligned)$loadings, hetpca_rotate(fit)$loadings)
    expect_equal(quietly(hetpca_check(aligned))$found, quietly(hetpca_check(fit))$found)
    expect_output(print(aligned), "by variance they are 2, 3, 1")
  }
})

test_that("a mixed pair is named by its new numbers", {
  set.seed(1)
  fit <- hetpca(planted(200, 30, c(9, 4, 4))$x, 3)
  judged <- hetpca_reliability(hetpca_align(fit, shuffled(fit, c(2, 1, 3))))
  expect_equal(judged$span, c("1, 3", NA, "1, 3"))
})

test_that("columns are matched by name, and a poor or shifted match is told", {
  fit <- hetpca(mtcars, 3, scale. = TRUE)
  other <- prcomp(mtcars[11:2], scale. = TRUE)
  aligned <- hetpca_align(fit, other)
  expect_true(all(diag(cor(aligned$x, other$x)) > 0.9))
  expect_message(
    hetpca_align(hetpca(mtcars, 1, scale. = TRUE), shuffled(fit, 2:1)), "goes with component 2"
  )
  expect_message(
    hetpca_align(hetpca(mtcars, 1, scale. = TRUE), shuffled(fit, 2:3)), "not much like"
  )
  expect_refused(hetpca_align(fit, hetpca(USArrests, 1)), "in common")
  expect_refused(hetpca_align(fit, "mpg"), "each of the 3")
  expect_refused(hetpca_align(fit, c("mpg", "am", "speed")), "`speed`")
})

test_that("genotypes are aligned by allele", {
  set.seed(2)
  x <- genomes(40, 100, 0.6)$x
  fit <- quietly(hetpca(as_plink(x), 1))
  swapped <- quietly(hetpca(as_plink(2 - x, first = "G", second = "A"), 1))
  expect_gt(cor(hetpca_align(swapped, fit)$x, fit$x), 0.99)
})
