# Each of several tables is fitted alone first. That fit, its `own`, turns it into values that a
# normal model suits, with one column for each variable: numbers and logarithms as they are, the
# numbers of levels, and the normal scores of counts.

# `rows` are lined up with `own`.
common_values <- function(own, rows, threads) {
  x <- rows$x
  if (own$spec$robust && any(rows$used)) {
    wild <- wild_cells(own, rows, judge_rows(own, rows, threads)$cells)
    x[cbind(wild$row, wild$column)] <- NA
  }
  low <- low_cells(own, rows)
  if (nrow(low) > 0) x[low] <- expected_gaps(own, rows, low, threads)
  x[!rows$used & !weightless_rows(rows), ] <- NA
  counts <- scored_counts(own)
  if (length(counts) > 0) x[, counts] <- normal_scores(x[, counts, drop = FALSE], own$margins)
  x[, setdiff(seq_len(ncol(x)), common_columns(own))] <- NA
  owner <- fit_variables(own)$owner
  is_level <- own$family[owner] == "nominal"
  x[, is_level] <- t(t(x[, is_level, drop = FALSE]) * sequence(tabulate(owner))[is_level])
  unname(if (any(is_level)) t(rowsum(t(x), owner)) else x)
}

# Gaps that say something of their values keep the fills of their own model.
low_cells <- function(own, rows) {
  is_low <- if (own$spec$gaps == "low") {
    TRUE
  } else {
    if (!is.null(rows[["limit"]])) !is.na(rows$limit) else FALSE
  }
  is_fitted <- outer(rows$used, !is.na(own$column_sigma) & !(rows[["absent"]] %||% FALSE), "&")
  which(is.na(rows$x) & is_low & is_fitted, arr.ind = TRUE, useNames = FALSE)
}

# Linked variants are thinned to about one for each that is independent.
common_columns <- function(own) {
  weight <- own$details[["genome"]]$weight
  if (is.null(weight)) seq_len(nrow(own$rotation)) else which(diff(floor(cumsum(c(0, weight)))) > 0)
}

scored_counts <- function(own) intersect(count_columns(own$spec), active_columns(own))

# Enough for the depths and the margins, which each move the other little.
margin_steps <- 4
least_margin_dispersion <- 1e-4

# Each column's negative binomial `mean` and `dispersion` at a depth of 1, signal included. Then, of
# its normal scores, the `spread`, and the `slope` of the count's logarithmic mean on them.
count_margins <- function(x, fits_depth) {
  margins <- list(fits_depth = fits_depth)
  depth <- if (fits_depth) pmax(rowMeans(x, na.rm = TRUE), 1e-3) else rep(1, nrow(x))
  for (step in seq_len(margin_steps)) {
    depth <- depth / exp(mean(log(depth), na.rm = TRUE))
    margins$mean <- colSums(x, na.rm = TRUE) / colSums(depth * !is.na(x), na.rm = TRUE)
    expected <- outer(depth, margins$mean) + 0 * x
    excess <- colSums((x - expected)^2 - expected, na.rm = TRUE) / colSums(expected^2, na.rm = TRUE)
    margins$dispersion <- pmax(excess, least_margin_dispersion)
    depth <- depths_by_margins(x, margins)
  }
  scores <- normal_scores(x, margins)
  margins$spread <- sqrt(colMeans(scores^2, na.rm = TRUE))
  margins$slope <- colSums(x * scores, na.rm = TRUE) / colSums(expected * scores^2, na.rm = TRUE)
  margins
}

# Each count has the weight that its variance gives it, so that the largest do not decide.
depths_by_margins <- function(x, margins) {
  if (!margins$fits_depth) {
    return(rep(1, nrow(x)))
  }
  weight <- 1 / (1 + margins$dispersion * margins$mean)
  (
    drop(replace(x, is.na(x), 0) %*% weight) + 0.5
  ) / (drop((!is.na(x)) %*% (weight * margins$mean)) + 0.5)
}

# No count lies further out than this chance, which is 5 standard deviations.
least_count_tail <- 3e-7

# The mean of a standard normal value, given the count's place in its margin. That has mean 0 at
# every depth, as the logarithm of a small count has not.
normal_scores <- function(x, margins) {
  mean <- outer(depths_by_margins(x, margins), margins$mean)
  size <- rep(1 / margins$dispersion, each = nrow(x))
  whole <- round(x)
  upper <- stats::pnbinom(whole, size, mu = mean)
  lower <- upper - stats::dnbinom(whole, size, mu = mean)
  density <- function(chance) stats::dnorm(stats::qnorm(clamp(chance, 0:1)))
  middle <- stats::qnorm(clamp((upper + lower) / 2, c(least_count_tail, 1 - least_count_tail)))
  ifelse(
    upper - lower > least_count_tail, (density(lower) - density(upper)) / (upper - lower), middle
  )
}

# The way back, for the cells `at` of one table. `signal` is the share of each variable's variance
# that the `values` have, or NULL if they are draws. `x` has the table's own coded cells.
own_values <- function(values, at, own, x, signal) {
  variables <- fit_variables(own)
  column <- match(at[, 2], variables$owner)
  counts <- scored_counts(own)
  scored <- match(column, counts)
  is_scored <- !is.na(scored)
  if (any(is_scored)) {
    margins <- lapply(own$margins[-1], `[`, scored[is_scored])
    mean <- margins$mean * depths_by_margins(
      x[, counts, drop = FALSE], own$margins
    )[at[is_scored, 1]]
    values[is_scored] <- if (is.null(signal)) {
      chance <- stats::pnorm(values[is_scored] / margins$spread)
      stats::qnbinom(pmin(chance, 1 - least_count_tail), 1 / margins$dispersion, mu = mean)
    } else {
      lift <- (margins$slope * margins$spread)^2 * signal[at[is_scored, 2]] / 2
      mean * exp(margins$slope * values[is_scored] - lift)
    }
  }
  levels <- lengths(own$model[["coding"]]$levels)[at[, 2]]
  is_level <- is_category(own$family[at[, 2]])
  values[is_level] <- pmin(pmax(round(values[is_level]), 1), levels[is_level])
  if (are_genotypes(own$spec)) values <- clamp(values, c(0, 2))
  in_own_units(values, at[, 1], column, own, attr(x, "unit"))
}

# The tables' values side by side, with a row for each sample. `rows` has each table's, lined up
# with its own fit, and may lack some tables.
joined_values <- function(tables, rows, samples, threads) {
  out <- matrix(
    NA_real_, samples$count, length(tables$block), dimnames = list(samples$names, tables$names)
  )
  for (name in names(rows)) {
    out[samples$places[[name]], tables$block == name] <- common_values(
      tables$fits[[name]], rows[[name]], threads
    )
  }
  out
}

joining <- function() {
  whole_request("Joining the tables", "Keep each table's most variable columns.")
}

# New samples' tables: a list of some of the fit's, or one table that has some of their columns.
as_new_tables <- function(newdata, fit) {
  fits <- fit$tables$fits
  if (is_table_list(newdata)) {
    tables <- as_table_list(newdata, NULL, "newdata")
    unknown <- setdiff(names(tables), names(fits))
    if (length(unknown) > 0) {
      fail(
        sprintf(
          "`newdata` has a table %s, but the fit's are %s.", backticked(unknown[1]),
          enumerate(backticked(names(fits)))
        )
      )
    }
    return(tables)
  }
  newdata <- as_table(newdata)
  check_table(newdata, "newdata")
  offered <- if (is_container(newdata)) rownames(newdata) else colnames(newdata)
  if (length(fit$tables$blocks) == ncol(newdata) && !any(offered %in% fit$tables$names)) {
    return(split_by_blocks(newdata, fit$tables$blocks))
  }
  found <- lapply(fits, function(own) intersect(fit_variables(own)$names, offered))
  if (all(lengths(found) == 0) || anyDuplicated(unlist(found))) {
    fail(
      "The names of the columns of `newdata` do not tell which tables they belong to.",
      sprintf("Name it, as in `list(%s = newdata)`.", names(fits)[1])
    )
  }
  lapply(Filter(length, found), function(names) newdata)
}

# The `rows` of each of the new tables, their `samples`, and their joined `values`.
join_new_tables <- function(newdata, fit, covariates, threads) {
  tables <- as_new_tables(newdata, fit)
  samples <- match_samples(tables)
  wanted <- names(fit$model$design$levels)
  held <- lapply(tables, function(table) intersect(wanted, colnames(annotation_source(table))))
  if (length(unlist(held)) > 0) covariates <- covariates %||% joined_sheet(tables, samples, held)
  samples$places <- Map(
    function(places, table) places[rows_with_values(table)], samples$places, tables
  )
  rows <- Map(function(table, name) {
    given <- list(covariates = annotation_rows(covariates, "covariates", samples, name))
    table <- take_samples(table, rows_with_values(table))
    in_table(name, rows_for(fit$tables$fits[[name]], table, given, threads, joining()))
  }, tables, names(tables))
  list(
    tables = tables, samples = samples, rows = rows, covariates = covariates,
    values = joined_values(fit$tables, rows, samples, threads)
  )
}

# What is said of all the samples, for those of one table.
annotation_rows <- function(value, arg, samples, name) {
  if (NROW(value) < 2) {
    return(value)
  }
  value <- match_rows(value, samples$names, arg)
  if (NROW(value) != samples$count) {
    fail(
      sprintf(
        "`%s` has %s, but the tables have %s in all.", arg, counted(NROW(value), "row"),
        counted(samples$count, "sample")
      )
    )
  }
  at <- samples$places[[name]]
  if (is.null(dim(value))) unname(value[at]) else `rownames<-`(as_frame(take_rows(value, at)), NULL)
}
