found_by <- function(x, rank = 2, ...) {
  checked <- hetpca_check(quietly(hetpca(x, rank, ...)))
  checked$check[checked$found]
}

test_that("clean data raise no alarm", {
  set.seed(1)
  for (shape in list(c(300, 50), c(20, 400), c(1000, 8))) {
    x <- hide(planted(shape[1], shape[2], sqrt(shape[2]) * c(1, 0.6))$x, 0.2)
    fit <- NULL
    expect_silent(fit <- hetpca(x, 2, rep_len(1:2, shape[1])))
    expect_length(capture.output(print(hetpca_check(fit))), 1)
  }
  counts <- matrix(rpois(6000, 0.3), 300)
  tables <- list(iris[1:4], USArrests, mtcars, airquality[1:4], swiss, mtcars[1:3])
  for (x in c(tables, list(counts, counts > 0))) {
    expect_silent(hetpca(x, 2, scale. = TRUE))
  }
})

test_that("a typo that decides a component is named, and that component is not reliable", {
  x <- USArrests
  x["Ohio", "Rape"] <- 2140
  fit <- NULL
  expect_message(fit <- hetpca(x, 2), "2,140 in row `Ohio`, column `Rape`")
  expect_output(print(summary(fit)), "robust = TRUE")
  judged <- hetpca_reliability(fit)
  expect_false(judged$verdict[1] == "reliable")
  expect_output(print(judged), "wild cells")
  expect_false("wild_cells" %in% found_by(x, robust = TRUE))
})

test_that("a cluster of rows is no wild cell", {
  set.seed(2)
  x <- planted(200, 60, 3)$x + outer(1:200 <= 6, 1:60 <= 30) * 12
  expect_silent(hetpca(x, 2))
})

test_that("codes for missing are found, and zeros for undetected", {
  set.seed(3)
  answers <- pmin(pmax(round(planted(200, 15, 4)$x + 3), 1), 5)
  for (code in c(9, 99, -999)) {
    expect_message(hetpca(replace(answers, runif(3000) < 0.05, code), 2), sprintf("x == %d", code))
  }
  expect_silent(hetpca(answers, 2))
  raw <- 2^intensities(12, 300)$x
  raw[is.na(raw)] <- 0
  checked <- hetpca_check(quietly(hetpca(raw, 2)))
  expect_match(checked$advice[checked$check == "missing_code"], "x == 0")
  expect_match(checked$advice[checked$check == "units"], "log2")
})

test_that("series that trend together have no wild cells", {
  expect_silent(hetpca(EuStockMarkets, 2))
})

test_that("low gaps are noticed, until the fit allows for them", {
  set.seed(4)
  x <- intensities(20, 200)$x
  expect_message(hetpca(x, 2), "gaps = \"low\"")
  expect_false("low_gaps" %in% found_by(x, gaps = "low"))
  censored <- planted(300, 20, 4)$x + rnorm(300)
  expect_message(hetpca(replace(censored, censored < -1, NA), 2), "`limit`")
})

test_that("offsets, repeats, noisy rows and units are found, and their advice clears them", {
  set.seed(5)
  x <- planted(240, 30, c(6, 4))$x
  site <- rep(1:3, 80)
  for (size in c(0.5, 3)) {
    shifted <- x + outer(site == 3, rnorm(30, sd = size))
    expect_true("group_offsets" %in% found_by(shifted, groups = site))
    expect_length(found_by(shifted, groups = site, covariates = factor(site)), 0)
  }
  expect_output(print(hetpca_compare_groups(hetpca(shifted, 2, site))), "covariates")
  repeated <- unname(x[rep(1:80, 3), ] + rnorm(7200, sd = 0.3))
  expect_true("repeated_rows" %in% found_by(repeated))
  expect_false("repeated_rows" %in% found_by(repeated, subjects = rep(1:80, 3)))
  noisy <- x + (1:240 <= 5) * rnorm(7200, sd = 12)
  expect_true(all(c("outlying_rows", "unequal_noise") %in% found_by(noisy)))
  expect_false("unequal_noise" %in% found_by(noisy, noise = "row"))
  expect_output(print(summary(quietly(hetpca(state.x77, 2)))), "scale. = TRUE")
  expect_false("units" %in% found_by(state.x77, scale. = TRUE))
  checked <- hetpca_check(hetpca(t(planted(10, 500, 9)$x) + rnorm(500, 20, 3), 2))
  expect_match(checked$advice[checked$check == "units"], "t(x)", fixed = TRUE)
})

test_that("an instrument's export is led, hint by hint, to a fit with no fault in its table", {
  set.seed(7)
  advice <- function(x, ...) {
    paste(hetpca_check(quietly(hetpca(x, 2, ...)))$advice, collapse = " ")
  }
  levels <- rep(rnorm(600, sd = 2), each = 12)
  logs <- planted(12, 600, c(15, 8), 0.4)$x + 23 + levels
  raw <- t(ifelse(logs + rnorm(7200) < 22, 0, round(2^logs)))
  expect_match(advice(raw), "x == 0.*log2")
  expect_match(advice(log2(raw + 1)), "t(x)", fixed = TRUE)
  logged <- training_problem(quietly(hetpca(t(log2(raw + 1)), 2)), 1L)
  expect_match(find_code(logged)$advice, "x == 0] <- NA", fixed = TRUE)
  expect_match(advice(t(raw), se = t(raw) / 10), "se / (x * log(2))", fixed = TRUE)
  mended <- t(log2(replace(raw, raw == 0, NA)))
  expect_false(any(causes %in% found_by(mended, gaps = "low")))
  printed <- capture.output(print(hetpca_check(quietly(hetpca(raw, 2)))))
  expect_match(printed[3], "^missing_code")
})

test_that("logged counts, ratings and measures of size get no hint about their table", {
  skip_if_not_installed("MASS")
  set.seed(8)
  counts <- matrix(rnbinom(18000, mu = rep(exp(rnorm(300, 2, 2)), each = 60), size = 2), 60)
  ratings <- pmin(pmax(round(planted(200, 15, 4)$x + 1), 0), 10)
  expect_true("units" %in% found_by(counts))
  for (x in list(log1p(counts), ratings)) expect_false(any(causes %in% found_by(x)))
  expect_false("units" %in% found_by(MASS::crabs[4:8], scale. = TRUE))
  expect_false("units" %in% found_by(replace(MASS::crabs[4:8], cbind(50:51, 3), 4710)))
})

test_that("a minority of close copies is found", {
  set.seed(9)
  x <- unname(planted(300, 30, c(6, 4))$x)
  expect_true("repeated_rows" %in% found_by(x[c(1:300, 1:70), ] + rnorm(11100, sd = 0.1)))
})

test_that("rows that are wild in the same column are not copies, and copies are found among them", {
  set.seed(10)
  for (draw in 1:5) {
    x <- unname(planted(400, 30, c(6, 4))$x)
    at <- runif(length(x)) < 0.02
    wild <- x + at * runif(length(x), 8, 25)
    expect_false("repeated_rows" %in% found_by(wild))
    expect_false("repeated_rows" %in% found_by(replace(x, at, -99)))
    expect_true("repeated_rows" %in% found_by(wild[rep(1:200, 2), ] + rnorm(12000, sd = 0.1)))
  }
})

test_that("zeros for unmeasured values are found beside true zeros, and their columns are named", {
  set.seed(11)
  clinic <- data.frame(
    children = rpois(400, 2), pressure = round(rnorm(400, 75, 12)), mass = rnorm(400, 30, 6),
    glucose = rnorm(400, 120, 25), change = rnorm(400), visits = rpois(400, 3)
  )
  expect_false("missing_code" %in% found_by(clinic, scale. = TRUE))
  for (column in c("pressure", "mass", "glucose")) clinic[sample(400, 15), column] <- 0
  checked <- hetpca_check(quietly(hetpca(clinic, 2, scale. = TRUE)))
  detail <- checked$detail[checked$check == "missing_code"]
  expect_match(detail, "value 0 .*mass")
  expect_no_match(detail, "children|visits")
})

test_that("ratings from 0 to 3 are not taken for undetected values beside a measured column", {
  set.seed(12)
  survey <- cbind(matrix(rbinom(4000, 3, 0.3), 400), hours = c(0, 0.05, runif(398, 0, 24)))
  expect_false("missing_code" %in% found_by(survey, scale. = TRUE))
})
