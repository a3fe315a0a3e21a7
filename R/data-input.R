# Turns data as users hold them into a double matrix, or says why it cannot.

as_data_matrix <- function(x, arg = "x", limited = TRUE) {
  check_table(x, arg)
  if (limited) x <- as_base_table(x, arg)
  if (is.data.frame(x)) {
    return(frame_to_matrix(x, arg))
  }
  if (!is.numeric(x) && !is.logical(x)) refuse_matrix(x, arg)
  if (is.object(x)) x <- matrix(as_doubles(x), nrow(x), ncol(x), dimnames = dimnames(x))
  if (!is.double(x)) storage.mode(x) <- "double"
  x
}

conversions <- c(genind = "adegenet::tab(x)", phyloseq = "phyloseq::otu_table(x)")

# In an object just read from disk, dim() and `[` do not load the package that defines them.
load_classes <- function(x) {
  package <- if (isS4(x)) attr(class(x), "package")
  parts <- if (is.data.frame(x)) unclass(x) else list(x)
  if (any(vapply(Filter(is.object, parts), inherits, NA, "integer64"))) package <- "bit64"
  for (name in setdiff(package, ".GlobalEnv")) check_installed(name, "to read these data")
}

# The data as they are now. data.table changes any data frame in place, and an ExpressionSet may be
# an environment.
snapshot <- function(x) {
  if (inherits(x, "data.table")) {
    data.table::copy(x)
  } else if (is.data.frame(x)) {
    rlang::duplicate(x)
  } else if (is_expression_set(x) && Biobase::storageMode(x) == "environment") {
    Biobase::`assayData<-`(x, Biobase::copyEnv(Biobase::assayData(x)))
  } else {
    x
  }
}

check_table <- function(x, arg) {
  check_supplied(x, arg)
  load_classes(x)
  foreign <- Find(function(class) inherits(x, class), names(conversions))
  if (!is.null(foreign)) {
    fail(
      sprintf("`%s` is %s, which is no table of numbers.", arg, describe(x)),
      sprintf("Convert it with `%s`.", conversions[[foreign]])
    )
  }
  if (length(dim(x)) != 2) {
    fail(
      sprintf("`%s` must be a matrix or a data frame, not %s.", arg, describe(x)),
      "Rows are samples, and columns are variables."
    )
  }
}

# A data frame, or a matrix that base R can read.
as_base_table <- function(x, arg) {
  check_cells(nrow(x), ncol(x), backticked(arg))
  if (is_bioconductor_frame(x)) {
    return(from_bioconductor_frame(x))
  }
  if (is_container(x)) {
    fail(
      sprintf("`%s` is %s, which cannot be used here.", arg, describe(x)),
      "Take out its values as a matrix or a data frame, with samples in rows."
    )
  }
  # Such as phyloseq's sample_data, whose as.matrix() would turn numbers into text.
  if (isS4(x) && is.data.frame(x)) {
    return(new_frame(rlang::set_names(x@.Data, names(x)), nrow(x), row.names(x)))
  }
  switch(storage_of(x),
    file = read_whole(file_source(x, arg, 1L)),
    if (isS4(x) || inherits(x, "hetpca_cells")) as.matrix(x) else x
  )
}

is_bioconductor_frame <- function(x) isS4(x) && inherits(x, "DataFrame")

# as.matrix() would turn factors into their codes, and as.data.frame() would change names.
from_bioconductor_frame <- function(x) {
  columns <- lapply(seq_len(ncol(x)), function(j) {
    column <- x[[j]]
    if (is_bioconductor_frame(column)) {
      from_bioconductor_frame(column)
    } else if (methods::is(column, "List")) {
      unname(BiocGenerics::as.list(column))
    } else {
      decoded(column)
    }
  })
  new_frame(rlang::set_names(columns, names(x)), nrow(x), rownames(x))
}

new_frame <- function(columns, rows, row_names = NULL) {
  row_names <- if (is.null(row_names)) .set_row_names(rows) else row_names
  structure(columns, names = rlang::names2(columns), row.names = row_names, class = "data.frame")
}

is_measured <- function(v) {
  is.numeric(v) || is.logical(v) ||
    is.atomic(v) && all(if (is.character(v)) !has_text(v) else is.na(v))
}

frame_to_matrix <- function(x, arg) {
  columns <- unclass(x)
  usable <- vapply(columns, is_measured, NA)
  if (!all(usable)) refuse_columns(x, which(!usable), arg)
  special <- vapply(columns, is.object, NA) | vapply(columns, is.character, NA)
  columns[special] <- lapply(columns[special], as_doubles)
  values <- as.double(unlist(columns, use.names = FALSE))
  names <- variable_names(x)
  dim(values) <- c(nrow(x), length(names))
  dimnames(values) <- list(if (.row_names_info(x) > 0) row.names(x), names)
  values
}

# One vector without the class that hides its meaning. Factors and dates stay as they are. 64-bit
# integers that a double would round become text, so that two labels never merge.
plain_values <- function(v) {
  v <- decoded(v)
  if (inherits(v, "integer64")) {
    numbers <- as_doubles(v)
    exact <- all(abs(numbers) < 2^.Machine$double.digits, na.rm = TRUE)
    return(shaped_like(if (exact) numbers else as.character(v), v))
  }
  if (!inherits(v, c("haven_labelled", "labelled")) || inherits(v, c("factor", "Date", "POSIXt"))) {
    return(v)
  }
  shaped_like(replace(as.vector(unclass(v)), missing_codes(v), NA), v)
}

# The same for values to compute with, where the nearest double will do.
plain_numbers <- function(v) {
  v <- decoded(v)
  if (inherits(v, "integer64")) shaped_like(as_doubles(v), v) else plain_values(v)
}

decoded <- function(v) if (isS4(v) && inherits(v, "Rle")) S4Vectors::decode(v) else v

shaped_like <- function(values, model) {
  shape <- attributes(model)
  attributes(values) <- shape[intersect(c("dim", "dimnames", "names"), names(shape))]
  values
}

as_doubles <- function(values) {
  if (inherits(values, "integer64")) {
    check_installed("bit64", "to read 64-bit integers")
    # bit64 warns of rounding, which every double has.
    return(suppressWarnings(as.double(values)))
  }
  replace(as.double(unclass(values)), missing_codes(values), NA)
}

# Labelled survey columns may declare codes that mean "missing". Gives their positions.
missing_codes <- function(v) {
  values <- as.vector(unclass(v))
  range <- attr(v, "na_range")
  in_range <- if (is.null(range)) FALSE else values >= range[1] & values <= range[2]
  which(values %in% attr(v, "na_values") | in_range)
}

# A column of a data frame may itself be a matrix, as spectra often are.
variable_names <- function(x) {
  if (is_bioconductor_frame(x)) x <- from_bioconductor_frame(x)
  if (!is.data.frame(x)) {
    return(colnames(x))
  }
  names <- as.list(names(x))
  for (j in which(column_widths(x) != 1)) {
    names[[j]] <- sprintf("%s.%s", names[[j]], colnames(x[[j]]) %||% seq_len(ncol(x[[j]])))
  }
  as.character(unlist(names))
}

column_widths <- function(x) {
  if (is_bioconductor_frame(x)) x <- from_bioconductor_frame(x)
  if (is.data.frame(x)) vapply(x, NCOL, 1L, USE.NAMES = FALSE) else rep(1L, ncol(x))
}

# data.table and tibble each index in their own way, so go through a plain data frame.
select_columns <- function(x, positions) {
  if (!is.data.frame(x)) {
    return(x[, positions, drop = FALSE])
  }
  structure(
    .subset(x, positions),
    row.names = .row_names_info(x, 0L), class = "data.frame"
  )
}

# Any table as a plain data frame, with one row per score if `rows` is given.
as_frame <- function(data, rows = nrow(data)) {
  check_table(data, "data")
  if (nrow(data) != rows) {
    fail(sprintf("`data` has %s, but the fit has %d.", counted(nrow(data), "row"), rows))
  }
  data <- as_base_table(data, "data")
  as.data.frame(if (is.data.frame(data)) data else unclass(as.matrix(plain_numbers(data))))
}

column_of <- function(x, name) if (is.data.frame(x)) x[[name]] else x[, name]
