# Shared by the benchmarks. Run each from the repository's root, with hetpca installed.
# Arguments name the parts of a script to run. The environment variable BENCH_THREADS sets hetpca's
# threads, and BENCH_SIZE, such as 0.1, shrinks the work for a trial run.

library(hetpca)
options(
  hetpca.threads = as.integer(Sys.getenv("BENCH_THREADS", 2)), cli.progress_show_after = Inf,
  width = 160
)

cat(R.version.string, "| BLAS:", basename(dirname(extSoftVersion()[["BLAS"]])))
cat(" |", parallel::detectCores(), "cores\n\n")

sized <- function(count, least = 2) {
  max(least, round(count * as.double(Sys.getenv("BENCH_SIZE", 1))))
}

quietly <- function(work) suppressWarnings(suppressMessages(work))

# Each part starts from its own seed, so it gives the same figures when it is run alone.
part <- function(name, seed, rows) {
  asked <- commandArgs(trailingOnly = TRUE)
  if (length(asked) == 0 || name %in% asked) {
    set.seed(seed)
    time <- system.time(quietly(rows))[["elapsed"]]
    cat(sprintf("\n%s (%.0f s):\n", name, time))
    report(rows)
  }
}

# The means of what `draw` gives, as one row.
averaged <- function(draws, draw) {
  data.frame(t(colMeans(do.call(rbind, lapply(seq_len(sized(draws)), function(i) draw())), TRUE)))
}

new_seed <- function() sample.int(1e6, 1)

# Median seconds per call, none of which may reuse another's results. The pause lets the last
# caller's BLAS threads stop spinning.
seconds <- function(work, repeats = 5) {
  Sys.sleep(0.3)
  forget <- get0("forget_results", asNamespace("hetpca"), ifnotfound = invisible)
  once <- function() {
    forget()
    gc()
    start <- Sys.time()
    work()
    as.double(Sys.time() - start, units = "secs")
  }
  stats::median(replicate(repeats, once()))
}

# How far `work` raises the resident memory of a fresh process, which has no freed heap to reuse.
# `work` may use its enclosure, but not the script's globals. Memory is read from Linux's /proc.
peak_mb <- function(work) {
  measure <- function(work, threads) {
    library(hetpca)
    options(hetpca.threads = threads, cli.progress_show_after = Inf)
    status_mb <- function(field) {
      as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
    }
    # These would otherwise load inside the measured call.
    loadNamespace("Matrix")
    hetpca(datasets::airquality, 2, scale. = TRUE)
    gc()
    writeLines("5", "/proc/self/clear_refs")
    before <- status_mb("VmRSS")
    work()
    status_mb("VmHWM") - before
  }
  callr::r(measure, list(work, getOption("hetpca.threads")))
}

# Mean squared cosine between two spans.
span_recovery <- function(axes, truth) {
  if (is.null(axes)) {
    return(0)
  }
  sum(crossprod(qr.Q(qr(axes)), truth)^2) / ncol(truth)
}

hide <- function(x, rate) replace(x, stats::runif(length(x)) < rate, NA)

rmse <- function(filled, truth) sqrt(mean((filled - truth)^2, na.rm = TRUE))

pca_axes <- function(x, rank) stats::prcomp(x, rank. = rank)$rotation

package_data <- function(name, package, object = name) {
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  found[[object]]
}

bladder_expression <- function() {
  t(Biobase::exprs(package_data("bladderdata", "bladderbatch", "bladderEset")))
}

leukaemia_expression <- function() t(Biobase::exprs(package_data("ALL", "ALL")))

report <- function(rows) print(do.call(rbind, rows), digits = 3, row.names = FALSE)
