skip_unless_installed("htmltools", "base64enc")
skip_if_not(capabilities("png"))

page_of <- function(fit, ...) {
  file <- hetpca_report(quietly(fit), withr::local_tempfile(fileext = ".html"), ...)
  gsub("\\s+", " ", paste(readLines(file, encoding = "UTF-8"), collapse = " "))
}

expect_says <- function(page, ...) {
  for (words in c(...)) expect_true(grepl(words, page, fixed = TRUE), label = words)
}

expect_omits <- function(page, ...) {
  for (words in c(...)) expect_false(grepl(words, page, fixed = TRUE), label = words)
}

test_that("the page gives the fit's own figures, and a call that repeats it", {
  fit <- quietly(hetpca(iris, supplementary = "Species"))
  page <- page_of(fit)
  judged <- hetpca_reliability(fit)
  share <- summary(lm(fit$x[, 1] ~ iris$Species))$r.squared
  expect_says(
    page, "150 samples by 4 variables", "ordinary principal component analysis",
    sprintf("recovery of %.2f", judged$recovery[1]), "high Petal.Length",
    sprintf("Species explains %.0f%% of it", 100 * share), "Benjamini, Y.", "data:image/png"
  )
  expect_omits(page, "Tipping", "missing at random", "http", "<script")
  expect_equal(eval(str2lang(sub(".*fit &lt;- (hetpca[^)]*[)]).*", "\\1", page)))$x, fit$x)
})

test_that("the Methods are those of each kind of fit", {
  skip_on_cran()
  set.seed(1)
  x <- survey()
  kinds <- list(
    list(hetpca(matrix(rnorm(300), 30)), "No component stands", "about 5.8% of the noise"),
    list(hetpca(airquality[1:4]), "time series", "scores through time", "missing at random"),
    list(hetpca(sequenced(12, 100)$x), "negative binomial counts, with a fitted depth"),
    list(hetpca(flowers(), 2, weights = 1:150), "ordered levels", "indicators", "were weighted"),
    list(hetpca(assays(40)$tables, 2), "Klami, A.", "lives in rna", "We set the number"),
    list(hetpca(genomes(40, 100, 0.6)$x), "Patterson, N.", "by its linkage", "1,000 variants"),
    list(hetpca(intensities(30, 40)$x, 1, gaps = "low"), "detection curve"),
    list(
      hetpca_rotate(hetpca(x, 2, rep(1:2, 45), robust = TRUE, subjects = rep(1:45, 2)), "oblimin"),
      "Each group of samples had", "weighted down", "45 clusters", "Jennrich, R."
    ),
    list(hetpca(x, 2, keep_data = FALSE), "did not keep", "No forecast")
  ) |> quietly()
  for (kind in kinds) expect_says(page_of(kind[[1]]), unlist(kind[-1]))
})

test_that("names stay text, and the data stay out", {
  names <- c("<b id=odd>a</b>", "`r 6 * 7007`", "caf\u00e9 & *c*", "%s $e$")
  x <- setNames(USArrests + 0.123456, names)
  page <- page_of(
    do.call(hetpca, list(x, 2, scale. = TRUE)), data.frame("<i>" = x[[1]], check.names = FALSE)
  )
  expect_says(
    page, "&lt;b id=odd&gt;", "`r 6 * 7007`", "caf\u00e9 &amp; *c*", "%s $e$", "&lt;i&gt;"
  )
  expect_omits(gsub("base64,[^\"]*", "", page), "<b id", "<i>", "123456", "Alabama")
})

test_that("the sheet keeps every column that hetpca_associate() takes", {
  sheet <- data.frame(row.names = seq_len(150))
  sheet$day <- as.POSIXlt(as.Date("2020-01-01") + as.integer(iris$Species))
  sheet$packed <- data.frame(odd = rep(0:1, 75), third = rep(1:3, 50))
  sheet$notes <- as.list(seq_len(150))
  expect_says(page_of(hetpca(iris[1:4], 2), sheet), "Of 6 pairs", "day explains")
})

test_that("a fit of the first release has a report", {
  saved <- readRDS(test_path("fixtures", "fit-format-1.rds"))[[1]]
  expect_says(page_of(saved$fit), "153 samples", "Its loadings are")
})

test_that("a series that wanders is not vouched for", {
  page <- page_of(hetpca(EuStockMarkets, 1))
  expect_says(page, "None can be trusted", "No forecast")
})

test_that("no file is lost, and a bad path is refused", {
  fit <- hetpca(survey(), 1)
  file <- withr::local_tempfile(lines = "mine")
  expect_refused(hetpca_report(fit, file), "overwrite = TRUE")
  expect_refused(hetpca_report(fit, file, data = iris, overwrite = TRUE), "`data`")
  expect_equal(readLines(file), "mine")
  expect_equal(hetpca_report(fit, file, overwrite = TRUE), file)
  expect_equal(readLines(file, 1), "<!DOCTYPE html>")
  expect_refused(hetpca_report(fit, file.path(tempfile(), "a.html")), "does not exist")
  expect_refused(hetpca_report(fit, tempdir()), "one file")
})
