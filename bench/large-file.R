# A fit to an HDF5 file of 1e9 cells, which takes 8 GB of disk while the script runs.

source("bench/shared/common.R")

# Ten components and unit noise, with 10% missing. Gives the true axes.
write_planted <- function(path, n, d) {
  axes <- qr.Q(qr(matrix(rnorm(d * 10), d)))
  rhdf5::h5createFile(path)
  rhdf5::h5createDataset(path, "x", c(n, d), chunk = c(200, d), level = 0, filter = "NONE")
  for (rows in split(seq_len(n), (seq_len(n) - 1) %/% 2000)) {
    scores <- matrix(rnorm(length(rows) * 10), ncol = 10) %*% diag(seq(20, 6, length.out = 10))
    block <- hide(tcrossprod(scores, axes) + rnorm(length(rows) * d), 0.1)
    rhdf5::h5write(block, path, "x", start = c(rows[1], 1), count = dim(block))
  }
  axes
}

# In a fresh process, whose whole peak is the memory. Passes are the bytes that this process read,
# over the file's size, so they do not count a worker's.
fit_file <- function(path, axes, workers, threads) {
  run <- function(path, workers, threads) {
    counter <- function(file, field) {
      lines <- readLines(file.path("/proc/self", file))
      as.double(gsub("\\D", "", grep(field, lines, value = TRUE)))
    }
    if (workers > 0) future::plan(future::multisession, workers = workers)
    x <- HDF5Array::HDF5Array(path, "x")
    before <- counter("io", "rchar")
    time <- system.time(fit <- hetpca::hetpca(x, 10, threads = threads))[["elapsed"]]
    list(
      rotation = fit$rotation, seconds = time, iterations = fit$details$iterations,
      passes = (counter("io", "rchar") - before) / file.size(path),
      peak_mb = counter("status", "VmHWM") / 1024
    )
  }
  found <- callr::r(run, list(path, workers, threads))
  data.frame(
    workers, threads, cells = prod(dim(HDF5Array::HDF5Array(path, "x"))), found[-1],
    recovery = span_recovery(found$rotation, axes)
  )
}

on_file <- function(n, workers, threads) {
  path <- withr::local_tempfile(fileext = ".h5")
  axes <- write_planted(path, sized(n, 2000), 1e4)
  Map(fit_file, path, list(axes), workers, threads)
}
part("file", 1, on_file(1e5, 0, 2))
part("workers", 2, on_file(1e4, c(0, 0, 2), c(1, 2, 1)))
