# Fits of counts: unseen cells, few rows, depth, false components, reliability, forecasts and draws.

source("bench/shared/common.R")
source("bench/shared/counts.R")

fit_counts <- function(x, rank, ...) hetpca(x, rank, family = "count", ...)
axes_of <- function(fit) replace(fit$rotation, is.na(fit$rotation), 0)

# The median over the splits. A method that fails has NA.
unseen_cells <- function(table, x, rank, splits = 5) {
  errors <- replicate(sized(splits), {
    held <- hold_out(x)
    vapply(count_methods, function(method) {
      tryCatch(
        held_out_errors(method(held$training, rank)$fill(held$new), held),
        error = function(error) c(logs = NA, deviance = NA)
      )
    }, numeric(2))
  })
  errors <- apply(errors, 1:2, stats::median, na.rm = TRUE)
  data.frame(table, rank, error = rownames(errors), errors)
}
part("unseen", 1, list(
  unseen_cells("bulk", bulk_genes(1000), 2), unseen_cells("BCI", species("BCI"), 3),
  unseen_cells("dune", species("dune"), 2), unseen_cells("mite", species("mite"), 3),
  unseen_cells("soilrep", microbes("soilrep", 1000), 3),
  unseen_cells("GlobalPatterns", microbes("GlobalPatterns", 1000), 4),
  unseen_cells("blood cells", blood_cells(500)[sample(3774, 500), ], 5, 2)
))

studies <- expand.grid(
  n = c(4, 6, 12, 24, 200), dispersion = c(0.01, 0.1, 1), effects = c("sparse", "dense"),
  stringsAsFactors = FALSE
)

# `said` is the reliability's recovery.
by_size <- function(n, dispersion, effects) {
  data.frame(n, dispersion, effects, averaged(if (n > 100) 2 else 6, function() {
    study <- two_arms(n, dispersion, effects)
    recovery <- function(method) {
      tryCatch(stats::cor(method(study$x, 1)$axes, study$effect)^2, error = function(error) NA)
    }
    said <- hetpca_reliability(fit_counts(study$x, 1), 20)$recovery
    c(vapply(count_methods[c("hetpca", "logs", "glmpca_nb")], recovery, 1), said = said)
  }))
}
part("sizes", 8, .mapply(by_size, studies, NULL))

false_by_size <- function(n, dispersion, effects) {
  found <- replicate(sized(100), {
    hetpca_rank(two_arms(n, dispersion, effects, 500)$x, family = "count", max_rank = 2)$rank
  })
  data.frame(n, dispersion, effects, too_many = mean(found > (effects != "none")))
}
part("false_by_size", 9, .mapply(
  false_by_size, transform(studies, effects = sub("dense", "none", effects)), NULL
))

thinning_explained <- function(x) {
  kept <- stats::runif(nrow(x), log(0.05), 0)
  x <- thinned(x, exp(kept))
  scores <- list(
    hetpca = fit_counts(x, 10)$x, logs = hetpca(log1p(x / rowSums(x) * mean(rowSums(x))), 10)$x
  )
  list(data.frame(lapply(scores, function(z) summary(stats::lm(kept ~ z))$r.squared)))
}
part("depth", 2, thinning_explained(blood_cells(1000)))

false_components <- function(n, d, dispersion, total, rank = 0) {
  found <- vapply(seq_len(sized(200)), function(i) {
    hetpca_rank(sequenced(n, d, dispersion, total, rank), family = "count", seed = i)$rank
  }, 1)
  data.frame(n, d, dispersion, total, rank, too_many = mean(found > rank))
}
part("noise", 3, Map(
  false_components,
  n = c(80, 80, 80, 1000, 1000, 12, 200), d = c(150, 150, 150, 12, 12, 1000, 200),
  dispersion = c(0, 0.5, 3, 0, 0.5, 0.2, 0.3), total = c(1500, 1500, 1500, 300, 300, 1e5, 30)
))
part("signal", 4, Map(
  false_components,
  n = c(80, 80, 1000, 12), d = c(150, 150, 12, 1000), dispersion = c(0, 0.5, 0.5, 0.2),
  total = c(1500, 1500, 300, 1e5), rank = 2
))

# A real table stands in for a population, whose axes are those of many copies of its rows.
population_axes <- function(x, rank) {
  axes_of(fit_counts(x[rep_len(seq_len(nrow(x)), nrow(x) * ceiling(3000 / nrow(x))), ], rank))
}

calibration <- function(table, x, n, rank) {
  truth <- population_axes(x, rank)
  studies <- do.call(rbind, lapply(seq_len(sized(20)), function(i) {
    fit <- fit_counts(some_rows(x, n), rank)
    judged <- as.data.frame(hetpca_reliability(fit, 12, seed = i))
    cbind(judged, true = colSums(axes_of(fit) * truth)^2)
  }))
  off <- tapply(studies$recovery - studies$true, studies$component, mean)
  data.frame(
    table, n, true = mean(studies$true), error = mean(abs(off)), bias = mean(off),
    high_but_wrong = mean(studies$true[studies$recovery >= 0.8] < 0.5),
    covered = mean(studies$lower <= studies$true & studies$true <= studies$upper)
  )
}
part("reliability", 5, list(
  calibration("blood cells", blood_cells(300), 300, 4),
  calibration("blood cells, rarer genes", blood_cells(2000)[, sample(2000, 300)], 300, 3),
  calibration("mite", species("mite"), 100, 3), calibration("BCI", species("BCI"), 100, 3),
  calibration("soilrep", microbes("soilrep", 300), 100, 2)
))

# The table is thinned to a quarter first, so that deeper studies can really be drawn.
depth_forecasts <- function(table, x, n, rank) {
  studies <- data.frame(n = n * c(1, 1, 1, 1, 2), depth = c(0.5, 1, 2, 4, 1))
  true <- Map(function(n, depth) {
    truth <- axes_of(fit_counts(thinned(some_rows(x, 4000), depth / 4), rank))
    averaged(40, function() {
      colSums(axes_of(fit_counts(thinned(some_rows(x, n), depth / 4), rank)) * truth)^2
    })
  }, studies$n, studies$depth)
  said <- averaged(12, function() {
    pilot <- fit_counts(thinned(some_rows(x, n), 1 / 4), rank)
    found <- hetpca_forecast(pilot, n * 1:2, depth = c(0.5, 1, 2, 4), replicates = 12)
    mapply(function(n, depth) mean(found$recovery[found$n == n & found$depth == depth]),
      studies$n, studies$depth)
  })
  data.frame(table, studies, true = rowMeans(do.call(rbind, true)), forecast = unlist(said))
}
part("forecasts", 6, list(
  depth_forecasts("blood cells", blood_cells(2000)[, sample(2000, 300)], 300, 2),
  depth_forecasts("mite", species("mite"), 100, 2),
  depth_forecasts("soilrep", microbes("soilrep", 300), 60, 1)
))

# Pooled intervals for the mean of one column's logarithms, and for its slope on another's.
draws_cover <- function(table, x, n) {
  columns <- order(-colSums(x > 0))[c(3, 6)]
  models <- function(x) {
    logs <- data.frame(a = log1p(x[, columns[1]]), b = log1p(x[, columns[2]]))
    list(stats::lm(a ~ 1, logs), stats::lm(a ~ b, logs))
  }
  truth <- vapply(models(x), function(model) utils::tail(stats::coef(model), 1), 1)
  cbind(table, averaged(100, function() {
    tables <- hetpca_impute(fit_counts(hide(some_rows(x, n), 0.25), 2), draws = 10)
    fits <- lapply(tables, models)
    pooled <- do.call(rbind, lapply(1:2, function(term) {
      summary(mice::pool(lapply(fits, `[[`, term)), conf.int = TRUE)[term, ]
    }))
    covers <- pooled[["2.5 %"]] <= truth & truth <= pooled[["97.5 %"]]
    bias <- (pooled$estimate - truth) / pooled$std.error
    c(mean = c(covered = covers[1], bias = bias[1]), slope = c(covered = covers[2], bias = bias[2]))
  }))
}
part("draws", 7, list(
  draws_cover("mite", species("mite"), 80), draws_cover("blood cells", blood_cells(100), 100)
))
