# The error of filling held-out values in real tables with real or uneven gaps, beside the peers.

source("bench/shared/common.R")
source("bench/shared/faults.R")
source("bench/shared/peers.R")
set.seed(1)

# Each column loses its own share of its values, from none to nearly all.
with_uneven_columns <- function(x) hide(x, rep(rbeta(ncol(x), 0.7, 0.9), each = nrow(x)))

tables <- list(
  "pcaMethods::metaboliteData" = function() t(package_data("metaboliteData", "pcaMethods")),
  "mice::boys" = function() scale(mice::boys[c(1:5, 8)]),
  "mice::brandsma" = function() scale(mice::brandsma[-(1:2)]),
  "airquality" = function() scale(airquality[1:4]),
  "psychTools::ability" = function() psychTools::ability,
  "psychTools::msq" = function() as.matrix(psychTools::msq[1:75]),
  "bladderbatch, uneven columns" = function() with_uneven_columns(bladder_expression()[, 1:1500]),
  "bladderbatch, 12 rows, low lost" = function() {
    lose_low(bladder_expression()[5 * 0:11 + 1, 1:2000], 0.35, 0.3)
  }
)

# A tenth of the values is held out, from columns that have five or more.
held_out <- function(x, rank = 3) {
  candidates <- which(!is.na(x) & rep(colSums(!is.na(x)) >= 5, each = nrow(x)))
  test <- sample(candidates, length(candidates) / 10)
  shown <- replace(x, test, NA)
  columns <- colSums(!is.na(shown)) >= 2
  rows <- rowSums(!is.na(shown[, columns])) > 0
  truth <- replace(x * NA, test, x[test])[rows, columns]
  shown <- shown[rows, columns]
  methods <- c(
    hetpca = function(x, rank) suppressMessages(hetpca_impute(hetpca(x, rank))), fillers,
    means = function(x, rank) with_means(array(0, dim(x)), x)
  )
  vapply(methods, function(fill) mean((fill(shown, rank) - truth)^2, na.rm = TRUE), 1)
}

report(Map(function(name, table) {
  x <- table()
  error <- sqrt(rowMeans(replicate(sized(if (length(x) < 1e4) 20 else 3), held_out(x))))
  behind <- error[["hetpca"]] / min(error[names(fillers)]) - 1
  data.frame(name, n = nrow(x), d = ncol(x), missing = mean(is.na(x)), t(error), behind)
}, names(tables), tables))
