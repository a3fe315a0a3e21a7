# A root search through the noise of simulation. A study's margin is the log odds of its recovery
# less the target's. That is nearly linear in the log of each unknown, so small pilots bracket the
# answer, and larger batches are then pooled along one slope.

# A pilot's share of the trials, and its least size.
pilot_share <- 0.1
least_pilot <- 10
# The batches' shares. Early ones are small, since they may lie far from the answer.
batch_shares <- c(0.1, 0.15, 0.2, 0.25, 0.3)
# Steps double from a 20% change, which stands out from a pilot's noise, to a factor of 4.
step_range <- log(c(1.2, 4))
# A bracket is halved until the margin rises by no more than this, and can be taken as straight.
straight_rise <- 1.5
most_halvings <- 6
# A pilot alone shows that a target is out of reach if chance would explain it this seldom.
hopeless_level <- 0.001

# Returns the `value` found and its `trials`, or else the best `value` and the recovery `reached`.
search_assured <- function(study, scale, target, assurance) {
  probe <- function(x, share = pilot_share, least = least_pilot) {
    value <- scale$value(x)
    recovery <- study$run(value, max(least, ceiling(share * study$trials_at(value))))
    margins <- log_odds(recovery) - log_odds(target)
    list(x = x, recovery = recovery, margins = margins, margin = assured_level(margins, assurance))
  }
  ends <- bracket_root(probe, scale, assurance)
  if (is.null(ends$high)) {
    reached <- assured_level(ends$low$recovery, assurance)
    return(list(value = scale$value(ends$low$x), reached = reached))
  }
  if (is.null(ends$low)) {
    value <- scale$least %||% scale$value(ends$high$x)
    return(list(value = value, trials = length(ends$high$margins)))
  }
  root <- refine_root(probe, narrow_bracket(probe, ends), scale$bounds, assurance)
  list(value = scale$value(root$x), trials = root$trials)
}

# A probe that falls short (`low`) and one that does not (`high`). At a bound, one is absent.
bracket_root <- function(probe, scale, assurance) {
  x <- clamp(scale$start, scale$bounds)
  step <- step_range[1]
  ends <- list()
  repeat {
    found <- probe(x)
    if (is_stuck(found, scale$bounds) && !is_hopeless(found, assurance)) found <- probe(x, 1)
    ends[[side_of(found)]] <- found
    if (length(ends) == 2 || is_stuck(found, scale$bounds)) {
      return(ends)
    }
    x <- clamp(x + if (found$margin < 0) step else -step, scale$bounds)
    step <- min(2 * step, step_range[2])
  }
}

side_of <- function(found) if (found$margin < 0) "low" else "high"

is_stuck <- function(found, bounds) found$x == bounds[[if (found$margin < 0) 2 else 1]]

is_hopeless <- function(found, assurance) {
  stats::pbinom(sum(found$margins >= 0), length(found$margins), assurance) < hopeless_level
}

narrow_bracket <- function(probe, ends) {
  for (halving in seq_len(most_halvings)) {
    if (ends$high$margin - ends$low$margin <= straight_rise) break
    middle <- probe((ends$low$x + ends$high$x) / 2)
    ends[[side_of(middle)]] <- middle
  }
  ends
}

refine_root <- function(probe, ends, bounds, assurance) {
  width <- ends$high$x - ends$low$x
  first_slope <- (ends$high$margin - ends$low$margin) / width
  x <- ends$low$x - ends$low$margin / first_slope
  batches <- list()
  for (share in batch_shares) {
    batches <- c(batches, list(probe(x, share, least = 1)))
    # Pilots that bracket by luck overstate the slope, and batches that lie close understate it.
    slope <- max(margin_slope(c(ends, batches)), first_slope / length(batch_shares))
    pooled <- unlist(lapply(batches, function(batch) batch$margins + slope * (x - batch$x)))
    x <- clamp(x - clamp(assured_level(pooled, assurance) / slope, c(-width, width)), bounds)
  }
  list(x = x, trials = length(pooled))
}

margin_slope <- function(probes) {
  field <- function(name) vapply(probes, `[[`, 1, name)
  sizes <- lengths(lapply(probes, `[[`, "margins"))
  stats::lm.wfit(cbind(1, field("x")), field("margin"), sizes)$coefficients[[2]]
}

# The level that a share `assurance` of the values reach. Type 6 is unbiased for that share.
assured_level <- function(values, assurance) {
  stats::quantile(values, 1 - assurance, names = FALSE, type = 6)
}

# Recoveries of exactly 0 and 1 occur, and must stay finite.
log_odds <- function(recovery) stats::qlogis(clamp(recovery, c(1e-15, 1 - 1e-15)))

clamp <- function(x, range) pmin(pmax(x, range[1]), range[2])
