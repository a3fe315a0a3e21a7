# HDF5 files that are written some rows at a time.

planted_axes <- function(d) qr.Q(qr(matrix(stats::rnorm(d * 10), d)))

# Gives a function that draws rows with these ten components and unit noise, with 10% missing.
planted_rows <- function(axes) {
  function(n) {
    scores <- matrix(stats::rnorm(n * 10), n) %*% diag(seq(20, 6, length.out = 10))
    hide(tcrossprod(scores, axes) + stats::rnorm(n * nrow(axes)), 0.1)
  }
}

# A chunk has about this many cells, in whole rows.
chunk_cells <- 2e6

write_rows <- function(path, n, d, draw) {
  height <- min(n, chunk_cells %/% d)
  rhdf5::h5createFile(path)
  rhdf5::h5createDataset(path, "x", c(n, d), chunk = c(height, d), level = 0, filter = "NONE")
  for (rows in split(seq_len(n), (seq_len(n) - 1) %/% (10 * height))) {
    rhdf5::h5write(draw(length(rows)), path, "x", start = c(rows[1], 1), count = c(length(rows), d))
  }
}
