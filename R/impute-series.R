# In a series, the gaps of the training rows are filled from the neighbouring rows too.

fills_in_time <- function(fit, newdata) {
  is.null(newdata) && !isTRUE(fit$details[["fills_by_row"]]) && !is.null(fit_series(fit))
}

# Gives `values`, which has a row for each gap `at`, with those of measured columns replaced. They
# are conditional means if `draws` is NULL.
with_series_fills <- function(values, fit, rows, at, draws, seed, threads) {
  columns <- series_columns(fit, rows, draws)
  line <- timeline(rows)
  timed <- which(is.finite(line$time))
  place <- cbind(match(at[, 1], timed), match(at[, 2], columns))
  filled <- which(stats::complete.cases(place))
  if (length(filled) == 0) {
    return(values)
  }
  x <- rows$x
  x[weightless_rows(rows), ] <- NA
  if (fit$spec$robust) {
    wild <- hetpca_outliers(fit, threads = threads)$cells
    x[cbind(wild$row, wild$column)] <- NA
  }
  unit <- rep(fit_scale(fit) * fit$model$columns$unit, each = nrow(x))
  known <- array(rep(fit_center(fit), each = nrow(x)) + covariate_part(fit, rows), dim(x))
  job <- list(
    x = ((x - known) / unit)[timed, columns, drop = FALSE], timeline = lapply(line, `[`, timed),
    rank = min(fit$rank + spare_fill_components, (2 * length(columns)) %/% 3, length(timed) %/% 4),
    gaps = place[filled, 1] - 1 + (place[filled, 2] - 1) * as.double(length(timed)), key = seed
  )
  found <- if (is.null(draws)) {
    run_core(cpp_fill_series, job, threads, "Filling")
  } else {
    run_repeats(cpp_fill_series, job, draws, threads, "Drawing")
  }
  cells <- at[filled, , drop = FALSE]
  values[filled, ] <- known[cells] + array(unit, dim(x))[cells] * t(found$values)
  values
}

# What columns share from one row to the next need not stand above the noise of the whole series.
# With too few columns left for the noise, the components would cancel each other instead.
spare_fill_components <- 2
# As in the core's draws: a column of this many whole numbers or fewer is drawn as one of them.
most_drawn_levels <- 11

# Gaps that say something of their values keep the fills of their own model.
series_columns <- function(fit, rows, draws) {
  if (fit$spec$gaps == "low" || !is.null(rows[["limit"]])) {
    return(integer())
  }
  columns <- measured_columns(list(columns = fit$model$columns, spec = fit$spec))
  if (is.null(draws)) {
    return(columns)
  }
  levels <- cpp_whole_levels(list(x = rows$x, picked = columns), most_drawn_levels + 1)
  columns[!levels %in% seq_len(most_drawn_levels)]
}
