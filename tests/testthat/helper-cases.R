overlap <- function(axes, truth) sum(crossprod(axes, truth)^2) / ncol(truth)

hide <- function(x, rate) replace(x, runif(length(x)) < rate, NA)

# Two strong components, with names, an offset and gaps.
survey <- function(missing = 0.2, n = 90, d = 12, sigma = 0.5) {
  x <- withr::with_seed(11, hetpca_data(n, d, c(4, 2.5), sigma, missing = missing)$x)
  dimnames(x) <- list(paste0("r", seq_len(n)), paste0("v", seq_len(d)))
  round(x + 5, 4)
}

noise_settings <- list("equal", "group", "row", "column", c("group", "column"), c("row", "column"))

expect_near <- function(object, expected, within) expect_lt(max(abs(object - expected)), within)

expect_refused <- function(object, regexp) expect_error(object, regexp, class = "hetpca_error")

expect_caution <- function(object, regexp) expect_warning(object, regexp, class = "hetpca_warning")

expect_same_distribution <- function(a, b) expect_gt(suppressWarnings(ks.test(a, b))$p.value, 1e-3)

narrower_paths <- c("plain", "avx2")

with_vector_path <- function(widest, code) {
  withr::defer({
    cpp_limit_vector_path("avx512")
    forget_results()
  })
  forget_results()
  expect_lte(cpp_limit_vector_path(widest), c(plain = 0, avx2 = 1)[[widest]])
  code
}

skip_unless_installed <- function(...) for (package in c(...)) skip_if_not_installed(package)

# The data of a plot's first layer that is drawn by `geom`.
drawn <- function(plot, geom) {
  found <- vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA)
  ggplot2::layer_data(plot, which(found)[1])
}

# Every piece of text that drawing the plot writes.
written <- function(plot) {
  withr::local_pdf(NULL)
  print(plot)
  grid::grid.force()
  texts <- function(grob) {
    if (inherits(grob, "text")) as.character(grob$label) else lapply(grob$children, texts)
  }
  unlist(texts(grid::grid.grab()), use.names = FALSE)
}

quietly <- function(code) suppressWarnings(suppressMessages(code))

# The mean squared cosine between two spans.
span <- function(axes, truth) overlap(qr.Q(qr(axes)), qr.Q(qr(truth)))

rmse <- function(a, b) sqrt(mean((a - b)^2, na.rm = TRUE))

# Data with names, their true `axes`, and their noise-free `signal`.
planted <- function(n, d, theta, row_sd = 1, column_sd = 1) {
  axes <- qr.Q(qr(matrix(rnorm(d * length(theta)), d)))
  signal <- matrix(rnorm(n * length(theta)), n) %*% (theta * t(axes))
  x <- signal + outer(rep_len(row_sd, n), rep_len(column_sd, d)) * rnorm(n * d)
  dimnames(x) <- list(paste0("s", seq_len(n)), paste0("v", seq_len(d)))
  list(x = x, axes = axes, signal = signal)
}

# Moves a share of the cells by 6 to 20 of their column's standard deviations.
spoil <- function(x, share) {
  wild <- matrix(runif(length(x)) < share, nrow(x))
  jump <- apply(x, 2, sd)[col(x)] * runif(length(x), 6, 20) * sample(c(-1, 1), length(x), TRUE)
  list(x = x + wild * jump, wild = wild)
}

# Log intensities, and the same with each value seen with chance pnorm((x - middle) / width).
intensities <- function(n, d, middle = 19, width = 1) {
  drawn <- planted(n, d, sqrt(d) * c(1, 0.6), row_sd = 0.5)
  full <- drawn$x + rnorm(d, 20, 1.5)[col(drawn$x)]
  x <- replace(full, full + width * rnorm(n * d) < middle, NA)
  kept <- colSums(!is.na(x)) >= 2
  list(x = x[, kept], full = full[, kept], axes = drawn$axes[kept, ])
}

# Items of one trait, from easy to hard, and the normal values `y` behind them.
items <- function(n, d, cuts = 0) {
  loading <- runif(d, 0.6, 0.9)
  y <- outer(rnorm(n), loading) + rnorm(n * d) * rep(sqrt(1 - loading^2), each = n)
  difficulty <- seq(-1.5, 1.5, length.out = d)
  x <- vapply(seq_len(d), function(j) findInterval(y[, j], difficulty[j] + cuts), numeric(n))
  colnames(x) <- paste0("q", seq_len(d))
  list(x = x, y = y)
}

# Iris, with a rating and gaps.
flowers <- function(missing = 0.1) {
  x <- data.frame(iris[-3], size = cut(iris$Petal.Length, 4, ordered_result = TRUE))
  withr::with_seed(3, replace(x, TRUE, lapply(x, hide, missing)))
}

# Counts of uneven `depth`, with their true `mean`, `scores` and `axes`, which add up to 0.
sequenced <- function(n, d, rank = 1, dispersion = 0.1, total = 1000, effect = 0.5) {
  scores <- matrix(rnorm(n * rank), n, rank)
  loadings <- scale(matrix(rnorm(d * rank, sd = effect), d, rank), scale = FALSE)
  depth <- rlnorm(n, log(total), 0.7)
  mean <- depth * exp(tcrossprod(scores, loadings)) * rep(proportions(rlnorm(d)), each = n)
  x <- array(rnbinom(n * d, 1 / max(dispersion, 1e-9), mu = mean), c(n, d))
  dimnames(x) <- list(paste0("s", seq_len(n)), paste0("g", seq_len(d)))
  list(x = x, depth = depth, mean = mean, scores = scores, axes = loadings)
}

fit_counts <- function(x, rank, ...) hetpca(x, rank, family = "count", ...)

thinned <- function(x, share) replace(x, TRUE, rbinom(length(x), x, share))

# The message of a call without a rank, and the call that it ends with.
told <- function(code) {
  gsub("\\s+", " ", conditionMessage(rlang::catch_cnd(code, "hetpca_choices")))
}

pasted_call <- function(said) str2lang(sub(".*This fit is `(.*)`.*", "\\1", said))

# Three tables in different units. The factors live in all, in the first two, and in the last.
assays <- function(n = 80, widths = c(rna = 300, protein = 60, clinic = 12)) {
  scores <- matrix(rnorm(n * 3), n, dimnames = list(paste0("s", seq_len(n)), NULL))
  active <- rbind(c(1, 1, 1), c(1, 1, 0), c(0, 0, 1))
  tables <- lapply(rlang::set_names(1:3, names(widths)), function(b) {
    loadings <- matrix(rnorm(3 * widths[b], sd = c(0.35, 0.6, 1)[b]), 3) * active[, b]
    x <- 100^(b - 2) * (scores %*% loadings + rnorm(n * widths[b]))
    `colnames<-`(x, paste0(names(widths)[b], seq_len(widths[b])))
  })
  list(tables = tables, scores = scores, active = active)
}
