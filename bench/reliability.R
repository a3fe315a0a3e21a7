# Calibration of hetpca_reliability() and hetpca_forecast() on real data, and the former's speed.

source("bench/shared/common.R")
source("bench/shared/populations.R")
set.seed(1)

judge_studies <- function(name, draws = 40) {
  population <- as_population(population_sources[[name]]())
  settings <- expand.grid(draw = seq_len(draws), n = c(120, 400), missing = c(0, 0.4))
  do.call(rbind, Map(function(n, missing) {
    found <- study(population, n, missing)
    data.frame(name, n, missing, hetpca_reliability(found$fit), truth = found$truth)
  }, settings$n, settings$missing))
}

# The error is |mean reported - mean true| within a setting and component, averaged over those.
# With so few draws, even an unbiased estimate would show the `chance_error`.
calibration <- function(data, rows) {
  cells <- rows[c("name", "n", "missing", "component")]
  error <- function(reported) mean(abs(tapply(reported - rows$truth, cells, mean)))
  miss <- rows$recovery - rows$truth
  data.frame(
    data,
    error = error(rows$recovery), bias = mean(miss),
    chance_error = mean(tapply(miss, cells, function(x) sqrt(2 / pi * var(x) / length(x)))),
    high_but_wrong = mean(rows$truth[rows$recovery >= 0.8] < 0.5),
    coverage = mean(rows$lower <= rows$truth & rows$truth <= rows$upper),
    formula_error = error(rows$model_recovery)
  )
}

judged <- sapply(names(population_sources), judge_studies, simplify = FALSE)
pools <- list(first_four = 1:4, next_four = 5:8, last_six = 9:14)
pooled <- lapply(pools, function(members) do.call(rbind, judged[members]))
report(Map(calibration, names(c(judged, pooled)), c(judged, pooled)))

people <- as_population(population_sources$spi())
forecasts <- replicate(40, hetpca_forecast(study(people, 150, 0.2)$fit, n = 600)$recovery)
truth <- rowMeans(replicate(200, study(people, 600, 0.2)$truth))
cat("\nspi, 20% missing, from 150 rows to 600:\n")
report(list(data.frame(
  component = 1:3, forecast = rowMeans(forecasts), truth,
  single_pilot_error = rowMeans(abs(forecasts - truth))
)))

timing <- function(rank, missing, noise = "equal") {
  fit <- hetpca(hetpca_data(400, 200, c(5, 4, 3), missing = missing)$x, rank, noise = noise)
  data.frame(
    rank, missing,
    noise = toString(noise), seconds = seconds(function() hetpca_reliability(fit))
  )
}
cat("\n400 x 200, with three real components:\n")
report(list(timing(3, 0), timing(3, 0.3), timing(5, 0.3), timing(5, 0.3, c("row", "column"))))
