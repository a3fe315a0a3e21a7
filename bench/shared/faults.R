# Ways in which real cells go wrong.

# Loses the lowest `share`, as mass spectrometry does. The limit is blurred by `softness`, in
# standard deviations of all the values.
lose_low <- function(x, share, softness) {
  level <- x + stats::rnorm(length(x), sd = softness * stats::sd(x))
  replace(x, level < stats::quantile(level, share), NA)
}

# Loses each column's lowest `share`, and gives the limits.
cut_at_limits <- function(x, share, limit = apply(x, 2, stats::quantile, share)) {
  list(x = replace(x, x < limit[col(x)], NA), limit = unname(limit))
}

# Moves cells by 5 to 20 of their column's standard deviations, two in three of them upwards.
make_wild <- function(x, share) {
  at <- which(stats::runif(length(x)) < share)
  jumps <- stats::runif(length(at), 5, 20) * ifelse(stats::runif(length(at)) < 2 / 3, 1, -1)
  replace(x, at, x[at] + jumps * apply(x, 2, stats::sd)[col(x)[at]])
}

# Adds errors whose known sizes are log-normal, with this median.
add_errors <- function(x, median) {
  se <- array(stats::rlnorm(length(x), log(median)), dim(x))
  list(x = x + stats::rnorm(length(x), sd = se), se = se)
}

# Splits the rows among four sites, and gives one of them an offset in every column.
add_site_offset <- function(x, spread) {
  site <- factor(sample(rep_len(1:4, nrow(x))))
  list(x = x + outer(site == 1, stats::rnorm(ncol(x), sd = spread)), site = site)
}

# Each takes rows of a scaled population, spoils them, and gives the arguments of hetpca() that
# undo that. So the truth stays the population's axes.
cell_kinds <- list(
  complete = function(x) list(x = x),
  gaps = function(x) list(x = hide(x, 0.3)),
  noisy_rows = function(x) {
    noise <- stats::rnorm(length(x), sd = ifelse(stats::runif(nrow(x)) < 0.25, 2, 0))
    list(x = hide(x + noise, 0.1), noise = "row")
  },
  low = function(x) list(x = lose_low(x, 0.25, 0.3), gaps = "low"),
  limit = function(x) cut_at_limits(x, limit = rep(-0.7, ncol(x))),
  wild = function(x) list(x = make_wild(x, 0.02), robust = TRUE),
  se = function(x) add_errors(x, 0.5),
  covariates = function(x) {
    sites <- add_site_offset(x, 1)
    list(x = sites$x, covariates = sites$site)
  }
)

fit_kind <- function(kind, x, rank) {
  quietly(do.call(hetpca, c(cell_kinds[[kind]](x), rank. = rank)))
}
