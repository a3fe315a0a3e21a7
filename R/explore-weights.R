# What the explorer's pages share about the three weightings.

weighting_rules <- c("uniform", "inverse", "optimal")

weighting_names <- function() unname(choice_words[weighting_rules])

weights_field <- function(id, label, ...) {
  choice_field(id, label, rlang::set_names(weighting_rules, weighting_names()), ...)
}

# A line for each curve, which opens with its figure.
weighting_notes <- function(figures) {
  meanings <- c(
    "Ordinary PCA, in which every sample counts the same.",
    "Each sample counts by one over its noise variance. It often hides under the optimal curve.",
    "The best that weights can do, and what hetpca() reaches when it is told the groups."
  )
  rlang::set_names(paste0(figures, ". ", meanings), weighting_names())
}

# Code that stacks what `result`, a call with `weights`, gives under each weighting, as `curves`.
for_each_weighting <- function(result) {
  rlang::exprs(
    curves <- NULL,
    for (weights in !!weighting_rules) {
      curves <- rbind(curves, !!result)
    }
  )
}
