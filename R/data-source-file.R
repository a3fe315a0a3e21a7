# A file-backed matrix: the user's `handle`, read in blocks that `cut` one side at `edges`. The core
# calls back `read` for a block, or `send` to have workers read their own.

file_source <- function(handle, arg, threads, columns = NULL) {
  columns <- columns %||% seq_len(ncol(handle))
  source <- structure(
    list(
      dim = as.integer(c(nrow(handle), length(columns))),
      dimnames = reading(handle, arg, list(rownames(handle), colnames(handle)[columns])),
      handle = handle, columns = columns, arg = arg, threads = threads,
      # A worker may not have a method that the user defined.
      method = Find(
        is.function, lapply(class(handle), utils::getS3method, f = "[", optional = TRUE)
      ),
      read = read_block, count_workers = count_workers, send = send_shares
    ),
    class = c("hetpca_file", "hetpca_source")
  )
  (if (inherits(handle, "hetpca_genotypes")) packed_source else surveyed)(in_blocks(source))
}

# Sends the shares of one pass to the workers of a future plan.
send_shares <- function(source, shares) {
  source[c("survey", "dimnames")] <- NULL
  on_workers(scan_share, share = shares, fixed = list(file = source), threads = source$threads)
}

# Runs on a worker.
scan_share <- function(share, file, threads) {
  if (isS4(file$handle)) requireNamespace(attr(class(file$handle), "package"), quietly = TRUE)
  run <- list(threads = threads, progress = invisible, first = 0L, count = 0L)
  call_core(cpp_scan, list(file = file, share = share), run)
}

surveyed <- function(file) {
  if (all(file$dim > 0)) file$survey <- run_core(cpp_survey_file, file, file$threads, "Reading")
  file
}

# A block has about this many cells. It may have up to the second figure, to hold whole chunks.
usual_block_cells <- 2^22
most_block_cells <- 2^25

# A chunk is decompressed for every block that it reaches into.
chunk_shape <- function(handle) {
  if (inherits(handle, "hetpca_coded")) {
    return(if (is_file(handle$source)) chunk_shape(handle$source$handle) else c(nrow(handle), 1))
  }
  (if (inherits(handle, "DelayedArray")) DelayedArray::chunkdim(handle)) %||% c(1, 1)
}

in_blocks <- function(source, cut = NULL) {
  source[c("cut", "edges")] <- block_plan(source$dim, chunk_shape(source$handle), cut)
  source
}

# Unless the side to `cut` is given, it is the longer, or the only one that can be cut between
# chunks.
block_plan <- function(shape, chunk, cut = NULL) {
  most <- min(most_block_cells, cell_limit())
  across <- pmax(rev(as.double(shape)), 1)
  fits <- chunk * across <= most
  cut <- cut %||% order(!fits, -shape)[1]
  lines <- if (fits[cut]) {
    chunk[cut] * max(min(usual_block_cells, most) %/% (chunk[cut] * across[cut]), 1)
  } else {
    max(most %/% across[cut], 1)
  }
  list(cut, unique(c(seq(0, shape[cut], by = lines), shape[cut])))
}

block_lines <- function(source, block) {
  lines <- lapply(source$dim, seq_len)
  lines[[source$cut]] <- seq(source$edges[block] + 1, source$edges[block + 1])
  lines
}

read_block <- function(source, block) {
  lines <- block_lines(source, block)
  # R would let several large blocks pile up before it frees the first.
  if (prod(lengths(lines)) > 2 * usual_block_cells) gc(full = FALSE)
  read_cells(source, lines[[1]], lines[[2]])
}

read_cells <- function(source, rows, columns) {
  wanted <- source$columns[columns]
  present <- wanted[!is.na(wanted)]
  shape <- c(length(rows), length(present))
  values <- reading(source$handle, source$arg, {
    values <- (source$method %||% `[`)(source$handle, rows, present, drop = FALSE)
    if (!is.atomic(values) && !is.data.frame(values)) values <- as.matrix(values)
    if (is.null(dim(values)) && length(values) == prod(shape)) dim(values) <- shape
    if (!identical(dim(values), shape)) stop("`[` did not give the cells that it was asked for.")
    values
  })
  values <- as_data_matrix(values, source$arg, limited = FALSE)
  if (anyNA(wanted)) values <- values[, match(wanted, present), drop = FALSE]
  if (!is.null(source[["hidden"]])) {
    at <- cbind(match(source$hidden[, 1], rows), match(source$hidden[, 2], columns))
    values[at[stats::complete.cases(at), , drop = FALSE]] <- NA
  }
  values
}

reading <- function(handle, arg, code) {
  tryCatch(code, error = function(error) {
    if (is_failed_allocation(error)) stop(error)
    fail(
      sprintf("`%s` is %s, which cannot be read as a table.", arg, describe(handle)),
      conditionMessage(error),
      "If it stands for a file that has moved or changed, open that again.",
      "Otherwise take out its values as a matrix, with samples in rows."
    )
  })
}

# All columns of these `rows`, in one pass.
read_whole <- function(source, rows = seq_len(nrow(source))) {
  names <- if (!is.null(dimnames(source))) list(rownames(source)[rows], colnames(source))
  out <- matrix(NA_real_, length(rows), ncol(source), dimnames = names)
  place <- replace(integer(nrow(source)), rows, seq_along(rows))
  for (block in seq_along(source$edges[-1])) {
    lines <- block_lines(source, block)
    at <- place[lines[[1]]]
    out[at, lines[[2]]] <- read_block(source, block)[at > 0, , drop = FALSE]
  }
  out
}

# The survey's last row is a checksum of each column.
fingerprint <- function(source) {
  if (is_file(source)) source$survey[[2]][nrow(source$survey[[2]]), ]
}

# Of the files that a fit holds handles on.
fingerprints <- function(x, data) lapply(c(list(x = x), data[c("se", "limit")]), fingerprint)

# `sources` are named by argument.
check_unchanged <- function(sources, fit) {
  recorded <- Filter(length, fit$details$fingerprints)
  for (arg in intersect(names(recorded), names(sources))) {
    found <- fingerprint(sources[[arg]])
    is_same <- length(found) == length(recorded[[arg]])
    changed <- if (is_same) which(found != recorded[[arg]]) else seq_along(found)
    if (length(changed) > 0) {
      fail(
        sprintf(
          "The fit's file%s has changed since the fit, in %s.",
          if (arg == "x") "" else sprintf(" of `%s`", arg),
          name_lines("column", changed, colnames(sources[[arg]]))
        ),
        "A fit holds the handle, not the data. Restore the file, or fit again."
      )
    }
  }
}

# Only the first such column is read.
infinite_in_file <- function(source) {
  columns <- which(source$survey[[2]][2, ] == -Inf | source$survey[[2]][3, ] == Inf)
  rows <- if (length(columns) > 0) which(is.infinite(source_columns(source, columns[1])))
  list(
    count = length(rows) + length(columns[-1]), at = c(rows[1], columns[1]),
    bound = if (length(columns) > 1) "at least "
  )
}
