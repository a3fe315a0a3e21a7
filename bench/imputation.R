# Multiple imputation beside mice: coverage and bias of a pooled estimate, time, and false
# discoveries in a wide table.

source("bench/shared/common.R")

# Rubin's rules, as mice::pool() applies them. `analyse` gives an estimate and its variance.
pooled <- function(tables, analyse, size) {
  found <- vapply(tables, analyse, numeric(2))
  pool <- mice::pool.scalar(found[1, ], found[2, ], n = size, k = 3)
  c(estimate = pool$qbar, half_width = qt(0.975, pool$df) * sqrt(pool$t))
}

slope_of <- function(outcome, predictors) {
  function(table) {
    table <- as.matrix(table)
    model <- lm(table[, outcome] ~ table[, predictors])
    c(coef(model)[[2]], vcov(model)[2, 2])
  }
}

mean_of <- function(column) {
  function(table) c(mean(table[, column]), var(table[, column]) / nrow(table))
}

at_random <- function(rate) function(x) hide(x, rate)

# About 40% of one column goes, and mostly where another is high.
following <- function(lost, cause) {
  function(x) {
    x[runif(nrow(x)) < plogis(1.5 * scale(x[, cause]) - 0.5), lost] <- NA
    x
  }
}

# mice is given its default method, and `for_mice` columns: on a wide table, it is told which
# matter. Biases are in standard errors, which are the estimates' spread over the studies.
compare <- function(design, population, size, lose, analyse, for_mice = colnames(population)) {
  truth <- analyse(population)[1]
  studies <- replicate(sized(200), {
    x <- lose(population[sample.int(nrow(population), size, TRUE), ])
    own <- hetpca_impute(hetpca(x, 2), draws = 20, seed = new_seed())
    peer <- mice::complete(mice::mice(x[, for_mice], m = 10, printFlag = FALSE), "all")
    cbind(pooled(own, analyse, size), pooled(peer, analyse, size))
  })
  error <- studies["estimate", , ] - truth
  covers <- rowMeans(abs(error) <= studies["half_width", , ])
  bias <- rowMeans(error) / sd(error[2, ])
  data.frame(
    design, truth,
    coverage = covers[1], mice_coverage = covers[2], bias = bias[1], mice_bias = bias[2],
    width_over_mice = mean(studies["half_width", 1, ]) / mean(studies["half_width", 2, ])
  )
}

# One factor in every column. `y` also has a slope on `a`, which no component holds.
planted <- function(columns, rows = 5e4, slope = 0.3) {
  x <- 0.7 * rnorm(rows) + matrix(rnorm(rows * columns, sd = 0.7), rows)
  colnames(x) <- c("y", "a", "b", paste0("v", seq_len(columns - 3)))
  x[, "y"] <- x[, "y"] + slope * x[, "a"]
  x
}

set.seed(1)
narrow <- planted(6)
items <- as.matrix(na.omit(psych::bfi[c("N1", "N2", "N3", "N4", "N5", "C1", "C2", "E1")]))
satellite <- as.matrix(package_data("Satellite", "mlbench")[c(1, 2, 4, 17, 18, 20)])
on_a <- slope_of("y", c("a", "b"))

part("planted", 1, list(
  compare("30% at random", narrow, 200, at_random(0.3), on_a),
  compare("outcome follows a predictor", narrow, 200, following("y", "a"), on_a),
  compare("predictor follows the outcome", narrow, 200, following("a", "y"), on_a),
  compare("mean follows another column", narrow, 200, following("y", "a"), mean_of("y"))
))
part("wide", 5, lapply(c(0, 0.3, 1), function(slope) {
  wide <- planted(300, 2e4, slope)
  design <- paste("80 x 300, 20% at random, own slope", slope)
  compare(design, wide, 80, at_random(0.2), on_a, colnames(wide)[1:6])
}))
part("real", 2, list(
  compare("bfi, 25% at random", items, 200, at_random(0.25), slope_of("N1", "N2")),
  compare("bfi, predictor follows", items, 200, following("N2", "N1"), slope_of("N1", "N2")),
  compare("Satellite, mean follows", satellite, 200, following("x.17", "x.1"), mean_of("x.17"))
))

part("time", 3, {
  x <- psych::bfi[seq_len(sized(2800)), 1:25]
  own <- seconds(function() hetpca_impute(hetpca(x, 5), draws = 20), 3)
  peer <- seconds(function() mice::mice(x, m = 20, printFlag = FALSE), 1)
  list(data.frame(own, mice = peer, ratio = peer / own))
})

# The example of ?hetpca_impute, on 12 samples. A tenth of 2,000 proteins differ between conditions.
test_columns <- function(tables, condition) {
  fits <- lapply(tables, function(table) lm(table ~ condition))
  effect <- sapply(fits, function(fit) coef(fit)[2, ])
  within <- rowMeans(sapply(fits, function(fit) colSums(residuals(fit)^2) / 10 / 3))
  between <- if (length(tables) > 1) (1 + 1 / length(tables)) * apply(effect, 1, var) else 0
  lost <- between / (within + between)
  df <- 1 / (lost^2 / max(length(tables) - 1, 1) + 1 / (10 * 11 / 13 * (1 - lost)))
  p.adjust(2 * pt(-abs(rowMeans(effect)) / sqrt(within + between), df), "BH")
}

discoveries <- function(gaps) {
  data.frame(gaps, averaged(20, function() {
    condition <- rep(0:1, each = 6)
    effect <- c(rnorm(200, sd = 1.5), numeric(1800))
    noise <- rep(rlnorm(2000, log(0.4), 0.3), each = 12) * rnorm(24000)
    full <- rep(rnorm(2000, 25, 2), each = 12) + outer(condition, effect) + noise
    x <- if (gaps == "low") replace(full, full + rnorm(24000) < 23, NA) else hide(full, 0.25)
    kept <- colSums(!is.na(x)) >= 3
    fit <- hetpca(x[, kept], 2, gaps = gaps, covariates = condition)
    judge <- function(tables) {
      called <- test_columns(tables, condition) <= 0.05
      c(false = sum(called & effect[kept] == 0) / max(sum(called), 1), found = sum(called))
    }
    c(
      draws = judge(hetpca_impute(fit, draws = 20, seed = new_seed())),
      one_fill = judge(list(hetpca_impute(fit))), no_gaps = judge(list(full[, kept]))
    )
  }))
}
part("proteins", 4, lapply(c("random", "low"), discoveries))
