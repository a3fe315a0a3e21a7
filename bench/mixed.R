# Ratings, factors and survey weights: agreement with the peers, filling, false components,
# calibration of the reliability, and coverage of pooled intervals.

# missMDA needs a recent R. Where it is not installed, the filling is left out.

source("bench/shared/common.R")
source("bench/shared/populations.R")

hide_in <- function(frame, rate) replace(frame, TRUE, lapply(frame, hide, rate))
as_ordered <- function(x) as.data.frame(lapply(as.data.frame(x), ordered))
penguins <- as.data.frame(na.omit(package_data("penguins", "palmerpenguins")[1:7]))
tea <- package_data("tea", "FactoMineR")
votes <- na.omit(package_data("HouseVotes84", "mlbench"))

# Ordinal ------------------------------------------------------------------------------------------

# A component stands clear of the noise if it has twice the variance of one item.
against_polychoric <- function(data, x) {
  peer <- function() psych::polychoric(x, progress = FALSE, global = FALSE)$rho
  time <- system.time(truth <- eigen(peer()))[["elapsed"]]
  rank <- sum(truth$values > 2)
  fit <- hetpca(x, rank, family = "ordinal")
  own <- seconds(function() hetpca(x, rank, family = "ordinal"), 3)
  data.frame(
    data, rank,
    span = span_recovery(fit$rotation, truth$vectors[, 1:rank, drop = FALSE]),
    variance_off = max(abs(fit$sdev[1:rank]^2 / truth$values[1:rank] - 1)), own, speed = time / own
  )
}
part("polychoric", 1, list(
  against_polychoric("bfi", psych::bfi[1:25]), against_polychoric("ability", psychTools::ability),
  against_polychoric("epi", psychTools::epi), against_polychoric("msq", psychTools::msq[1:40]),
  against_polychoric("sai", psychTools::sai[4:23]),
  against_polychoric("tai", psychTools::tai[4:23]),
  against_polychoric("spi", psychTools::spi[11:80])
))

# Filling ------------------------------------------------------------------------------------------

# Wrong levels, plus squared errors in standard deviations. missMDA puts a prefix on some levels.
fill_error <- function(filled, full, gappy) {
  column_error <- function(guess, truth) {
    if (!is.factor(truth)) {
      return(sum((guess - truth)^2) / var(truth))
    }
    sum(sub(".*_", "", guess) != sub(".*_", "", truth))
  }
  in_gaps <- function(guess, truth, seen) column_error(guess[is.na(seen)], truth[is.na(seen)])
  sum(mapply(in_gaps, filled, full, gappy))
}

usual_value <- function(v) if (is.factor(v)) names(which.max(table(v))) else mean(v, na.rm = TRUE)

# mice's best guess is the mean or the mode of its five draws.
fillers <- list(
  hetpca = function(x, rank) hetpca_impute(hetpca(x, rank)),
  missMDA = function(x, rank) {
    impute <- if (all(vapply(x, is.factor, NA))) missMDA::imputeMCA else missMDA::imputeFAMD
    impute(x, rank)$completeObs[names(x)]
  },
  mice = function(x, rank) {
    tables <- mice::complete(mice::mice(x, printFlag = FALSE), "all")
    lapply(seq_along(x), function(j) {
      draws <- sapply(tables, function(table) as.vector(table[[j]]))
      apply(draws, 1, function(v) usual_value(if (is.character(v)) factor(v) else v))
    })
  },
  mode = function(x, rank) lapply(x, function(v) replace(v, is.na(v), usual_value(v)))
)

compare_fills <- function(data, full, rank = 5) {
  full <- droplevels(na.omit(full))
  found <- averaged(5, function() {
    gappy <- hide_in(full, 0.2)
    runs <- sapply(fillers, function(fill) {
      gc()
      start <- Sys.time()
      filled <- fill(gappy, rank)
      time <- as.double(Sys.time() - start, units = "secs")
      c(fill_error(filled, full, gappy), time)
    })
    c(runs[1, -4] / runs[1, 4], own_time = runs[[2, 1]], peer_time = runs[[2, 2]])
  })
  data.frame(
    data, found[1:3],
    over_best = found$hetpca / min(found$missMDA, found$mice, 1) - 1,
    speed = found$peer_time / found$own_time
  )
}
part("filling", 2, if (rlang::is_installed("missMDA")) list(
  compare_fills("penguins", penguins), compare_fills("tea", tea[1:18]),
  compare_fills("HouseVotes84", votes), compare_fills("survey", MASS::survey),
  compare_fills("ozone", package_data("ozone", "missMDA")),
  compare_fills("iris", iris, 3)
))

# False components ---------------------------------------------------------------------------------

false_share <- function(case, draw) {
  data.frame(case, averaged(500, function() {
    c(false = do.call(hetpca_rank, c(draw(), seed = new_seed()))$rank > 0)
  }))
}
unrelated <- function(n, d, levels, as) {
  column <- function() as(sample(levels, n, TRUE, rexp(levels) + 0.2))
  function() list(as.data.frame(replicate(d, column(), FALSE), col.names = 1:d))
}
uneven <- function(n, d, spread) {
  function() list(matrix(rnorm(n * d), n), weights = rlnorm(n, sdlog = spread))
}
part("false", 3, list(
  false_share("300 x 20 ratings of 5 levels", unrelated(300, 20, 5, ordered)),
  false_share("500 x 12 yes-or-no items", unrelated(500, 12, 2, ordered)),
  false_share("400 x 5 factors of 4 levels", unrelated(400, 5, 4, factor)),
  false_share("150 x 15 factors of 3 levels", unrelated(150, 15, 3, factor)),
  false_share("300 x 20, log-normal weights, 1.2", uneven(300, 20, 1.2)),
  false_share("100 x 50, log-normal weights, 0.7", uneven(100, 50, 0.7))
))

# Calibration --------------------------------------------------------------------------------------

# `draw` gives hetpca()'s arguments for a study of n rows, and `truth` is the population's fit.
calibrate <- function(case, truth, draw, sizes = c(150, 400)) {
  studies <- function(count, describe) {
    do.call(rbind, lapply(rep(sizes, sized(count)), function(n) {
      fit <- do.call(hetpca, c(draw(n), rank. = 3))
      axes <- truth$rotation[rownames(fit$rotation), ]
      data.frame(setting = n, describe(fit), truth = true_recovery(fit, axes))
    }))
  }
  judged <- studies(25, function(fit) hetpca_reliability(fit, 20, new_seed()))
  data.frame(case, calibration(judged, studies(120, function(fit) list(component = 1:3))))
}

resampled <- function(case, x) {
  calibrate(case, hetpca(x, 3), function(n) list(`rownames<-`(some_rows(x, n), NULL)))
}

# The rows that are high in `by` are sampled five times as often.
oversampled <- function(case, x, by) {
  x <- as_population(x)$x
  stratum <- x[, by] > 0.5
  calibrate(case, hetpca(x, 3), function(n) {
    rows <- sample(nrow(x), n, TRUE, 1 + 4 * stratum)
    drawn <- unname(stratum[rows])
    list(`rownames<-`(x[rows, ], NULL), weights = 1 / (1 + 4 * drawn), strata = drawn)
  })
}
part("calibration", 4, list(
  resampled("ordinal: bfi", as_ordered(psych::bfi[1:25])),
  resampled("ordinal: sai", as_ordered(na.omit(psychTools::sai[4:23]))),
  resampled("nominal: tea", tea[1:18]), resampled("mixed: penguins", penguins),
  oversampled("weighted: bfi", psych::bfi[1:25], "N1"),
  oversampled("weighted: msq", psychTools::msq[1:67], "tense"),
  oversampled("weighted: epi", psychTools::epi, "V2"),
  oversampled("weighted: Satellite", package_data("Satellite", "mlbench")[1:36], "x.17")
))

# Draws --------------------------------------------------------------------------------------------

# The second coefficient of `formula`. `lost` goes missing mostly where `cause` is high.
cover <- function(case, population, formula, lost, cause, weights = NULL) {
  truth <- coef(lm(formula, population))[[2]]
  data.frame(case, averaged(400, function() {
    rows <- sample(nrow(population), 200, TRUE, 1 / (weights %||% rep(1, nrow(population))))
    x <- `rownames<-`(population[rows, ], NULL)
    whole <- robust_slope(x, formula, weights[rows] %||% rep(1, 200))
    x[runif(200) < plogis(scale(as.double(x[[cause]])) - 0.7), lost] <- NA
    tables <- hetpca_impute(hetpca(x, 2, weights = weights[rows]), draws = 20, seed = new_seed())
    found <- sapply(tables, robust_slope, formula, weights[rows] %||% rep(1, 200))
    pool <- mice::pool.scalar(found[1, ], found[2, ], n = 200, k = 2)
    c(
      coverage = abs(pool$qbar - truth) <= qt(0.975, pool$df) * sqrt(pool$t),
      bias = pool$qbar - truth,
      before_the_gaps = abs(whole[1] - truth) <= qt(0.975, 198) * sqrt(whole[2])
    )
  }), truth)
}

# A weighted estimate and its sandwich variance.
robust_slope <- function(table, formula, weights) {
  frame <- model.frame(formula, table)
  x <- model.matrix(formula, frame)
  fit <- lm.wfit(x, as.double(model.response(frame)), weights)
  influence <- solve(crossprod(x * sqrt(weights)), t(x * weights * fit$residuals))
  c(fit$coefficients[[2]], sum(influence[2, ]^2) * nrow(x) / fit$df.residual)
}

`%||%` <- rlang::`%||%`
items <- as_ordered(na.omit(psych::bfi[c("N1", "N2", "N3", "N4", "C1", "C2")]))
numbers <- na.omit(psych::sat.act[c("SATV", "SATQ", "ACT", "age", "education")])
part("draws", 5, list(
  cover("ordinal: bfi", items, as.double(N1) ~ as.double(N2), "N2", "N1"),
  cover("nominal: sex of penguins", penguins, body_mass_g ~ sex, "sex", "body_mass_g"),
  cover("nominal: party", votes, (V5 == "y") ~ Class, "Class", "V5"),
  cover("weighted: sat.act", numbers, SATV ~ SATQ, "SATV", "SATQ", 1 + 3 * (numbers$ACT > 28))
))
