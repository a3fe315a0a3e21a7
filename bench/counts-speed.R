# Fits of counts beside their peers, and how they grow with the rows and the rank.

source("bench/shared/common.R")
source("bench/shared/counts.R")
source("bench/shared/large.R")
invisible(loadNamespace("Matrix"))

fit_counts <- function(x, rank, ...) hetpca(x, rank, family = "count", ...)

# Each peer runs until it stops. hetpca gets the fewest iterations that match its held-out deviance.
race <- function(table, x, rank = 10) {
  halves <- split_counts(x)
  own_deviance <- function(most) {
    held_out_deviance(stats::fitted(fit_counts(halves$seen, rank, max_iter = most)), halves)
  }
  own_seconds <- function(most) {
    seconds(function() fit_counts(halves$seen, rank, max_iter = most), 3)
  }
  limits <- c(1:4, 6, 10, 20, 1000)
  reached <- vapply(limits, own_deviance, 1)
  whole <- own_seconds(1000)
  do.call(rbind, lapply(setdiff(names(count_peers), "glmpca_nb"), function(peer) {
    expected <- NULL
    time <- seconds(function() expected <<- count_peers[[peer]](halves$seen, rank), 1)
    deviance <- held_out_deviance(expected(), halves)
    needed <- limits[which(reached <= deviance)[1]]
    data.frame(
      table, peer, seconds = time, deviance, hetpca_seconds = whole,
      hetpca_deviance = reached[length(limits)], times_whole_fit = time / whole,
      iterations_to_match = needed,
      times_to_match = if (is.na(needed)) NA else time / own_seconds(needed)
    )
  }))
}
part("blood", 1, list(race("3,774 x 2,000 blood cells", blood_cells(sized(2000)))))
part("planted", 2, list(
  race("4,000 x 2,000 planted", as.matrix(sparse_counts(sized(4000), 2000, 10, 0.3)))
))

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
