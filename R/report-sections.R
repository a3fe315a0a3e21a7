# The report's figures and tables.

# One figure has this many components' loadings, and at most this many components get any.
report_panels <- c(figure = 2, all = 6)

components_section <- function(study) {
  fit <- study$fit
  scree <- if (!has_tables(fit) && fit$details$measured > 0) {
    html_figure(autoplot(fit, "scree"), "Each component's variance, beside that of the noise.", 3.2)
  }
  if (fit$rank == 0) {
    return(scree)
  }
  list(
    html_table(component_table(study)),
    if (!is.null(study$judged)) {
      html_figure(autoplot(study$judged), "How well each component is recovered.")
    },
    scores_figure(study), loadings_figures(study), scree, particular_figures(study)
  )
}

component_table <- function(study) {
  fit <- study$fit
  judged <- study$judged
  table <- list(Component = colnames(fit$rotation))
  if (!has_tables(fit)) table$Variance <- format_percent(signif(variance_shares(fit), 2))
  if (!is.null(judged)) {
    table$Verdict <- verdict_words(judged)
    table[["Recovery (90%)"]] <- paste0(
      format_recovery(judged$recovery), without_level(describe_interval(judged))
    )
    table$Scores <- format_recovery(judged$score_recovery)
  }
  list2DF(table)
}

without_level <- function(interval) sub("90%: ", "", interval, fixed = TRUE)

# More labels than this cannot be told apart by colour.
most_coloured_labels <- 12

scores_figure <- function(study) {
  found <- if (!is.null(study$related)) relations(study$related)
  can_colour <- function(name) {
    values <- study$sheet[[name]]
    is.numeric(values) || !is.null(values) && length(unique(values)) <= most_coloured_labels
  }
  colour <- Find(can_colour, found$variable[found$component <= 2])
  plot <- autoplot(
    study$fit, data = if (!is.null(colour)) study$sheet, colour = colour, reliability = study$judged
  )
  html_figure(plot, paste(
    "The samples' scores.",
    if (!is.null(colour)) "The colour shows the sample sheet's most closely related variable."
  ), 4.8)
}

loadings_figures <- function(study) {
  fit <- study$fit
  is_noise <- (study$judged$verdict %||% character(fit$rank)) == "noise"
  shown <- utils::head(which(!is_noise), report_panels[["all"]])
  caption <- if (are_genotypes(fit$spec)) {
    "Variants that differ along %s by more than drift explains."
  } else {
    "The loadings of %s."
  }
  pairs <- split(shown, (seq_along(shown) - 1) %/% report_panels[["figure"]])
  lapply(unname(pairs), function(some) {
    plot <- autoplot(
      fit, "loadings", components = some, top = if (is_crowded(fit)) most_printed_columns
    )
    html_figure(plot, sprintf(caption, listed_components(fit, some)), 3.6)
  })
}

# Spectra are drawn as curves, which need no thinning.
is_crowded <- function(fit) {
  names <- line_names(fit$rotation)
  length(names) > most_printed_columns && !are_genotypes(fit$spec) && is.null(column_grid(names))
}

particular_figures <- function(study) {
  fit <- study$fit
  has_own_noise <- !identical(
    fit$spec$noise[1:2], new_noise()
  ) && !has_tables(fit) && !are_genotypes(fit$spec)
  captions <- c(
    blocks = if (has_tables(fit)) "The tables that each component lives in.",
    series = if (!is.null(study$series)) "The scores through time.",
    noise = if (has_own_noise) "The noise levels. Noisier samples or variables count for less.",
    detection = if (fit$spec$gaps == "low") "How often a value is seen, against its level."
  )
  unname(
    Map(
      function(type, caption) html_figure(autoplot(fit, type), caption), names(captions), captions
    )
  )
}

most_reported_relations <- 20

sheet_section <- function(study) {
  if (is.null(study$related) || all(is.na(study$related$p_value))) {
    return(NULL)
  }
  found <- relations(study$related)
  shown <- utils::head(found, most_reported_relations)
  list(
    html_paragraph(
      sprintf(
        paste(
          "Of %s of a component and a variable of the sample sheet, %s related at a false",
          "discovery rate of %s."
        ),
        counted(sum(!is.na(study$related$p_value)), "pair"),
        paste(format_number(nrow(found)), if (nrow(found) == 1) "is" else "are"),
        format_percent(discovery_rate)
      ),
      if (nrow(found) > nrow(shown)) "These are the strongest."
    ),
    if (nrow(shown) > 0) {
      html_table(list2DF(list(
        Variable = as_text(shown$variable),
        Component = colnames(study$fit$rotation)[shown$component],
        Explains = format_share(shown$r_squared), q = format.pval(shown$q_value, 2, eps = 1e-4)
      )))
    }
  )
}

# A fit without its data still has what it noticed.
report_findings <- function(study) {
  table <- as.data.frame(study$checks %||% as_findings(fit_findings(study$fit)))
  table[table$found, ]
}

checks_section <- function(study) {
  found <- report_findings(study)
  in_words <- function(checks) gsub("_", " ", checks)
  passed <- setdiff(study$checks$check, found$check)
  list(
    html_paragraph(
      if (is.null(study$checks)) c("Not all checks could be run.", study$refusals$checks)
    ),
    if (nrow(found) > 0) {
      html_list(Map(function(check, detail, advice) {
        list(
          htmltools::tags$strong(paste0(in_words(check), ":")),
          paste(as_text(detail), as_text(advice))
        )
      }, found$check, found$detail, found$advice))
    },
    html_paragraph(
      if (length(passed) > 0) {
        sprintf("Nothing was found by the checks on %s.", enumerate(in_words(passed), most = Inf))
      },
      "No check can see a fault that all samples share, or a batch that nobody recorded."
    )
  )
}

has_outlook <- function(study) is.null(study$refusals$judged) && !isTRUE(study$series$wanders)

outlook_section <- function(study) {
  if (!has_outlook(study)) {
    return(html_paragraph("No forecast can be made."))
  }
  if (is.null(study$needed)) {
    return(html_paragraph(describe_threshold(study)))
  }
  needed <- study$needed
  grown <- split(format_recovery(study$grown$recovery), study$grown$n)
  names(grown) <- paste("With", format_number(unique(study$grown$n)))
  samples <- paste0(format_number(signif(needed$n, 2)), without_level(describe_interval(needed)))
  table <- list2DF(c(
    list(Component = colnames(study$fit$rotation), Now = format_recovery(needed$pilot_recovery)),
    grown,
    list(ifelse(needed$pilot_recovery >= reported_target, "reached", samples))
  ))
  names(table)[ncol(table)] <- sprintf("Samples for %s (90%%)", format_number(reported_target))
  list(
    html_paragraph(
      "This is the loadings' recovery with more samples of the same kind.",
      "The scores gain less: they need more variables, or less noise."
    ),
    html_table(table[needed$pilot_recovery > 0, ])
  )
}

# The limit's threshold is theta^2 = sigma^2 sqrt(d / n) / (1 - m).
describe_threshold <- function(study) {
  fit <- study$fit
  columns <- length(active_columns(fit)) / linkage_inflation(fit)
  rows <- min(fit$details$effective_rows, study$series$effective_rows)
  share <- 1 / sqrt(columns * rows) / (1 - missing_share(fit))
  sprintf(
    paste(
      "There is no component to forecast from. By the theory for large tables, one with less than",
      "about %s of the noise's total variance cannot be found in these data, and one just above",
      "that can be missed. Four times the samples would halve that figure."
    ),
    format_percent(signif(share, 2))
  )
}

call_section <- function(study) {
  fit <- study$fit
  rank <- if (fit$rank > 0) list(rank. = as.double(fit$rank))
  call <- if (!is.null(fit[["call"]])) with_arguments(
    fit$call, c(rank, fit$details[["chosen"]]$typed)
  )
  alignment <- fit$details[["alignment"]]
  lines <- c(
    "library(hetpca)",
    if (is.null(call)) {
      "# The fit did not record its call."
    } else {
      paste("fit <-", format_call(without_values(call)))
    },
    if (is_rotated(fit)) sprintf("fit <- hetpca_rotate(fit, \"%s\")", fit$rotated$method),
    if (!is.null(alignment)) {
      sprintf(
        "# Then hetpca_align() made these its components: %s.",
        toString(alignment$sign * alignment$order)
      )
    },
    sprintf("hetpca_report(fit, \"report.html\"%s)", if (study$has_data) ", data" else "")
  )
  list(
    htmltools::tags$pre(as_text(paste(lines, collapse = "\n")), .noWS = "inside"),
    html_paragraph(sprintf(
      "Written by hetpca %s, in %s on %s.", utils::packageVersion("hetpca"), R.version.string,
      R.version$platform
    ))
  )
}

# A call that do.call() made holds the data themselves, which must not reach the page.
without_values <- function(call) {
  is_typed <- function(value) {
    if (is.call(value)) {
      all(vapply(as.list(value), is_typed, NA))
    } else {
      is.name(value) || !is.list(value) && length(value) <= 2
    }
  }
  for (name in names(call)[-1]) if (!is_typed(call[[name]])) call[[name]] <- as.name(name)
  call
}
