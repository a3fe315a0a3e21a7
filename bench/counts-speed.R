# Fits of counts beside their peers, and how they grow with the rows and the rank.

source("bench/shared/common.R")
source("bench/shared/counts.R")
source("bench/shared/large.R")
invisible(loadNamespace("Matrix"))

fit_counts <- function(x, rank, ...) hetpca(x, rank, family = "count", ...)

# Each runs until it stops, on four fifths of the rows. `deviance` is that of the others' hidden
# cells.
race <- function(table, x, rank = 10) {
  held <- hold_out(x)
  found <- do.call(rbind, lapply(c("hetpca", "glmpca"), function(method) {
    fit <- NULL
    time <- seconds(function() fit <<- count_methods[[method]](held$training, rank), 1)
    data.frame(table, method, seconds = time, t(held_out_errors(fit$fill(held$new), held)))
  }))
  cbind(found, times = found$seconds / found$seconds[1])
}
part("blood", 1, list(race("3,774 x 2,000 blood cells", blood_cells(sized(2000)))))

# As an RNA-seq study has them.
part("bulk", 2, {
  x <- two_arms(8, 0.03, "sparse", sized(25000))$x
  fit <- hetpca(x)
  list(data.frame(
    default_call = seconds(function() hetpca(x), 3),
    reliability = seconds(function() hetpca_reliability(fit), 3)
  ))
})

# The enclosure holds nothing but the table.
fitting <- function(x, rank) {
  force(x)
  force(rank)
  function() hetpca::hetpca(x, rank, family = "count")
}

large <- function(x, rank) {
  fit <- NULL
  time <- seconds(function() fit <<- fit_counts(x, rank), 1)
  logs <- log1p(x)
  peer <- seconds(function() irlba::irlba(logs, rank, center = Matrix::colMeans(logs)), 1)
  data.frame(
    rows = nrow(x), rank, seconds = time, iterations = fit$details$iterations,
    times_irlba = time / peer, stored_mb = as.double(utils::object.size(x)) / 2^20,
    peak_mb = peak_mb(fitting(x, rank))
  )
}
part("large", 3, {
  x <- sparse_counts(sized(1e5), 2000, 20, 0.1)
  list(large(x[seq_len(nrow(x) / 10), ], 20), large(x, 20))
})

by_rank <- function(x, rank) {
  time <- function(most) {
    seconds(function() fit_counts(x, rank, max_iter = most, converge_tol = 1e-9), 3)
  }
  data.frame(rank, nanoseconds_per_cell_and_step = (time(14) - time(4)) / 10 / prod(dim(x)) * 1e9)
}
part("ranks", 4, lapply(c(5, 10, 20, 40, 80), by_rank, x = blood_cells(2000)))
