# People of two populations. Each block of ten variants is one haplotype, with one call in 30 wrong.
genomes <- function(n, blocks = 400, drift = 0.3) {
  side <- rep_len(c(-1, 1), n)
  frequency <- plogis(
    rep(rnorm(blocks, sd = 0.7), each = n) + outer(side, rnorm(blocks, sd = drift))
  )
  haplotype <- function() {
    alleles <- matrix(rbinom(n * blocks, 1, frequency), n)[, rep(seq_len(blocks), each = 10)]
    abs(alleles - (runif(length(alleles)) < 1 / 30))
  }
  x <- haplotype() + haplotype()
  dimnames(x) <- list(paste0("id", seq_len(n)), paste0("rs", seq_len(ncol(x))))
  list(x = x, side = side)
}

# Writes the three files as PLINK's description of the format has them, and gives their stem.
write_plink <- function(x, chromosome = ceiling(8 * seq_len(ncol(x)) / ncol(x)), first = "A",
                        second = "G", position = 1e4 * seq_len(ncol(x)), sep = "\t") {
  stem <- tempfile()
  calls <- matrix(0, 4 * ceiling(nrow(x) / 4), ncol(x))
  calls[seq_len(nrow(x)), ] <- ifelse(is.na(x), 1, c(3, 2, 0)[c(x) + 1])
  writeBin(as.raw(c(108, 27, 1, 4^(0:3) %*% matrix(calls, 4))), paste0(stem, ".bed"))
  variants <- paste(chromosome, colnames(x), 0, as.integer(position), first, second, sep = sep)
  writeLines(variants, paste0(stem, ".bim"))
  writeLines(paste("family", rownames(x), 0, 0, 0, -9, sep = sep), paste0(stem, ".fam"))
  stem
}

as_plink <- function(...) hetpca_genotypes(write_plink(...))

one_allele <- function(x, lost) hide(replace(x, TRUE, 2 * rbinom(length(x), 1, x / 2)), lost)

ancestry_in <- function(fit, side) cor(fit$x[seq_along(side), 1], side)^2
