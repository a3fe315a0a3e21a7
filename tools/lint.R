# Lints all R code: the package, its tests and vignettes, the benchmarks and these tools.

# Tests, benchmarks and tools run with these names in scope.
library(testthat)
for (file in Sys.glob(c("tests/testthat/helper-*.R", "bench/shared/*.R"))) source(file)
source("tools/needs.R")

lints <- lintr::lint_dir(pattern = "\\.(R|Rmd)$")
print(lints)
quit(status = as.integer(length(lints) > 0))
