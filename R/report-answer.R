# The report's first section, in words for a reader who has no R.

answer_section <- function(study) {
  fit <- study$fit
  found <- nrow(report_findings(study))
  list(
    html_paragraph(
      describe_table(fit), describe_count(study),
      if (has_tables(fit)) in_page_words(describe_sharing(fit))
    ),
    if (fit$rank > 0) html_list(lapply(told_components(study), describe_component, study)),
    html_paragraph(
      if (fit$rank > length(told_components(study))) "The others are in the table below.",
      in_page_words(describe_series(study$series)),
      if (!fit$converged) "The fit did not converge, so all of this may be off.",
      if (found > 0) {
        sprintf("Read the checks before relying on this: they found %s.", counted(found, "problem"))
      },
      if (!is.null(study$judged)) recovery_in_words
    )
  )
}

recovery_in_words <- paste(
  "Loadings say which variables make a component, and scores say where each sample lies on it.",
  "Their recovery is how well they match what unlimited data would give, from 0 (not at all) to 1.",
  "A component that can be trusted will repeat, but so would a batch effect."
)

describe_table <- function(fit) {
  missing <- missing_share(fit)
  tables <- fit[["tables"]]
  sprintf(
    "The data are %s by %s%s, with %s missing.", counted(nrow(fit$x), "sample"),
    counted(length(fit$family), if (are_genotypes(fit$spec)) "variant" else "variable"),
    if (is.null(tables)) {
      ""
    } else {
      paste(" in the tables", enumerate(as_text(names(tables$fits)), most = 12))
    },
    if (missing > 0) paste(format_percent(signif(missing, 2)), "of the values") else "no value"
  )
}

was_rank_chosen <- function(fit) {
  !is.null(fit$details[["chosen"]]) || isTRUE(fit$details[["is_rank_chosen"]])
}

describe_count <- function(study) {
  fit <- study$fit
  if (fit$rank == 0) {
    return("No component stands above the noise: any that PCA drew here could be due to chance.")
  }
  components <- counted(fit$rank, "component")
  is_one <- fit$rank == 1
  major <- fit$details[["chosen"]]$major
  c(
    if (!was_rank_chosen(fit)) {
      paste(components, if (is_one) "was" else "were", "asked for.")
    } else if ("noise" %in% study$judged$verdict) {
      sprintf("A first test gave %s.", components)
    } else {
      paste(components, if (is_one) "stands" else "stand", "above the noise.")
    },
    if (isTRUE(fit$details[["chosen"]]$capped)) "The search stopped there, and there may be more.",
    if (isTRUE(major < fit$rank) && !is_rotated(fit) && !is_reordered(fit)) {
      describe_major(major, fit$rank)
    },
    if (is.null(study$judged)) {
      paste("How far to trust them could not be worked out.", study$refusals$judged)
    } else {
      describe_trust(study)
    }
  )
}

# As named in the fit, so that the text and the figures agree.
listed_components <- function(fit, picked) enumerate(colnames(fit$rotation)[picked], most = 8)

describe_trust <- function(study) {
  judged <- study$judged
  loadings <- judged$verdict == "reliable"
  scores <- has_good_scores(judged)
  about <- function(picked, sentence) {
    if (any(picked)) sprintf(sentence, listed_components(study$fit, picked))
  }
  c(
    if (!any(loadings | scores)) "None can be trusted on its own.",
    about(loadings & scores, "Trust %s."),
    about(loadings & !scores, "Trust the loadings of %s, but not single samples' scores."),
    about(!loadings & scores, "Trust the scores of %s, but not the loadings."),
    about(judged$verdict == "mixed", "Neighbours mix, so do not interpret %s alone."),
    about(judged$verdict == "weak" & !scores & any(loadings | scores), "Do not rely on %s."),
    about(judged$verdict == "noise", "%s cannot be told from noise.")
  )
}

told_components <- function(study) seq_len(min(study$fit$rank, most_printed_components))

describe_component <- function(component, study) {
  fit <- study$fit
  row <- if (!is.null(study$judged)) as.data.frame(study$judged)[component, ]
  where <- if (has_tables(fit)) {
    activity <- table_activity(fit)
    tables <- activity$block[activity$active & activity$component == component]
    paste("lives in", enumerate(if (length(tables) > 0) as_text(tables) else "no table"))
  } else {
    sprintf("holds %s of the variance", format_percent(signif(variance_shares(fit)[component], 2)))
  }
  sentences <- if (identical(row$verdict, "noise")) {
    "It cannot be told from noise."
  } else {
    c(
      if (!is.null(row)) describe_verdict(row, study$judged), describe_leaders(fit, component),
      describe_relation(study$related, component)
    )
  }
  list(
    htmltools::tags$strong(colnames(fit$rotation)[component]),
    paste0(where, ". ", paste(sentences, collapse = " "))
  )
}

describe_verdict <- function(row, judged) {
  context <- result_context(judged)
  is_among <- function(kind) row$component %in% context[[kind]]
  c(
    sprintf(
      "Its loadings are %s, with a recovery of %s, and its scores have %s.", verdict_words(row),
      format_recovery(row$recovery), format_recovery(row$score_recovery)
    ),
    if (row$verdict == "mixed") sprintf("Components %s mix with each other.", row$span),
    if (row$verdict == "weak" && row$recovery >= good_recovery && isTRUE(row$lower < least_lower)) {
      sprintf("The loadings' recovery may be as low as %s.", format_recovery(row$lower))
    },
    if (isTRUE(context$wanders)) "The series is too short to vouch for those figures.",
    if (is_among("wild")) "A few wild values decide it.",
    if (is_among("local")) "One region of the genome decides it, so it is not ancestry.",
    if (is_among("turned")) "It depends on how low the lost values were."
  )
}

verdict_words <- function(judged) {
  paste0(judged$verdict, ifelse(judged$borderline, " (borderline)", ""))
}

# A column leads if its loading is at least this share of the largest.
leading_share <- 0.5
most_leaders <- 5

describe_leaders <- function(fit, component) {
  if (are_genotypes(fit$spec)) {
    return(NULL)
  }
  loadings <- judged_axes(fit)[, component]
  size <- abs(loadings)
  leading <- utils::head(order(-size), sum(size >= leading_share * max(size)))
  named <- utils::head(leading, most_leaders)
  names <- line_names(fit$rotation)
  if (is.null(rownames(fit$rotation))) names <- paste("variable", names)
  sides <- split(names[named], factor(loadings[named] > 0, c(TRUE, FALSE), c("high", "low")))
  sides <- vapply(Filter(length, sides), enumerate, "")
  more <- length(leading) - length(named)
  c(
    sprintf("High scores go with %s.", paste(names(sides), sides, collapse = "; and with ")),
    if (more > 0) {
      paste(format_number(more), "more", if (more == 1) "is" else "are", "not far behind.")
    }
  )
}

# The sheet's significant relations, from the strongest.
relations <- function(related) {
  table <- as.data.frame(related)
  table <- table[which(table$q_value <= discovery_rate), ]
  table[order(-table$r_squared), ]
}

describe_relation <- function(related, component) {
  found <- if (!is.null(related)) relations(related)
  best <- which(found$component == component)[1]
  if (!is.na(best)) {
    sprintf(
      "In the sample sheet, %s explains %s of it.", as_text(found$variable[best]),
      format_share(found$r_squared[best])
    )
  }
}
