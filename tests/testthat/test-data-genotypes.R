test_that("the example in PLINK's description of the format is read as it says", {
  stem <- tempfile()
  writeBin(as.raw(c(0x6c, 0x1b, 0x01, 0xdc, 0x0f, 0xe7, 0x0f, 0x6b, 0x01)), paste0(stem, ".bed"))
  writeLines(c("1 snp1 0 1 G A", "1 snp2 0 2 1 2", "1 snp3 0 3 A C"), paste0(stem, ".bim"))
  writeLines(paste(rep(1:2, each = 3), 1:3, "0 0 1 0"), paste0(stem, ".fam"))
  expected <- cbind(c(2, 0, NA, 0, 0, 0), c(0, NA, 1, 0, 0, 0), c(0, 1, 1, NA, NA, 2))
  expect_equal(unname(as.matrix(hetpca_genotypes(paste0(stem, ".bed")))), expected)
})

test_that("any number of people, with gaps and odd names, is read and picked from", {
  set.seed(1)
  for (n in c(1:5, 15:17, 131)) {
    x <- matrix(sample(c(0:2, NA), n * 37, TRUE), n)
    dimnames(x) <- list(rep_len(c("NA", "O'Neil", "#3", "007"), n), rep_len(c(".", "a", "\"b"), 37))
    read <- as_plink(x, sep = if (n %% 2 == 0) "  " else "\t")
    expect_identical(as.matrix(read), x)
    rows <- sample(n, 3, TRUE)
    expect_identical(as.matrix(read[rows, -2][, 36:1]), x[rows, -2][, 36:1])
  }
  expect_identical(as.matrix(read["007", "a"]), x["007", "a", drop = FALSE])
  expect_refused(read[, "rs1"], "only variants")
  expect_refused(read[1], "x\\[1:10, \\]")
  expect_output(print(read), "131 samples at 37 variants")
})

test_that("sex chromosomes and mitochondria are left out, under any of their codes", {
  set.seed(2)
  x <- genomes(30, 20)$x
  autosomes <- quietly(hetpca(as_plink(x[, 1:160], 1), 1))
  for (codes in list(23:26, c("chrX", "Y", "XY", "chrM"))) {
    read <- as_plink(x, c(rep("chr1", 160), rep(codes, each = 10)))
    expect_message(fit <- hetpca(read, 1), "40 variants on chromosome X, Y, XY and MT")
    expect_equal(fit$x, autosomes$x, tolerance = 1e-4)
  }
  expect_true(all(as_plink(x, rep(20:29, each = 20))$variants$is_fitted))
  expect_true(all(hetpca_genotypes(write_plink(x, "X"), left_out = NULL)$variants$is_fitted))
})

test_that("a file that is cut, old, changed or of another format is refused", {
  x <- withr::with_seed(3, genomes(20, 10)$x)
  stem <- write_plink(x)
  fit <- quietly(hetpca(hetpca_genotypes(stem), 1))
  bed <- paste0(stem, ".bed")
  bytes <- readBin(bed, "raw", 1e4)
  writeBin(replace(bytes, 9:10, bytes[10:9]), bed)
  expect_refused(hetpca_reliability(fit), "has changed")
  writeBin(bytes[1:400], bed)
  expect_refused(hetpca_genotypes(stem), "79.4 variants.*lists 100")
  expect_refused(hetpca_reliability(fit), "cut short")
  writeBin(replace(bytes, 3, as.raw(0)), bed)
  expect_refused(hetpca_genotypes(stem), "sample-major")
  writeBin(rev(bytes), bed)
  expect_refused(hetpca_genotypes(stem), "does not start")
  writeLines("1 rs1 0 5", paste0(stem, ".bim"))
  expect_refused(hetpca_genotypes(stem), "six fields")
  expect_refused(hetpca_genotypes("cohort.vcf.gz"), "plink2 --vcf cohort.vcf.gz")
  expect_refused(hetpca_genotypes(tempfile()), "There is no file")
  expect_refused(hetpca(replace(x, 22, 9), family = "genotype"), "`id2` of column `rs2` is 9")
  expect_refused(hetpca(as_plink(x, 1:2)), "genome's order")
  expect_refused(hetpca(as_plink(x), scale. = TRUE), "cannot be fitted with `scale.`")
})

test_that("every holder gives one fit", {
  skip_unless_installed("Matrix", "snpStats", "adegenet")
  x <- withr::with_seed(4, hide(genomes(40, 60)$x, 0.02))
  fit <- quietly(hetpca(x))
  expect_setequal(fit$family, "genotype")
  holders <- list(
    as_plink(x, 0), as.data.frame(x), Matrix::Matrix(x, sparse = TRUE),
    methods::new("SnpMatrix", `storage.mode<-`(replace(x + 1, is.na(x), 0), "raw")),
    methods::new("genlight", x, parallel = FALSE, ploidy = 2L)
  )
  for (holder in holders) expect_equal(quietly(hetpca(holder))$x, fit$x, tolerance = 1e-5)
  expect_setequal(quietly(hetpca(x, 1))$family, "gaussian")
})

test_that("new people are matched by name or place, and by allele", {
  set.seed(5)
  x <- genomes(40, 30)$x
  fit <- quietly(hetpca(as_plink(x, 1), 2))
  kind <- rep_len(1:4, 300)
  other <- x
  other[, kind %% 2 == 0] <- 2 - x[, kind %% 2 == 0]
  colnames(other)[1:50] <- "."
  first <- replace(c("A", "G", "T", "C")[kind], 300, "AT")
  new <- as_plink(other, "chr1", first, c("G", "A", "C", "T")[kind])[, 300:2]
  expect_message(scores <- predict(fit, new), "298 of the fit's 300")
  expect_equal(scores, predict(fit, replace(x, col(x) %in% c(1, 300), NA)), tolerance = 1e-6)
  expect_equal(quietly(hetpca_impute(fit, new))[, 2:299], x[, 2:299])
  expect_refused(predict(fit, as_plink(x, 1, "A", "C")), "none of the fit's variants")
  expect_refused(predict(fit, x - 1), "outside 0 to 2")
})
