# Bioconductor's containers hold their samples in columns, beside a table that describes them.

is_container <- function(x) {
  if (isS4(x)) load_classes(x)
  isS4(x) && (methods::is(x, "SummarizedExperiment") || is_expression_set(x) || is_otu_table(x))
}

is_expression_set <- function(x) isS4(x) && methods::is(x, "ExpressionSet")

# phyloseq's table says for itself which side its taxa are on.
is_otu_table <- function(x) inherits(x, "otu_table")

# The name of the assay to use, or its number if it has none. NULL for any other table.
choose_assay <- function(x, assay, arg, are_counts = FALSE) {
  if (!is_container(x)) {
    if (!is.null(assay)) {
      fail("`assay` is only for a SummarizedExperiment or an ExpressionSet.", "Leave it out.")
    }
    return(NULL)
  }
  names <- assay_names(x)
  if (length(names) == 0) fail(sprintf("`%s` has no assay.", arg))
  usual <- if (is_expression_set(x)) "exprs" else if (are_counts) "counts" else "logcounts"
  assay <- plain_values(assay) %||% if (length(names) == 1) 1 else if (usual %in% names) usual
  at <- match(assay, if (is.numeric(assay)) seq_along(names) else names)
  if (length(at) != 1 || is.na(at)) {
    fail(
      sprintf("`assay` must name an assay of `%s`: %s.", arg, enumerate(quoted(names), "or")),
      if (arg != "x") "New rows need the fit's assay. Or pass their matrix, with samples in rows."
    )
  }
  if (nzchar(names[at])) names[at] else at
}

assay_names <- function(x) {
  if (is_otu_table(x)) {
    return("otu")
  }
  if (is_expression_set(x)) {
    return(Biobase::assayDataElementNames(x))
  }
  SummarizedExperiment::assayNames(x) %||%
    character(length(SummarizedExperiment::assays(x, withDimnames = FALSE)))
}

assay_of <- function(x, assay) {
  if (is_otu_table(x)) {
    if (x@taxa_are_rows) x@.Data else t(x@.Data)
  } else if (is_expression_set(x)) {
    Biobase::assayDataElement(x, assay)
  } else {
    SummarizedExperiment::assay(x, assay)
  }
}

with_assay <- function(x, assay, value) {
  if (is_otu_table(x)) {
    x@.Data <- if (x@taxa_are_rows) value else t(value)
    x
  } else if (is_expression_set(x)) {
    Biobase::assayDataElementReplace(snapshot(x), assay, value)
  } else {
    SummarizedExperiment::`assay<-`(x, assay, value = value)
  }
}

# A matrix too large to copy is turned block by block.
transposed <- function(x) {
  if (is.matrix(x) && length(x) > cell_limit()) {
    check_installed("DelayedArray", "to read so large an assay in blocks")
    x <- DelayedArray::DelayedArray(x)
  }
  if (isS4(x)) BiocGenerics::t(x) else t(x)
}

# The table of cells, with samples in rows, without the columns that hold `named` annotations.
cell_table <- function(x, assay, named = NULL) {
  if (is_container(x)) transposed(assay_of(x, assay)) else without_columns(x, named)
}

# The table whose columns an annotation may name.
annotation_source <- function(x) {
  if (!is_container(x)) {
    return(x)
  }
  if (is_otu_table(x)) {
    data.frame(row.names = colnames(assay_of(x)))
  } else if (is_expression_set(x)) {
    Biobase::pData(x)
  } else {
    from_bioconductor_frame(SummarizedExperiment::colData(x))
  }
}

# Errors and limits for single cells have the container's shape, and may be one of its assays.
transposed_annotations <- function(given, x, arg) {
  for (annotation in c("se", "limit")[is_container(x)]) {
    value <- given[[annotation]]
    if (is.character(value)) value <- assay_of(x, choose_assay(x, value, arg))
    if (length(dim(value)) != 2) next
    if (storage_of(value) == "memory") value <- as_data_matrix(value, annotation)
    given[[annotation]] <- transposed(value)
  }
  given
}
