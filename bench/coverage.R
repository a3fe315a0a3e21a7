# How often each interval holds the truth.

source("bench/shared/common.R")
source("bench/shared/faults.R")
source("bench/shared/populations.R")

set.seed(20)
real <- c("bfi", "spi", "msq", "epi", "DNA", "Satellite")
populations <- c(
  lapply(population_sources[real], function(get) as_population(get())),
  list(planted = planted_population())
)
kinds <- setdiff(names(cell_kinds), "complete")

inside <- function(table, truth) table$lower <= truth & truth <= table$upper
near <- function(scores, truth) mean(abs(scores$fit - truth) <= qnorm(0.975) * scores$se.fit)

# The axes of `truth`, each with the sign of the fitted one in its place.
signed <- function(truth, axes) sweep(truth, 2, sign(colSums(truth * axes, na.rm = TRUE)), "*")

# Loadings -----------------------------------------------------------------------------------------

# `unflagged` counts only the intervals that have no note, and `flagged` is the others' share.
cover_loadings <- function(data, kind, draws = 30) {
  population <- populations[[data]]
  found <- averaged(draws, function() {
    fit <- fit_kind(kind, some_rows(population$x, 300), 3)
    table <- hetpca_loadings(fit, seed = new_seed())
    held <- inside(table, signed(population$axes, fit$rotation))
    c(
      coverage = mean(held, na.rm = TRUE), tapply(held, paste0("PC", table$component), mean),
      unflagged = mean(held & table$note == ""), flagged = mean(table$note != ""),
      withheld = mean(is.na(held))
    )
  })
  found$unflagged <- found$unflagged / (1 - found$flagged)
  data.frame(data, kind, found)
}
part("loadings", 21, c(
  lapply(real, cover_loadings, "gaps"),
  lapply(setdiff(names(cell_kinds), "gaps"), cover_loadings, data = "bfi", draws = 20),
  lapply(names(cell_kinds), cover_loadings, data = "planted", draws = 20)
))

# Where the lost values are a normal tail, and where they are not.
cover_tails <- function(data, kind, draws = 20) {
  population <- populations[[data]]
  if (is.null(population)) population <- as_population(population_sources[[data]]())
  found <- do.call(rbind, replicate(sized(draws), simplify = FALSE, {
    fit <- fit_kind(kind, some_rows(population$x, 300), 3)
    table <- hetpca_loadings(fit, replicates = 50, seed = new_seed())
    held <- inside(table, signed(population$axes, fit$rotation))
    judged <- hetpca_reliability(fit, 50, new_seed())
    cbind(
      loadings = tapply(held, table$component, mean),
      reliability = inside(judged, true_recovery(fit, population$axes))
    )
  }))
  data.frame(data, kind, t(colMeans(found, na.rm = TRUE)), withheld = mean(is.na(found[, 2])))
}
part("tails", 27, .mapply(cover_tails, expand.grid(
  data = c("planted", "bfi", "Satellite", "Sonar", "Vehicle"), kind = c("low", "limit"),
  stringsAsFactors = FALSE
), NULL))

# One component in 100 rows, with loadings of 0.4 to 0.8 in a tenth of 500 columns.
discoveries <- function(kind) {
  data.frame(kind, averaged(20, function() {
    loadings <- c(runif(50, 0.4, 0.8) * c(-1, 1), numeric(450))
    fit <- fit_kind(kind, outer(rnorm(100), loadings) + rnorm(5e4), 1)
    called <- hetpca_loadings(fit, seed = new_seed())$q_value <= 0.1
    c(false_share = sum(called[loadings == 0]) / max(sum(called), 1), power = mean(called[1:50]))
  }))
}
part("discoveries", 22, lapply(names(cell_kinds), discoveries))

# Rotation -----------------------------------------------------------------------------------------

rotated_axes <- function(x, rank, method) {
  found <- prcomp(x, rank. = rank)
  loadings <- unclass(match.fun(method)(t(found$sdev[seq_len(rank)] * t(found$rotation)))$loadings)
  sweep(loadings, 2, sqrt(colSums(loadings^2)), "/")
}

# One to one, the closest pair first.
matched <- function(truth, axes) {
  cosines <- abs(crossprod(truth, axes))
  partner <- integer(ncol(axes))
  for (pair in seq_along(partner)) {
    at <- arrayInd(which.max(cosines), dim(cosines))
    partner[at[2]] <- at[1]
    cosines[at[1], ] <- cosines[, at[2]] <- -1
  }
  signed(truth[, partner], axes)
}

judge_rotation <- function(data, n, kind, method = "varimax", rank = 5, draws = 20) {
  x <- populations[[data]]$x
  truth <- rotated_axes(x, rank, method)
  found <- averaged(draws, function() {
    fit <- hetpca_rotate(fit_kind(kind, some_rows(x, n), rank), method)
    partners <- matched(truth, fit$rotation)
    recovery <- true_recovery(fit, partners)
    judged <- hetpca_reliability(fit, 50, new_seed())
    c(
      said = mean(judged$recovery), truth = mean(recovery), noise = mean(judged$verdict == "noise"),
      square = mean(judged$recovery - recovery)^2, coverage = mean(inside(judged, recovery)),
      loadings = mean(inside(hetpca_loadings(fit, seed = new_seed()), partners))
    )
  })
  bias <- found$said - found$truth
  se <- sqrt((found$square - bias^2) / (sized(draws) - 1))
  data.frame(data, n, kind, method, found[names(found) != "square"], bias, se)
}
part("rotation", 23, list(
  judge_rotation("bfi", 300, "complete", draws = 60),
  judge_rotation("bfi", 300, "gaps", draws = 60),
  judge_rotation("bfi", 150, "complete", draws = 60), judge_rotation("bfi", 800, "gaps"),
  judge_rotation("bfi", 300, "gaps", "promax"), judge_rotation("spi", 300, "gaps"),
  judge_rotation("msq", 300, "gaps", rank = 4), judge_rotation("epi", 300, "gaps", rank = 3)
))
part("rotated_kinds", 24, lapply(setdiff(kinds, "gaps"), function(kind) {
  judge_rotation("bfi", 300, kind, draws = 10)
}))

# Scores -------------------------------------------------------------------------------------------

# predict() on some rows of a spoiled table, with what is known of their cells.
score_some <- function(fit, given, rows, ...) {
  predict(
    fit, given$x[rows, ], ...,
    se.fit = TRUE, se = given[["se"]][rows, ], covariates = given$covariates[rows]
  )
}

# A row with few values has a noisy score, so those need more studies.
# Two populations at -1 and 1 along one axis of 2,000 columns. 60 rows train, and 100 are new.
# Positions are over the training rows': adjusted too, or for `over_fit_x` as the fit has them. The
# error should cover the mean adjusted position of the training rows from the same population.
place_new_rows <- function(kind, thinned = 0, draws = 20) {
  data.frame(kind, thinned, averaged(draws, function() {
    side <- rep_len(c(-1, 1), 160)
    given <- cell_kinds[[kind]](outer(side, rnorm(2000, sd = 0.1)) + rnorm(160 * 2000))
    old <- 1:60
    known <- list(se = given[["se"]][old, ], covariates = given$covariates[old])
    fit <- do.call(hetpca, modifyList(given, c(known, list(x = given$x[old, ], rank. = 1))))
    given$x <- hide(given$x, thinned)
    position <- mean(predict(fit, adjust = TRUE) * side[old])
    adjusted <- score_some(fit, given, -old, adjust = TRUE)
    c(
      plain = mean(score_some(fit, given, -old)$fit * side[-old]) / mean(fit$x * side[old]),
      adjusted = mean(adjusted$fit * side[-old]) / position,
      over_fit_x = mean(adjusted$fit * side[-old]) / mean(fit$x * side[old]),
      coverage = near(adjusted, position * side[-old])
    )
  }))
}
part("new_rows", 25, c(
  lapply(names(cell_kinds), place_new_rows), list(place_new_rows("complete", 0.98, 300))
))

# The truth is a row's signal, projected on the fitted axes.
cover_scores <- function(kind, n = 40, d = 2000, theta = c(14, 9)) {
  data.frame(kind, n, d, averaged(20, function() {
    signal <- hetpca_data(n, d, theta, sigma = 0)$x
    given <- cell_kinds[[kind]](signal + rnorm(n * d))
    fit <- do.call(hetpca, c(given, rank. = 2))
    signal <- residuals(if (kind == "covariates") lm(signal ~ given$covariates) else lm(signal ~ 1))
    c(coverage = near(predict(fit, se.fit = TRUE), signal %*% fit$rotation))
  }))
}
part("scores", 26, c(
  lapply(names(cell_kinds), cover_scores), list(cover_scores("gaps", 300, 40, c(4, 3)))
))

# Subjects -----------------------------------------------------------------------------------------

# 120 people, each measured four times with a little noise.
judge_subjects <- function(data, kind, draws = 30) {
  population <- populations[[data]]
  person <- rep(1:120, each = 4)
  found <- averaged(draws, function() {
    x <- some_rows(population$x, 120)[person, ]
    given <- c(cell_kinds[[kind]](x + rnorm(length(x), sd = 0.3)), rank. = 3)
    fit <- do.call(hetpca, c(given, list(subjects = person)))
    judged <- hetpca_reliability(fit, 20, new_seed())
    truth <- true_recovery(fit, population$axes)
    c(
      said = mean(judged$recovery), truth = mean(truth), coverage = mean(inside(judged, truth)),
      untold = mean(hetpca_reliability(do.call(hetpca, given), 5)$recovery)
    )
  })
  data.frame(data, kind, found, bias = found$said - found$truth)
}
part("subjects", 28, c(
  lapply(c("bfi", "msq", "epi"), judge_subjects, "complete", 60),
  lapply(c("gaps", "noisy_rows", "low", "wild", "se"), judge_subjects, data = "bfi", draws = 20)
))

# Forecasts ----------------------------------------------------------------------------------------

# From a pilot of 150 rows. The truth is the mean recovery of 200 studies of 600 rows. `n` is the
# interval for the rows that reach that recovery. A component called noise counts as a miss.
cover_forecast <- function(data, kind, draws = 30) {
  population <- populations[[data]]
  fit_rows <- function(n) fit_kind(kind, some_rows(population$x, n), 3)
  truth <- rowMeans(replicate(sized(200), true_recovery(fit_rows(600), population$axes)))
  data.frame(data, kind, averaged(draws, function() {
    forecast <- hetpca_forecast(fit_rows(150), recovery = truth, replicates = 50, seed = new_seed())
    own <- as.data.frame(forecast)[c(1, 5, 9), ]
    c(
      coverage = mean((inside(own, 600) %in% TRUE)[!is.na(own$pilot_lower)]),
      no_forecast = mean(is.na(own$n)), unbounded = mean(own$upper %in% Inf),
      withheld = mean(is.na(own$pilot_lower))
    )
  }))
}
part("forecast", 29, c(
  lapply(c("bfi", "spi", "msq", "Satellite"), cover_forecast, "complete"),
  lapply(c("gaps", "noisy_rows", "wild", "se"), cover_forecast, data = "bfi", draws = 20)
))
part("low_forecast", 30, lapply(c("bfi", "planted"), cover_forecast, "low", 20))
