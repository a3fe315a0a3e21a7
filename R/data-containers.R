# Bioconductor's containers, and Seurat's, hold their samples in columns, beside a table that
# describes them.

# For each class: the `names` of its assays, how to `get` and to `set` one, and its sample `sheet`.
# Those that `count` are made for counts.
containers <- list(
  SummarizedExperiment = list(
    names = function(x) {
      SummarizedExperiment::assayNames(x) %||%
        character(length(SummarizedExperiment::assays(x, withDimnames = FALSE)))
    },
    get = function(x, assay) SummarizedExperiment::assay(x, assay),
    set = function(x, assay, value) SummarizedExperiment::`assay<-`(x, assay, value = value),
    sheet = function(x) from_bioconductor_frame(SummarizedExperiment::colData(x))
  ),
  ExpressionSet = list(
    names = function(x) Biobase::assayDataElementNames(x),
    get = function(x, assay) Biobase::assayDataElement(x, assay),
    set = function(x, assay, value) Biobase::assayDataElementReplace(snapshot(x), assay, value),
    sheet = function(x) Biobase::pData(x)
  ),
  # phyloseq's table says for itself which side its taxa are on.
  otu_table = list(
    names = function(x) "otu",
    get = function(x, assay) if (x@taxa_are_rows) x@.Data else t(x@.Data),
    set = function(x, assay, value) {
      x@.Data <- if (x@taxa_are_rows) value else t(value)
      x
    },
    sheet = function(x) data.frame(row.names = colnames(assay_of(x)))
  ),
  DGEList = list(
    names = function(x) "counts", get = function(x, assay) x$counts,
    set = function(x, assay, value) `$<-`(x, "counts", value), sheet = function(x) x$samples,
    count = TRUE
  ),
  # The layers of its default assay. Their argument has changed its name, but not its place.
  Seurat = list(
    names = function(x) c("counts", "data"),
    get = function(x, assay) SeuratObject::GetAssayData(x[[SeuratObject::DefaultAssay(x)]], assay),
    set = function(x, assay, value) {
      name <- SeuratObject::DefaultAssay(x)
      x[[name]] <- SeuratObject::SetAssayData(x[[name]], assay, value)
      x
    },
    sheet = function(x) x[[]], count = TRUE
  )
)

# Its entry in `containers`, or NULL.
container_of <- function(x) {
  if (!isS4(x)) {
    return(NULL)
  }
  load_classes(x)
  class <- Find(function(class) methods::is(x, class), names(containers))
  if (!is.null(class)) containers[[class]]
}

is_container <- function(x) !is.null(container_of(x))

is_expression_set <- function(x) isS4(x) && methods::is(x, "ExpressionSet")

holds_only_counts <- function(x, assay) {
  isTRUE(container_of(x)$count) && (is.null(assay) || identical(assay, "counts"))
}

# The name of the assay to use, or its number if it has none. NULL for any other table.
choose_assay <- function(x, assay, arg, are_counts = FALSE) {
  if (!is_container(x)) {
    if (!is.null(assay)) {
      fail("`assay` is only for a container, such as a SummarizedExperiment.", "Leave it out.")
    }
    return(NULL)
  }
  names <- container_of(x)$names(x)
  if (length(names) == 0) fail(sprintf("`%s` has no assay.", arg))
  are_counts <- are_counts || holds_only_counts(x, NULL)
  assay <- plain_values(assay) %||% usual_assay(names, are_counts, arg)
  at <- match(assay, if (is.numeric(assay)) seq_along(names) else names)
  if (length(at) != 1 || is.na(at)) {
    fail(
      sprintf("`assay` must name an assay of `%s`: %s.", arg, enumerate(quoted(names), "or")),
      if (arg != "x") "New rows need the fit's assay. Or pass their matrix, with samples in rows."
    )
  }
  if (nzchar(names[at])) names[at] else at
}

usual_assay <- function(names, are_counts, arg) {
  if (are_counts && all(grepl("^(r?log|vst)", names, ignore.case = TRUE))) {
    fail(
      sprintf("`%s` holds only logarithms, in %s, and no counts.", arg, enumerate(quoted(names))),
      "Leave out `family` to fit those, or add the counts as they were read."
    )
  }
  usual <- intersect(c("exprs", if (are_counts) "counts" else "logcounts"), names)
  if (length(names) == 1) 1 else if (length(usual) > 0) usual[1]
}

assay_of <- function(x, assay) container_of(x)$get(x, assay)

with_assay <- function(x, assay, value) container_of(x)$set(x, assay, value)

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
annotation_source <- function(x) if (is_container(x)) container_of(x)$sheet(x) else x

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
