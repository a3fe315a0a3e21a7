# Writes filled values into the user's own container.

# `at` has the rows and the fit's columns of the `values`, and `source` each column's place in
# `data`.
fill_variables <- function(data, at, values, source, coding, assay) {
  if (is.null(coding) || length(values) == 0) {
    return(fill_cells(data, at[, 1], source[at[, 2]], values, assay))
  }
  cells <- decode_cells(coding, at, values)
  place <- source[match(cells$variable, coding$owner)]
  types <- ifelse(is_category(coding$family), vapply(coding$levels, typeof, ""), "number")
  for (type in unique(types[cells$variable])) {
    some <- which(types[cells$variable] == type)
    value <- cells$value[some]
    if (type != "number") {
      levels <- replace(coding$levels, types != type, list(NULL))
      value <- unlist(levels)[cumsum(c(0, lengths(levels)))[cells$variable[some]] + value]
    }
    data <- fill_cells(data, cells$row[some], place[some], value, assay)
  }
  data
}

fill_cells <- function(data, row, variable, value, assay = NULL) {
  if (length(value) == 0) {
    return(snapshot(data))
  }
  if (is_container(data)) {
    with_assay(data, assay, fill_cells(assay_of(data, assay), variable, row, value))
  } else if (inherits(data, "hetpca_cells")) {
    listed_cells(
      c(data$row + 1L, row), c(listed_columns(data), variable), c(data$value, value), dim(data),
      dimnames(data)
    )
  } else if (is.data.frame(data)) {
    fill_frame(data, row, variable, value)
  } else if (is_bioconductor_frame(data)) {
    plain <- from_bioconductor_frame(data)
    filled <- fill_frame(plain, row, variable, value)
    for (j in which(!mapply(identical, plain, filled))) data[[j]] <- filled[[j]]
    data
  } else {
    fill_matrix(data, row, variable, value)
  }
}

fill_matrix <- function(data, row, variable, value) {
  # The user's file is never written to.
  if (!is.null(dim(data)) && storage_of(data) == "file") data <- as_base_table(data, "newdata")
  if (inherits(data, "integer64")) data <- plain_numbers(data)
  if (isS4(data) && !is.double(data[1, 1])) data <- data * 1
  cells <- if (is.null(dim(data))) variable else cbind(row, variable)
  if (isS4(data)) {
    return(replace(data, cells, value))
  }
  # A class such as zoo's gives `[<-` another meaning.
  `oldClass<-`(replace(unclass(data), cells, value), oldClass(data))
}

fill_frame <- function(data, row, variable, value) {
  widths <- column_widths(data)
  owner <- rep(seq_along(widths), widths)[variable]
  cell <- row + nrow(data) * (sequence(widths)[variable] - 1)
  columns <- unclass(data)
  for (picked in split(seq_along(owner), owner)) {
    j <- owner[picked[1]]
    columns[[j]] <- fill_column(columns[[j]], cell[picked], value[picked])
  }
  # A table's groups or key describe its values. The first are made anew, and the second dropped.
  if (inherits(data, "grouped_df")) {
    return(replace(data, unique(owner), columns[unique(owner)]))
  }
  if (any(names(data)[owner] %in% attr(data, "sorted"))) attr(columns, "sorted") <- NULL
  attr(columns, "index") <- if (!inherits(data, "data.table")) attr(data, "index")
  snapshot(`class<-`(columns, class(data)))
}

# Levels keep their type.
fill_column <- function(column, cell, value) {
  # An empty factor, or empty text, can stand for a column of numbers.
  if (is_text(column) && is.numeric(value) && all(is.na(column))) column <- rep(NA, length(column))
  if (is.factor(column)) {
    levels(column) <- union(levels(column), as.character(value))
    return(replace(column, cell, as.character(value)))
  }
  are_numbers <- if (is.numeric(column)) all(reads_as_number(value)) else is.double(value)
  if (are_numbers) fill_numbers(column, cell, as.double(value)) else replace(column, cell, value)
}

# Keeps a column's labels and shape, as doubles.
fill_numbers <- function(column, cell, value) {
  filled <- replace(as_doubles(column), cell, value)
  if (is.numeric(column) && !inherits(column, "integer64")) {
    kept <- attributes(column)
    if (!is.null(kept$class)) kept$class <- sub("^integer$", "double", kept$class)
    # haven needs labels and missing codes of the column's own type.
    for (codes in intersect(c("labels", "na_values", "na_range"), names(kept))) {
      if (is.integer(kept[[codes]])) storage.mode(kept[[codes]]) <- "double"
    }
    attributes(filled) <- kept
    filled <- outside_missing_codes(filled, cell, as_doubles(column))
  } else {
    dim(filled) <- dim(column)
  }
  filled
}

# A fill that the column's own declaration would call missing becomes the nearest observed value.
outside_missing_codes <- function(filled, cell, observed) {
  coded <- intersect(missing_codes(filled), cell)
  if (length(coded) == 0 || all(is.na(observed))) {
    return(filled)
  }
  values <- as.vector(unclass(filled))
  observed <- sort(observed)
  nearest <- findInterval(values[coded], (observed[-1] + observed[-length(observed)]) / 2) + 1
  `attributes<-`(replace(values, coded, observed[nearest]), attributes(filled))
}
