# A fit's first screen: what was fitted, its major components, and the columns that lead them.

most_printed_components <- 8
# A table of this many columns is shown whole. Otherwise each component brings its leading few.
most_printed_columns <- 12
leading_printed <- 3

#' @export
print.hetpca <- function(x, ...) {
  fit <- check_fit(x, "x")
  print_fit_heading(fit)
  if (fit$rank == 0 || has_tables(fit)) {
    return(invisible(x))
  }
  major <- if (rotation_method(fit) == "none" && !is_reordered(fit)) fit$details[["chosen"]]$major
  shown <- seq_len(min(max(major %||% fit$rank, 1), most_printed_components))
  cat("\n")
  if (length(shown) < fit$rank) {
    kind <- if (isTRUE(major == length(shown))) "major" else "leading"
    components <- counted(length(shown), paste(kind, "component"))
    say("The ", sub("^1 ", "", components), ". summary() has all ", fit$rank, ".")
  }
  sizes <- rbind(
    "Standard deviation" = format_number(fit$sdev[shown]),
    "Share of variance" = format_percent(variance_shares(fit)[shown])
  )
  print(`colnames<-`(sizes, colnames(fit$rotation)[shown]), quote = FALSE, right = TRUE)
  loadings <- `rownames<-`(fit$rotation, line_names(fit$rotation))[, shown, drop = FALSE]
  columns <- printed_columns(loadings)
  some <- sprintf(" of the %d leading columns", length(columns))
  cat("\nLoadings", if (length(columns) < nrow(loadings)) some, ":\n", sep = "")
  print(round(loadings[columns, , drop = FALSE], 3))
  invisible(x)
}

# Grouped by the component on which each loads most.
printed_columns <- function(loadings) {
  if (nrow(loadings) <= most_printed_columns) {
    return(seq_len(nrow(loadings)))
  }
  count <- max(most_printed_columns, leading_printed * ncol(loadings))
  columns <- leading_on_each_axis(loadings, count)
  sizes <- abs(replace(loadings, is.na(loadings), 0)[columns, , drop = FALSE])
  columns[order(max.col(sizes, "first"), -apply(sizes, 1, max))]
}

print_fit_heading <- function(fit) {
  say(sprintf(
    "PCA of %s by %s, %s missing: %s", counted(nrow(fit$x), "row"),
    counted(length(fit$family), "column"), format_percent(missing_share(fit)),
    if (fit$rank == 0) "no component above the noise" else counted(fit$rank, "component")
  ))
  spread <- function(sigma) {
    paste(format_number(range(sigma[sigma > 0], na.rm = TRUE)), collapse = " to ")
  }
  kind <- if (has_latent_columns(fit$spec)) "latent" else fit$noise[1]
  noise <- switch(kind,
    latent = paste(spread(fit$column_sigma * root_mean_square(fit$row_sigma)), "by column"),
    equal = paste(format_number(typical_sigma(fit)), "throughout"),
    column = paste(spread(fit$column_sigma), "by column"),
    time = paste0(format_number(typical_sigma(fit)), ", and weighted by frequency"),
    paste0(
      spread(fit$row_sigma), " by ", fit$noise[1],
      if ("column" %in% fit$noise) paste0(", times ", spread(fit$column_sigma), " by column")
    )
  )
  has_units <- !is_all_counts(fit$spec) && !are_genotypes(fit$spec) && !has_tables(fit)
  if (has_units) say("Noise standard deviation: ", noise)
  for (line in describe_cells(fit)) say(line)
  if (!fit$converged) say("The fit did not converge.")
  if (has_tables(fit)) print_tables(fit)
}

describe_cells <- function(fit) {
  model <- fit$model
  known <- c(names(model$by_column), model$per_cell)
  curve <- model$cells
  c(
    describe_families(fit), describe_counts(fit), describe_linkage(fit),
    if (!is.null(fit$weights) && !are_genotypes(fit$spec)) {
      sprintf("Weighted, the rows count for %s.", format_number(round(fit$details$effective_rows)))
    },
    describe_turning(fit),
    if ("se" %in% known) "Known errors add to that noise.",
    if ("limit" %in% known) "Gaps lie below their detection limits.",
    if (fit$spec$gaps == "low") describe_curve(curve),
    if (fit$spec$robust && is_all_counts(fit$spec)) {
      "Wild counts lose their weight."
    } else if (fit$spec$robust) {
      share <- format_percent(round(curve$wild_share, 3))
      sprintf("Wild cells lose their weight: about %s of the values.", share)
    },
    if (!is.null(model$design)) {
      paste0("Covariates: ", enumerate(as_text(names(model$design$levels))), ".")
    },
    if (!is.null(fit[["subjects"]])) {
      paste0("The rows come from ", counted(nlevels(fit$subjects), "subject"), ".")
    },
    describe_series(fit$details[["series"]]),
    if (!is.null(supplementary_columns(fit))) {
      paste0("Supplementary: ", enumerate(as_text(supplementary_columns(fit))), ".")
    }
  )
}

describe_turning <- function(fit) {
  c(
    if (is_rotated(fit)) {
      sprintf("The components are rotated by %s.", fit$rotated$method)
    },
    if (is_reordered(fit)) {
      sprintf(
        "The components are aligned: by variance they are %s.", toString(fit_alignment(fit)$order)
      )
    }
  )
}

# Below this slope, the chance of being seen barely changes over the range of the values.
least_slope <- 0.05

describe_curve <- function(curve) {
  if (curve$slope < least_slope) {
    return("Low values are missing no more often than others.")
  }
  width <- curve$width / curve$slope
  sprintf(
    "Low values are missing more often: half are seen at %s, and the curve's width is %s.",
    format_number(curve$center - curve$mean_level * width), format_number(width)
  )
}
