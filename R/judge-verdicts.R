# Turns measured recoveries into verdicts, and those into words.

verdicts <- c("reliable", "mixed", "weak", "noise")
good_recovery <- 0.8

least_lower <- 0.6
# A refit has turned when this share of a pair's plane is crossed: 30 degrees.
turned_share <- 0.25
# A noise component below this does not repeat, and so is absent from unlimited data.
repeating_recovery <- 0.5
# A verdict is borderline within this many standard errors of the resampling.
borderline_errors <- 1.645

# `holds` says which components keep their direction whatever the lost values were, and whose
# series has a level.
judge_components <- function(fit, refits, real, holds) {
  table <- estimate_recovery(refits)
  has_order <- rotation_method(fit) == "none"
  # Later components move up when such noise is gone.
  in_place <- real & !(has_order & cumsum(!real & table$recovery < repeating_recovery) > 0)
  table[!in_place, c("recovery", "lower")] <- 0
  up_to <- function(j) sum(real[1:j]) / j * leading_recovery(refits, which(real[1:j]))
  table$subspace <- vapply(table$component, up_to, 1)
  sound <- in_place & holds & !table$component %in% wild_components(fit)
  grade <- function(slack) give_verdicts(refits, real, sound, has_order, slack)
  found <- grade(0)
  others <- lapply(c(-1, 1) * borderline_errors, function(slack) grade(slack)$verdict)
  cbind(table, found, borderline = others[[1]] != found$verdict | others[[2]] != found$verdict)
}

# `slack` moves every estimate in the component's favour, by so many of its standard errors.
give_verdicts <- function(refits, real, sound, may_mix, slack) {
  replicates <- nrow(refits$whole$own)
  tail <- tail_share + slack * sqrt(tail_share * (1 - tail_share) / replicates)
  tail <- min(max(tail, 0), 0.5)
  table <- estimate_recovery(refits, tail)
  margin <- slack * apply(refits$whole$own, 2, stats::sd) / sqrt(replicates)
  chain <- cumsum(!vapply(table$component, function(j) {
    may_mix && j > 1 && all(sound[j - 0:1]) && share_turned(refits$whole$spans, j - 0:1) > tail
  }, NA))
  spans <- unlist(lapply(split(table$component, chain), best_spans, refits), FALSE, FALSE)
  recovered <- vapply(spans, span_recovery, 1, refits = refits)
  mixed <- lengths(spans) > 1 & recovered >= good_recovery
  verdict <- rep("weak", nrow(table))
  is_good <- table$recovery + margin >= good_recovery & table$lower >= least_lower
  verdict[sound & is_good] <- "reliable"
  verdict[mixed] <- "mixed"
  verdict[!real] <- "noise"
  span_names <- vapply(spans, function(span) paste(range(span), collapse = "-"), "")
  data.frame(
    verdict = verdict,
    span = replace(span_names, !mixed, NA),
    span_recovery = replace(recovered, !mixed, NA)
  )
}

# The share of refits that turn within the pair's plane.
share_turned <- function(whole, pair) {
  within <- matrix(whole[, pair, pair], ncol = 4)
  mean(within[, 2] + within[, 3] > turned_share * rowSums(within))
}

# For each component of `chain`, the best recovered run of two or more that holds it.
best_spans <- function(chain, refits) {
  if (length(chain) == 1) {
    return(list(chain))
  }
  ends <- utils::combn(chain, 2)
  recovered <- apply(ends, 2, function(end) span_recovery(refits, end[1]:end[2]))
  lapply(chain, function(j) {
    best <- which.max(ifelse(ends[1, ] <= j & j <= ends[2, ], recovered, -1))
    ends[1, best]:ends[2, best]
  })
}

print_reliability <- function(x) {
  if (nrow(x) == 0) {
    say("The fit has no component to judge.")
  } else if (all(x$verdict == "reliable") && !any(x[["borderline"]])) {
    print_all_reliable(x)
  } else {
    table <- as.data.frame(x)
    table$scores <- x[["score_recovery"]]
    shown <- c("recovery", "lower", "upper", "subspace", "model_recovery", "scores")
    shown <- intersect(shown, names(table))
    table <- table[c("component", shown, "verdict")]
    table[shown] <- lapply(table[shown], format_recovery)
    if (any(x[["borderline"]])) {
      table$verdict <- paste0(table$verdict, ifelse(x$borderline, "?", " "))
    }
    print(table, row.names = FALSE)
    cat("\n")
    for (advice in c(trust_advice(x), verdict_advice(x))) say(advice)
  }
  context <- result_context(x)
  if (nrow(x) > 0 && isTRUE(context$low)) {
    say("Low gaps are taken to be a normal tail. If they are not, the recovery is too high.")
    for (line in describe_lost_tail(x$component[is.na(x$lower)])) say(line)
  }
  print_findings(context$findings)
}

print_all_reliable <- function(x) {
  cat(sprintf(
    "%s %s reliable: recovery %s.", name_components(x$component),
    by_count(x$component, "is", "are"), enumerate(format_recovery(x$recovery))
  ))
  if (length(x[["score_recovery"]]) > 0 && all(has_good_scores(x))) {
    cat(sprintf(" So are the scores: %s.\n", enumerate(format_recovery(x$score_recovery))))
  } else {
    cat("\n")
    for (advice in trust_advice(x)) say(advice)
  }
}

has_good_scores <- function(x) {
  x$score_recovery >= good_recovery & x$verdict != "mixed" & !isTRUE(result_context(x)$wanders) &
    !x$component %in% unlist(result_context(x)[c("wild", "moved")])
}

name_components <- function(components) name_lines("Component", components)

# Which of the loadings and the scores can be trusted. Results of earlier versions judge no scores.
trust_advice <- function(x) {
  if (is.null(x[["score_recovery"]])) {
    return(character())
  }
  is_judged <- x$verdict != "noise"
  kind <- 1 + (x$verdict != "reliable") + 2 * !has_good_scores(x)
  advice <- c(
    "trust both the loadings and the scores", "trust the scores, but not the loadings",
    "trust the loadings, but not single samples' scores", "trust neither loadings nor scores"
  )
  vapply(unique(kind[is_judged]), function(one) {
    rows <- is_judged & kind == one
    sprintf(
      "%s: %s (score recovery %s).", name_components(x$component[rows]), advice[one],
      enumerate(format_recovery(x$score_recovery[rows]))
    )
  }, "")
}

verdict_advice <- function(x) {
  about <- function(rows, advice) {
    components <- x$component[rows]
    verb <- by_count(components, "is", "are")
    if (length(components) > 0) paste(name_components(components), verb, advice)
  }
  spans <- lapply(unique(stats::na.omit(x$span)), function(span) {
    rows <- which(x$span == span)
    about(rows, sprintf(
      "mixed: the span of %s has recovery %s, but its axes turn. Interpret them together.",
      span, format_recovery(x$span_recovery[rows[1]])
    ))
  })
  context <- result_context(x)
  wild <- x$component %in% context$wild
  turned <- x$verdict == "weak" & x$component %in% context$turned
  unjudged <- x$verdict == "weak" & x$component > (context$held_by_half %||% Inf)
  adrift <- x$verdict == "weak" & isTRUE(context$wanders)
  local <- x$verdict == "weak" & x$component %in% context[["local"]]
  weak <- x$verdict == "weak" & !wild & !turned & !unjudged & !adrift & !local
  unsure <- x$recovery >= good_recovery
  by_row <- identical(context$noise$rows, "row")
  can_free <- !by_row || !context$noise$columns
  c(
    unlist(spans),
    about(wild, "decided by a few wild cells."),
    about(turned & !wild, "weak: the axis turns if the lost values lie just below the others."),
    about(adrift, paste("weak, since the series is too short to vouch for any.", wandering)),
    about(local, "weak: one region of the genome decides it."),
    about(unjudged, "more than half of the rows can hold, so the recovery cannot be told."),
    about(weak & unsure, "weak: the interval reaches below 0.6, so the axis may be well off."),
    about(
      weak & !unsure & x$recovery > 0, "weak: hetpca_forecast() says how many samples would do."
    ),
    about(weak & x$recovery == 0, paste(
      "real, but pushed out of order by noise.",
      if (by_row) "Lower `rank.`, or see hetpca_check()." else "Fit again with `noise = \"row\"`."
    )),
    about(x$verdict == "noise" & !wild, paste0(
      "noise: lower `rank.`",
      if (can_free) ", or see whether hetpca_check() finds unequal noise", "."
    )),
    about(x[["borderline"]] %||% FALSE, "borderline (?): another `seed` may give another verdict."),
    "See ?hetpca_reliability."
  )
}
