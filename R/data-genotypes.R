#' Genotypes from a PLINK file
#'
#' `hetpca_genotypes()` opens a PLINK 1 `.bed` file, beside its `.bim` and `.fam`, and
#' `hetpca(x)` then gives the components of ancestry. People are in rows, and each value counts the
#' `.bim`'s first allele. `x[rows, columns]` picks some and reads nothing, and `as.matrix()` reads
#' them. `vignette("genotypes")` goes from a file to ancestry, a scan and a plan.
#'
#' `family = "genotype"` is also the default for a `SnpMatrix` and a `genlight`. The call without a
#' rank chooses it for a table of 0, 1 and 2 that has 500 columns or more, and fewer rows. The
#' variants must be in the genome's order.
#'
#' @section The fit:
#' Each variant is divided by \eqn{\sqrt{2pq}}, and one that does not vary is left out. With
#' `linkage = FALSE` that is all, and the scores are those of PLINK 2 and smartpca. Otherwise:
#'
#' * Each variant is also divided by the root of 1 plus its \eqn{r^2} with 240 neighbours on each
#'   side, so that a block of linked variants counts as one. There is no need to prune.
#' * Of relatives, at a kinship over 0.088, some get a weight of 0 and are then projected.
#'   `hetpca_outliers(fit)$pairs` lists them. They are not sought among over 30,000 people, nor in
#'   samples of which one allele was read.
#' * Each person has their own noise level, so samples of low coverage make no component.
#' * A variant that far fewer people have than the others, as when two arrays are merged, gets next
#'   to no weight.
#'
#' @section What judges it:
#' Whole chromosomes, or 8 stretches if there are few or none, are the independent units of the
#' rank test and of `score_recovery` in [hetpca_reliability()]. Ancestry is in the scores, so read
#' that column: `recovery` is about single variants' loadings, which take thousands of people.
#' [hetpca_check()] names a component that lies in one region. [hetpca_loadings()] tests each
#' variant against drift.
#'
#' [predict()][predict.hetpca] matches another file's variants by name, or by position where names
#' repeat or are missing, and by allele. Use `adjust = TRUE` to place ancient samples. Fills are
#' expected counts from ancestry alone, as a matrix of the fit's variants: they do not use
#' haplotypes.
#'
#' A call holds the genotypes at two bits each. Under a [future::plan()], the workers that make
#' refits each read the file, which must be at the same path for all.
#'
#' @param path The `.bed` file, with or without its extension.
#' @param left_out The chromosomes that a fit leaves out. In a file with no chromosome above 26, the
#'   numbers 23 to 26 stand for X, Y, XY and MT, as they do in PLINK.
#' @return An object with `dim()` and `dimnames()`. `x$people` has each row's `family` and `name`,
#'   and `x$variants` each column's `chromosome`, `name`, `position`, and `first` and `second`
#'   allele.
#' @references Patterson, N., Price, A. L. and Reich, D. (2006). Population structure and
#'   eigenanalysis. *PLoS Genetics*, 2, e190.
#'
#'   Manichaikul, A. and others (2010). Robust relationship inference in genome-wide association
#'   studies. *Bioinformatics*, 26, 2867-2873.
#' @examples
#' set.seed(1)
#' population <- rep(1:2, 30)
#' frequency <- plogis(rep(rnorm(2000), each = 60) + outer(population, rnorm(2000, sd = 0.3)))
#' fit <- hetpca(matrix(rbinom(120000, 2, frequency), 60))
#' autoplot(fit, colour = factor(population))
#' @export
hetpca_genotypes <- function(path, left_out = c("X", "Y", "XY", "PAR1", "PAR2", "Z", "W", "MT")) {
  files <- plink_files(path)
  people <- read_plink_text(files[["fam"]], c("family", "name", NA, NA, NA, NA))
  variants <- read_plink_text(
    files[["bim"]], c("chromosome", "name", NA, "position", "first", "second")
  )
  if (anyNA(suppressWarnings(variants$position <- as.double(variants$position)))) {
    fail(sprintf(
      "Line %d of %s has no number for its position.", which(is.na(variants$position))[1],
      quoted(files[["bim"]])
    ))
  }
  variants$chromosome <- chromosome_names(variants$chromosome)
  # PLINK marks a variant to skip by a negative position.
  variants$is_fitted <- variants$position >= 0 &
    !variants$chromosome %in% chromosome_names(as.character(left_out))
  check_bed(new_genotypes(people, variants, path = files[["bed"]]))
}

# `bed` has the places of the people and variants in the file at `path`, or in `bytes` like it.
new_genotypes <- function(people, variants, path = "", bytes = raw()) {
  bed <- list(
    path = path, bytes = bytes, all_people = nrow(people), all_variants = nrow(variants),
    people = seq_len(nrow(people)) - 1L, variants = seq_len(nrow(variants)) - 1L,
    is_swapped = logical(nrow(variants))
  )
  structure(list(people = people, variants = variants, bed = bed), class = "hetpca_genotypes")
}

plink_imports <- c(
  vcf = "--vcf %s.vcf", vcf.gz = "--vcf %s.vcf.gz", bcf = "--bcf %s.bcf", pgen = "--pfile %s",
  ped = "--pedmap %s", tped = "--tfile %s",
  bgen = "--bgen %1$s.bgen ref-first --sample %1$s.sample",
  gen = "--data %s ref-first"
)

plink_files <- function(path) {
  check_supplied(path, "path")
  if (!rlang::is_string(path)) {
    fail(sprintf("`path` must be one file's name, not %s.", describe(path)))
  }
  format <- Find(function(end) endsWith(path, paste0(".", end)), names(plink_imports))
  if (!is.null(format) && !file.exists(paste0(path, ".bed"))) {
    stem <- substr(path, 1, nchar(path) - nchar(format) - 1)
    fail(
      sprintf("%s is not a PLINK 1 .bed file.", quoted(path)),
      sprintf(
        "Convert it: `plink2 %s --max-alleles 2 --make-bed --out %s`.",
        sprintf(plink_imports[[format]], stem), stem
      )
    )
  }
  ends <- c("bed", "bim", "fam")
  files <- paste0(sub("[.](bed|bim|fam)$", "", path), ".", ends)
  absent <- files[!utils::file_test("-f", files)]
  if (length(absent) > 0) {
    fail(
      sprintf("There is no file %s.", enumerate(quoted(absent), "or")),
      "A .bed file needs its .bim and .fam beside it, under the same name."
    )
  }
  rlang::set_names(enc2native(normalizePath(files)), ends)
}

# The fields that have `names`, as text.
read_plink_text <- function(file, names) {
  what <- rlang::set_names(lapply(names, function(name) if (!is.na(name)) ""), names)
  fields <- tryCatch(
    scan(
      file, what, quote = "", na.strings = character(), flush = TRUE, multi.line = FALSE,
      quiet = TRUE
    ),
    condition = function(fault) {
      fail(sprintf("%s needs six fields in each line.", quoted(file)), conditionMessage(fault))
    }
  )
  if (length(fields[[1]]) == 0) fail(sprintf("%s is empty.", quoted(file)))
  list2DF(fields[!is.na(names)])
}

chromosome_names <- function(codes) {
  distinct <- unique(codes)
  names <- sub("^chr", "", as_text(distinct), ignore.case = TRUE)
  aliases <- c(x = "X", y = "Y", xy = "XY", m = "MT", mt = "MT")
  if (!any(grepl("^[0-9]+$", names) & !names %in% 0:26)) {
    aliases <- c(aliases, "23" = "X", "24" = "Y", "25" = "XY", "26" = "MT")
  }
  alias <- unname(aliases[tolower(names)])
  ifelse(is.na(alias), names, alias)[match(codes, distinct)]
}

check_bed <- function(x) {
  bed <- x$bed
  if (!nzchar(bed$path)) {
    return(x)
  }
  name <- quoted(bed$path)
  if (file.access(bed$path, 4) != 0) {
    fail(
      sprintf("%s has moved, or cannot be read.", name), "Open it again, with `hetpca_genotypes()`."
    )
  }
  header <- as.integer(readBin(bed$path, "raw", 3))
  if (identical(header, c(108L, 27L, 0L))) {
    fail(
      sprintf("%s is in the old sample-major order.", name),
      "Write it anew: `plink2 --bfile old --make-bed --out new`."
    )
  }
  if (!identical(header, c(108L, 27L, 1L))) {
    fail(sprintf("%s does not start as a PLINK .bed does.", name))
  }
  held <- (file.size(bed$path) - 3) / ceiling(bed$all_people / 4)
  if (held != bed$all_variants) {
    fail(
      sprintf(
        "%s has room for %s variants of the .fam's %s people, but the .bim lists %s.", name,
        format_number(round(held, 2), 12), format_number(bed$all_people),
        format_number(bed$all_variants)
      ),
      if (held < bed$all_variants) "It may have been cut short.",
      "The three files must have been written together."
    )
  }
  x
}

#' @export
dim.hetpca_genotypes <- function(x) c(nrow(x$people), nrow(x$variants))

#' @export
dimnames.hetpca_genotypes <- function(x) list(x$people[["name"]], x$variants[["name"]])

#' @export
`[.hetpca_genotypes` <- function(x, i, j, drop = FALSE) {
  pick <- function(index, side) {
    at <- if (is.character(index)) {
      match(index, dimnames(x)[[side]])
    } else {
      seq_len(dim(x)[side])[index]
    }
    if (anyNA(at)) {
      fail(sprintf("Pick only %s that the genotypes have.", c("people", "variants")[side]))
    }
    at
  }
  if (nargs() - (!missing(drop)) != 3) {
    fail("Pick people and variants as in `x[1:10, ]` or `x[, 1:10]`.")
  }
  if (!missing(i)) {
    x$bed$people <- x$bed$people[pick(i, 1)]
    x$people <- rows_of(x$people, pick(i, 1))
  }
  if (missing(j)) x else with_variants(x, pick(j, 2))
}

rows_of <- function(table, at) list2DF(lapply(table, `[`, at), length(at))

# A variant of NA is all gaps.
with_variants <- function(x, at) {
  x$bed[c("variants", "is_swapped")] <- lapply(x$bed[c("variants", "is_swapped")], `[`, at)
  x$variants <- rows_of(x$variants, at)
  x
}

#' @export
as.matrix.hetpca_genotypes <- function(x, ...) {
  check_dots(...)
  check_cells(nrow(x), ncol(x), "This table", "Take some of it: `as.matrix(x[rows, columns])`.")
  values <- run_core(cpp_decode_genotypes, check_bed(x)$bed, default_threads(), "Reading")
  `dimnames<-`(values, dimnames(x))
}

#' @export
print.hetpca_genotypes <- function(x, ...) {
  say(
    "Genotypes of ", counted(nrow(x), "sample"), " at ", counted(ncol(x), "variant"),
    if (nzchar(x$bed$path)) paste0(", in ", quoted(x$bed$path)), "."
  )
  invisible(x)
}
