# Runs every stage of `make test`, even after one fails. Each counts as one pass or failure, and so
# does each of the test suite's expectations.

# They share two jobs. Those that cannot be split come first, so that no job is left idle at the
# end.
stages <- c("check", "lint-r", "browser-checked", "sanitize", "lint-cpp")

unlink("output/passed", recursive = TRUE)
dir.create("output/passed", recursive = TRUE)
system2("make", c("-s -k -j2 -O", paste0("stage-", stages)))
passed <- file.exists(file.path("output/passed", stages))

test_log <- unlist(lapply(Sys.glob("output/check/hetpca.Rcheck/tests/testthat.Rout*"), readLines))
last_tally <- utils::tail(grep("^\\[ FAIL", test_log, value = TRUE), 1)
expectations <- function(outcome) {
  sum(as.integer(sub(sprintf(".*%s ([0-9]+).*", outcome), "\\1", last_tally)))
}

failures <- sum(!passed) + expectations("FAIL")
total <- sprintf("%d passed, %d failed", sum(passed) + expectations("PASS"), failures)
writeLines(c("", sprintf("%-16s %s", stages, ifelse(passed, "ok", "FAILED")), last_tally, total))
writeLines(total, "output/total.txt")
quit(status = as.integer(failures > 0))
