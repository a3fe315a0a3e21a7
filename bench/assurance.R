# The share of fresh studies that succeed under a plan with assurance, and under the limit's plan.
# The studies are analysed as the plan assumes, by hetpca().

source("bench/shared/common.R")
source("bench/shared/studies.R")
set.seed(1)

# Of the first component. Large studies get fewer trials, and so a standard error of up to 0.03.
share_succeeding <- function(setting, plan) {
  setting[[plan$solved]] <- plan[[plan$solved]]
  model <- setting[!names(setting) %in% c("n", "recovery")]
  trials <- sized(min(1000, max(200, 1e8 / (setting$n * setting$d))), least = 10)
  mean(fitted_studies(setting$n, model, trials)[, 1] >= setting$recovery)
}

judge <- function(label, ..., assurance = 0.8) {
  setting <- list(...)
  time <- system.time(plan <- hetpca_plan(..., assurance = assurance))[["elapsed"]]
  limit <- hetpca_plan(..., method = "limit")
  unknown <- plan$solved[1]
  data.frame(
    label, d = setting$d, unknown,
    limit = format(limit[[unknown]][1], digits = 3),
    limit_succeeds = share_succeeding(setting, limit[1, ]),
    warned = any(grepl("mislead", capture.output(print(limit)))),
    assurance, answer = format(plan[[unknown]][1], digits = 3),
    succeeds = share_succeeding(setting, plan[1, ]), trials = plan$trials[1], seconds = time
  )
}

report(list(
  judge("plain", d = 1000, theta = 2, recovery = 0.8),
  judge("gaps", d = 1000, theta = 2, missing = 0.2, recovery = 0.8),
  judge("gaps", n = 2000, d = 1000, missing = 0.2, recovery = 0.8),
  judge("gaps", n = 2000, d = 1000, theta = 2, missing = NULL, recovery = 0.8),
  judge("gaps", n = 2000, d = 1000, theta = 2, missing = 0.2),
  judge("two components", d = 1000, theta = c(3, 2.5), recovery = 0.8),
  judge("gaps, weak", d = 1000, theta = 1.5, missing = 0.3, recovery = 0.85),
  judge("two, gaps", d = 25, theta = c(1.6, 1.3), missing = 0.2, recovery = 0.9),
  judge("nearly tied", d = 25, theta = c(1.2, 1.15), sigma = 0.77, recovery = 0.9),
  judge("three", d = 60, theta = c(3, 2.5, 1.5), recovery = 0.8, assurance = 0.9),
  judge("near the threshold", d = 100, theta = 1, recovery = 0.2),
  judge("strong", d = 200, theta = 10, recovery = 0.9, assurance = 0.95),
  judge("mostly missing", d = 200, theta = sqrt(20), missing = 0.95, recovery = 0.7),
  judge("few columns", n = 300, d = 15, theta = 3, missing = NULL, recovery = 0.9),
  judge("few columns", n = 100, d = 20, missing = 0.3, recovery = 0.85, assurance = 0.5),
  judge(
    "weighted groups",
    d = 100, theta = 1.5, sigma = c(0.7, 2), prop = c(0.3, 0.7), missing = c(0, 0.4),
    weights = "optimal", recovery = 0.75
  )
))
