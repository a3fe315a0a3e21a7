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
    test = c(
      "clang-format", "clang-tidy", "git", "pandoc", "qpdf", "chromium", "chromedriver",
      "checkbashisms", "ccache"
    ),
    bench = c("plink2", "smartpca"),
    platforms = c(
      "clang++", "aarch64-linux-gnu-g++", "qemu-aarch64", "x86_64-w64-mingw32-g++-posix"
    )
  ))
}

# A fair BLAS for the peers, and what MOFA runs on.
bench_libraries <- c("libopenblas0-pthread", "python3-mofapy", "python3-sklearn")

# Every other program comes in a Debian package of its own name.
debian_packages <- function(programs) {
  others <- list(
    checkbashisms = "devscripts", smartpca = "eigensoft", chromedriver = "chromium-driver",
    "clang++" = c("clang", "libc++-dev", "libc++abi-dev"),
    "aarch64-linux-gnu-g++" = "g++-aarch64-linux-gnu", "qemu-aarch64" = "qemu-user",
    "x86_64-w64-mingw32-g++-posix" = "g++-mingw-w64-x86-64-posix"
  )
  unlist(lapply(programs, function(program) c(others[[program]], setdiff(program, names(others)))))
}

# The tests that need these are skipped on current R. All but one are Bioconductor's.
not_on_conda <- c(
  "Biobase", "BiocGenerics", "bladderbatch", "DelayedArray", "edgeR", "future.batchtools",
  "HDF5Array", "NOISeq", "phyloseq", "S4Vectors", "SingleCellExperiment", "snpStats",
  "SummarizedExperiment"
)

# For R CMD check on current R. R's own packages come with r-base.
conda_packages <- function() {
  own <- rownames(installed.packages(priority = "base"))
  packages <- setdiff(needed_packages("check"), c(own, not_on_conda))
  c("r-base", "r-ggplot2>=4", paste0("r-", tolower(packages)), "pandoc", "qpdf")
}
