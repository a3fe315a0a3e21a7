# Other packages' axes, at their default tolerances. Each centres the columns.

peers <- list(
  ppca = function(x, rank) {
    pcaMethods::pca(x, method = "ppca", nPcs = rank, center = TRUE, seed = 1)@loadings
  },
  softImpute = function(x, rank) {
    centred <- sweep(x, 2, colMeans(x, na.rm = TRUE))
    softImpute::softImpute(centred, rank.max = rank, type = "als")$v
  },
  nipals = function(x, rank) {
    nipals::nipals(x, ncomp = rank, center = TRUE, scale = FALSE)$loadings
  }
)
peers <- lapply(peers, function(peer) function(x, rank) suppressWarnings(peer(x, rank)))

bladder_expression <- function() {
  found <- new.env()
  utils::data("bladderdata", package = "bladderbatch", envir = found)
  t(Biobase::exprs(found$bladderEset))
}

# It has no column means, so it gets centred data, and noise that varies as hetpca's is told to.
flash_fit <- function(x, rank, noise = NULL) {
  centred <- sweep(x, 2, colMeans(x, na.rm = TRUE))
  varying <- which(c(any(noise %in% c("row", "group")), "column" %in% noise))
  suppressWarnings(flashier::flash(
    centred,
    greedy_Kmax = rank, var_type = if (length(varying) > 0) varying else 0, backfit = TRUE,
    verbose = 0
  ))
}

with_means <- function(centred, x) sweep(centred, 2, colMeans(x, na.rm = TRUE), "+")

# Other packages' values for every cell.
fillers <- list(
  ppca = function(x, rank) {
    found <- suppressWarnings(pcaMethods::pca(x, method = "ppca", nPcs = rank, seed = 1))
    pcaMethods::completeObs(found)
  },
  softImpute = function(x, rank) {
    centred <- sweep(x, 2, colMeans(x, na.rm = TRUE))
    found <- suppressWarnings(softImpute::softImpute(centred, rank.max = rank, type = "als"))
    with_means(softImpute::complete(centred, found), x)
  },
  flashier = function(x, rank) {
    found <- flash_fit(x, rank)
    with_means(if (found$n_factors > 0) stats::fitted(found) else array(0, dim(x)), x)
  }
)
