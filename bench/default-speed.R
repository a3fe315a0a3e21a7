# Time of the calls that a new user types first, and by rank.

source("bench/shared/common.R")

timed <- function(call, x) {
  data.frame(
    call,
    seconds = seconds(function() hetpca(x), 3),
    prcomp = seconds(function() prcomp(replace(x, is.na(x), 0)), 3)
  )
}

narrowed <- function(x) x[, seq_len(sized(ncol(x)))]
part("defaults", 1, list(
  timed("bfi", psych::bfi[seq_len(sized(2800)), 1:25]),
  timed("msq", scale(psychTools::msq[seq_len(sized(3896)), 1:72])),
  timed("bladderbatch", narrowed(bladder_expression())),
  timed("ALL", narrowed(leukaemia_expression()))
))

# 600 x 200, with as many real components as the rank.
rank_cost <- function(missing) {
  time <- vapply(c(15, 30), function(rank) {
    x <- hetpca_data(sized(600, 100), 200, seq(8, 3, length.out = rank), missing = missing)$x
    fit <- hetpca(x, rank)
    c(
      seconds(function() hetpca_rank(x, max_rank = 40), 1),
      seconds(function() hetpca_reliability(fit, sized(50)), 1)
    )
  }, numeric(2))
  data.frame(
    call = c("hetpca_rank()", "hetpca_reliability()"), missing, rank_15 = time[, 1],
    rank_30 = time[, 2], ratio = time[, 2] / time[, 1]
  )
}
part("rank", 2, lapply(c(0, 0.2), rank_cost))

# 400 x 200, with three real components.
reliability_cost <- function(rank, missing, noise = "equal") {
  fit <- hetpca(hetpca_data(400, 200, c(5, 4, 3), missing = missing)$x, rank, noise = noise)
  data.frame(
    rank, missing,
    noise = toString(noise), seconds = seconds(function() hetpca_reliability(fit, sized(50)), 3)
  )
}
part("reliability", 3, list(
  reliability_cost(3, 0), reliability_cost(3, 0.3), reliability_cost(5, 0.3),
  reliability_cost(5, 0.3, c("row", "column"))
))
