# Time and subspace recovery of hetpca(), beside the peers in the same run.

source("bench/shared/common.R")
source("bench/shared/peers.R")
set.seed(1)

race <- function(case, x, truth, rivals) {
  rank <- ncol(truth)
  runners <- c(hetpca = function(x, rank) hetpca(x, rank)$rotation, rivals)
  recovery <- vapply(runners, function(run) span_recovery(run(x, rank), truth), 1)
  time <- mapply(
    function(run, repeats) seconds(function() run(x, rank), repeats),
    runners, c(15, rep(5, length(rivals)))
  )
  data.frame(case, method = names(runners), ms = 1000 * time, ratio = time / time[1], recovery)
}

half <- hetpca_data(2000, 500, sqrt(c(20, 12, 8, 5, 3)), missing = 0.5)
sparse <- hetpca_data(2000, 500, sqrt(c(40, 25, 15)), missing = 0.9)
complete <- hetpca_data(2000, 500, sqrt(c(20, 12, 8, 5, 3)))
bladder <- bladder_expression()
bladder_axes <- prcomp(bladder, rank. = 5)$rotation
gap_peers <- peers[c("ppca", "softImpute")]
complete_peers <- list(
  prcomp = function(x, rank) prcomp(x, rank. = rank)$rotation,
  irlba = function(x, rank) irlba::prcomp_irlba(x, rank)$rotation
)
report(list(
  race("2000 x 500, rank 5, 50% missing", half$x, half$rotation, gap_peers),
  race("2000 x 500, rank 3, 90% missing", sparse$x, sparse$rotation, gap_peers),
  race("bladderbatch, rank 5, 30% hidden", hide(bladder, 0.3), bladder_axes, gap_peers),
  race("2000 x 500, rank 5, complete", complete$x, complete$rotation, complete_peers),
  race("bladderbatch, rank 5, complete", bladder, bladder_axes, complete_peers)
))
