# A data set is the user's cells `x`, with all that has one entry per row: the `annotations` below,
# and `used` to mark the rows that have a value. The core subsets them together.

annotations <- c(
  "groups", "subjects", "covariates", "se", "limit", "weights", "strata", "depth", "time"
)

# The others say how the training rows were sampled.
new_row_annotations <- c("groups", "covariates", "se", "limit", "depth")

# The annotations that may be given as names of the data's own columns.
row_annotations <- c("groups", "subjects", "covariates", "weights", "strata", "depth", "time")

# Which of the `given` annotations are names of columns of `x`.
annotation_columns <- function(given, x) {
  Filter(Negate(is.null), Map(
    function(value, arg) if (names_columns(value, x, arg)) value,
    given[row_annotations], row_annotations
  ))
}

# Text with one entry per row is labels. Shorter text can only be names.
names_columns <- function(value, x, arg) {
  most <- if (arg == "covariates") Inf else 1
  if (!all(is.character(value), is.null(dim(value)), length(value) > 0, length(value) <= most)) {
    return(FALSE)
  }
  absent <- setdiff(value, colnames(x))
  if (length(absent) > 0 && length(value) < nrow(x) && is.null(names(value))) {
    fail(sprintf("`%s` names a column %s, but the data have none.", arg, backticked(absent[1])))
  }
  length(absent) == 0
}

# The annotations, with those that name columns replaced by the columns.
read_annotations <- function(given, named, x) {
  for (arg in intersect(names(named), row_annotations)) {
    table <- if (storage_of(x) == "memory") as_base_table(x, "x") else x
    columns <- as_frame(select_columns(table, named[[arg]]))
    given[[arg]] <- if (arg == "covariates") columns else columns[[1]]
  }
  given
}

# The columns of `x` that the call names, by argument. Supplementary ones may be given by position.
named_columns_of <- function(x, given, supplementary) {
  named <- annotation_columns(given, x)
  if (length(supplementary) == 0) {
    return(named)
  }
  supplementary <- plain_values(supplementary)
  if (!is.character(supplementary) && !is.numeric(supplementary)) {
    fail(sprintf("`supplementary` must be names of columns, not %s.", describe(supplementary)))
  }
  absent <- setdiff(supplementary, if (is.numeric(supplementary)) seq_len(ncol(x)) else colnames(x))
  if (length(absent) > 0) {
    fail(sprintf("`supplementary` names %s, which `x` lacks.", enumerate(backticked(absent))))
  }
  positions <- named_positions(list(supplementary), x)
  c(named, list(supplementary = names_or_positions(positions, colnames(x))))
}

named_positions <- function(named, x) {
  positions <- lapply(named, function(own) if (is.numeric(own)) own else match(own, colnames(x)))
  setdiff(as.integer(unlist(positions)), NA)
}

names_or_positions <- function(positions, names) {
  own <- names[positions]
  is_clear <- are_names(own) && !any(own %in% names[duplicated(names)]) && all(as_text(own) == own)
  if (is_clear) own else as.double(positions)
}

without_columns <- function(x, named) {
  positions <- named_positions(named, x)
  if (length(positions) == 0) x else select_columns(x, setdiff(seq_len(ncol(x)), positions))
}

# The places of the other columns among a table's variables, of which a matrix column has several.
unnamed_variables <- function(x, named) {
  which(!rep(seq_len(ncol(x)), column_widths(x)) %in% named_positions(named, x))
}

# Checks the annotations about whole rows, once it is known which rows are used.
with_row_annotations <- function(data) {
  for (arg in c("groups", "subjects", "strata")) {
    data[arg] <- list(as_labels(data[[arg]], data$used, rownames(data$x), arg))
  }
  data["subjects"] <- list(nested_in(data$subjects, data$strata))
  data["time"] <- list(as_time(data[["time"]], data))
  data["covariates"] <- list(
    as_covariates(data$covariates, data$used, rownames(data$x), data$groups)
  )
  data
}

# A cluster is drawn within one stratum, and surveys often number them anew in each.
nested_in <- function(subjects, strata) {
  if (is.null(subjects) || is.null(strata)) {
    return(subjects)
  }
  both <- factor(replace(paste(strata, subjects, sep = ":"), is.na(subjects) | is.na(strata), NA))
  if (nlevels(both) > nlevels(subjects)) both else subjects
}

# A factor with one label per row. Only rows that are not `used` may lack one.
as_labels <- function(labels, used, row_names, arg) {
  if (is.null(labels)) {
    return(NULL)
  }
  labels <- plain_values(match_rows(labels, row_names, arg))
  if (!is.atomic(labels) || length(labels) != length(used)) {
    fail(sprintf(
      "`%s` must be the name of a column, or a vector with one label for each of the %s.",
      arg, counted(length(used), "row")
    ))
  }
  labels <- factor(unname(labels), exclude = c(NA, NaN, ""))
  unlabelled <- which(is.na(labels) & used)
  if (length(unlabelled) > 0 && arg == "subjects") {
    caution(sprintf(
      "`subjects` has no label for %s, so each counts as a subject of its own.",
      name_lines("row", unlabelled)
    ))
    levels(labels) <- make.unique(c(levels(labels), paste("row", unlabelled)))
    labels[unlabelled] <- utils::tail(levels(labels), length(unlabelled))
  } else if (length(unlabelled) > 0) {
    fail(
      sprintf("`%s` has no label for %s.", arg, name_lines("row", unlabelled)),
      "Give such rows a label of their own, such as \"unknown\"."
    )
  }
  factor(labels, levels(droplevels(labels[used])))
}

# `design` turns the covariates into numbers.
core_data <- function(data, design = NULL) {
  none <- matrix(0, nrow(data$x), 0)
  # A file of errors or limits is read in the blocks of `x`.
  beside <- function(value) {
    if (is_file(value)) value[c("cut", "edges")] <- data$x[c("cut", "edges")]
    value %||% none
  }
  list(
    x = data$x, rows = if (all(data$used)) integer() else which(data$used) - 1L,
    covariates = if (is.null(design)) none else design_matrix(design, data$covariates, data$used),
    group = as.integer(data$groups) - 1L, timeline = no_timeline,
    subject = as.integer(data[["blocks"]] %||% data$subjects) - 1L,
    table = integer(), column_set = as.integer(data[["column_set"]]),
    stratum = as.integer(data[["strata"]]) - 1L,
    weight = core_weights(data[["weights"]], data$used),
    se = beside(data[["se"]]), limit = beside(data$limit),
    offset = core_offsets(data[["depth"]])
  )
}

warn_empty_rows <- function(used, names, arg, outcome) {
  empty <- which(!used)
  if (length(empty) > 0) {
    caution(sprintf(
      "%s of `%s` %s no usable value, and %s %s.", name_lines("Row", empty, names), arg,
      by_count(empty, "has", "have"), by_count(empty, "gets", "get"), outcome
    ))
  }
}
