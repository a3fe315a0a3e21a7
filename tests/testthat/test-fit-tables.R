closeness <- function(fit, scores) cor(fit$x, scores[rownames(fit$x), ])^2

test_that("each factor gets its own axis, and is active only where it was planted", {
  set.seed(1)
  made <- assays()
  fit <- quietly(hetpca(made$tables))
  expect_equal(fit$rank, 3)
  expect_gt(min(apply(closeness(fit, made$scores), 2, max)), 0.8)
  factor <- max.col(closeness(fit, made$scores))
  where <- tidy(fit, "blocks")
  expect_equal(where$active, c(made$active[factor, ]) == 1)
  expect_equal(nrow(drawn(autoplot(fit, "blocks"), "GeomText")), sum(made$active))
  expect_output(print(fit), "2 components live in more than one table")
  judged <- hetpca_reliability(fit, 20)
  expect_near(judged$score_recovery, apply(closeness(fit, made$scores), 1, max), 0.1)
  expect_equal(hetpca_loadings(fit, replicates = 5)$loading, as.vector(fit$rotation))
  expect_equal(hetpca_forecast(fit, 80, replicates = 20)$recovery, judged$recovery)
  expect_false(any(hetpca_check(fit)$found))
})

test_that("units, orders, threads and the way the tables are held change nothing", {
  set.seed(2)
  tables <- assays(50)$tables
  fit <- hetpca(tables, 3)
  changed <- list(
    clinic = as.data.frame(tables$clinic), rna = 1e5 * tables$rna, protein = tables$protein[50:1, ]
  )
  expect_gt(span(hetpca(changed, 3)$x[rownames(fit$x), ], fit$x), 0.999)
  blocks <- rep(names(tables), sapply(tables, ncol))
  expect_equal(hetpca(do.call(cbind, tables), 3, blocks = blocks)$x, fit$x)
  expect_identical(hetpca(tables, 3, threads = 1)$x, fit$x)
  expect_equal(update(fit, rank. = 2)$x, hetpca(tables, 2)$x)
})

test_that("unrelated tables share nothing, and noise has no component", {
  set.seed(3)
  tables <- list(a = planted(60, 40, 5)$x, b = planted(60, 200, 7)$x)
  expect_match(told(hetpca(tables)), "share nothing")
  noise <- lapply(tables, function(x) replace(x, TRUE, rnorm(length(x))))
  expect_equal(quietly(hetpca(noise))$rank, 0)
})

test_that("a sample that lacks a table is kept, placed, filled and drawn", {
  set.seed(4)
  made <- assays()
  whole <- made$tables$protein
  made$tables$protein <- whole[-(1:20), ]
  fit <- quietly(hetpca(made$tables))
  filled <- hetpca_impute(fit)$protein[rownames(whole), ]
  expect_identical(filled[-(1:20), ], made$tables$protein)
  expect_lt(rmse(filled[1:20, ], whole[1:20, ]), 0.85 * rmse(whole[1:20, ], 0))
  draw <- hetpca_impute(fit, draws = 2)[[2]]$protein[rownames(whole)[1:20], ]
  expect_near(sd(draw) / sd(whole[1:20, ]), 1, 0.15)
  expect_equal(lapply(hetpca_denoise(fit), dim), lapply(hetpca_impute(fit), dim))
  shared <- which.max(closeness(fit, made$scores)[, 1])
  expect_gt(cor(predict(fit, made$tables["rna"])[, shared], fit$x[, shared]), 0.9)
  expect_equal(predict(fit, made$tables$rna), predict(fit, made$tables["rna"]))
})

test_that("each assay of counts has its own depth, beside a sheet of categories", {
  set.seed(5)
  trait <- rnorm(80)
  assay <- function(d) {
    mean <- rlnorm(80, 3, 0.6) * exp(outer(trait, rnorm(d, sd = 0.3)) + rep(rnorm(d), each = 80))
    array(rnbinom(80 * d, 10, mu = mean), c(80, d))
  }
  sheet <- data.frame(stage = cut(trait + rnorm(80), 3), age = rnorm(80), size = rnorm(80))
  sheet$stage[1:5] <- NA
  fit <- quietly(hetpca(list(rna = assay(120), protein = assay(60), sheet = sheet)))
  expect_equal(fit$rank, 1)
  expect_gt(cor(fit$x[, 1], trait)^2, 0.95)
  expect_identical(levels(hetpca_impute(fit)$sheet$stage), levels(sheet$stage))
  expect_false(anyNA(hetpca_impute(fit)$sheet))
})

test_that("one table's block of gaps in weak columns is not taken for low values", {
  set.seed(6)
  x <- planted(80, 120, c(8, 6))$x + rep(rep(c(9, 3), c(90, 30)), each = 80)
  expect_equal(quietly(hetpca(replace(x, row(x) <= 25 & col(x) > 90, NA)))$spec$gaps, "random")
})

test_that("rows that cannot be matched are refused, with the cause", {
  a <- survey()
  renamed <- function(names) list(a = a, b = `rownames<-`(a, names))
  expect_refused(hetpca(renamed(NULL)), "named in `a`, but not in `b`")
  expect_refused(hetpca(renamed(rep(rownames(a)[1:45], 2))), "repeated or empty")
  expect_refused(hetpca(renamed(toupper(rownames(a)))), "shares fewer than")
  expect_refused(hetpca(list(unname(a), unname(a[-1, ]))), "90 and 89 rows")
  expect_refused(hetpca(list(a = a, b = a), family = c(c = "count")), "named by table")
  expect_refused(hetpca(a, blocks = 1:2), "a label for each")
  expect_refused(tidy(hetpca(a, 1), "blocks"), "only one table")
})

test_that("in many rows of few columns, spare components neither split a factor nor end the fit", {
  set.seed(7)
  for (trial in 1:4) {
    made <- assays(2000, c(a = 40, b = 15, c = 10))
    expect_equal(quietly(hetpca(made$tables))$rank, 3)
    expect_gt(min(apply(closeness(hetpca(made$tables, 6), made$scores), 2, max)), 0.6)
  }
})
