# Runs code on the last release, which is installed from git on first use.

release_commit <- "bb6ad48"

release_library <- function() {
  library <- file.path("output", paste0("release-", release_commit))
  if (!dir.exists(file.path(library, "hetpca"))) {
    archive <- tempfile(fileext = ".tar.gz")
    system2("git", c("archive", "--prefix=hetpca/", "-o", archive, release_commit))
    dir.create(library, recursive = TRUE, showWarnings = FALSE)
    utils::install.packages(archive, library, repos = NULL, type = "source", quiet = TRUE)
  }
  normalizePath(library)
}

# `work` sees only its arguments and the package.
in_release <- function(work, ...) {
  environment(work) <- globalenv()
  run <- function(work, arguments, threads) {
    library(hetpca)
    options(hetpca.threads = threads, cli.progress_show_after = Inf)
    suppressWarnings(suppressMessages(do.call(work, arguments)))
  }
  arguments <- list(work, list(...), getOption("hetpca.threads"))
  callr::r(run, arguments, libpath = c(release_library(), .libPaths()))
}
