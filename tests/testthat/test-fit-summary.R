test_that("summaries, fitted values and residuals are those of prcomp()", {
  fit <- hetpca(USArrests, 2, scale. = TRUE)
  plain <- prcomp(USArrests, rank. = 2, scale. = TRUE)
  expect_equal(summary(fit)$importance, summary(plain)$importance[, 1:2])
  expect_equal(fitted(fit), t(tcrossprod(plain$rotation, plain$x) * plain$scale + plain$center))
  expect_equal(fitted(fit) + residuals(fit), as.matrix(USArrests))
  expect_identical(loadings(fit), fit$rotation)
  expect_equal(attr(logLik(fit), "df"), 4 * 2 - 1 + 4 + 1)
  expect_output(print(fit), "50 rows by 4 columns")
})

test_that("summary() suggests another noise setting only when one is needed", {
  set.seed(1)
  x <- hetpca_data(200, 40, 3, missing = 0.2)$x
  suggested <- function(x) summary(quietly(hetpca(x, 2)))$suggested_noise
  noise <- matrix(rnorm(8000, sd = 10), 200)
  expect_null(suggested(x))
  expect_equal(suggested(x + (row(x) <= 8) * noise), "row")
  expect_equal(suggested(x + (col(x) <= 5) * noise / 2), "column")
  expect_null(summary(hetpca(hetpca_data(200, 40, 6)$x * c(1, 3), 1))$suggested_noise)
})
