# Shared by the benchmarks. Run each from the repository's root, with hetpca installed.

library(hetpca)
options(hetpca.threads = 2, cli.progress_show_after = Inf, width = 120)

cat(R.version.string, "| BLAS:", basename(dirname(extSoftVersion()[["BLAS"]])))
cat(" |", parallel::detectCores(), "cores\n\n")

# Median seconds per call. The pause lets the last caller's BLAS threads stop spinning.
seconds <- function(work, repeats = 5) {
  Sys.sleep(0.3)
  once <- function() {
    gc()
    start <- Sys.time()
    work()
    as.double(Sys.time() - start, units = "secs")
  }
  stats::median(replicate(repeats, once()))
}

# Mean squared cosine between two spans.
span_recovery <- function(axes, truth) {
  if (is.null(axes)) {
    return(0)
  }
  sum(crossprod(qr.Q(qr(axes)), truth)^2) / ncol(truth)
}

hide <- function(x, rate) replace(x, stats::runif(length(x)) < rate, NA)

package_data <- function(name, package) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[name]]
}

report <- function(rows) print(do.call(rbind, rows), digits = 3, row.names = FALSE)
