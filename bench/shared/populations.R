# Real data sets, scaled, that stand in for populations whose components are known.

as_population <- function(x) {
  x <- scale(stats::na.omit(data.matrix(x)))
  list(x = x, axes = stats::prcomp(x, rank. = 3)$rotation)
}

population_sources <- list(
  spi = function() psychTools::spi[-(1:10)],
  DNA = function() package_data("DNA", "mlbench")[1:180],
  Satellite = function() package_data("Satellite", "mlbench")[1:36],
  bfi = function() psych::bfi[1:25],
  Letter = function() package_data("LetterRecognition", "mlbench")[-1],
  epi = function() psychTools::epi,
  spam = function() package_data("spam", "kernlab")[1:57],
  planted_t3 = function() {
    hetpca_data(20000, 100, c(4, 3, 2), sigma = 0)$x + stats::rt(2e6, 3) / sqrt(3)
  },
  msq = function() psychTools::msq[1:67],
  ability = function() psychTools::ability,
  Vehicle = function() package_data("Vehicle", "mlbench")[1:18],
  Sonar = function() package_data("Sonar", "mlbench")[1:60],
  Ionosphere = function() package_data("Ionosphere", "mlbench")[3:34],
  musk = function() package_data("musk", "kernlab")[1:166]
)

# A rank-3 fit to n rows drawn with replacement, and each component's true recovery.
study <- function(population, n, missing) {
  rows <- sample(nrow(population$x), n, replace = TRUE)
  fit <- suppressWarnings(hetpca(hide(population$x[rows, ], missing), 3))
  list(fit = fit, truth = unname(colSums(fit$rotation * population$axes, na.rm = TRUE)^2))
}
