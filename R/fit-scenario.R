# A fit's estimates as one scenario of the theory, with the rows pooled by `level`. The theory has
# no noisy columns, so they are first scaled to equal noise.
fit_scenario <- function(fit, level = noise_levels(fit)) {
  rows <- which(!is.na(fit$row_sigma))
  columns <- active_columns(fit)
  column_unit <- root_mean_square(fit$column_sigma[columns])
  axes <- fit$rotation[columns, , drop = FALSE] / (fit$column_sigma[columns] / column_unit)
  level <- factor(level[rows])
  by_level <- function(values, summarise) as.vector(tapply(values[rows], level, summarise))
  gaps <- 1 - fit$details$row_count / length(columns)
  as_scenarios(
    list(n = length(rows), d = length(columns)),
    theta = fit$theta * sqrt(colSums(axes^2)),
    sigma = by_level(fit$row_sigma, root_mean_square) * column_unit,
    prop = tabulate(level) / length(rows), missing = by_level(gaps, mean), weights = "optimal"
  )
}

# Rows with noise levels of their own are pooled into 100 of equal size.
noise_levels <- function(fit) {
  n <- nrow(fit$x)
  switch(fit$spec$noise$rows,
    group = fit$groups,
    row = ceiling(100 * rank(fit$row_sigma, ties.method = "first") / n),
    rep(1, n)
  )
}

# Sample eigenvalues overstate weak components, so plans start from the strengths behind them.
deflate <- function(scenario) {
  scenario$theta[] <- cpp_deflate(scenario, ratio_of(scenario))
  scenario
}
