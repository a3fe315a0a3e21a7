# What decides whether many machines help a file's fit: the bytes that go to and from a worker in a
# pass, and the time for which the main process works alone. The shares are run here in turn, so
# that any number of workers can be measured on one machine.

source("bench/shared/common.R")
source("bench/shared/files.R")

bytes_read <- function() as.double(gsub("\\D", "", readLines("/proc/self/io", 1)))

# Stands in for a plan's workers. `ledger$trips` gets a line for each time they are called.
workers_in_turn <- function(ledger) {
  function(work, ..., fixed, threads) {
    one <- function(...) {
      sent <- serialize(c(list(...), fixed, threads = 1L), NULL, xdr = FALSE)
      start <- Sys.time()
      back <- serialize(do.call(work, unserialize(sent)), NULL, xdr = FALSE)
      busy <- as.double(Sys.time() - start, units = "secs")
      cost <- c(sent = length(sent), back = length(back), busy = busy)
      list(answer = unserialize(back), cost = cost)
    }
    before <- bytes_read()
    done <- Map(one, ...)
    cost <- rowSums(vapply(done, `[[`, numeric(3), "cost"))
    ledger$trips <- rbind(ledger$trips, c(cost, reads = bytes_read() > before + 2^20))
    lapply(done, `[[`, "answer")
  }
}

traffic <- function(kind, path, workers) {
  ledger <- new.env()
  replace <- function(name, value) utils::assignInNamespace(name, value, "hetpca")
  replace("on_workers", workers_in_turn(ledger))
  replace("count_workers", function() workers)
  x <- HDF5Array::HDF5Array(path, "x")
  settings <- list(
    gaps = list(), noisy_rows = list(noise = "row"), counts = list(family = "count")
  )
  time <- system.time(do.call(hetpca, c(list(x, 10, threads = 1), settings[[kind]])))[["elapsed"]]
  trips <- as.data.frame(ledger$trips)
  passes <- trips[trips$reads == 1, ]
  data.frame(
    kind, rows = nrow(x), columns = ncol(x), workers, passes = nrow(passes), trips = nrow(trips),
    usual_mb_to_worker = stats::median(passes$sent) / workers / 2^20,
    usual_mb_from_worker = stats::median(passes$back) / workers / 2^20,
    all_mb = sum(trips$sent, trips$back) / 2^20, worker_seconds = sum(trips$busy),
    main_seconds = time - sum(trips$busy), serial_share = 1 - sum(trips$busy) / time
  )
}

# Each gives a function that draws some rows, with ten components.
tables <- list(
  gaps = function(d) planted_rows(planted_axes(d)),
  noisy_rows = function(d) {
    draw <- planted_rows(planted_axes(d))
    function(n) draw(n) + stats::rnorm(n * d, sd = stats::rexp(n))
  },
  counts = function(d) {
    loadings <- matrix(stats::rnorm(10 * d, sd = 0.2), 10)
    level <- stats::rnorm(d, -2, 1)
    function(n) {
      margins <- outer(stats::rnorm(n, 0, 0.5), level, "+")
      logs <- matrix(stats::rnorm(n * 10), n) %*% loadings + margins
      matrix(stats::rpois(n * d, exp(logs)), n)
    }
  }
)

on_table <- function(kind, n, d, workers) {
  path <- withr::local_tempfile(fileext = ".h5")
  write_rows(path, sized(n, 500), d, tables[[kind]](d))
  do.call(rbind, lapply(workers, traffic, kind = kind, path = path))
}

# A `broad` table shows the costs by column and by cell, and a `narrow` one those by row. Both are
# tall, as the projected one is. The main process sends and receives at `bytes_a_second` in all.
projection <- function(broad, narrow, shape = c(1e6, 3e4), bytes_a_second = 1e9 / 8) {
  by_row <- shape[1] / narrow$rows * broad$passes / narrow$passes
  by_column <- shape[2] / broad$columns
  scaled <- function(cost) by_column * broad[[cost]] + by_row * narrow[[cost]]
  work <- broad$worker_seconds * by_column * shape[1] / broad$rows
  parts <- c(
    workers = work / broad$workers, main = scaled("main_seconds"),
    network = scaled("all_mb") * 2^20 / bytes_a_second
  )
  data.frame(
    kind = broad$kind, passes = broad$passes, t(parts) / 60, projected = sum(parts) / 60,
    on_one_core = work / 60
  )
}

measured <- function(kind) {
  rbind(
    if (kind != "noisy_rows") on_table(kind, 45000, 3000, c(2, 32)),
    on_table(kind, 1.5e5, 200, 2), on_table(kind, 3e5, 200, 2)
  )
}
found <- NULL
part("traffic", 1, found <- sapply(names(tables), measured, simplify = FALSE))
cat("\nMinutes for 1,000,000 x 30,000 on 32 workers, at 1 Gbit/s. This is a projection.\n")
report(lapply(found[c("gaps", "counts")], function(own) {
  projection(own[which.max(own$workers), ], own[which.max(own$rows), ])
}))
