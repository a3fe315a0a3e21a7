# A root search through the noise of simulation. A batch's margin is the log odds of its mean
# or assured recovery, less the target's. That is nearly linear in the log of each unknown, so small
# pilots bracket the answer, and larger batches are then pooled along one slope.

# A pilot's share of the trials, and its least size.
pilot_share <- 0.1
least_pilot <- 10
# The batches' shares. Early ones are small, since they may lie far from the answer.
batch_shares <- c(0.1, 0.15, 0.2, 0.25, 0.3)
# Steps double from a 20% change, which stands out from a pilot's noise, to a factor of 30.
step_range <- log(c(1.2, 30))
# A bracket is halved until the margin rises by no more than this, over no more than a factor of
# 2.5, and can be taken as straight.
straight_rise <- 1.5
straight_width <- log(2.5)
most_halvings <- 6
# Rounding up to whole samples is followed along the slope only this far.
longest_shift <- 0.02
# A pilot alone shows that a target is out of reach if chance would explain it this seldom.
hopeless_level <- 0.001

# Returns the `value` found and the `recovery` of the studies there. If the target is out of reach,
# `reached` is the level of the best.
search_studies <- function(study, scale, target, assurance) {
  level <- function(odds) log_odds(study_level(stats::plogis(odds), assurance)) - log_odds(target)
  probe <- function(x, share = pilot_share, least = least_pilot) {
    odds <- log_odds(study(scale$value(x), share, least))
    list(x = x, odds = odds, margin = level(odds))
  }
  hopeless <- function(found) is_hopeless(stats::plogis(found$odds), target, assurance)
  ends <- bracket_root(probe, scale, hopeless)
  if (is.null(ends$high)) {
    reached <- study_level(stats::plogis(ends$low$odds), assurance)
    return(list(value = scale$value(ends$low$x), reached = reached))
  }
  if (is.null(ends$low)) {
    value <- scale$least %||% scale$value(ends$high$x)
    return(list(value = value, recovery = stats::plogis(ends$high$odds)))
  }
  root <- refine_root(probe, narrow_bracket(probe, ends), scale$bounds, level)
  x <- scale$round_up(root$x)
  shift <- x - root$x
  odds <- if (shift > longest_shift) probe(x, 1)$odds else root$odds + root$slope * shift
  list(value = scale$value(x), recovery = stats::plogis(odds))
}

# A probe that falls short (`low`) and one that does not (`high`). At a bound, one is absent.
bracket_root <- function(probe, scale, hopeless) {
  x <- clamp(scale$start, scale$bounds)
  step <- step_range[1]
  ends <- list()
  repeat {
    found <- probe(x)
    if (is_stuck(found, scale$bounds) && !hopeless(found)) found <- probe(x, 1)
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

is_hopeless <- function(recovery, target, assurance) {
  count <- length(recovery)
  if (!is.null(assurance)) {
    return(stats::pbinom(sum(recovery >= target), count, assurance) < hopeless_level)
  }
  error <- stats::sd(recovery) / sqrt(count)
  mean(recovery) - stats::qt(hopeless_level, count - 1) * error < target
}

narrow_bracket <- function(probe, ends) {
  for (halving in seq_len(most_halvings)) {
    rise <- ends$high$margin - ends$low$margin
    if (rise <= straight_rise && ends$high$x - ends$low$x <= straight_width) break
    middle <- probe((ends$low$x + ends$high$x) / 2)
    ends[[side_of(middle)]] <- middle
  }
  ends
}

# The root `x`, the `slope` there, and the log `odds` of all batches, moved to it.
refine_root <- function(probe, ends, bounds, level) {
  width <- ends$high$x - ends$low$x
  first_slope <- (ends$high$margin - ends$low$margin) / width
  x <- ends$low$x - ends$low$margin / first_slope
  batches <- list()
  for (share in batch_shares) {
    batches <- c(batches, list(probe(x, share, least = 1)))
    # Pilots that bracket by luck overstate the slope, and batches that lie close understate it.
    slope <- max(margin_slope(c(ends, batches)), first_slope / length(batch_shares))
    pooled <- unlist(lapply(batches, function(batch) batch$odds + slope * (x - batch$x)))
    step <- shift_to_level(pooled, level) / slope
    moved <- clamp(x + clamp(step, c(-width, width)), bounds)
    pooled <- pooled + slope * (moved - x)
    x <- moved
  }
  list(x = x, slope = slope, odds = pooled)
}

# What must be added to log odds for a margin of 0. A mean moves by less than its studies do.
shift_to_level <- function(odds, level) {
  stats::uniroot(function(shift) level(odds + shift), c(-80, 80), tol = 1e-8)$root
}

margin_slope <- function(probes) {
  field <- function(name) vapply(probes, `[[`, 1, name)
  sizes <- lengths(lapply(probes, `[[`, "odds"))
  stats::lm.wfit(cbind(1, field("x")), field("margin"), sizes)$coefficients[[2]]
}

# The mean, or the level that a share `assurance` of the studies reach.
study_level <- function(recovery, assurance) {
  if (is.null(assurance)) mean(recovery) else study_quantile(recovery, 1 - assurance)
}

# Recoveries of exactly 0 and 1 occur, and must stay finite.
log_odds <- function(recovery) stats::qlogis(clamp(recovery, c(1e-15, 1 - 1e-15)))

clamp <- function(x, range) pmin(pmax(x, range[1]), range[2])
