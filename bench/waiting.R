# The work that users wait on, beside earlier releases and the fastest peers. Each release is
# installed from the repository's history, into output/releases, and runs in a process of its own.

source("bench/shared/common.R")

release_library <- function(commit) {
  library <- file.path("output/releases", commit)
  if (!dir.exists(file.path(library, "hetpca"))) {
    dir.create(library, recursive = TRUE, showWarnings = FALSE)
    archive <- withr::local_tempfile(fileext = ".tar.gz")
    system2("git", c("archive --prefix=hetpca/ -o", shQuote(archive), commit))
    system2(file.path(R.home("bin"), "R"), c("CMD INSTALL -l", library, shQuote(archive)), FALSE)
  }
  normalizePath(library)
}

beside_release <- function(work_name, commit, work, x, repeats) {
  timed <- function(libraries) {
    run <- function(work, x, repeats, seconds) {
      library(hetpca)
      options(cli.progress_show_after = Inf)
      seconds(function() suppressMessages(work(x)), repeats)
    }
    callr::r(run, list(work, x, repeats, seconds), libpath = c(libraries, .libPaths()))
  }
  times <- c(timed(NULL), timed(release_library(commit)))
  data.frame(work = work_name, seconds = times[1], release = times[2], ratio = times[1] / times[2])
}

narrowed <- function(x) x[, seq_len(sized(ncol(x)))]

session <- function(x) {
  fit <- hetpca(x)
  hetpca_reliability(fit)
  hetpca_loadings(fit)
  hetpca_forecast(fit, n = 500)
  hetpca_check(fit)
  summary(fit)
}
part("session", 1, list(
  beside_release("ALL, and five calls", "a459f8f", session, narrowed(leukaemia_expression()), 3)
))

part("gaps", 2, list(beside_release(
  "bladderbatch, 30% hidden", "b2cc1a9", function(x) hetpca(x, 5),
  hide(narrowed(bladder_expression()), 0.3), 15
)))

# The components fade into the noise, so the rank test has to look closely at several.
fading <- function(n, d, count) {
  theta <- (d / n)^(1 / 4) * exp(seq(log(8), log(0.9), length.out = count))
  noise <- matrix(stats::rnorm(n * d), n) * stats::rlnorm(n, 0, 0.1)
  t(t(hetpca_data(n, d, theta, sigma = 0)$x + noise) * stats::rlnorm(d, 0, 0.3))
}

choosing <- function(table, x) {
  rank <- hetpca(x)$rank
  times <- c(seconds(function() hetpca(x), 3), seconds(function() hetpca(x, 5), 9))
  data.frame(table, rank, seconds = times[1], rank_5 = times[2], ratio = times[1] / times[2])
}
part("wide", 3, list(
  choosing("87 x 13,681, planted", fading(87, sized(13681), 18)),
  choosing("40 x 20,000, planted", fading(40, sized(20000), 10)),
  choosing("ALL, 87 rows", narrowed(leukaemia_expression())[1:87, ]),
  choosing("ALL, 30 rows", narrowed(leukaemia_expression())[1:30, ]),
  choosing("bladderbatch", narrowed(bladder_expression()))
))

complete <- function(n, d, rank, weakest) {
  theta <- max(d / n, 1)^(1 / 2) * seq(12, weakest, length.out = rank)
  x <- hetpca_data(n, d, theta)$x
  times <- c(
    hetpca = seconds(function() hetpca(x, rank)),
    irlba = seconds(function() irlba::irlba(x, rank, center = colMeans(x))),
    RSpectra = seconds(function() RSpectra::svds(x, rank, opts = list(center = colMeans(x))))
  )
  data.frame(n, d, rank, weakest, t(times), ratio = times[[1]] / min(times[-1]))
}
part("complete", 4, list(
  complete(sized(20000), 2000, 30, 3), complete(sized(20000), 2000, 30, 0.5),
  complete(1000, sized(30000), 10, 3), complete(1000, sized(30000), 10, 0.3)
))

part("measured", 5, {
  n <- sized(1500, 100)
  scores <- matrix(stats::rnorm(n * 15), n)
  logs <- scores %*% matrix(stats::rnorm(15 * 500, sd = 0.2), 15) +
    outer(stats::rnorm(n, 0, 0.4), stats::rnorm(500, 1), "+")
  counts <- matrix(stats::rnbinom(n * 500, mu = exp(logs), size = 10), n)
  both <- cbind(counts, scores[, 1] + stats::rnorm(n))
  times <- c(
    counts = seconds(function() hetpca(counts, 15, family = "count")),
    with_one = seconds(function() hetpca(both, 15, family = c(rep("count", 500), "gaussian")))
  )
  list(data.frame(t(times), ratio = times[[2]] / times[[1]]))
})
