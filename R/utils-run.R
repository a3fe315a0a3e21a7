# Runs work in the C++ core: on threads here, or on the workers of a future plan.

run_core <- function(core, job, threads, label = "Working", total = NA, first = 0L, count = 0L) {
  progress <- lazy_progress_bar(label, total)
  run <- list(threads = threads, progress = progress, first = first, count = count)
  call_core(core, job, run)
}

# The bar is made at the first report, so quick calls do not pay for it. It ends with `frame`.
lazy_progress_bar <- function(label, total, frame = parent.frame()) {
  force(frame)
  bar <- NULL
  function(done) {
    bar <<- bar %||%
      cli::cli_progress_bar(label, total = total, auto_terminate = FALSE, .envir = frame)
    cli::cli_progress_update(set = done, id = bar, .envir = frame)
  }
}

call_core <- function(core, job, run) {
  force(job)
  tryCatch(core(job, run), error = explain_failure)
}

# Rcpp gives an exception the name of its C++ type as a class.
explain_failure <- function(error) {
  cause <- conditionMessage(error)
  if (is_failed_allocation(error)) {
    fail(
      sprintf("Ran out of memory (%s).", cause),
      "Use fewer `threads`, a lower rank or smaller data."
    )
  }
  if (inherits(error, "std::system_error")) {
    fail(sprintf("The system could not start a thread (%s).", cause), "Use fewer `threads`.")
  }
  if (inherits(error, "C++Error")) {
    fail(
      sprintf("The computation failed with %s: %s", class(error)[1], cause),
      "This is a fault in hetpca. Please report it, with the call that gave it."
    )
  }
  stop(error)
}

# R's own failures have no class, so they are known by their words, in the session's language.
is_failed_allocation <- function(error) {
  templates <- gettext(domain = "R", c(
    "cannot allocate vector of size %0.1f Gb", "cannot allocate vector of size %0.1f Mb",
    "cannot allocate vector of size %0.f Kb", "vector memory exhausted (limit reached?)",
    "vector memory limit of %0.1f %s reached, see mem.maxVSize()"
  ))
  inherits(error, c("std::bad_alloc", "std::bad_array_new_length")) ||
    any(startsWith(conditionMessage(error), sub("%.*", "", templates)) & !grepl("^%", templates))
}

# For `count` independent repeats, of `steps` progress steps each. The core returns matrices with
# one row per repeat, and a repeat's result depends on its index alone.
run_repeats <- function(core, job, count, threads, label, steps = 1) {
  if (!has_workers()) {
    return(run_core(core, job, threads, label, count * steps, count = count))
  }
  check_export_size(job)
  shares <- min(count, count_workers())
  edges <- floor(seq(0, shares) * as.double(count) / shares)
  progress <- lazy_progress_bar(label, count * steps)
  done <- numeric(shares)
  parts <- withCallingHandlers(
    on_workers(
      run_share,
      share = seq_len(shares), first = edges[-length(edges)], count = diff(edges),
      fixed = list(core = core, job = job), threads = threads
    ),
    hetpca_progress = function(report) {
      done[report$share] <<- report$done
      progress(sum(done))
    }
  )
  do.call(Map, c(list(rbind), parts))
}

# Map() on the plan's workers.
on_workers <- function(work, ..., fixed, threads) {
  check_installed("future.apply", "to use a future plan")
  rlang::local_options(future.globals.maxSize = Inf)
  # Several workers may share a machine's cores, but a lone one has them to itself.
  fixed$threads <- if (count_workers() == 1) threads else 1L
  tryCatch(
    future.apply::future_Map(
      work, ..., MoreArgs = fixed, future.globals = FALSE, future.seed = NULL
    ),
    FutureError = function(error) {
      fail(
        "A worker of the future plan failed, so there is no result.", conditionMessage(error),
        "Reset the plan: call `future::plan(\"sequential\")`, and then set yours again."
      )
    }
  )
}

count_workers <- function() if (has_workers()) min(future::nbrOfWorkers(), most_shares) else 0

# A scheduler's plan may claim endless workers, and each share is sent its own copy of the job.
most_shares <- 1000
# The main process reads workers' reports a few times a second, and more would queue up.
seconds_between_reports <- 1

# Runs on a worker. future holds back messages until the end, but passes on this class at once.
run_share <- function(core, job, threads, share, first, count) {
  reported <- Sys.time()
  progress <- function(done) {
    if (difftime(Sys.time(), reported, units = "secs") >= seconds_between_reports) {
      reported <<- Sys.time()
      rlang::signal("", c("hetpca_progress", "immediateCondition"), share = share, done = done)
    }
  }
  call_core(core, job, list(threads = threads, progress = progress, first = first, count = count))
}

# future's default limit is there to catch objects sent by accident, which the job is not. A limit
# that the user set is kept.
check_export_size <- function(job) {
  limit <- getOption("future.globals.maxSize", Inf)
  size <- as.double(utils::object.size(job))
  if (size > limit) {
    fail(
      sprintf(
        "Each worker needs %s bytes of data, past the future plan's limit of %s.",
        format_number(size), format_number(limit)
      ),
      "Raise `options(future.globals.maxSize = )`, or work here: `future::plan(\"sequential\")`."
    )
  }
}

# A forked child shares its parent's connections to the workers, and must not use them.
has_workers <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "sequential") &&
    !parallelly::isForkedChild()
}

# 52 bits from R's stream, from which the core derives one stream per trial.
draw_key <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))
