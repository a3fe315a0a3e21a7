# The prediction between the settings that a result holds, for smooth curves and exact thresholds.

# `rows` are one curve's settings. Returns the `curve`, and its `thresholds` on the axis `along`.
trace_theory <- function(rows, along) {
  rows <- rows[order(rows[[along]]), ]
  steps <- nrow(rows) - 1
  inputs <- Filter(Negate(is_constant), Filter(is.numeric, rows[input_columns(rows)]))
  # Settings that jump back and forth have no path between them.
  smooth <- all(vapply(inputs, function(values) !is.unsorted(values) || !is.unsorted(-values), NA))
  per_step <- if (smooth) ceiling(200 / max(steps, 1)) else 1
  positions <- 1 + seq(0, steps * per_step) / per_step
  curve <- with_prediction(rows_between(rows, positions))
  thresholds <- vapply(which(diff(curve$recoverable) != 0), function(i) {
    finer <- seq(positions[i], positions[i + 1], length.out = 201)
    close <- with_prediction(rows_between(rows, finer))
    mean(close[[along]][which(diff(close$recoverable) != 0)[1] + 0:1])
  }, 1)
  list(curve = curve, thresholds = thresholds)
}

# Rows at fractional positions, with every number interpolated.
rows_between <- function(rows, positions) {
  share <- positions %% 1
  between <- rows[floor(positions), ]
  for (name in names(Filter(is.double, rows))) {
    low <- between[[name]]
    between[[name]] <- low + share * (rows[[name]][ceiling(positions)] - low)
  }
  between
}

with_prediction <- function(rows) {
  scenarios <- scenarios_in(rows)
  limits <- predict_limits(scenarios)
  rows[c("recovery", "recoverable")] <- limits[c("recovery", "recoverable")]
  if (!is.null(scenarios$snr)) {
    rivals <- rival_rules(scenarios)
    rows[names(rivals)] <- rivals
  }
  rows
}

# A lone setting is shown on the curve that varying `along` would give.
widen <- function(rows, along) {
  value <- max(rows[[along]])
  values <- if (grepl("^missing", along)) {
    seq(0, 1, by = 0.01)
  } else {
    seq(0.005, 1, by = 0.005) * 3 * if (value > 0) value else 1
  }
  wide <- rows[rep(1, length(values)), ]
  wide[[along]] <- values
  wide
}

# Above 1/2 where the component is recoverable, and smooth across the boundary.
threshold_margin <- function(table) {
  scenarios <- scenarios_in(table)
  margin <- 1 / (1 + predict_limits(scenarios)$critical_theta / scenarios$theta[, 1])
  replace(margin, is.na(margin), 0)
}
