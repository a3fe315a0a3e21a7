# Rows in time: false components, intervals, fills, predictions and the cost of allowing for them.

source("bench/shared/common.R")

# Unrelated series. `phi` has each column's coefficients in a row, or one row for all.
autoregressions <- function(n, d, phi) {
  phi <- rbind(phi)[rep_len(seq_len(NROW(rbind(phi))), d), , drop = FALSE]
  vapply(seq_len(d), function(j) {
    values <- utils::tail(stats::filter(stats::rnorm(n + 200), phi[j, ], "recursive"), n)
    c(values) / if (sum(phi[j, ]) < 1) stats::sd(values) else 1
  }, numeric(n))
}

noises <- list(
  "first order, 0.3" = function(n, d) hetpca_data(n, d, 0, autocorrelation = 0.3)$x,
  "first order, 0.9" = function(n, d) hetpca_data(n, d, 0, autocorrelation = 0.9)$x,
  "second order, smooth" = function(n, d) autoregressions(n, d, c(1.5, -0.6)),
  "second order, cyclic" = function(n, d) autoregressions(n, d, c(1.2, -0.8)),
  mixed = function(n, d) autoregressions(n, d, cbind(stats::runif(d, 0, 0.95))),
  "a sixth are walks" = function(n, d) scale(autoregressions(n, d, cbind(c(1, 0, 0, 0, 0, 0)))),
  walks = function(n, d) autoregressions(n, d, 1)
)

has_component <- function(x, ...) hetpca(x, ...)$rank > 0

false_shares <- function(noise) {
  share <- function(n, d, gaps, draws) {
    mean(replicate(sized(draws), has_component(hide(noises[[noise]](n, d), gaps))))
  }
  data.frame(
    noise,
    n60 = share(60, 30, 0, 200), n60_wide = share(60, 1000, 0, 100), n300 = share(300, 30, 0, 200),
    n5000 = share(5000, 12, 0, 100), gaps60 = share(60, 30, 0.2, 200),
    gaps300 = share(300, 30, 0.2, 200), gaps5000 = share(5000, 12, 0.2, 100)
  )
}
part("false", 1, lapply(names(noises), false_shares))

part("awkward", 2, list(averaged(200, function() {
  x <- noises$mixed(400, 30)
  kept <- sort(sample(400, 200))
  season <- 1 + 0.6 * sin(seq_len(400) / 10)
  c(
    uneven = has_component(x[kept, ], time = kept),
    panel = has_component(
      x + matrix(stats::rnorm(300), 10)[rep(1:10, each = 40), ],
      time = rep(1:40, 10), subjects = rep(1:10, each = 40)
    ),
    volatile = has_component(apply(matrix(stats::rnorm(12000), 400) * season, 2, cumsum)),
    bad_days = has_component(x + (stats::runif(400) < 0.01) * stats::rnorm(12000, sd = 5)),
    counts = has_component(matrix(stats::rpois(12000, exp(1 + x / 2)), 400), family = "count"),
    ratings = has_component(matrix(findInterval(x, -1:1), 400), family = "ordinal")
  )
})))

by_city <- function(name) {
  housing <- ggplot2::txhousing
  x <- tapply(log(housing[[name]]), housing[c("date", "city")], identity)
  unname(x[, colSums(is.na(x)) == 0])
}
real <- list(
  "house sales" = by_city("sales"), "house prices" = by_city("median"),
  "share prices" = log(EuStockMarkets[1:600, ]), "road deaths" = scale(Seatbelts[, 1:7]),
  economy = scale(ggplot2::economics[-1])
)

# Each column keeps its spectrum, and loses all relation to the others.
new_phases <- function(x) {
  apply(x, 2, function(values) {
    phases <- exp(1i * Arg(stats::fft(stats::rnorm(length(values)))))
    Re(stats::fft(Mod(stats::fft(values - mean(values))) * phases, inverse = TRUE)) / length(values)
  })
}

part("real", 3, lapply(names(real), function(table) {
  x <- real[[table]]
  false <- mean(replicate(sized(100), has_component(new_phases(x))))
  data.frame(table, n = nrow(x), d = ncol(x), rank = hetpca(x)$rank, false)
}))

# A cycle of 12 rows, beside noise of variance 1.
part("season", 4, lapply(c(1, 2, 4, 8), function(theta) {
  cbind(theta, averaged(50, function() {
    cycle <- function(phase) theta * sqrt(2 / 30) * sin(outer(1:240 * pi / 6, phase, "+"))
    noise <- hetpca_data(240, 30, 0, autocorrelation = 0.7)$x
    rank <- function(phase) hetpca(noise + cycle(rep_len(phase, 30)))$rank
    c(shared = rank(stats::runif(1, 0, 2 * pi)), own_phases = rank(stats::runif(30, 0, 2 * pi)))
  }))
}))

# The first axis of a fit, against the `truth`.
first_axis_coverage <- function(x, truth) {
  fit <- hetpca(x, 2)
  cosine <- sum(fit$rotation[, 1] * truth)
  judged <- hetpca_reliability(fit)[1, ]
  loadings <- hetpca_loadings(fit, replicates = 50)[seq_along(truth), ]
  truth <- sign(cosine) * truth
  c(
    true = cosine^2, said = judged$recovery,
    recovery = judged$lower <= cosine^2 && cosine^2 <= judged$upper,
    loadings = mean(loadings$lower <= truth & truth <= loadings$upper)
  )
}

coverage <- function(signal, noise, n, gaps = 0) {
  cbind(signal, noise, n, gaps, averaged(150, function() {
    phi <- c(signal = signal, noise = noise)
    made <- hetpca_data(n, 30, c(3, 1.8), missing = gaps, autocorrelation = phi)
    first_axis_coverage(made$x, made$rotation[, 1])
  }))
}
part("coverage", 5, list(
  coverage(0.5, 0.5, 200), coverage(0.8, 0.8, 300), coverage(0.9, 0.9, 400),
  coverage(0.9, 0.9, 1500), coverage(0.9, 0, 300), coverage(0.9, 0.5, 300),
  coverage(0.8, 0.8, 300, 0.25)
))

# The truth is the axis of the other rows, which has its own error, so these shares err low.
windows <- function(table, x, width) {
  starts <- round(seq(1, nrow(x) - width, length.out = 12))
  found <- vapply(starts, function(start) {
    rows <- start + seq_len(width)
    first_axis_coverage(x[rows, ], pca_axes(x[-rows, ], 1)[, 1])
  }, numeric(4))
  data.frame(table, width, t(rowMeans(found)))
}
part("windows", 6, list(
  windows("house sales, over a year", diff(real[["house sales"]], 12), 50),
  windows("house sales", real[["house sales"]], 50),
  windows("house prices, over a year", diff(real[["house prices"]], 12), 50),
  windows("shares, over ten days", diff(log(unclass(EuStockMarkets)), 10), 250)
))

by_line <- function(x) {
  apply(x, 2, function(values) stats::approx(values, xout = seq_along(values), rule = 2)$y)
}

# After Beckers and Rixen (2003): the gaps take a truncated SVD's values, again and again.
by_svd <- function(x, rank) {
  gaps <- is.na(x)
  means <- colMeans(x, na.rm = TRUE)[col(x)]
  x <- replace(x - means, gaps, 0)
  for (step in 1:50) {
    parts <- svd(x, rank, rank)
    x[gaps] <- (parts$u %*% (parts$d[seq_len(rank)] * t(parts$v)))[gaps]
  }
  x + means
}

losses <- list(
  cells = function(x) stats::runif(length(x)) < 0.2,
  runs = function(x) {
    c(replicate(ncol(x), seq_len(nrow(x)) %in% outer(sample(nrow(x), 3), 0:9, "+")))
  },
  rows = function(x) row(x) %in% outer(sample(2:(nrow(x) - 4), nrow(x) / 30), 0:2, "+")
)

# Over the least error of the three peers. The SVD gets the best of its ranks.
fill_errors <- function(table, x) {
  cbind(table, averaged(5, function() {
    vapply(losses, function(lose) {
      gaps <- lose(x)
      y <- replace(x, gaps, NA)
      error <- function(filled) rmse(filled[gaps], x[gaps])
      peers <- c(
        error(by_line(y)), error(hetpca_impute(hetpca(y, 3, time = FALSE))),
        vapply(seq_len(min(5, ncol(x) - 1)), function(rank) error(by_svd(y, rank)), 1)
      )
      error(hetpca_impute(hetpca(y))) / min(peers)
    }, 1)
  }))
}
planted <- function(signal, noise) {
  hetpca_data(400, 20, c(4, 3), autocorrelation = c(signal = signal, noise = noise))$x
}
part("fills", 7, {
  tables <- c(real, list(
    "0.95 under 0.7" = planted(0.95, 0.7), "0.9 under 0" = planted(0.9, 0),
    "0 under 0.9" = planted(0, 0.9)
  ))
  Map(fill_errors, names(tables), tables)
})

part("predictions", 8, list({
  errors <- replicate(sized(60), {
    study <- list(
      theta = stats::runif(1, 1.5, 4), missing = sample(c(0, 0.3), 1),
      autocorrelation = c(signal = stats::runif(1, 0, 0.95), noise = stats::runif(1, 0, 0.95))
    )
    n <- sample(c(100, 300, 1000), 1)
    d <- sample(c(20, 50, 200), 1)
    said <- do.call(hetpca_predict, c(list(n / d, d = d), study))
    abs(
      c(said$recovery, said$limit) - mean(
        do.call(hetpca_sim, c(n, d, study, trials = 400))$recovery
      )
    )
  })
  data.frame(answer = c("finite", "limit"), mean = rowMeans(errors), worst = apply(errors, 1, max))
}))

# Each against the same rows, shuffled and said to be independent.
cost <- function(n, d, gaps = 0) {
  x <- hetpca_data(n, d, (1 + d / n)^0.5 * c(8, 6), missing = gaps, autocorrelation = 0.7)$x
  shuffled <- x[sample(n), ]
  plain <- seconds(function() hetpca(shuffled, time = FALSE), 9)
  looking <- seconds(function() hetpca(shuffled), 9) / plain
  data.frame(n, d, gaps, plain, looking, allowing = seconds(function() hetpca(x), 9) / plain)
}
part("cost", 9, list(
  cost(300, 30), cost(3000, 100), cost(3000, 100, 0.2), cost(200, 10000), cost(sized(1e5), 20)
))
