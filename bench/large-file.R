# A fit to an HDF5 file of 1e9 cells, which takes 8 GB of disk while the script runs.

source("bench/shared/common.R")
source("bench/shared/files.R")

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
  axes <- planted_axes(1e4)
  write_rows(path, sized(n, 2000), 1e4, planted_rows(axes))
  Map(fit_file, path, list(axes), workers, threads)
}
part("file", 1, on_file(1e5, 0, 2))
part("workers", 2, on_file(1e4, c(0, 0, 2), c(1, 2, 1)))
