# Categories in a table that is not worth holding as a matrix. Its levels are numbers.

# A table in memory, or else a source. Logarithms and shares need a matrix.
table_to_code <- function(x, arg, needs_matrix) {
  whole <- if (needs_matrix) whole_request("This family", "Fit logarithms, or the counts.")
  check_whole(x, whole)
  if (storage_of(x) == "memory") x else working_form(as_source(x, arg, default_threads()), whole)
}

# For each column that is `wanted`, its different values in the rows that `count`.
column_values <- function(x, wanted, count = TRUE) {
  count <- rep_len(count, nrow(x))
  found <- rep(list(numeric()), ncol(x))
  if (is.matrix(x)) {
    return(replace(found, wanted, lapply(which(wanted), function(j) unique(x[count, j]))))
  }
  if (is_file(x)) {
    return(file_values(x, wanted, count))
  }
  for (j in which(wanted)) {
    cells <- seq(x$start[j] + 1, length.out = x$start[j + 1] - x$start[j])
    values <- x$value[cells[count[x$row[cells] + 1]]]
    found[[j]] <- unique(c(values, if (!is_long(x) && length(values) < sum(count)) 0))
  }
  found
}

file_values <- function(x, wanted, count) {
  found <- rep(list(numeric()), ncol(x))
  for (block in seq_along(x$edges[-1])) {
    lines <- block_lines(x, block)
    cells <- read_block(x, block)[count[lines[[1]]], , drop = FALSE]
    for (j in which(wanted[lines[[2]]])) {
      found[[lines[[2]][j]]] <- unique(c(found[[lines[[2]][j]]], cells[, j]))
    }
  }
  found
}

# As encode(). A long table of ratings stays one, and any other is coded as its blocks are read.
encode_source <- function(x, coding, source) {
  if (!identical(as.integer(source), seq_len(ncol(x)))) {
    x <- as_source(if (is_file(x)) x$handle else x, x[["arg"]], x[["threads"]], source)
  }
  unseen <- unseen_in_source(x, coding)
  if (!is_long(x) || "nominal" %in% coding$family) {
    names <- list(rownames(x), coded_names(coding))
    x <- list(source = x, coding = coding, dim = c(nrow(x), length(coding$owner)), dimnames = names)
    return(structure(x, class = c("hetpca_coded", "hetpca_source"), unseen = unseen))
  }
  values <- split(x$value, factor(listed_columns(x), seq_len(ncol(x))))
  is_rated <- coding$family == "ordinal"
  values[is_rated] <- Map(match, values[is_rated], coding$levels[is_rated])
  x$value <- as.double(unlist(values, use.names = FALSE))
  structure(x, unseen = unseen)
}

unseen_in_source <- function(x, coding) {
  found <- column_values(x, is_category(coding$family))
  others <- Map(function(values, levels) setdiff(values, c(levels, NA, NaN)), found, coding$levels)
  holding <- which(lengths(others) > 0)
  cells_of <- function(j) {
    rows <- which(source_columns(x, j) %in% others[[j]])
    outer(rows, as.double(nrow(x)) * (which(coding$owner == j) - 1), "+")
  }
  if (length(holding) > 0) {
    list(
      values = unlist(lapply(holding, function(j) name_values(others[[j]], j, coding))),
      cells = unlist(lapply(holding, cells_of))
    )
  }
}

#' @export
`[.hetpca_coded` <- function(x, i, j, drop = FALSE) {
  coding <- x$coding
  owners <- sort(unique(coding$owner[j]))
  cells <- if (is_file(x$source)) {
    read_cells(x$source, i, owners)
  } else {
    source_columns(x$source, owners)[i, , drop = FALSE]
  }
  own <- as_coding(coding$names[owners], coding$family[owners], coding$levels[owners])
  encode(cells, own)[, match(j, which(coding$owner %in% owners)), drop = FALSE]
}
