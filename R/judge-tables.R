# Which tables each component lives in, and how right its scores are.

# For each table, the loadings of its fitted columns in units of their noise.
loadings_by_table <- function(fit) {
  model <- fit$model
  active <- model$columns$active
  noise <- sqrt(model$column_variance * model$row_prior[1]) * model$columns$unit
  loadings <- t(t(fit$rotation[active, , drop = FALSE]) * fit$theta) / noise
  table <- factor(fit$spec$tables[active], seq_along(fit$tables$fits), names(fit$tables$fits))
  lapply(split(seq_along(active), table), function(at) unname(loadings[at, , drop = FALSE]))
}

# A component is active where its loadings' mean square, in units of their error, exceeds 1 by this
# many standard errors, and by this many times what leaks from the table's other components.
activity_bar <- c(errors = 3, leaks = 4)

table_activity <- function(fit) {
  loadings <- loadings_by_table(fit)
  rows <- lengths(fit$tables$samples$places) / nrow(fit$x) * fit$details$effective_rows
  found <- Map(function(own, n) {
    strength <- colMeans(own^2)
    excess <- activity_bar[["errors"]] * sqrt(
      2 / nrow(own)
    ) + activity_bar[["leaks"]] * (sum(strength) - strength)
    # The prior shrinks an excess e to e^2 / (1 + e).
    cbind(
      share = colMeans(own^2 / (1 + rowSums(own^2))),
      margin = n * strength * (1 + excess) / excess^2
    )
  }, loadings, rows)
  table <- data.frame(
    block = rep(names(loadings), each = fit$rank),
    component = rep(seq_len(fit$rank), length(loadings)),
    do.call(rbind, found)
  )
  # A supported component lives somewhere.
  is_best <- table$margin > 0 & table$margin == stats::ave(table$margin, table$component, FUN = max)
  table$active <- table$margin > 1 | is_best
  table[c("block", "component", "share", "active")]
}

describe_sharing <- function(fit) {
  if (fit$rank == 0) {
    return(NULL)
  }
  names <- names(fit$tables$fits)
  active <- matrix(table_activity(fit)$active, fit$rank)
  apart <- which(crossprod(active) == 0 & upper.tri(diag(length(names))), arr.ind = TRUE)
  shared <- sum(rowSums(active) > 1)
  if (shared == 0) {
    return("The tables share nothing: no component lives in more than one of them.")
  }
  c(
    sprintf(
      "%s %s in more than one table.", counted(shared, "component"),
      if (shared == 1) "lives" else "live"
    ),
    if (nrow(apart) > 0) {
      pairs <- paste(backticked(names[apart[, 1]]), "and", backticked(names[apart[, 2]]))
      paste0("These share nothing: ", paste(utils::head(pairs, 6), collapse = "; "), ".")
    }
  )
}

print_tables <- function(fit) {
  fits <- fit$tables$fits
  sizes <- sprintf(
    "%s (%s by %s)", as_text(names(fits)), format_number(lengths(fit$tables$samples$places)),
    format_number(tabulate(fit$tables$block))
  )
  say("The tables are ", enumerate(sizes, most = 12), ".")
  if (fit$rank == 0) {
    return()
  }
  activity <- table_activity(fit)
  shown <- seq_len(min(fit$rank, most_printed_components))
  shares <- ifelse(activity$active, format_percent(round(activity$share, 3)), ".")
  cat("\nShare of each table's variance, where the component is active:\n")
  print(
    t(
      matrix(shares, fit$rank, dimnames = list(colnames(fit$rotation), as_text(names(fits))))
    )[, shown, drop = FALSE],
    quote = FALSE, right = TRUE
  )
  if (fit$rank > length(shown)) say("tidy(fit, \"blocks\") has all ", fit$rank, " components.")
  say(paste(describe_sharing(fit), collapse = " "))
}

# One less the posterior variance, over the samples, each with the tables that it has.
tables_score_recovery <- function(fit, whole, real) {
  information <- lapply(loadings_by_table(fit), crossprod)
  samples <- fit$tables$samples
  present <- vapply(
    samples$places, function(places) seq_len(samples$count) %in% places, logical(samples$count)
  )
  patterns <- split(seq_len(samples$count), combination_ids(as.data.frame(present)))
  unknown <- lapply(patterns, function(rows) {
    length(rows) * diag(solve(Reduce(`+`, information[present[rows[1], ]], diag(fit$rank))))
  })
  mixing <- unmixed_with_fitted(replace(fit, "theta", list(rep(1, fit$rank))), whole, real)
  (1 - Reduce(`+`, unknown) / samples$count) * mixing
}

check_each_table <- function(fit, threads) {
  found <- Map(function(own, name) {
    table <- as.data.frame(in_table(name, hetpca_check(own, threads)))
    table$detail[table$found] <- paste0(
      "In table ", backticked(name), ": ", table$detail[table$found]
    )
    table
  }, fit$tables$fits, names(fit$tables$fits))
  table <- do.call(rbind, unname(found))
  # Units are evened out here.
  table <- table[table$check != "units", ]
  table <- table[order(match(table$check, checks), !table$found), ]
  new_result(as.list(table[table$found | !duplicated(table$check), ]), "hetpca_check")
}

plot_blocks <- function(fit) {
  table <- tables_of_fit(fit)
  table$block <- factor(as_text(table$block), rev(unique(as_text(table$block))))
  table$component <- in_order(colnames(fit$rotation)[table$component])
  base_plot(table, aes(.data$component, .data$block)) +
    ggplot2::geom_tile(aes(fill = .data$share), colour = "white") +
    ggplot2::geom_text(aes(label = round(100 * .data$share)), table[table$active, ], size = 3.4) +
    ggplot2::scale_fill_gradient(
      low = "#F4F8FB", high = safe_colours[["sky"]], limits = c(0, NA), labels = format_percent
    ) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = if (fit$rank > 10) 90 else 0)) +
    ggplot2::labs(
      x = NULL, y = NULL, fill = "Share of\nthe table",
      caption = "Numbers: the percentage, where the component is active."
    ) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank(), legend.position = "right")
}

tables_of_fit <- function(fit) {
  if (!has_tables(fit)) {
    fail("The fit has only one table.", "Give `hetpca()` a list of tables, or `blocks`.")
  }
  if (fit$rank == 0) {
    data.frame(block = character(), component = integer(), share = numeric(), active = logical())
  } else {
    table_activity(fit)
  }
}
