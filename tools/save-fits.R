# Saves a fit of each kind beside what it gives, for the tests of later releases. Run it with the
# release installed, and name the file: Rscript tools/save-fits.R tests/testthat/fixtures/<name>.rds

library(hetpca)
set.seed(1)

full <- round(hetpca_data(60, 8, c(6, 3), sigma = 0.5)$x + 10, 2)
colnames(full) <- letters[1:8]
x <- replace(full, runif(480) < 0.1, NA)
low <- replace(full, full + rnorm(480, sd = 0.3) < 8, NA)
site <- factor(rep(1:3, 20))
frame <- data.frame(x, site)

with_results <- function(fit, new = head(fit$data, 9)) {
  list(
    fit = fit, new = new, scores = predict(fit, new, se.fit = TRUE), imputed = hetpca_impute(fit),
    importance = summary(fit)$importance, likelihood = logLik(fit)
  )
}

sparse <- Matrix::Matrix(pmax(full - 10, 0), sparse = TRUE)
recipe <- recipes::prep(
  step_hetpca(recipes::recipe(~., as.data.frame(x)), recipes::all_predictors(), num_comp = 2)
)
saved <- list(
  with_results(hetpca(full, 2)),
  with_results(hetpca(low, 2, gaps = "low")),
  with_results(hetpca(replace(full, full < 8, NA), 2, limit = 8)),
  with_results(hetpca(replace(x, c(5, 99), 60), 2, robust = TRUE)),
  with_results(hetpca(x, 2, se = 1:8 / 10, noise = "row")),
  with_results(hetpca(frame, 2, groups = "site", covariates = "site", subjects = rep(1:30, 2))),
  with_results(hetpca(sparse, 2), sparse[1:9, ]),
  with_results(hetpca_rotate(hetpca(x, 2, scale. = TRUE))),
  list(recipe = recipe, new = frame[1:9, ], baked = recipes::bake(recipe, frame[1:9, ]))
)
mixed <- transform(frame, a = ordered(a > 10))
saved <- c(saved, list(with_results(hetpca(mixed, 2, weights = 1:60, strata = rep(1:2, 30)))))
counts <- replace(x, TRUE, rpois(480, exp(full / 2 - 2 + rnorm(60))))
counts[is.na(x)] <- NA
family <- rep(c("count", "gaussian"), c(5, 3))
saved <- c(saved, list(
  with_results(hetpca(counts, 2, family = "count")),
  with_results(hetpca(cbind(counts[, 1:5], x[, 6:8]), 2, family = family))
))
labelled <- data.frame(id = rep(1:30, 2), name = paste0("s", 1:60), x, site = letters[site])
saved <- c(saved, list(
  with_results(hetpca(labelled, 2, noise = "column", subjects = "id", supplementary = "name")),
  with_results(hetpca(exp(x) * (full > 8), 2, family = "lognormal")),
  with_results(hetpca(replace(counts, 5, 9999), 2, family = "count", robust = TRUE)),
  with_results(hetpca(cbind(counts, i = 1, j = 1, k = 0:1) / 7, 2, family = "count"))
))
in_time <- apply(full - 10, 2, stats::filter, 0.7, "recursive") + 0 * x
people <- matrix(rbinom(3000, 2, plogis(outer(c(-1, 1), rnorm(100))[rep(1:2, 15), ])), 30)
tables <- list(numbers = x, counts = counts)
saved <- c(saved, list(
  with_results(hetpca(in_time, 2, time = TRUE)),
  with_results(hetpca(people, 2, family = "genotype")),
  with_results(hetpca(tables, 2), lapply(tables, head, 9)),
  with_results(hetpca_align(hetpca_rotate(hetpca(x, 2), "oblimin"), c("a", "b")))
))
saveRDS(saved, commandArgs(trailingOnly = TRUE)[1], compress = "xz")
