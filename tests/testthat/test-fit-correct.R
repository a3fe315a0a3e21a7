sheet <- data.frame(batch = gl(2, 20), treated = rep(c(0, 1, 0, 1), c(15, 5, 5, 15)))

test_that("the batch goes as in a regression, and the treatment and the gaps stay", {
  set.seed(1)
  x <- planted(40, 30, 4)$x + outer(sheet$batch == 2, rnorm(30, 3)) + sheet$treated
  corrected <- hetpca_correct(hetpca(x, 1, covariates = sheet), "batch")
  before <- coef(lm(x ~ batch + treated, sheet))
  after <- coef(lm(corrected ~ batch + treated, sheet))
  expect_near(after["batch2", ], 0, 1e-8)
  expect_equal(after["treated", ], before["treated", ])
  expect_equal(colMeans(corrected), colMeans(x))
  tables <- list(a = hide(x[, 1:20], 0.1), b = x[-1, 21:30])
  both <- hetpca_correct(hetpca(tables, 1, covariates = sheet), "batch")
  expect_identical(lapply(both, is.na), lapply(tables, is.na))
  expect_near(coef(lm(both$b ~ batch + treated, sheet[-1, ]))["batch2", ], 0, 0.05)
})

test_that("counts stay on their scale, and zeros stay zero", {
  set.seed(2)
  mean <- 3 * exp(outer(sheet$batch == 2, rnorm(60)) + rep(rnorm(60), each = 40))
  x <- array(rpois(2400, mean), dim(mean))
  corrected <- hetpca_correct(quietly(fit_counts(x, 1, covariates = sheet)), "batch")
  expect_identical(corrected == 0, x == 0)
  spread <- function(x) sd(diff(log(rowsum(x, sheet$batch) + 1)))
  expect_lt(spread(corrected), 0.3 * spread(x))
})

test_that("what cannot be removed is refused", {
  x <- survey(n = 40)
  expect_refused(hetpca_correct(hetpca(x, 1)), "no `covariates`")
  expect_refused(hetpca_correct(hetpca(x, 1, covariates = sheet), "site"), "`remove`")
  nested <- data.frame(batch = gl(4, 10), treated = gl(2, 20))
  expect_refused(hetpca_correct(quietly(hetpca(x, 1, covariates = nested)), "batch"), "confounded")
})
