# Genotypes as a source. To R it is a file, and the core reads its `bed` itself, at two bits a cell.

is_packed <- function(source) inherits(source, "hetpca_packed")

# The survey has each person's calls and heterozygous calls, and each variant's calls, least and
# greatest value, and checksum.
packed_source <- function(file) {
  x <- with_variants(check_bed(file$handle), file$columns)
  x$bed$variants[!x$variants$is_fitted] <- NA
  file$bed <- x$bed
  if (all(file$dim > 0)) {
    file$survey <- run_core(cpp_tally_genotypes, x$bed, file$threads, "Reading")
  }
  `class<-`(file, c("hetpca_packed", class(file)))
}

as_packed <- function(source, threads) {
  if (is_packed(source)) {
    return(source)
  }
  x <- packed(dim(source), dimnames(source), function(columns) source_columns(source, columns))
  with_blank_rows(file_source(x, "x", threads), blank_rows(source))
}

# `read` gives some columns as a double matrix.
packed <- function(shape, names, read, map = NULL) {
  columns <- seq_len(shape[2])
  slabs <- split(columns, (columns - 1) %/% max(usual_block_cells %/% shape[1], 1))
  bytes <- lapply(slabs, function(some) {
    values <- read(some)
    found <- cpp_pack_genotypes(values)
    if (found$odd > 0) {
      at <- arrayInd(found$odd, dim(values))
      fail(
        sprintf(
          "Genotypes must be 0, 1, 2 or NA, but %s of %s is %s.",
          name_lines("row", at[1], names[[1]]),
          name_lines("column", some[at[2]], names[[2]]), format(values[at])
        ),
        "Make codes for a missing call `NA`, and round dosages."
      )
    }
    found$bytes
  })
  table <- function(columns, rows) list2DF(Filter(length, columns), rows)
  new_genotypes(
    table(list(name = names[[1]]), shape[1]),
    table(c(list(name = names[[2]]), map, list(is_fitted = rep(TRUE, shape[2]))), shape[2]),
    bytes = as.raw(unlist(bytes, use.names = FALSE))
  )
}

# snpStats codes a gap as 0 and the counts from 1. Any other table is left as it is.
from_genotype_class <- function(x) {
  check_supplied(x, "x")
  load_classes(x)
  if (isS4(x) && methods::is(x, "SnpMatrix")) {
    counts <- c(NA, 0, 1, 2, rep(NA, 252))
    packed(dim(x), dimnames(x), function(columns) {
      matrix(counts[as.integer(x@.Data[, columns]) + 1], nrow(x))
    })
  } else if (isS4(x) && methods::is(x, "genlight")) {
    values <- adegenet::tab(x, NA.method = "asis", freq = TRUE) * 2
    map <- list(chromosome = as.character(x@chromosome), position = x@position)
    packed(dim(values), dimnames(values), function(columns) values[, columns, drop = FALSE], map)
  } else {
    x
  }
}

# Another file's genotypes at the fit's variants, counting the fit's alleles.
at_fitted_variants <- function(x, fit) {
  wanted <- fit$details[["genome"]]$variants
  offered <- x$variants
  if (is.null(wanted[["first"]]) || is.null(offered[["first"]]) || identical(wanted, offered)) {
    return(x)
  }
  at <- match(
    wanted$name, offered$name, incomparables = c(repeated_names(wanted), repeated_names(offered))
  )
  at[is.na(at)] <- match(
    variant_places(wanted), variant_places(offered), incomparables = NA
  )[is.na(at)]
  x <- with_variants(x, at)
  is_swapped <- swapped_alleles(wanted, x$variants)
  matched <- sum(!is.na(is_swapped))
  others <- sum(!is.na(at)) - matched
  if (matched == 0) {
    fail("`newdata` has none of the fit's variants, by name or position and by allele.")
  }
  if (matched < nrow(wanted)) {
    tell(sprintf(
      "`newdata` has %s of the fit's %s. The others count as missing.",
      format_number(matched), counted(nrow(wanted), "variant")
    ), if (others > 0) sprintf("Among those, it has %s with other alleles.", format_number(others)))
  }
  x$bed$variants[is.na(is_swapped)] <- NA
  x$bed$is_swapped <- xor(x$bed$is_swapped, is_swapped) %in% TRUE
  replace(x, "variants", list(wanted))
}

repeated_names <- function(variants) c(".", variants$name[duplicated(variants$name)])

# Alleles tell apart the variants at one position.
variant_places <- function(variants) {
  places <- paste(variants$chromosome, variants$position)
  shared <- which(places %in% places[duplicated(places)])
  alleles <- lapply(variants[c("first", "second")], function(allele) toupper(allele[shared]))
  places[shared] <- paste(places[shared], do.call(pmin, alleles), do.call(pmax, alleles))
  replace(places, variants$position == 0 | places %in% places[duplicated(places)], NA)
}

# NA where they are other alleles. The other strand is tried last, so A/T and C/G are taken as they
# are written. An allele that a file never saw is 0 or a dot.
swapped_alleles <- function(wanted, offered) {
  is_same <- function(a, b) toupper(a) == b | a %in% c("0", ".") | b %in% c("0", ".")
  is_swapped <- rep(NA, nrow(wanted))
  for (strand in c("TGCA", "ACGT")) {
    own <- lapply(
      offered[c("first", "second")], function(allele) chartr("ACGT", strand, toupper(allele))
    )
    is_swapped[which(is_same(wanted$first, own$second) & is_same(wanted$second, own$first))] <- TRUE
    is_swapped[which(
      is_same(wanted$first, own$first) & is_same(wanted$second, own$second)
    )] <- FALSE
  }
  replace(is_swapped, is.na(offered$name), NA)
}
