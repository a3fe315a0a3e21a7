library(testthat)
library(hetpca)

test_check("hetpca")
