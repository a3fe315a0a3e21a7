# Predictions, plans and budgets at finite size, against fresh studies of whole data sets.

source("bench/shared/common.R")
source("bench/shared/studies.R")

log_uniform <- function(low, high) exp(stats::runif(1, log(low), log(high)))

# Up to three components and groups, with gaps in half of the settings.
random_model <- function(weakest, most_missing = 0.8) {
  groups <- sample(3, 1)
  shares <- stats::runif(groups, 0.3, 1)
  rates <- if (stats::runif(1) < 0.5) 0 else stats::runif(sample(c(1, groups), 1), 0, most_missing)
  list(
    theta = rev(weakest * cumprod(c(1, stats::runif(sample(0:2, 1), 1.05, 2)))),
    sigma = c(1, stats::runif(groups - 1, 0.5, 2.5)), prop = shares / sum(shares), missing = rates,
    weights = sample(c("uniform", "inverse", "optimal"), 1)
  )
}

prediction_errors <- function() {
  repeat {
    d <- round(log_uniform(10, 1000))
    n <- round(d * log_uniform(0.1, 30))
    if (n >= 12 && n * d <= 3e6) break
  }
  model <- random_model(log_uniform(0.8, 5) * (d / n)^0.25)
  said <- do.call(hetpca_predict, c(list(n / d, d = d), model))
  trials <- round(min(4000, max(100, 3e8 / (n * d * length(model$theta)))))
  studies <- do.call(hetpca_sim, c(list(n, d, trials = trials, method = "direct"), model))
  seen <- summary(studies)
  at <- studies$component
  inside <- studies$recovery >= said$lower[at] & studies$recovery <= said$upper[at]
  data.frame(
    gaps = any(model$missing > 0), error = abs(said$recovery - seen$mean), se = seen$se,
    limit_error = abs(said$limit - seen$mean),
    covered = tapply(inside, at, mean)
  )
}

part("predictions", 1, {
  found <- do.call(rbind, replicate(sized(200), prediction_errors(), simplify = FALSE))
  lapply(split(found, found$gaps), function(rows) {
    data.frame(
      gaps = rows$gaps[1], components = nrow(rows), mean_error = mean(rows$error),
      worst_error = max(rows$error), its_se = rows$se[which.max(rows$error)],
      limit_mean_error = mean(rows$limit_error), limit_worst_error = max(rows$limit_error),
      covered = mean(rows$covered)
    )
  })
})

# Zero-filled studies too large to draw whole in a prediction, whose gaps matter.
judge_large <- function(n, d, theta, missing) {
  said <- hetpca_predict(n / d, theta, missing = missing, d = d)
  seen <- summary(hetpca_sim(n, d, theta, missing = missing, trials = sized(200)))
  data.frame(
    n, d, theta, missing,
    approximate = said$approximate, recovery = seen$mean, off = said$recovery - seen$mean,
    se = seen$se, limit_off = said$limit - seen$mean
  )
}

part("large", 6, list(
  judge_large(220000, 200, sqrt(2), 0.95), judge_large(60000, 200, 2, 0.95),
  judge_large(2e5, 20, 1, 0.8), judge_large(3e4, 100, c(2, 1.2), 0.8),
  judge_large(1e5, 30, c(1, 0.9), 0.6), judge_large(4e4, 100, 1, 0.9),
  judge_large(2000, 1000, c(40, 6), 0.5), judge_large(20, 2e5, c(600, 300), 0.5)
))

# For one of its components, taken at random.
judge_plan <- function(model, recovery) {
  time <- system.time(plan <- do.call(hetpca_plan, c(model, recovery = recovery)))[["elapsed"]]
  at <- sample(nrow(plan), 1)
  trials <- sized(min(1000, max(40, 4e7 / (plan$n[at] * model$d))), least = 10)
  seen <- fitted_studies(plan$n[at], model, trials)[, at]
  data.frame(
    d = model$d, components = nrow(plan), groups = max(1, length(model$sigma)),
    missing = plan$missing[at], weights = plan$weights[at], n = plan$n[at],
    approximate = plan$approximate[at], target = recovery, off = mean(seen) - recovery,
    se = stats::sd(seen) / sqrt(trials), chance_off = mean(seen >= recovery) - plan$chance[at],
    seconds = time
  )
}

part("plans", 2, replicate(20, simplify = FALSE, {
  d <- round(log_uniform(10, 500))
  model <- c(list(d = d), random_model(log_uniform(1.5, 4), most_missing = 0.7))
  judge_plan(model, sample(c(0.7, 0.8, 0.9), 1))
}))

# Rows or columns keep few values, and the studies are too large to draw whole in a plan.
part("approximate", 3, list(
  judge_plan(list(d = 30, theta = 1, missing = 0.8), 0.9),
  judge_plan(list(d = 20, theta = c(3, 2.9), missing = 0.6), 0.9),
  judge_plan(list(d = 15, theta = 2, missing = 0.7), 0.998),
  judge_plan(list(d = 100, theta = 2, missing = 0.9), 0.85),
  judge_plan(list(d = 30, theta = 1.2, sigma = 1:2, missing = 0.8, weights = "optimal"), 0.85),
  judge_plan(list(d = 30, theta = 2, sigma = 1:2, prop = c(0.7, 0.3), missing = 0.8), 0.9),
  judge_plan(list(d = 200, theta = 2, missing = 0.95), 0.9),
  judge_plan(list(d = 20000, theta = 100, missing = 0.4), 0.8),
  judge_plan(list(d = 20000, theta = c(150, 80), missing = 0.3), 0.8)
))

# What the worst component would gain from the best of 21 splits of the money between two sources.
part("budgets", 4, replicate(sized(12), simplify = FALSE, {
  d <- round(log_uniform(20, 300))
  theta <- random_model(log_uniform(1, 4))$theta
  cost <- c(1, round(log_uniform(2, 12)))
  sigma <- c(stats::runif(1, 1.2, 2.5), 0.8)
  budget <- round(d * log_uniform(3, 20))
  n <- floor(cbind(0:20, 20:0) / 20 * budget / rep(cost, each = 21))
  worst <- function(n) {
    plan <- hetpca_plan(sum(n), d, theta, sigma, n / sum(n), weights = "optimal", trials = 4000)
    min(plan$recovery)
  }
  regret <- function(method) {
    best - worst(hetpca_budget(budget, cost, d, theta, sigma, method = method)$n[1:2])
  }
  best <- max(apply(n, 1, worst))
  data.frame(d, k = length(theta), best, finite = regret("finite"), limit = regret("limit"))
}))

part("speed", 5, {
  ratio <- seq(0.5, 10, length.out = 100)
  refused <- function(work) tryCatch(work, hetpca_error = identity)
  calls <- rlang::exprs(
    hetpca_predict(ratio, 1, d = 100),
    hetpca_predict(ratio, 1, c(1.8, 0.2), d = 1000),
    hetpca_predict(ratio, c(3, 2, 1), 1:2, d = 100),
    missing_pca_predict(2, 4, seq(0, 0.99, 0.01), d = 200),
    hetpca_plan(d = 100, theta = c(6, 5, 4), recovery = 0.9),
    hetpca_plan(d = 1e8, theta = c(3, 2, 1), sigma = 1:2, missing = 0.5, recovery = 0.9),
    hetpca_plan(d = 20, theta = 3, missing = 0.8, recovery = 0.9),
    hetpca_plan(d = 25, theta = c(3, 2.5, 2), missing = 0.5, recovery = 0.9),
    refused(hetpca_plan(d = 25, theta = c(2, 2), missing = 0.5, recovery = 0.9)),
    hetpca_compare(300, 30, c(3, 2), 1:3, missing = 0.4),
    hetpca_budget(1000, c(1, 6), 30, c(4, 1.5), c(2, 1), missing = 0.3)
  )
  lapply(calls, function(call) {
    data.frame(seconds = seconds(function() eval(call), 1), call = deparse1(call))
  })
})
