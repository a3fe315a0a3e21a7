# What each make target needs. R packages are listed once, in DESCRIPTION.

needed_packages <- function(target) {
  fields <- c(
    "Imports", "LinkingTo", if (target %in% c("test", "check")) "Suggests",
    paste0("Config/Needs/", target)
  )
  listed <- unlist(strsplit(stats::na.omit(read.dcf("DESCRIPTION", fields)[1, ]), ","))
  unique(trimws(sub("\\(.*", "", listed)))
}

needed_programs <- function(target) {
  c("g++", switch(target,
    test = c("clang-format", "clang-tidy", "git", "pandoc", "qpdf"),
    browser = c("chromium", "chromedriver")
  ))
}

# For R CMD check on current R. R's own packages come with r-base.
conda_packages <- function() {
  packages <- setdiff(needed_packages("check"), rownames(installed.packages(priority = "base")))
  c("r-base", "r-ggplot2>=4", paste0("r-", tolower(packages)), "pandoc", "qpdf")
}
