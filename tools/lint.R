# Lints the files that are named, or else all R code: the package, its tests and vignettes, the
# benchmarks and these tools.

# Tests, benchmarks and tools run with these names in scope.
library(testthat)
for (file in Sys.glob(c("tests/testthat/helper-*.R", "bench/shared/*.R"))) source(file)
source("tools/needs.R")

files <- commandArgs(trailingOnly = TRUE)
if (length(files) == 0) {
  lints <- lintr::lint_dir(pattern = "\\.(R|Rmd)$")
} else {
  lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)
}
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0))
