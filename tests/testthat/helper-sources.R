# Under this limit no table in these tests can be held as a matrix.
unheld <- function(code) {
  withr::with_options(list(hetpca.max_cells = 2000, cli.progress_show_after = Inf), code)
}

as_sparse <- function(x) methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")

as_cells <- function(x) {
  at <- which(!is.na(x), arr.ind = TRUE)
  at <- at[sample(nrow(at)), ]
  lines <- function(side) factor(at[, side], seq_len(dim(x)[side]), dimnames(x)[[side]])
  hetpca_cells(lines(1), lines(2), x[at])
}

# The least that a file-backed matrix offers. It counts the cells that are read.
as_file <- function(x) {
  structure(list2env(list(cells = x, read = 0, largest = 0), parent = emptyenv()), class = "shelf")
}

local({
  methods <- list(
    dim = function(x) dim(x$cells),
    dimnames = function(x) dimnames(x$cells),
    "[" = function(x, i, j, drop) {
      block <- x$cells[i, j, drop = drop]
      x$read <- x$read + length(block)
      x$largest <- max(x$largest, length(block))
      block
    }
  )
  for (generic in names(methods)) {
    registerS3method(generic, "shelf", `environment<-`(methods[[generic]], baseenv()))
  }
})

# Log counts with two components, of which about a fifth are not 0.
log_counts <- function(n, d) {
  drawn <- planted(n, d, sqrt(d) * c(0.8, 0.5))
  rate <- exp(drawn$signal + rnorm(n, 0, 0.3) + rnorm(d, -2, 0.7)[col(drawn$x)])
  array(log1p(rpois(n * d, rate)), c(n, d), dimnames(drawn$x))
}

expect_same_fit <- function(fit, dense, tolerance = 1e-4) {
  fields <- c("rotation", "x", "center", "scale", "theta", "row_sigma", "column_sigma")
  expect_equal(fit[fields], dense[fields], tolerance = tolerance)
  expect_equal(fit$sdev, dense$sdev, tolerance = 0.02)
  expect_equal(logLik(fit), logLik(dense), tolerance = tolerance)
}

local_workers <- function(frame = parent.frame()) {
  future::plan("multisession", workers = 2)
  withr::defer(future::plan("sequential"), frame)
}

# Workers that are this process in turn. Their `bytes` are counted by pass.
local_workers_in_turn <- function(count = 2, frame = parent.frame()) {
  ledger <- rlang::env(bytes = NULL)
  in_turn <- function(work, ..., fixed, threads) {
    answers <- Map(work, ..., MoreArgs = c(fixed, threads = 1L))
    ledger$bytes <- c(ledger$bytes, length(serialize(list(answers, ...), NULL)))
    answers
  }
  stand_ins <- list(on_workers = in_turn, count_workers = \() count)
  replace <- function(own) Map(utils::assignInNamespace, names(own), own, "hetpca")
  before <- mget(names(stand_ins), asNamespace("hetpca"))
  withr::defer(replace(before), frame)
  replace(stand_ins)
  ledger
}
