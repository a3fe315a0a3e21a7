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
