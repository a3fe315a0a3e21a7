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
