# Time and subspace recovery of hetpca(), beside the peers.

source("bench/shared/common.R")
source("bench/shared/peers.R")
set.seed(1)

own_axes <- function(x, rank) hetpca(x, rank)$rotation

# The first call gives the recovery, and the time too where there are no `repeats`.
run_timed <- function(run, x, truth, repeats) {
  time <- system.time(axes <- run(x, ncol(truth)))[["elapsed"]]
  if (repeats > 0) time <- seconds(function() run(x, ncol(truth)), repeats)
  c(ms = 1000 * time, recovery = span_recovery(axes, truth))
}

race <- function(case, x, truth, rivals) {
  timed <- function(run, repeats) run_timed(run, x, truth, repeats)
  found <- data.frame(rbind(
    hetpca = timed(own_axes, 15),
    t(mapply(timed, rivals, ifelse(names(rivals) == "flashier", 0, 3)))
  ))
  data.frame(case, method = rownames(found), found, ratio = found$ms / found$ms[1])
}

half <- hetpca_data(sized(2000, 200), 500, sqrt(c(20, 12, 8, 5, 3)), missing = 0.5)
sparse <- hetpca_data(sized(2000, 200), 500, sqrt(c(40, 25, 15)), missing = 0.9)
complete <- hetpca_data(sized(2000, 200), 500, sqrt(c(20, 12, 8, 5, 3)))
bladder <- bladder_expression()[, seq_len(sized(22283))]
bladder_axes <- prcomp(bladder, rank. = 5)$rotation
invisible(loadNamespace("flashier"))
gap_peers <- c(
  peers[c("ppca", "softImpute")],
  flashier = function(x, rank) flash_greedy(x, rank)$F_pm
)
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
