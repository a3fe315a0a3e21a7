test_that("an edited result prints as a data frame, and refuses to plot", {
  renamed <- predicted <- hetpca_predict(1:3, 2)
  names(renamed)[names(renamed) == "recovery"] <- "r"
  budget <- hetpca_budget(100, 1:2, 10, 2, 2:1)
  for (edited in list(renamed, predicted[c(1, NA), ], predicted[0, ], budget[2, ])) {
    expect_equal(capture.output(edited), capture.output(as.data.frame(edited)))
  }
  expect_refused(autoplot(renamed), "lost rows or columns")
  expect_output(print(predicted[2:3, ]), "2 scenarios")
  expect_output(print(predicted, digits = 12), "0.861111111111")
})

test_that("stacked simulations keep their distributions apart", {
  set.seed(1)
  run <- function(...) hetpca_sim(40, 10, 2, trials = 5, ...)
  means <- summary(rbind(run(), run(distribution = c(noise = "laplace"))))
  expect_equal(means$trials, c(5, 5))
  expect_match(means$distribution[2], "laplace noise")
})

test_that("stacked results print each of their parts", {
  compared <- lapply(c(100, 200), hetpca_compare, d = 50, theta = 2, sigma = c(1, 2.5))
  expect_output(print(do.call(rbind, compared)), "2 scenarios")
  expect_output(print(rbind(compared[[1]], compared[[1]])), "2 scenarios")
  expect_output(print(rbind(hetpca_predict(1:2, 2:3), hetpca_predict(3, 2:3))), "3 scenarios")
  plans <- rbind(hetpca_plan(d = 9, theta = 1, recovery = 0.9), hetpca_plan(9, 9, 1))
  expect_no_match(capture.output(plans), "Samples needed")
  fits <- list(hetpca(USArrests, 1), hetpca(mtcars, 1))
  for (judge in list(hetpca_reliability, function(fit) hetpca_forecast(fit, n = 500))) {
    stacked <- do.call(rbind, lapply(fits, judge))
    expect_equal(capture.output(stacked), capture.output(as.data.frame(stacked)))
  }
})

test_that("a decimal comma is used throughout, and never between thousands", {
  withr::local_options(OutDec = ",")
  expect_no_warning(shown <- capture.output(hetpca_compare(2000, 50, 2, c(1, 2.5))))
  expect_match(shown, "n = 2000.*2,5", all = FALSE)
  expect_no_match(shown, "[0-9][.][0-9]")
  expect_no_warning(written(autoplot(hetpca_predict(5, 2, c(1, 1.5)), type = "roots")))
})
