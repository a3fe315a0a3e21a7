# Allows for the gap between two components looking wider in a sample than it is.
#
# In standard errors, the sample's gap and twice the angle of its axes are the polar coordinates of
# a normal point around (true gap, 0). So a true tie shows a gap of 1.25 on average. Resampling
# takes the seen gap for the true one.

# The mean squared sine of the angle, at a true gap.
turn_at_gap <- function(gap) {
  x <- gap^2 / 4
  (1 - sqrt(pi / 8) * gap * (besselI(x, 0, TRUE) + besselI(x, 1, TRUE))) / 2
}

# Beyond this the turn is under 1e-4, and the allowance for a tie is far smaller.
widest_gap <- 60

seen_gap <- function(turn) {
  gaps <- widest_gap * seq(0, 1, length.out = 400)^2
  stats::approx(turn_at_gap(gaps), gaps, turn, rule = 2)$y
}

# The same mean, given a seen gap. Beforehand all true gaps are equally likely, and a tie is as
# likely as `tie_weight` standard errors of them.
turn_given_gap <- function(gap, tie_weight = 0) {
  x <- pmax(pmin(gap, widest_gap)^2 / 4, 1e-12)
  tie <- tie_weight * sqrt(2 / pi) * exp(-2 * x)
  (1 - besselI(x, 0.5, TRUE) / (besselI(x, 0, TRUE) + tie)) / 2
}

# The law is for a pair whose only error is its turn. Among other errors, the halves already turn
# more than the whole does, so the allowance falls with this power of the turn's share. Both
# numbers were chosen on the populations of bench/reliability.R.
isolation_power <- 4
tie_weight <- 2

# For each component and the next: the share of their plane by which halves `turn` from the fit, and
# the share that they keep of the `plane`. The last one's neighbour is not fitted. Its best refits
# are taken to have lost all but the turn.
neighbour_turns <- function(whole) {
  k <- ncol(whole$own)
  pairs <- vapply(seq_len(k - 1), function(j) {
    within <- whole$mean[j + 0:1, j + 0:1]
    c(within[2] + within[3], sum(within) / 2)
  }, numeric(2))
  turn <- pairs[1, ] / pmax(2 * pairs[2, ], 1e-12)
  best <- stats::quantile(whole$own[, k], 1 - 2 * tail_share, names = FALSE)
  last <- 1 - mean(whole$own[, k]) / max(best * (1 - c(0, turn)[k]), 1e-12)
  list(turn = pmin(c(turn, max(last, 0)), 1 / 2), plane = pmin(c(pairs[2, ], best), 1))
}

# What is left of a recovery once a tie across each place is allowed for: before the first
# component, between each two, and after the last. Rotated factors have no order to tie in.
tie_allowances <- function(whole) {
  k <- ncol(whole$own)
  if (k == 0 || whole$rotated) {
    return(rep(1, k + 1))
  }
  pairs <- neighbour_turns(whole)
  turn <- pairs$turn
  left <- pmin((1 - turn_given_gap(seen_gap(turn), tie_weight)) / (1 - turn), 1)
  isolation <- turn / pmax(turn + 1 - pairs$plane, 1e-12)
  c(1, 1 - isolation^isolation_power * (1 - left))
}
