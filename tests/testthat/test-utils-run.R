skip_on_cran()
skip_on_os(c("windows", "mac"))
skip_unless_installed("callr", "future", "future.apply")

spread_work <- function() {
  set.seed(1)
  list(
    hetpca_sim(200, 50, 1, 1:2, trials = 7), missing_pca_sim(40, 20, 4, 1:2 / 4, trials = 5),
    missing_pca_curve(mtcars, 0.3, trials = 3), hetpca_reliability(hetpca(USArrests, 2), 5),
    runif(1)
  )
}

test_that("workers and forked children give the local result", {
  local <- spread_work()
  forked <- function() parallel::mclapply(1:2, function(i) spread_work(), mc.cores = 2)
  expect_identical(forked(), list(local, local))
  local_workers()
  expect_identical(spread_work(), local)
  expect_identical(forked(), list(local, local))
})

test_that("work goes to the workers, one thread each, and a dead one is an error", {
  local_workers()
  report <- function(job, run) list(cbind(rep(Sys.getpid(), run$count), run$threads))
  environment(report) <- baseenv()
  found <- run_repeats(report, NULL, 6, 2, "")[[1]]
  expect_length(setdiff(found[, 1], Sys.getpid()), 2)
  expect_equal(found[, 2], rep(1, 6))
  die <- function(job, run) if (run$first > 0) tools::pskill(Sys.getpid(), 9) else list(cbind(1))
  environment(die) <- baseenv()
  expect_refused(suppressWarnings(run_repeats(die, NULL, 2, 2, "")), "worker.*Reset the plan")
  future::plan("sequential")
  future::plan("multisession", workers = 2)
  expect_equal(nrow(run_repeats(report, NULL, 6, 2, "")[[1]]), 6)
})

test_that("a lone worker uses the threads asked for", {
  future::plan("cluster", workers = 1)
  withr::defer(future::plan("sequential"))
  report <- function(job, run) list(cbind(run$threads))
  environment(report) <- baseenv()
  expect_equal(run_repeats(report, NULL, 1, 3, "")[[1]], cbind(3))
})

test_that("a size limit that the user set is a classed error", {
  local_workers()
  withr::local_options(future.globals.maxSize = 1e4)
  expect_refused(hetpca_reliability(hetpca(volcano, 1), 2), "future.globals.maxSize")
  expect_equal(getOption("future.globals.maxSize"), 1e4)
})

test_that("progress arrives while the workers run", {
  local_workers()
  withr::local_options(cli.progress_show_after = Inf)
  # The work ends only once the main process has answered a report.
  wait <- function(job, run) {
    for (step in 1:300) {
      if (file.exists(job)) break
      run$progress(1)
      Sys.sleep(0.1)
    }
    list(cbind(file.exists(job)))
  }
  environment(wait) <- baseenv()
  answer <- withr::local_tempfile()
  answered <- withCallingHandlers(
    run_repeats(wait, answer, 2, 1, "")[[1]],
    hetpca_progress = function(report) file.create(answer)
  )
  expect_equal(answered, cbind(c(TRUE, TRUE)))
})

test_that("only a failed allocation is called out of memory", {
  throw <- function(job, run) stop(errorCondition("the cause", class = c(job, "C++Error")))
  expect_refused(run_core(throw, "std::bad_alloc", 1), "out of memory")
  expect_refused(run_core(throw, "std::system_error", 1), "start a thread")
  error <- expect_refused(run_core(throw, "std::domain_error", 1), "domain_error: the cause")
  expect_no_match(conditionMessage(error), "memory")
  expect_refused(run_core(function(job, run) numeric(1e15), NULL, 1), "out of memory")
  expect_error(run_core(function(job, run) stop("plain"), NULL, 1), "^plain$")
})

test_that("an interrupt stops long work, and leaves R alive with no thread behind", {
  session <- callr::r_session$new()
  withr::defer(session$close())
  threads <- function() {
    stopifnot(hetpca::hetpca(USArrests, 1)$rank == 1)
    length(dir("/proc/self/task"))
  }
  before <- session$run(threads)
  jobs <- list(
    function() hetpca::hetpca_sim(1e4, 1e3, 1, 1:2, trials = 1e7),
    function() hetpca::missing_pca_sim(2000, 3000, 4, 0.5, trials = 1e5),
    function() hetpca::hetpca(matrix(c(NA, rnorm(1e6 - 1)), 1000), 150),
    function() hetpca::hetpca_reliability(hetpca::hetpca(volcano, 5), 1e6)
  )
  for (job in jobs) {
    session$call(job)
    expect_equal(session$poll_process(1500), "timeout")
    session$interrupt()
    expect_equal(session$poll_process(30000), "ready")
    expect_s3_class(session$read()$error$parent, "interrupt")
    expect_equal(session$run(threads), before)
  }
})

test_that("under a memory cap, a failed allocation and a size past the limit are errors", {
  script <- withr::local_tempfile(lines = c(
    "library(hetpca)",
    "attempt <- function(code) cat(tryCatch(code, hetpca_error = conditionMessage), '\n')",
    "attempt(missing_pca_sim(3e4, 3e4, 4, 0.5, trials = 2))",
    "attempt(missing_pca_sim(1e6, 1e6, 4, 0.5))",
    "cat('threads:', length(dir('/proc/self/task')), 'rank:', hetpca(USArrests, 1)$rank)"
  ))
  withr::local_envvar(
    OPENBLAS_NUM_THREADS = 1, R_TESTS = "", R_LIBS = paste(.libPaths(), collapse = ":")
  )
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  output <- system(paste("ulimit -v 2000000 &&", rscript, shQuote(script)), intern = TRUE)
  expect_match(paste(output, collapse = " "), "out of memory.*past the limit.*rank: 1")
})

test_that("long work shows a progress bar", {
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  slow <- function(job, run) run$progress(3)
  expect_output(run_core(slow, NULL, 1, "Simulating", total = 10), "3/10")
})
