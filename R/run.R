# Runs work in the C++ core: on threads here, or on the workers of a future plan.

# The bar is made at the core's first report, so quick calls do not pay for it.
run_core <- function(core, job, threads, label = "Working", total = NA, first = 0L, count = 0L) {
  frame <- environment()
  bar <- NULL
  progress <- function(done) {
    bar <<- bar %||%
      cli::cli_progress_bar(label, total = total, auto_terminate = FALSE, .envir = frame)
    cli::cli_progress_update(set = done, id = bar, .envir = frame)
  }
  force(job)
  tryCatch(
    core(job, list(threads = threads, progress = progress, first = first, count = count)),
    "C++Error" = function(error) {
      fail(
        sprintf("Ran out of memory or threads (%s).", conditionMessage(error)),
        "Use fewer `threads`, a lower rank or smaller data."
      )
    }
  )
}

# For `count` independent repeats, of `steps` progress steps each. The core returns matrices with
# one row per repeat, and a repeat's result depends on its index alone.
run_repeats <- function(core, job, count, threads, label, steps = 1) {
  if (!has_workers()) {
    return(run_core(core, job, threads, label, count * steps, count = count))
  }
  check_installed("future.apply", "to use a future plan")
  chunks <- min(count, future::nbrOfWorkers(), 1000)
  edges <- floor(seq(0, chunks) * as.double(count) / chunks)
  parts <- tryCatch(
    future.apply::future_Map(
      run_core,
      first = edges[-length(edges)], count = diff(edges),
      MoreArgs = list(core = core, job = job, threads = 1L),
      future.globals = FALSE, future.seed = NULL
    ),
    FutureError = function(error) {
      fail("A worker of the future plan failed, so there is no result.", conditionMessage(error))
    }
  )
  do.call(Map, c(list(rbind), parts))
}

# A forked child shares its parent's connections to the workers, and must not use them.
has_workers <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "sequential") &&
    !parallelly::isForkedChild()
}

# 52 bits from R's stream, from which the core derives one stream per trial.
draw_key <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))
