# Calibration of hetpca_reliability() and hetpca_forecast() on real data.

source("bench/shared/common.R")
source("bench/shared/populations.R")

# Judging a study costs far more than fitting it, so the mean truth comes from `fitted` more.
run_studies <- function(source, name, judged, fitted = 250) {
  population <- as_population(source())
  repeated <- function(draws, describe) {
    settings <- expand.grid(draw = seq_len(sized(draws)), n = c(120, 400), missing = c(0, 0.4))
    do.call(rbind, Map(function(n, missing) {
      found <- study(population, n, missing)
      data.frame(setting = paste(name, n, missing), describe(found$fit), truth = found$truth)
    }, settings$n, settings$missing))
  }
  list(
    judged = repeated(judged, function(fit) hetpca_reliability(fit, 50, new_seed())),
    more = repeated(fitted, function(fit) list(component = 1:3))
  )
}

calibrate_populations <- function(sources, judged, ...) {
  studies <- Map(run_studies, sources, names(sources), judged)
  pools <- c(sapply(names(studies), identity, simplify = FALSE), list(..., all = names(studies)))
  Map(function(data, members) {
    pooled <- function(field) do.call(rbind, lapply(studies[members], `[[`, field))
    data.frame(data, calibration(pooled("judged"), pooled("more")))
  }, names(pools), pools)
}
part("populations", 1, calibrate_populations(
  population_sources, 45,
  tied = c("Satellite", "Vehicle", "Sonar")
))
part("further", 3, calibrate_populations(further_sources, 30))

# From pilots of 150 rows, with 20% missing, to 600.
forecast_error <- function(population) {
  pilot <- function() hetpca_forecast(study(population, 150, 0.2)$fit, n = 600)$recovery
  forecasts <- replicate(sized(40), pilot())
  truth <- rowMeans(replicate(sized(200), study(population, 600, 0.2)$truth))
  data.frame(
    component = 1:3, forecast = rowMeans(forecasts), truth,
    single_pilot_error = rowMeans(abs(forecasts - truth))
  )
}
part("forecast", 2, list(forecast_error(as_population(population_sources$spi()))))
