# Turns measured recoveries into verdicts, and those into words.

verdicts <- c("reliable", "mixed", "weak", "noise")
good_recovery <- 0.8

give_verdicts <- function(table, real, in_place, refits) {
  chain <- cumsum(!vapply(table$component, function(j) {
    j > 1 && all(in_place[j - 0:1]) && turn_together(refits$whole, j - 0:1)
  }, NA))
  spans <- lapply(table$component, function(j) best_span(j, which(chain == chain[j]), refits))
  recovered <- vapply(spans, span_recovery, 1, refits = refits)
  mixed <- lengths(spans) > 1 & recovered >= good_recovery
  verdict <- rep("weak", nrow(table))
  verdict[table$recovery >= good_recovery & table$lower >= 0.6] <- "reliable"
  verdict[mixed] <- "mixed"
  verdict[!real] <- "noise"
  span_names <- vapply(spans, function(span) paste(range(span), collapse = "-"), "")
  list(
    verdict = verdict,
    span = replace(span_names, !mixed, NA),
    span_recovery = replace(recovered, !mixed, NA)
  )
}

# Whether more than 1 refit in 20 turns by over 30 degrees within the pair's plane.
turn_together <- function(whole, pair) {
  within <- matrix(whole[, pair, pair], ncol = 4)
  mean(within[, 2] + within[, 3] > 0.25 * rowSums(within)) > 0.05
}

# The best recovered run of two or more components in `chain` that holds component j.
best_span <- function(j, chain, refits) {
  ends <- expand.grid(first = chain[chain <= j], last = chain[chain >= j])
  spans <- Filter(function(span) length(span) > 1, Map(seq, ends$first, ends$last))
  if (length(spans) == 0) {
    return(j)
  }
  spans[[which.max(vapply(spans, span_recovery, 1, refits = refits))]]
}

print_reliability <- function(x) {
  if (nrow(x) == 0) {
    say("The fit has no component to judge.")
  } else if (all(x$verdict == "reliable")) {
    cat(sprintf(
      "%s %s reliable: recovery %s.\n", name_components(x$component),
      by_count(x$component, "is", "are"), enumerate(format_recovery(x$recovery))
    ))
  } else {
    shown <- c("recovery", "lower", "upper", "subspace", "model_recovery")
    table <- as.data.frame(x)[c("component", shown, "verdict")]
    table[shown] <- lapply(table[shown], format_recovery)
    print(table, row.names = FALSE)
    cat("\n")
    for (advice in verdict_advice(x)) say(advice)
  }
}

name_components <- function(components) name_lines("Component", components)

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
  weak <- x$verdict == "weak"
  good <- x$recovery >= good_recovery
  c(
    unlist(spans),
    about(weak & good, "weak: probably well recovered, but the interval is too wide to be sure."),
    about(weak & !good & x$recovery > 0, "weak: hetpca_forecast() says how many samples would do."),
    about(
      weak & x$recovery == 0,
      "real, but pushed out of order by noise. Fit again with `noise = \"row\"`."
    ),
    about(
      x$verdict == "noise",
      "noise: lower `rank.`, or set `noise` if some rows or columns are noisier."
    ),
    "See ?hetpca_reliability."
  )
}
