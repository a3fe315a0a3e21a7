# A sample of bench/tables.R, on the tables that R itself ships.
shipped <- list(
  airquality, attitude, beaver1, ChickWeight, CO2, esoph, freeny, infert, iris[1:50, ],
  LifeCycleSavings, mtcars, OrchardSprays, quakes, swiss, Theoph, USJudgeRatings
)

test_that("real tables are fitted as they come, and the message's call gives the same fit", {
  for (x in shipped) {
    said <- expect_no_warning(told(hetpca(x)))
    fit <- quietly(hetpca(x))
    expect_true(fit$converged)
    expect_equal(quietly(eval(pasted_call(said)))$sdev, fit$sdev)
  }
})

test_that("neither the rows' order nor an identifier changes the answer", {
  set.seed(1)
  for (x in shipped) {
    fit <- quietly(hetpca(x, time = FALSE))
    changed <- cbind(sample_id = 1000 + sample(nrow(x)), as.data.frame(x))[sample(nrow(x)), ]
    again <- quietly(hetpca(changed))
    expect_equal(again$rank, fit$rank)
    expect_equal(again$sdev[1], fit$sdev[1], tolerance = 1e-3)
  }
})

test_that("their columns, each shuffled, seldom have a component", {
  set.seed(2)
  ranks <- vapply(shipped, function(x) quietly(hetpca(data.frame(lapply(x, sample))))$rank, 1)
  expect_lte(sum(ranks > 0), 3)
})

test_that("a wide column among many is scaled if its signal is wide too", {
  set.seed(3)
  x <- planted(600, 30, c(5, 4, 3))
  aged <- cbind(x$x, age = 40 + 11 * (0.3 * scale(x$x %*% x$axes[, 3]) + rnorm(600))[, 1])
  expect_true(quietly(hetpca(aged))$spec$scale)
})

test_that("the end of an uneven scale is no code", {
  set.seed(4)
  trait <- rnorm(80)
  steps <- replicate(4, c(0, 3.33, 6.67, 10)[findInterval(trait + rnorm(80, sd = 0.5), -1:1) + 1])
  steps[sample(which(steps > 0), 60)] <- runif(60, 3.4, 10)
  expect_s3_class(quietly(hetpca(cbind(steps, trait + matrix(rnorm(240), 80)))), "hetpca")
  cover <- sample(c(1:4, 8, 18, 38, 63), 2e4, TRUE, c(44, 96, 64, 21, 15, 7, 8, 2))
  expect_s3_class(quietly(hetpca(matrix(cover * (runif(2e4) < 0.1), 100))), "hetpca")
})

test_that("the message names ratings in words, and its call lists them briefly", {
  set.seed(5)
  x <- data.frame(items(600, 20)$x, height = rnorm(600))
  said <- told(hetpca(x))
  expect_match(said, "taken as yes or no")
  expect_match(said, "family = c(\"ordinal\", height = \"gaussian\")", fixed = TRUE)
  expect_equal(quietly(eval(pasted_call(said)))$x, quietly(hetpca(x))$x)
})

test_that("columns that are sums of others get no rank that is then warned against", {
  set.seed(6)
  parts <- planted(300, 5, c(3, 2))$x
  expect_no_warning(suppressMessages(hetpca(cbind(parts, parts %*% matrix(rnorm(30), 5)))))
})

test_that("the printout shows the major components, and the columns that lead them", {
  set.seed(7)
  x <- planted(200, 40, 3)$x
  x[, 31:34] <- x[, 31:34] + 3 * rnorm(200)
  expect_output(print(hetpca(x, 1)), "leading columns:\\s+PC1\\s+v3[1-4]")
  printed <- paste(capture.output(quietly(hetpca(mtcars))), collapse = " ")
  expect_match(printed, "The 2 major components")
  expect_no_match(printed, "PC3")
})
