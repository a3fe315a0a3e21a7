# Other packages' axes, at their default tolerances. Each centres the columns.

peers <- list(
  ppca = function(x, rank) {
    pcaMethods::pca(x, method = "ppca", nPcs = rank, center = TRUE, seed = 1)@loadings
  },
  softImpute = function(x, rank) {
    softImpute::softImpute(centred(x), rank.max = rank, type = "als")$v
  },
  nipals = function(x, rank) {
    nipals::nipals(x, ncomp = rank, center = TRUE, scale = FALSE)$loadings
  }
)
peers <- lapply(peers, function(peer) function(x, rank) suppressWarnings(peer(x, rank)))

# flashier has no column means, so it gets centred data, and noise that varies as hetpca's is told
# to. `flash_greedy()` is its usual call.
flash_sides <- function(noise) {
  sides <- which(c(any(noise %in% c("row", "group")), "column" %in% noise))
  if (length(sides) > 0) sides else 0
}

centred <- function(x) sweep(x, 2, colMeans(x, na.rm = TRUE))

flash_greedy <- function(x, rank, noise = NULL) {
  quietly(flashier::flash(
    centred(x),
    greedy_Kmax = rank, var_type = flash_sides(noise), backfit = TRUE, verbose = 0
  ))
}

# Its greedy start often fails under unequal noise. This starts from the SVD of data that are
# evened by rough scales of their rows and columns.
flash_from_svd <- function(x, rank, noise = NULL) {
  x <- centred(x)
  sides <- flash_sides(noise)
  rows <- if (1 %in% sides) sqrt(rowMeans(x^2, na.rm = TRUE)) else 1
  columns <- if (2 %in% sides) sqrt(colMeans((x / rows)^2, na.rm = TRUE)) else 1
  even <- t(t(x / rows) / columns)
  start <- quietly(irlba::irlba(replace(even, is.na(even), 0) / mean(!is.na(x)), rank))
  start <- list(u = rows * start$u, d = start$d, v = columns * start$v)
  quietly({
    found <- flashier::flash_init(x, var_type = sides)
    found <- flashier::flash_factors_init(flashier::flash_set_verbose(found, 0), start)
    flashier::flash_nullcheck(flashier::flash_backfit(found))
  })
}

# The better of the two by flashier's own objective.
flash_best <- function(x, rank, noise = NULL) {
  fits <- list(flash_greedy(x, rank, noise), flash_from_svd(x, rank, noise))
  fits[[which.max(vapply(fits, `[[`, 1, "elbo"))]]
}

with_means <- function(values, x) sweep(values, 2, colMeans(x, na.rm = TRUE), "+")

# Other packages' values for every cell.
fillers <- list(
  ppca = function(x, rank) {
    found <- suppressWarnings(pcaMethods::pca(x, method = "ppca", nPcs = rank, seed = 1))
    pcaMethods::completeObs(found)
  },
  softImpute = function(x, rank) {
    found <- suppressWarnings(softImpute::softImpute(centred(x), rank.max = rank, type = "als"))
    with_means(softImpute::complete(centred(x), found), x)
  },
  flashier = function(x, rank) {
    found <- flash_best(x, rank)
    with_means(if (found$n_factors > 0) stats::fitted(found) else array(0, dim(x)), x)
  }
)

# Unscaled, as the other fits are, and keeping columns with few distinct values.
macro_pca <- function(x, rank) {
  options <- list(scale = FALSE, silent = TRUE, DDCpars = list(silent = TRUE, numDiscrete = 1))
  utils::capture.output(found <- quietly(cellWise::MacroPCA(x, rank, options)))
  found
}
