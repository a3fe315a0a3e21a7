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

with_plain_path <- function(code) {
  withr::defer(cpp_allow_avx2(TRUE))
  expect_false(cpp_allow_avx2(FALSE))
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
  texts <- grid::grid.get("text", grep = TRUE, global = TRUE)
  unlist(lapply(texts, function(grob) as.character(grob$label)))
}
