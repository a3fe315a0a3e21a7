# Runs every make target named, even after one fails. Each counts as one pass or failure, and so
# does each of the test suite's expectations.

stages <- commandArgs(trailingOnly = TRUE)
passed <- vapply(stages, function(stage) system2("make", stage) == 0, NA)

test_log <- unlist(lapply(Sys.glob("output/check/hetpca.Rcheck/tests/testthat.Rout*"), readLines))
last_tally <- utils::tail(grep("^\\[ FAIL", test_log, value = TRUE), 1)
expectations <- function(outcome) {
  sum(as.integer(sub(sprintf(".*%s ([0-9]+).*", outcome), "\\1", last_tally)))
}

failures <- sum(!passed) + expectations("FAIL")
total <- sprintf("%d passed, %d failed", sum(passed) + expectations("PASS"), failures)
writeLines(c("", sprintf("%-9s %s", stages, ifelse(passed, "ok", "FAILED")), last_tally, total))
dir.create("output", showWarnings = FALSE)
writeLines(total, "output/total.txt")
quit(status = as.integer(failures > 0))
