# What the explorer's pages share: their weightings, and parts of the code that they show.

weighting_rules <- c("uniform", "inverse", "optimal")

# Code that stacks what `result`, a call with `weights`, gives under each of `rules`, as `curves`.
for_each_weighting <- function(result, rules = weighting_rules) {
  rlang::exprs(
    curves <- NULL,
    for (weights in !!rules) {
      curves <- rbind(curves, !!result)
    }
  )
}

# Where rows keep few values, whole data sets are drawn, and a curve can afford fewer of them.
keeps_many <- function(setting) {
  setting$missing == 0 || setting$d * (1 - setting$missing) >= long_line
}

curve_effort <- function(setting) {
  if (keeps_many(setting)) list(points = 25, trials = 100) else list(points = 16, trials = 40)
}

# The planned point, and a line for its target. `x` is its place on the axis.
target_marks <- function(x, recovery) {
  rlang::exprs(
    ggplot2::geom_hline(yintercept = !!recovery, colour = "grey45", linewidth = 0.3),
    ggplot2::annotate("point", !!x, !!quote(plan$achieved), size = 4, shape = 21, fill = "gold")
  )
}

add_layers <- function(plot, layers) Reduce(function(a, b) call("+", a, b), layers, plot)
