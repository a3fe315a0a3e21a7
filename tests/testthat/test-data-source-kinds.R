skip_if_not_installed("Matrix")

holders <- list(sparse = as_sparse, long = as_cells, file = as_file)

# Mostly zeros and gaps, with a few wild cells.
awkward_table <- function(n, d) {
  x <- spoil(planted(n, d, c(8, 5))$x, 0.01)$x
  hide(replace(x, abs(x) < 0.7, 0), 0.15)
}

# `arguments` takes a holder, and gives the table and the settings.
expect_dense_answer <- function(arguments, judge = function(fit) NULL, tolerance = 2e-3) {
  answer <- function(hold) {
    fit <- quietly(do.call(hetpca, c(arguments(hold), rank. = 2)))
    list(fit[c("rotation", "x", "sdev", "center", "scale")], quietly(judge(fit)))
  }
  dense <- answer(identity)
  for (name in names(holders)) {
    expect_equal(unheld(answer(holders[[name]])), dense, tolerance = tolerance, label = name)
  }
}

test_that("every kind of cell gives the dense fit in every source, tall or wide", {
  set.seed(1)
  for (shape in list(c(301, 23), c(127, 270))) {
    x <- awkward_table(shape[1], shape[2])
    se <- array(rexp(length(x), 2), dim(x), dimnames(x))
    weights <- replace(rexp(nrow(x)), c(3, 20), 0)
    floor <- apply(x, 2, min, na.rm = TRUE)
    ratings <- sign(x) + (x > 2)
    censored <- replace(x, x + rlogis(length(x), scale = 0.3) < -1, NA)
    kinds <- list(
      function(hold) list(hold(x), robust = TRUE, noise = "row"),
      function(hold) list(hold(censored), gaps = "low"),
      function(hold) list(hold(x), se = hold(se), scale. = TRUE),
      function(hold) list(hold(x), se = se[1, ], robust = TRUE),
      function(hold) list(hold(x), limit = hold(floor[col(x)] - se), scale. = TRUE),
      function(hold) list(hold(x), limit = floor, weights = weights),
      function(hold) list(hold(x), weights = weights, scale. = TRUE),
      function(hold) list(hold(x), weights = weights, robust = TRUE, scale. = TRUE),
      function(hold) list(hold(ratings), family = "ordinal", weights = weights)
    )
    for (kind in kinds) expect_dense_answer(kind)
  }
})

test_that("categories and counts stand beside numbers in every source", {
  set.seed(2)
  x <- hide(planted(300, 12, c(4, 3))$x, 0.1)
  x[, 1:2] <- findInterval(x[, 1:2], c(-1, 1))
  x[, 3] <- sign(x[, 3])
  x[, 4:6] <- round(exp(x[, 4:6] / 2))
  family <- rep(c("ordinal", "nominal", "count", "gaussian"), c(2, 1, 3, 6))
  expect_dense_answer(function(hold) list(hold(x), family = family), tolerance = 0.01)
})

test_that("refits, ranks and new rows of every kind agree with the dense ones", {
  set.seed(3)
  x <- awkward_table(200, 20)
  se <- array(rexp(length(x), 2), dim(x), dimnames(x))
  ratings <- sign(x)
  some <- function(table) table[1:110, c(20:3, 1)]
  for (hold in holders) {
    judge <- function(hold, x, ..., new = list()) {
      fit <- hetpca(hold(x), 2, ...)
      list(
        do.call(predict, c(list(fit, hold(some(x)), se.fit = TRUE), new)),
        hetpca_reliability(fit, 2)$recovery, hetpca_rank(hold(x), max_rank = 2, ...)$rank
      )
    }
    all_kinds <- function(hold) {
      list(
        judge(hold, x, robust = TRUE), judge(hold, ratings, family = "ordinal"),
        judge(hold, x, se = hold(se), new = list(se = hold(some(se)))),
        judge(hold, x, weights = 1 + se[, 1])
      )
    }
    expect_equal(quietly(unheld(all_kinds(hold))), quietly(all_kinds(identity)), tolerance = 5e-3)
  }
})

test_that("values with useless errors are set aside in every source", {
  set.seed(4)
  x <- awkward_table(150, 20)
  spoilt <- c(which(x == 0)[1:2], which(x > 0)[1:2])
  se <- replace(array(0.3, dim(x), dimnames(x)), spoilt, c(Inf, 1e4))
  expect_dense_answer(function(hold) list(hold(x), se = hold(se)), function(fit) {
    fit$details$observed - sum(!is.na(x))
  })
})

test_that("bad errors, limits and levels are named in every source", {
  set.seed(5)
  x <- planted(150, 20, 5)$x
  se <- array(0.3, dim(x), dimnames(x))
  for (hold in holders) {
    fit <- function(...) unheld(hetpca(hold(replace(x, 1:20, NA)), 1, ...))
    expect_refused(fit(se = hold(replace(se, 305, -1))), "negative in 1 cell.*s5.*v3")
    expect_refused(fit(se = hold(replace(se, c(1, 305), NA))), "NA beside a value in 1 cell")
    expect_refused(fit(limit = hold(replace(se, 1, -Inf))), "-Inf in 1 cell")
    expect_refused(fit(limit = 5), "Most values in column `v1` lie below")
    rated <- unheld(hetpca(hold(sign(x)), 1, family = "ordinal"))
    expect_caution(unheld(predict(rated, hold(replace(sign(x), 305, 7)))), "\"7\" in column `v3`")
  }
})

test_that("a long table's ratings take no time for its gaps", {
  set.seed(6)
  cells <- expand.grid(row = 1:400, column = 1:20)
  truth <- rnorm(400)[cells$row] * rnorm(20)[cells$column]
  ratings <- findInterval(truth + rnorm(8000, sd = 0.5), c(-1, 0, 1))
  far_apart <- hetpca_cells(500 * cells$row, 500 * cells$column, ratings)
  fit <- quietly(hetpca(far_apart, 1, family = "ordinal"))
  dense <- hetpca(matrix(ratings, 400), 1, family = "ordinal")
  expect_equal(fit$rotation[500 * (1:20), ], unname(dense$rotation[, 1]), tolerance = 1e-3)
})
