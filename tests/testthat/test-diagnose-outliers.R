test_that("wild cells and outlying rows are listed, for a plain fit and for new rows", {
  set.seed(6)
  drawn <- planted(300, 40, c(8, 5))
  spoiled <- spoil(drawn$x, 0.01)
  x <- spoiled$x
  x[1, ] <- drawn$x[1, ] + rnorm(40, sd = 2)
  x[2, ] <- drawn$x[2, ] + 45 * drawn$axes[, 2]
  for (robust in c(TRUE, FALSE)) {
    found <- hetpca_outliers(quietly(hetpca(x, 2, robust = robust)))
    cells <- found$cells[found$cells$row > 2, ]
    at <- cbind(cells$row, cells$column)
    expect_gt(sum(spoiled$wild[at]) / sum(spoiled$wild[-(1:2), ]), 0.97)
    expect_gt(mean(spoiled$wild[at]), 0.95)
    expect_equal(cells$value, x[at])
    expect_lt(rmse(cells$expected, drawn$signal[at]), 0.5)
    expect_true(all(found$rows$outlier[1:2]))
  }
  for (keep_data in c(TRUE, FALSE)) {
    fit <- hetpca(drawn$x[-(1:9), ], 2, keep_data = keep_data)
    found <- hetpca_outliers(fit, rbind(x[1:2, ], drawn$x[3:4, ]))
    expect_equal(found$rows$outlier, c(TRUE, TRUE, FALSE, FALSE))
  }
})

test_that("the maps show each row and wild cell, and name the farthest", {
  x <- survey(0)
  x["r7", "v3"] <- 400
  x["r20", "v9"] <- -250
  found <- hetpca_outliers(hetpca(x, 2, robust = TRUE))
  rows <- drawn(autoplot(found), "GeomPoint")
  expect_equal(rows$x, found$rows$score_distance)
  expect_equal(rows$y, found$rows$residual_distance)
  expect_equal(drawn(autoplot(found), "GeomVline")$xintercept, sqrt(qchisq(0.999, 2)))
  cells <- drawn(autoplot(found, "cells"), "GeomPoint")
  expect_setequal(paste(-cells$y, cells$x), c("7 3", "20 9"))
  expect_true(all(c("r7: 400", "v9") %in% written(autoplot(found, "cells"))))
  expect_true("No wild cell" %in% written(autoplot(hetpca(survey(), 2), "cells")))
})
