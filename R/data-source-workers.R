# Sends a pass over a file to the workers of a future plan. Those of a cluster keep what they were
# sent for the pass before, and the rows of a fit of counts, so neither is sent again.

# In the main process: whether workers may be holding something, and whether they have forgotten it.
# On a worker: what it keeps, by share.
keeping <- new.env(parent = emptyenv())

# A shorter vector is sent again as fast as it is looked up.
least_kept_length <- 64

# All that one scan of a file knows of its workers.
link_workers <- function(source) {
  source[c("survey", "dimnames")] <- NULL
  rlang::env(
    emptyenv(),
    source = source, workers = count_workers(), keeps = workers_keep() && !isTRUE(keeping$failed),
    name = basename(tempfile()), passes = 0, last = list()
  )
}

# A cluster's futures go to its nodes in order, and those outlive them.
workers_keep <- function() has_workers() && inherits(future::plan(), "cluster")

send_shares <- function(link, shares) {
  scan <- function(work, shares, ...) {
    fixed <- list(file = link$source, ...)
    on_workers(work, share = shares, fixed = fixed, threads = link$source$threads)
  }
  if (!link$keeps) {
    return(scan(scan_share, shares))
  }
  keeping$is_used <- TRUE
  briefs <- Map(by_reference, shares, link$last[seq_along(shares)])
  link$last <- lapply(shares, long_vectors)
  link$passes <- link$passes + 1
  answers <- scan(scan_kept_share, briefs, name = link$name, pass = link$passes)
  if (any(vapply(answers, is.null, NA))) {
    rlang::abort("A worker has lost its share of the file.", "hetpca_lost_share")
  }
  answers
}

long_vectors <- function(share) {
  if (is.list(share)) {
    return(do.call(c, lapply(unname(share), long_vectors)))
  }
  if (length(share) >= least_kept_length) list(share)
}

# The share, with each vector that is among the `known` replaced by its place there, as a string.
by_reference <- function(share, known) {
  rapply(share, how = "replace", function(value) {
    place <- if (length(value) >= least_kept_length) Position(\(own) identical(own, value), known)
    if (isTRUE(place > 0)) as.character(place) else value
  })
}

# The next three run on a worker.
scan_share <- function(share, file, threads, kept = cpp_kept_blocks()) {
  if (isS4(file$handle)) requireNamespace(attr(class(file$handle), "package"), quietly = TRUE)
  job <- list(file = file, share = share, kept = kept)
  call_core(cpp_scan, job, list(threads = threads, progress = invisible, first = 0L, count = 0L))
}

# NULL if another worker had this share in the pass before.
scan_kept_share <- function(share, file, threads, name, pass) {
  key <- as.character(share$first)
  if (!identical(keeping$name, name)) drop_shares(name)
  own <- keeping$shares[[key]] %||% list(pass = 0, rows = cpp_kept_blocks())
  if (own$pass != pass - 1) {
    return(NULL)
  }
  share <- rapply(share, \(place) own$known[[as.integer(place)]], "character", how = "replace")
  keeping$shares[[key]] <- list(pass = pass, rows = own$rows, known = long_vectors(share))
  scan_share(share, file, threads, own$rows)
}

drop_shares <- function(name, ...) {
  keeping$name <- name
  keeping$shares <- list()
  NULL
}

# Other futures can take a node's turn. The work is then done again with nothing kept, which gives
# the same result.
with_kept_shares <- function(work) {
  if (!workers_keep()) {
    return(work())
  }
  keeping$is_used <- FALSE
  on.exit(keeping$failed <- FALSE)
  result <- tryCatch(work(), hetpca_lost_share = function(error) {
    keeping$failed <- TRUE
    work()
  })
  if (keeping$is_used) {
    on_workers(drop_shares, name = character(count_workers()), fixed = list(), threads = 1L)
  }
  result
}
