test_that("a file is read in blocks, a few times over, and the fit holds only its handle", {
  set.seed(1)
  x <- hide(planted(900, 40, c(9, 7))$x, 0.1)
  file <- as_file(x)
  fit <- unheld(hetpca(file, 2))
  expect_lte(file$largest, 2000)
  expect_lte(file$read / length(x), 20)
  expect_identical(fit$data, file)
})

test_that("a file too large for one Gram matrix takes few passes", {
  set.seed(1)
  x <- hide(planted(1200, 520, c(20, 12))$x, 0.1)
  file <- as_file(x)
  fit <- unheld(hetpca(file, 2, threads = 1))
  expect_lte(file$read / length(x), 19)
  expect_same_fit(fit, hetpca(x, 2))
  expect_identical(unheld(hetpca(file, 2, threads = 2))$sdev, fit$sdev)
})

test_that("a file's scree is the matrix's, with few gaps or many", {
  set.seed(9)
  made <- planted(1200, 520, c(20, 12, 11.5, 5))
  for (x in list(hide(made$x, 0.05), hide(made$x, 0.8))) {
    fit <- unheld(hetpca(as_file(x), 2))
    expect_equal(fit$sdev[3:5] / hetpca(x, 2)$sdev[3:5], rep(1, 3), tolerance = 0.01)
  }
})

test_that("a file's rows are scored where they are read, with any noise", {
  set.seed(10)
  x <- hide(planted(700, 30, c(9, 7))$x * rexp(700), 0.2)
  for (noise in list("row", "column", c("row", "column"))) {
    fit <- function(x) quietly(hetpca(x, 2, noise = noise, weights = rep(1:2, 350)))
    expect_same_fit(unheld(fit(as_file(x))), fit(x))
  }
})

test_that("refits share their passes", {
  set.seed(2)
  file <- as_file(planted(300, 20, c(9, 7))$x)
  fit <- unheld(hetpca(file, 2))
  passes <- function(replicates) {
    file$read <- 0
    forget_results()
    unheld(hetpca_reliability(fit, replicates))
    file$read
  }
  expect_lt(passes(30), 1.5 * passes(2))
})

test_that("a file that has changed or gone is an error", {
  set.seed(3)
  x <- planted(100, 30, 6)$x
  file <- as_file(x)
  fit <- hetpca(file, 1)
  expect_s3_class(unheld(hetpca_reliability(fit, 2)), "hetpca_reliability")
  file$cells[1:2, 4] <- x[2:1, 4]
  expect_refused(hetpca_reliability(fit), "changed since the fit, in column `v4`")
  file$cells <- x[-1, ]
  expect_refused(hetpca_loadings(fit), "changed since the fit")
  expect_equal(predict(fit, x), fit$x)
  skip_if_not_installed("HDF5Array")
  path <- withr::local_tempfile()
  fit <- hetpca(HDF5Array::writeHDF5Array(x, path), 1)
  unlink(path)
  expect_refused(hetpca_reliability(fit), "has moved or changed")
})

test_that("a failed read unwinds the refits that wait for it", {
  set.seed(4)
  file <- as_file(planted(300, 20, 9)$x)
  fit <- unheld(hetpca(file, 1))
  cells <- file$cells
  rm("cells", envir = file)
  last <- file$read + 3 * length(cells)
  makeActiveBinding("cells", function() if (file$read > last) stop("disk error") else cells, file)
  expect_refused(unheld(hetpca_reliability(fit, 6)), "disk error")
})

test_that("blocks follow a file's chunks, along either side", {
  expect_equal(block_plan(c(1e5, 1e4), c(3000, 300)), list(1L, c(seq(0, 99000, 3000), 1e5)))
  expect_equal(block_plan(c(1e5, 1e4), c(1e5, 1))[[1]], 2)
  skip_if_not_installed("HDF5Array")
  set.seed(5)
  x <- hide(planted(150, 30, c(6, 4))$x, 0.2)
  file <- HDF5Array::writeHDF5Array(x, chunkdim = c(150, 1), with.dimnames = TRUE)
  expect_same_fit(unheld(hetpca(file, 2)), hetpca(x, 2))
})

test_that("workers read their own blocks, with the identical result", {
  skip_on_cran()
  skip_unless_installed("future.apply", "HDF5Array")
  set.seed(6)
  x <- hide(planted(330, 30, c(9, 7))$x, 0.1)
  files <- list(as_file(x), HDF5Array::writeHDF5Array(x, chunkdim = c(33, 30)))
  run <- function(file) unheld(hetpca(file, 2))[c("rotation", "x", "sdev", "objective")]
  here <- lapply(files, run)
  local_workers()
  read <- files[[1]]$read
  expect_identical(lapply(files, run), here)
  expect_lt(files[[1]]$read - read, length(x))
})

test_that("what a worker is sent in a step does not grow with the rows", {
  set.seed(6)
  x <- hide(planted(36000, 8, c(9, 7))$x, 0.1)
  usual_bytes <- function(rows) {
    ledger <- local_workers_in_turn()
    withr::local_options(hetpca.max_cells = 1e5)
    hetpca(as_file(x[rows, ]), 1)
    stats::median(ledger$bytes)
  }
  expect_lt(usual_bytes(1:36000), 1.1 * usual_bytes(1:16000))
})

test_that("a worker that is killed in the middle of the fit is an error, and no hang", {
  skip_on_cran()
  skip_if_not_installed("future.apply")
  set.seed(8)
  x <- hide(planted(330, 30, c(9, 7))$x, 0.1)
  # The workers note each read here, since they are sent a new copy of the handle for each pass.
  reads <- withr::local_tempfile(lines = "")
  fetch <- function() {
    if (Sys.getpid() != owner) cat("+", file = reads, append = TRUE)
    if (Sys.getpid() != owner && file.size(reads) > 30) tools::pskill(Sys.getpid(), 9)
    x
  }
  environment(fetch) <- list2env(list(x = x, owner = Sys.getpid(), reads = reads), NULL, baseenv())
  file <- as_file(x)
  rm("cells", envir = file)
  makeActiveBinding("cells", fetch, file)
  local_workers()
  expect_refused(suppressWarnings(unheld(hetpca(file, 2))), "worker.*Reset the plan")
  expect_gt(file.size(reads), 30)
})

test_that("a scheduler's jobs give the identical result", {
  skip_on_cran()
  skip_unless_installed("future.apply", "future.batchtools")
  set.seed(7)
  file <- as_file(planted(200, 20, c(9, 7))$x)
  run <- function() unheld(hetpca(file, 2))[c("rotation", "x", "sdev")]
  here <- run()
  withr::local_dir(withr::local_tempdir())
  future::plan(future.batchtools::batchtools_local)
  withr::defer(future::plan("sequential"))
  read <- file$read
  expect_identical(quietly(run()), here)
  expect_lt(file$read - read, 4000)
})

test_that("a changed file of ratings or of errors is noticed", {
  set.seed(21)
  ratings <- as_file(items(60, 6, c(-1, 1))$x)
  fit <- hetpca(ratings, 1, family = "ordinal")
  ratings$cells <- ratings$cells[60:1, ]
  expect_refused(predict(fit, se.fit = TRUE), "changed")
  errors <- as_file(matrix(runif(4000), 200))
  fit <- unheld(hetpca(as_file(planted(200, 20, 5)$x), 1, se = errors))
  errors$cells <- 2 * errors$cells
  expect_refused(unheld(predict(fit, se.fit = TRUE)), "file of `se` has changed")
  expect_refused(unheld(hetpca_reliability(fit)), "file of `se` has changed")
})
