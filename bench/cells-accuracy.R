# Cells that are low, wild or measured with a known error, and batches: how well they are fitted,
# judged and noticed.

source("bench/shared/common.R")
source("bench/shared/faults.R")
source("bench/shared/peers.R")
source("bench/shared/populations.R")

bladder <- bladder_expression()
leukaemia <- leukaemia_expression()
metabolites <- t(package_data("metaboliteDataComplete", "pcaMethods"))
gasoline <- unclass(package_data("gasoline", "pls")$NIR)
octane <- as.matrix(package_data("octane", "rrcov")[-1])
bfi <- as.matrix(na.omit(psych::bfi[1:25]))
satellite <- as.matrix(package_data("Satellite", "mlbench")[1:36])
moods <- as.matrix(na.omit(psychTools::msq[1:67]))

some <- function(x, n = nrow(x), d = ncol(x)) x[sample(nrow(x), n), sample(ncol(x), d)]

# Low values ---------------------------------------------------------------------------------------

fill_with <- function(x, values) replace(x, is.na(x), values[is.na(x)])
minimum_filled <- function(x) fill_with(x, apply(x, 2, min, na.rm = TRUE)[col(x)])

# Draws from each sample's distribution, moved down by 1.8 standard deviations and narrowed to 0.3.
down_shifted <- function(x) {
  spread <- apply(x, 1, sd, na.rm = TRUE)
  fill_with(x, rnorm(length(x), rowMeans(x, na.rm = TRUE) - 1.8 * spread, 0.3 * spread))
}

# Each method's recovery of the complete table's span, and its fills' error over the minimum's.
against_filling <- function(full, x, rank, limit = NULL) {
  kept <- colSums(!is.na(x)) >= 2
  full <- full[, kept]
  x <- x[, kept]
  fits <- list(
    told = hetpca(x, rank, gaps = if (is.null(limit)) "low" else "random", limit = limit[kept]),
    plain = hetpca(x, rank)
  )
  filled <- list(minimum = minimum_filled(x), shifted = down_shifted(x))
  axes <- c(lapply(fits, `[[`, "rotation"), lapply(filled, pca_axes, rank))
  filled <- c(lapply(fits, hetpca_impute), filled)
  error <- vapply(filled, function(values) rmse(values[is.na(x)], full[is.na(x)]), 1)
  c(
    vapply(axes, span_recovery, 1, pca_axes(full, rank)),
    error = error[c("told", "plain", "shifted")] / error[["minimum"]]
  )
}

# The metabolites' third and fourth components are tied.
intensities <- list(
  bladderbatch = list(rank = 3, draw = function() some(bladder, d = 1000)),
  ALL = list(rank = 3, draw = function() some(leukaemia, 60, 1000)),
  metabolites = list(rank = 4, draw = function() metabolites)
)

on_intensities <- function(lost, lose, draws = 8) {
  found <- do.call(rbind, lapply(intensities, function(table) {
    averaged(draws, function() {
      full <- table$draw()
      do.call(against_filling, c(list(full = full, rank = table$rank), lose(full)))
    })
  }))
  data.frame(lost, table = c(names(intensities), "mean"), rbind(found, colMeans(found)))
}

part("low", 11, list(
  on_intensities("low, sharply", function(x) list(x = lose_low(x, 0.35, 0.1))),
  on_intensities("low, softly", function(x) list(x = lose_low(x, 0.35, 0.3))),
  on_intensities("at random", function(x) list(x = hide(x, 0.35))),
  on_intensities("below known limits", function(x) cut_at_limits(x, 0.35))
))

# Wild cells ---------------------------------------------------------------------------------------

# MacroPCA may leave out columns, which then get loadings of 0.
macro_axes <- function(x, rank) {
  dimnames(x) <- list(paste0("r", seq_len(nrow(x))), paste0("c", seq_len(ncol(x))))
  found <- macro_pca(x, rank)
  axes <- matrix(0, ncol(x), rank)
  axes[match(colnames(found$remX), colnames(x)), ] <- found$loadings
  axes
}

wild_tables <- list(
  planted = function() hetpca_data(400, 100, c(5.5, 4.5, 3))$x,
  Satellite = function() some(satellite, 400), bfi = function() some(bfi, 600),
  gasoline = function() gasoline, msq = function() some(moods, 500),
  ALL = function() some(leukaemia, d = 200)
)

# The truth is the PCA of the table before it was spoiled. `clean` is a plain fit that has the same
# gaps and no wild cells.
with_wild_cells <- function(table, share) {
  data.frame(table, share, averaged(5, function() {
    full <- wild_tables[[table]]()
    gaps <- hide(0 * full, 0.1)
    x <- make_wild(full, share) + gaps
    axes <- list(
      robust = hetpca(x, 3, robust = TRUE)$rotation, plain = hetpca(x, 3)$rotation,
      MacroPCA = macro_axes(x, 3), clean = hetpca(full + gaps, 3)$rotation
    )
    vapply(axes, span_recovery, 1, pca_axes(full, 3))
  }))
}
part("wild", 12, Map(with_wild_cells, rep(names(wild_tables), each = 3), c(0, 0.02, 0.1)))

# Known errors, and batches ------------------------------------------------------------------------

with_errors <- function(table, full) {
  median <- sqrt(mean(apply(full, 2, var))) / 3
  data.frame(table, median, averaged(10, function() {
    noisy <- add_errors(full, median)
    axes <- list(
      se = hetpca(noisy$x, 3, se = noisy$se)$rotation, prcomp = pca_axes(noisy$x, 3)
    )
    vapply(axes, span_recovery, 1, pca_axes(full, 3))
  }))
}
part("se", 13, list(with_errors("gasoline", gasoline), with_errors("octane", octane)))

# The truth is the PCA of all the table's rows, and `no_offset` shows what sampling 400 costs.
with_offset <- function(table, all) {
  truth <- pca_axes(all, 3)
  data.frame(table, averaged(40, function() {
    rows <- some_rows(all, 400)
    sites <- add_site_offset(rows, 1.5)
    fit <- hetpca(sites$x, 3, covariates = sites$site)
    axes <- list(
      covariates = fit$rotation, plain = pca_axes(sites$x, 3), no_offset = pca_axes(rows, 3)
    )
    regression <- pca_axes(residuals(lm(sites$x ~ sites$site)), 3)
    c(
      vapply(axes, span_recovery, 1, truth),
      from_regression = abs(1 - span_recovery(fit$rotation, regression))
    )
  }))
}
part("covariates", 14, list(with_offset("bfi", bfi), with_offset("msq", moods)))

# Calibration --------------------------------------------------------------------------------------

# Studies of 200 rows, from a planted population and two real ones.
judge_kind <- function(kind, populations) {
  studies <- Map(function(name, population) {
    do.call(rbind, lapply(seq_len(sized(20)), function(draw) {
      fit <- fit_kind(kind, some_rows(population$x, 200), 3)
      judged <- hetpca_reliability(fit, 20, new_seed())
      data.frame(setting = name, judged, truth = true_recovery(fit, population$axes))
    }))
  }, names(populations), populations)
  data.frame(kind, calibration(do.call(rbind, studies)))
}

part("calibration", 15, lapply(names(cell_kinds), judge_kind, list(
  planted = planted_population(), bfi = as_population(bfi), msq = as_population(moods[, 1:40])
)))

# Noticing -----------------------------------------------------------------------------------------

# Whether the fit spoke, and what hetpca_check() found.
alarms <- function(x, ...) {
  spoke <- FALSE
  fit <- withCallingHandlers(hetpca(x, 3, ...), message = function(said) {
    spoke <<- spoke || grepl("hetpca_check", conditionMessage(said))
  })
  check <- hetpca_check(fit)
  c(fit = spoke, any = any(check$found), setNames(check$found, check$check))
}

in_groups <- function(x, groups = rep_len(1:4, nrow(x))) {
  list(x = x, groups = groups, noise = "equal")
}

faults <- list(
  none = function(x) list(x = x),
  "none, 30% gaps" = function(x) list(x = hide(x, 0.3)),
  "none, four groups" = in_groups,
  "one -999" = function(x) list(x = replace(x, sample(length(x), 1), -999)),
  "2% wild" = function(x) list(x = make_wild(x, 0.02)),
  "5% coded -99" = function(x) list(x = replace(x, runif(length(x)) < 0.05, -99)),
  "25% lost low" = function(x) list(x = lose_low(x, 0.25, 0.3)),
  "noisy rows" = function(x) cell_kinds$noisy_rows(x)["x"],
  "site offset" = function(x) do.call(in_groups, unname(add_site_offset(x, 1))),
  "rows twice" = function(x) {
    list(x = x[rep_len(seq_len(nrow(x) / 2), nrow(x)), ] + rnorm(length(x), sd = 0.3))
  }
)

noticed <- function(fault, source, draw, draws) {
  data.frame(source, fault, averaged(draws, function() do.call(alarms, faults[[fault]](draw()))))
}

planted_table <- function() {
  hetpca_data(sample(c(60, 200, 500), 1), sample(c(15, 40, 150), 1), c(5, 4, 3))$x
}

# 200 distinct rows of a real table, which may have faults of its own.
real_tables <- function() {
  real <- population_sources[names(population_sources) != "planted_t3"]
  tables <- lapply(real, function(source) as_population(source())$x)
  function() some(sample(tables, 1)[[1]], 200)
}

part("noticing", 16, c(
  lapply(names(faults), noticed, "planted", planted_table, 100),
  lapply(names(faults), noticed, "real", real_tables(), 100)
))
