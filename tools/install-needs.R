# Installs what one make target needs: Debian's builds where they can be had, and the rest from the
# configured CRAN repository.
# Usage: Rscript tools/install-needs.R [demo | test | check | platforms | bench | docs]

source("tools/needs.R")

target <- commandArgs(trailingOnly = TRUE)[1]
packages <- needed_packages(target)
programs <- needed_programs(target)

# Debian's BH borrows the system's headers, and R CMD check objects to that, so it gets CRAN's.
from_cran <- if (target %in% c("test", "platforms")) "BH"

absent_packages <- function() {
  locate <- function(name) system.file(if (name %in% from_cran) "include" else "", package = name)
  packages[!nzchar(vapply(packages, locate, ""))]
}

absent_programs <- function() programs[!nzchar(Sys.which(programs))]

apt_get <- function(...) {
  sudo <- if (Sys.info()[["effective_user"]] != "root") "sudo"
  system(paste(c(sudo, "env DEBIAN_FRONTEND=noninteractive apt-get -qq", ...), collapse = " "))
}

install_from_debian <- function() {
  apt_get("update")
  builds <- outer(c("r-cran-", "r-bioc-"), tolower(setdiff(absent_packages(), from_cran)), paste0)
  tools <- debian_packages(absent_programs())
  wanted <- c(builds, tools, if (target == "bench") bench_libraries)
  known <- system2("apt-cache", "pkgnames", stdout = TRUE)
  apt_get("install -y --no-install-recommends", intersect(wanted, known), "> /dev/null 2>&1")
}

install_from_cran <- function() {
  if ("@CRAN@" %in% getOption("repos")) utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  utils::install.packages(absent_packages(), Ncpus = 2, quiet = TRUE)
}

if (file.access(.libPaths()[1], 2) != 0) {
  dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE)
  .libPaths(c(Sys.getenv("R_LIBS_USER"), .libPaths()))
}
absent <- c(absent_packages(), absent_programs())
if (length(absent) > 0) writeLines(strwrap(paste0("Installing ", toString(absent), ".")))
if (length(absent) > 0 && nzchar(Sys.which("apt-get"))) install_from_debian()
if (length(absent_packages()) > 0) install_from_cran()

absent <- c(absent_packages(), absent_programs())
if (length(absent) > 0) stop("Install these by hand: ", toString(absent), call. = FALSE)
