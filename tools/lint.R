# Lints all R code: the package, its tests and vignettes, the benchmarks and these tools.

lints <- lintr::lint_dir(pattern = "\\.(R|Rmd)$")
print(lints)
quit(status = as.integer(length(lints) > 0))
