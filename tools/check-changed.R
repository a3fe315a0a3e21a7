# Checks only what differs from a commit: the linters on those files, the core's test driver under
# the address and undefined-behaviour sanitizers, and the tests that are named after the files.
# Usage: Rscript tools/check-changed.R [commit]

base <- c(commandArgs(trailingOnly = TRUE), "HEAD")[1]
git <- function(...) system2("git", c(...), stdout = TRUE)
changed <- c(git("diff --name-only", shQuote(base)), git("ls-files --others --exclude-standard"))
changed <- grep("RcppExports", changed[file.exists(changed)], value = TRUE, invert = TRUE)
r_files <- grep("\\.(R|Rmd)$", changed, value = TRUE)
cpp_files <- grep("^(src/core/|src/r_|tools/sanitize/).*\\.(h|cpp)$", changed, value = TRUE)

# R/judge-rank-ties.R is tested by test-judge-rank-ties.R, or failing that by test-judge-rank.R.
test_named_after <- function(name) {
  if (file.exists(sprintf("tests/testthat/test-%s.R", name))) {
    name
  } else if (grepl("-", name)) {
    test_named_after(sub("-[^-]*$", "", name))
  }
}
names <- sub(
  "^(R/|tests/testthat/test-)(.*)\\.R$", "\\2", grep("^(R|tests)/", r_files, value = TRUE)
)
tests <- unique(unlist(lapply(names, test_named_after)))

make <- function(target, ...) {
  settings <- vapply(list(...), function(words) shQuote(paste(words, collapse = " ")), "")
  system2("make", c("-s", target, paste0(names(settings), "=", settings))) == 0
}
passed <- c(
  "C++" = if (length(cpp_files) > 0) make("check-cpp-files", FILES = cpp_files),
  lintr = if (length(r_files) > 0) make("lint-r", FILES = r_files),
  tests = if (length(tests) > 0) {
    make("test-quick", ONLY = sprintf("^(%s)$$", paste(tests, collapse = "|")))
  }
)
writeLines(c(
  sprintf("Checked %d files that differ from %s.", length(c(r_files, cpp_files)), base),
  sprintf("%-6s %s", names(passed), ifelse(passed, "ok", "FAILED"))
))
quit(status = as.integer(!all(passed)))
