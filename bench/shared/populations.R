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

# A check on the estimate's constants, which were fitted to those above. The planted ones have close
# components, in little noise or in much.
further_sources <- list(
  Vowel = function() package_data("Vowel", "mlbench")[2:10],
  Boston = function() package_data("BostonHousing", "mlbench"),
  Pima = function() package_data("PimaIndiansDiabetes", "mlbench")[1:8],
  Glass = function() package_data("Glass", "mlbench")[1:9],
  ticdata = function() package_data("ticdata", "kernlab")[6:43],
  Soybean = function() package_data("Soybean", "mlbench")[-1],
  sai = function() psychTools::sai[4:23],
  clear_tie = function() hetpca_data(20000, 20, c(5, 4.8, 2.5))$x,
  noisy_tie = function() hetpca_data(20000, 80, c(3.1, 3, 2))$x,
  near_tie = function() hetpca_data(20000, 30, c(7, 5.5, 4.5))$x
)

# One for which the model is exactly right.
planted_population <- function() {
  x <- hetpca_data(20000, 40, c(3, 2.2, 1.6))$x
  list(x = x / stats::sd(x), axes = pca_axes(x, 3))
}

some_rows <- function(x, n) x[sample(nrow(x), n, replace = TRUE), ]

true_recovery <- function(fit, axes) unname(colSums(fit$rotation * axes, na.rm = TRUE)^2)

# A rank-3 fit to n rows drawn with replacement, and each component's true recovery.
study <- function(population, n, missing) {
  fit <- quietly(hetpca(hide(some_rows(population$x, n), missing), 3))
  list(fit = fit, truth = true_recovery(fit, population$axes))
}

# `judged` has the reliability's rows, with their `setting` and `truth`. The error is |mean reported
# - mean true| within a setting and component, averaged over those. An unbiased estimate would show
# the `chance_error`. `more` may hold the truths of further studies, which were only fitted.
calibration <- function(judged, more = NULL) {
  fields <- c("setting", "component", "truth")
  truths <- rbind(judged[fields], more[fields])
  cells <- function(rows) split(rows, paste(rows$setting, rows$component))
  by_cell <- mapply(function(own, all) {
    share <- nrow(own) / nrow(all)
    variance <- stats::var(own$recovery - share * own$truth) / nrow(own) +
      (1 - share) * stats::var(all$truth) / nrow(all)
    c(colMeans(own[c("recovery", "model_recovery")]) - mean(all$truth), sqrt(2 / pi * variance))
  }, cells(judged), cells(truths))
  data.frame(
    truth = mean(truths$truth), error = mean(abs(by_cell[1, ])), bias = mean(by_cell[1, ]),
    chance_error = mean(by_cell[3, ]),
    high_but_wrong = mean(judged$truth[judged$recovery >= 0.8] < 0.5),
    reliable_but_wrong = mean(judged$truth[judged$verdict == "reliable"] < 0.5),
    reliable_when_right = mean(judged$verdict[judged$truth > 0.95] == "reliable"),
    coverage = mean(judged$lower <= judged$truth & judged$truth <= judged$upper, na.rm = TRUE),
    withheld = mean(is.na(judged$lower)),
    formula_error = mean(abs(by_cell[2, ]))
  )
}
