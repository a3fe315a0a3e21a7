# Several tables, beside MOFA and FactoMineR::MFA(): axes, fills, time, activity and reliability.

source("bench/shared/common.R")
Sys.setenv(RETICULATE_PYTHON = "/usr/bin/python3")
# MOFA's Python calls NumPy and SciPy by names that both have since dropped.
reticulate::py_run_string("
import numpy, scipy
numpy.float, numpy.int, numpy.bool = float, int, bool
for name in dir(numpy):
  if not hasattr(scipy, name): setattr(scipy, name, getattr(numpy, name))
")

# Each row of `active` is a factor. A share of the samples lacks each table but the first.
planted_tables <- function(n, widths, sizes, active, families = "gaussian", absent = 0) {
  scores <- matrix(
    stats::rnorm(n * nrow(active)), n, dimnames = list(paste0("s", seq_len(n)), NULL)
  )
  loadings <- lapply(seq_along(widths), function(b) {
    matrix(stats::rnorm(widths[b] * nrow(active), sd = sizes[b]), nrow(active)) * active[, b]
  })
  tables <- Map(function(own, family, b) {
    signal <- scores %*% own
    noisy <- signal + stats::rnorm(length(signal)) * stats::rlnorm(ncol(own), 0, 0.3)[col(signal)]
    level <- outer(stats::rlnorm(n, 0, 0.5), stats::rlnorm(ncol(own), 2, 1.2))
    signal[] <- switch(family,
      gaussian = noisy * 10^(b - 2), binary = noisy > 0,
      count = stats::rnbinom(length(signal), mu = level * exp(signal / 2), size = 5)
    )
    colnames(signal) <- paste0(letters[b], seq_len(ncol(own)))
    signal[b == 1 | stats::runif(n) > absent, ]
  }, loadings, families, seq_along(widths))
  list(
    tables = stats::setNames(tables, letters[seq_along(widths)]), scores = scores,
    loadings = loadings, active = active
  )
}

some_of_three <- rbind(c(1, 1, 1), c(0, 1, 1), c(1, 0, 0), c(0, 0, 1))
designs <- list(
  "wide beside small" = \() planted_tables(80, c(5000, 60, 12), c(0.15, 0.5, 0.9), some_of_three),
  "a third absent" = \() planted_tables(
    150, c(400, 300, 40), c(0.3, 0.3, 0.6), some_of_three, absent = 1 / 3
  ),
  "24 samples" = \() planted_tables(24, c(800, 200), c(0.5, 0.6), rbind(c(1, 1), c(1, 0), c(0, 1))),
  "2,000 samples" = \() planted_tables(2000, c(60, 30, 15), c(0.4, 0.4, 0.6), some_of_three),
  "counts and yes or no" = function() {
    planted_tables(
      120, c(600, 80, 30), c(0.3, 0.6, 0.7), some_of_three, c("count", "binary", "gaussian")
    )
  }
)

padded <- function(tables) {
  names <- unique(unlist(lapply(tables, rownames)))
  lapply(tables, function(x) `rownames<-`(x[match(names, rownames(x)), ], names))
}

# The peers get the logarithms of counts over their depths, as MOFA's authors advise.
for_peers <- function(tables) {
  lapply(padded(tables), function(x) {
    are_counts <- all(x == round(x) & x >= 0, na.rm = TRUE) && max(x, na.rm = TRUE) > 50
    depth <- rowMeans(x, na.rm = TRUE)
    if (are_counts) log1p(x / depth * mean(depth, na.rm = TRUE)) else x
  })
}

# Each gives `scores` and `filled` tables, at a given rank.
by_mofa <- function(tables, rank) {
  tables <- for_peers(tables)
  object <- MOFA::createMOFAobject(lapply(tables, t))
  model <- utils::modifyList(MOFA::getDefaultModelOptions(object), list(numFactors = rank))
  model$likelihood[] <- "gaussian"
  data <- utils::modifyList(MOFA::getDefaultDataOptions(), list(scaleViews = FALSE))
  training <- utils::modifyList(
    MOFA::getDefaultTrainOptions(), list(seed = 1, DropFactorThreshold = 0)
  )
  utils::capture.output(reticulate::py_capture_output({
    fit <- MOFA::runMOFA(MOFA::prepareMOFA(object, data, model, training), tempfile())
  }))
  # It gives NA for a sample that lacks all of a factor's tables, where the posterior mean is 0.
  scores <- MOFA::getFactors(fit)
  scores[is.na(scores)] <- 0
  fitted <- Map(function(x, weights) {
    signal <- scores[rownames(x), ] %*% t(weights[colnames(x), ])
    ifelse(is.na(x), signal + rep(colMeans(x, na.rm = TRUE), each = nrow(x)), x)
  }, tables, MOFA::getWeights(fit)[names(tables)])
  list(scores = scores, filled = fitted)
}

by_mfa <- function(tables, rank) {
  tables <- for_peers(tables)
  widths <- vapply(tables, ncol, 1L)
  x <- do.call(cbind, tables)
  # It takes a gap for its column's mean. Its fills are the columns' regressions on its scores.
  means <- colMeans(x, na.rm = TRUE)[col(x)]
  scores <- FactoMineR::MFA(
    as.data.frame(ifelse(is.na(x), means, x)), widths, ncp = rank, graph = FALSE
  )$ind$coord
  last <- apply(tables[[length(tables)]], 2, function(y) {
    cbind(1, scores) %*% stats::coef(stats::lm(y ~ scores))
  })
  list(
    scores = scores, filled = replace(tables, length(tables), list(`rownames<-`(last, rownames(x))))
  )
}

by_hetpca <- function(tables, rank) {
  fit <- hetpca(tables, rank)
  list(scores = fit$x, filled = hetpca_impute(fit))
}

methods <- list(hetpca = by_hetpca, MOFA = by_mofa, MFA = by_mfa)

# Each factor's R squared with its best single axis.
best_axes <- function(scores, truth) {
  mean(apply(stats::cor(scores, truth[rownames(scores), ])^2, 2, max, na.rm = TRUE))
}

part("axes", 1, lapply(names(designs), function(design) {
  cbind(design, averaged(4, function() {
    made <- designs[[design]]()
    found <- vapply(methods, function(method) {
      time <- system.time(fit <- method(made$tables, ncol(made$scores)))[["elapsed"]]
      c(best_axes(fit$scores, made$scores), time)
    }, numeric(2))
    chosen <- hetpca(made$tables)
    c(
      found[1, ], no_rank = best_axes(chosen$x, made$scores),
      right_rank = chosen$rank == ncol(made$scores),
      seconds = found[[2, 1]], MOFA_over = found[[2, 2]] / found[[2, 1]]
    )
  }))
}))

as_tables <- function(...) {
  lapply(list(...), function(x) `rownames<-`(as.matrix(x), paste0("s", seq_len(nrow(x)))))
}
real_tables <- function() {
  wine <- package_data("wine", "FactoMineR")
  doubs <- package_data("doubs", "ade4")
  genes <- bladder_expression()[, 1:2000 * 11]
  list(
    wine = list(as_tables(smell = wine[3:7], shaken = wine[11:20], taste = wine[21:29]), 2),
    river = list(as_tables(fish = sqrt(doubs$fish + 0.1), water = scale(doubs$env)), 3),
    survey = list(
      as_tables(a = psych::bfi[1:600, c(TRUE, FALSE)][1:13], b = psych::bfi[1:600, 1:12 * 2]), 5
    ),
    bladder = list(as_tables(a = genes[, 1:1900], b = genes[, 1901:2000]), 8)
  )
}

# A tenth of the last table's cells is hidden, or all of it for a fifth of the samples. Errors are
# over those of the columns' means, in the columns' standard deviations.
fill_errors <- function(table, tables, rank) {
  last <- length(tables)
  truth <- tables[[last]]
  hidden <- list(
    cells = \() stats::runif(length(truth)) < 0.1,
    rows = \() row(truth) %in% sample(nrow(truth), nrow(truth) / 5)
  )
  do.call(rbind, lapply(names(hidden), function(lost) {
    cbind(table, lost, averaged(5, function() {
      gaps <- hidden[[lost]]() & !is.na(truth)
      tables[[last]][gaps] <- NA
      spread <- apply(truth, 2, stats::sd, na.rm = TRUE)[col(truth)]
      error <- function(filled) sqrt(mean(((filled - truth) / spread)[gaps]^2))
      found <- vapply(
        methods, \(method) error(method(tables, rank)$filled[[last]][rownames(truth), ]), 1
      )
      found / error(colMeans(tables[[last]], na.rm = TRUE)[col(truth)])
    }))
  }))
}
part("fills", 2, {
  planted <- lapply(
    designs[c(1, 3, 5)], function(design) with(design(), list(tables, ncol(scores)))
  )
  cases <- c(planted, real_tables())
  Map(function(name, case) fill_errors(name, case[[1]], case[[2]]), names(cases), cases)
})

# The true axes are in the units of the fit's columns, so only numbers have them.
part("judged", 3, lapply(names(designs), function(design) {
  cbind(design, averaged(20, function() {
    made <- designs[[design]]()
    fit <- hetpca(made$tables, ncol(made$scores))
    agreement <- stats::cor(fit$x, made$scores[rownames(fit$x), ])^2
    factor <- max.col(agreement)
    is_there <- c(made$active[factor, ]) == 1
    active <- tidy(fit, "blocks")$active
    axes <- t(
      do.call(cbind, Map(`*`, made$loadings, 10^(seq_along(made$loadings) - 2)))
    )[, factor] / fit$scale
    true <- if (all(fit$tables$fits$a$family == "gaussian")) {
      colSums(axes * fit$rotation)^2 / colSums(axes^2)
    } else {
      NA
    }
    judged <- hetpca_reliability(fit, 20)
    errors <- cbind(judged$recovery - true, judged$score_recovery - apply(agreement, 1, max))
    c(
      false_active = mean(active[!is_there]), missed = mean(!active[is_there]), true = mean(true),
      bias = colMeans(errors), error = colMeans(abs(errors))
    )
  }))
}))
