skip_if_not_installed("Matrix")

holders <- list(sparse = as_sparse, long = as_cells, file = as_file)

test_that("every source gives the dense fit, tall or wide and under every noise setting", {
  set.seed(1)
  for (shape in list(c(601, 43), c(45, 530))) {
    complete <- quietly(log_counts(shape[1], shape[2]))
    complete <- complete[, colSums(complete > 0) > 2]
    groups <- rep_len(1:3, shape[1])
    for (x in list(complete, hide(complete, 0.1))) {
      for (noise in noise_settings) {
        dense <- quietly(hetpca(x, 2, groups, noise))
        for (hold in holders) {
          expect_same_fit(quietly(unheld(hetpca(hold(x), 2, groups, noise))), dense)
        }
      }
    }
  }
})

test_that("every source honours scales, centres, covariates and lines that are left out", {
  set.seed(2)
  x <- log_counts(300, 30)
  x[, 2] <- 1e7 + rnorm(300)
  site <- data.frame(site = gl(3, 100), age = rnorm(300))
  odd <- x
  odd[, 3] <- 0
  odd[-9, 4] <- odd[7, ] <- NA
  calls <- list(
    list(x, scale. = TRUE), list(x[, -2], center = FALSE), list(x, covariates = site),
    list(hide(x, 0.2), covariates = site, noise = "row"), list(odd, noise = "row")
  )
  for (call in calls) {
    fit <- function(hold) quietly(do.call(hetpca, c(list(hold(call[[1]]), 2), call[-1])))
    for (hold in holders) expect_same_fit(unheld(fit(hold)), fit(identity))
  }
})

test_that("ranks, refits and new rows agree with the dense ones", {
  set.seed(3)
  x <- hide(log_counts(400, 40), 0.02)
  new <- log_counts(90, 40)[, c(40:3, 1)]
  judge <- function(hold) {
    fit <- hetpca(hold(x), 2)
    list(
      hetpca_rank(hold(x), max_rank = 2)[c("rank", "major")],
      as.data.frame(hetpca_reliability(fit, 4))[c("recovery", "verdict")],
      hetpca_loadings(fit, replicates = 4)$se,
      predict(fit, hold(new), se.fit = TRUE), predict(fit, se.fit = TRUE, adjust = TRUE),
      fit$details$findings
    )
  }
  dense <- quietly(judge(identity))
  for (hold in holders) expect_equal(quietly(unheld(judge(hold))), dense, tolerance = 1e-3)
})

test_that("threads change no result of any source", {
  set.seed(4)
  x <- hide(log_counts(700, 30), 0.05)
  for (hold in holders) {
    held <- hold(x)
    run <- function(threads) {
      fit <- hetpca(held, 2, noise = "row", threads = threads)
      list(fit$rotation, fit$sdev, hetpca_rank(held, max_rank = 2, threads = threads))
    }
    quietly(unheld(expect_identical(run(1), run(3))))
  }
})

test_that("sparse noise keeps the rank test's level", {
  ranks <- vapply(1:40, function(seed) {
    set.seed(seed)
    counts <- matrix(rpois(500 * 60, exp(rnorm(60, -2))), 500, byrow = TRUE)
    quietly(unheld(hetpca_rank(as_sparse(log1p(counts)))))$rank
  }, 1)
  expect_lte(mean(ranks > 0), 0.15)
})

test_that("every kind of sparse matrix is read as its values", {
  set.seed(5)
  x <- log_counts(80, 40) > 0
  dense <- quietly(hetpca(x, 2))
  for (class in c("nsparseMatrix", "TsparseMatrix", "RsparseMatrix")) {
    expect_same_fit(quietly(unheld(hetpca(methods::as(x, class), 2))), dense)
  }
  square <- Matrix::crossprod(as_sparse(log_counts(20, 60)))
  expect_same_fit(quietly(unheld(hetpca(square, 2))), quietly(hetpca(as.matrix(square), 2)))
})

test_that("a result for every cell is refused at once, with the way round", {
  set.seed(6)
  x <- hide(log_counts(200, 30), 0.1)
  for (hold in holders) {
    fit <- quietly(unheld(hetpca(hold(x), 2)))
    expect_refused(unheld(hetpca_impute(fit)), "some rows at a time")
    expect_refused(unheld(hetpca_outliers(fit)), "sample of the rows")
    expect_equal(as.matrix(quietly(hetpca_impute(fit))), quietly(hetpca_impute(fit, x)))
    expect_equal(residuals(fit), x - fitted(fit))
  }
})

test_that("infinite values and codes for missing are found in every source", {
  set.seed(7)
  x <- planted(200, 30, 5)$x
  for (hold in holders) {
    expect_refused(unheld(hetpca(hold(replace(x, 405, -Inf)), 1)), "-Inf, is in row 5, column 3")
    coded <- hold(replace(x, c(1, 5, 9), -999))
    expect_message(unheld(hetpca(coded, 1)), "-999 looks like a code")
  }
})

test_that("blocks that share no column, and planned gaps, are seen in every source", {
  set.seed(8)
  x <- planted(240, 24, c(6, 4))$x
  apart <- replace(x, (row(x) %% 3) != (col(x) %% 3), NA)
  forms <- replace(x, ifelse(row(x) > 120, col(x) < 10, col(x) > 15), NA)
  for (hold in holders[-1]) {
    expect_caution(unheld(hetpca(hold(apart), 1)), "3 blocks")
    expect_same_fit(unheld(hetpca(hold(forms), 2)), hetpca(forms, 2), 1e-3)
  }
})

test_that("a long table too wide for the cache gives a file's fit, on any threads", {
  set.seed(20)
  withr::local_options(hetpca.max_cells = 1.3e6, cli.progress_show_after = Inf)
  x <- hide(planted(1300, 1100, 30 + 2 * (1:31))$x, 0.8)
  fit <- function(table, threads = 2) hetpca(table, 31, threads = threads)[c("rotation", "x")]
  long <- fit(as_cells(x))
  expect_equal(long, fit(as_file(x)), tolerance = 1e-3)
  expect_identical(long, fit(as_cells(x), 1))
})

test_that("a high rank's rough start ends at the fit of a file, which takes exact steps alone", {
  set.seed(21)
  withr::local_options(cli.progress_show_after = Inf)
  for (shape in list(c(500, 260), c(260, 500))) {
    x <- hide(planted(shape[1], shape[2], 6 + (1:20))$x, 0.3)
    exact <- withr::with_options(list(hetpca.max_cells = 1.2e5), {
      quietly(hetpca(as_file(x), 20))
    })
    expect_same_fit(hetpca(x, 20), exact, 1e-3)
  }
})
