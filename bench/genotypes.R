# Genotypes: time and memory beside PLINK 2, smartpca and bigsnpr, and accuracy under real linkage.
# BENCH_BIGSNPR is an Rscript that has bigsnpr, if this one does not. BENCH_GENOMES is a .bed of
# real people on several chromosomes, whose family is their population.

source("bench/shared/common.R")

# Each block of 20 variants has 8 haplotypes, whose frequencies drift apart in 6 populations. One
# call in 200 is wrong, and one person in 100 is a copy of another.
write_genomes <- function(n, d, missing = 0) {
  stem <- tempfile()
  population <- rep_len(1:6, n)
  copied <- replace(seq_len(n), seq_len(n / 100), n + 1 - seq_len(n / 100))
  bed <- file(paste0(stem, ".bed"), "wb")
  writeBin(as.raw(c(108, 27, 1)), bed)
  for (block in seq_len(d / 20)) {
    haplotypes <- matrix(stats::rbinom(160, 1, rep(stats::runif(20, 0.2, 0.8), each = 8)), 8)
    haplotypes[1:2, ] <- 0:1
    shares <- matrix(stats::rgamma(48, c(10, 20, 40, 80, 160, 320)), 6)
    draw <- function() {
      drawn <- lapply(1:6, function(p) sample.int(8, sum(population == p), TRUE, shares[p, ]))
      haplotypes[unsplit(drawn, population)[copied], ]
    }
    calls <- c(3L, 2L, 0L)[draw() + draw() + 1L]
    calls[sample.int(20 * n, n / 10, useHash = TRUE)] <- 2L
    calls[sample.int(20 * n, 20 * n * missing, useHash = TRUE)] <- 1L
    writeBin(as.raw(crossprod(4^(0:3), matrix(calls, 4))), bed)
  }
  close(bed)
  chromosome <- ceiling(22 * seq_len(d) / d)
  writeLines(sprintf("%d rs%2$d 0 %2$d000 A G", chromosome, seq_len(d)), paste0(stem, ".bim"))
  writeLines(sprintf("pop%d id%d 0 0 0 -9", population[copied], seq_len(n)), paste0(stem, ".fam"))
  stem
}

# Each peer gives its `seconds`, with reading, and its `scores`.
plink <- function(stem, ...) {
  arguments <- c("--bfile", stem, "--pca", 10, ..., "--threads 2 --out", stem)
  time <- seconds(function() system2("plink2", arguments, stdout = FALSE), 3)
  list(seconds = time, scores = utils::read.table(paste0(stem, ".eigenvec"))[-1:-2])
}

smartpca <- function(stem) {
  writeLines(sub("-9$", "1", readLines(paste0(stem, ".fam"))), paste0(stem, ".pedind"))
  files <- c(genotypename = "bed", snpname = "bim", indivname = "pedind", evecoutname = "evec")
  settings <- c("numoutevec: 10", "fastmode: YES", "numthreads: 2")
  writeLines(c(sprintf("%s: %s.%s", names(files), stem, files), settings), paste0(stem, ".par"))
  run <- function() {
    system2("/usr/lib/eigensoft/smartpca", c("-p", paste0(stem, ".par")), stdout = FALSE)
  }
  list(seconds = seconds(run, 1), scores = utils::read.table(paste0(stem, ".evec"))[2:11])
}

bigsnpr <- function(stem, method) {
  code <- sprintf(paste(
    "library(bigsnpr);",
    "options(bigstatsr.check.parallel.blas = FALSE, bigstatsr.ncores.max = 3);",
    "time <- system.time(fit <- %s(bed('%2$s.bed'), k = 10, ncores = 2));",
    "saveRDS(list(seconds = time[[3]], scores = fit$u), '%2$s.rds')"
  ), method, stem)
  rscript <- Sys.getenv("BENCH_BIGSNPR", "Rscript")
  system2(
    "env", c("-u R_LIBS -u R_HOME -u R_LIBS_SITE -u LD_LIBRARY_PATH", rscript, "-e", shQuote(code)),
    FALSE,
    FALSE
  )
  readRDS(paste0(stem, ".rds"))
}

plain_fit <- function(stem) hetpca(hetpca_genotypes(stem), 10, linkage = FALSE)

# `agreement` is the least correlation among the five components of ancestry.
race <- function(n, d, missing, peers) {
  stem <- write_genomes(n, d, missing)
  ours <- seconds(function() plain_fit(stem), 3)
  whole <- seconds(function() hetpca(hetpca_genotypes(stem)), 3)
  scores <- plain_fit(stem)$x
  found <- lapply(peers, function(peer) peer(stem))
  times <- c(vapply(found, `[[`, 1, "seconds"), autoSVD = bigsnpr(stem, "bed_autoSVD")$seconds)
  agreement <- vapply(found, \(peer) min(abs(diag(stats::cor(peer$scores, scores)))[1:5]), 1)
  data.frame(
    n, d, plain = ours, default = whole, rank = hetpca(hetpca_genotypes(stem))$rank,
    peer = names(times), seconds = times, speed = times / c(rep(ours, length(peers)), whole),
    agreement = c(agreement, NA)
  )
}
random_svd <- function(stem) bigsnpr(stem, "bed_randomSVD")
part("speed", 1, list(
  race(1000, 50000, 0, list(plink2 = plink, randomSVD = random_svd, smartpca = smartpca)),
  race(
    8000, 50000, 0.01, list("plink2 approx" = \(stem) plink(stem, "approx"), randomSVD = random_svd)
  )
))

growth <- function(n, d) {
  stem <- write_genomes(n, d, 0.01)
  work <- local(function() hetpca(hetpca_genotypes(stem)), list2env(list(stem = stem)))
  data.frame(
    n, d,
    plain = seconds(function() plain_fit(stem), 1), default = seconds(work, 1),
    file_mb = file.size(paste0(stem, ".bed")) / 2^20, peak_mb = peak_mb(work)
  )
}
part("growth", 2, list(growth(4000, 40000), growth(4000, 400000), growth(40000, 40000)))

# Real linkage, and no structure but the populations: each chromosome is dealt anew among a
# population's people.
dealt_study <- function(x, populations, each, chromosomes = unique(x$variants$chromosome)) {
  x <- x[, x$variants$chromosome %in% chromosomes]
  pick <- function(one) sample(which(x$people$family == one), each)
  people <- unlist(lapply(populations, pick))
  population <- rep(populations, each = each)
  parts <- lapply(chromosomes, function(one) {
    as.matrix(x[stats::ave(people, population, FUN = sample), x$variants$chromosome == one])
  })
  list(x = unname(do.call(cbind, parts)), population = population)
}

if (nzchar(Sys.getenv("BENCH_GENOMES"))) {
  genomes <- hetpca_genotypes(Sys.getenv("BENCH_GENOMES"))
  populations <- unique(genomes$people$family)
  part("one", 3, lapply(populations, function(population) {
    cbind(population, averaged(50, function() {
      c(rank_0 = hetpca(dealt_study(genomes, population, 75)$x)$rank == 0)
    }))
  }))
  part("two", 4, lapply(c(1, 2, 3, 6), function(chromosomes) {
    cbind(chromosomes, averaged(30, function() {
      some <- sort(sample(unique(genomes$variants$chromosome), chromosomes))
      study <- dealt_study(genomes, sample(populations, 2), 40, some)
      fit <- hetpca(study$x, 1, family = "genotype")
      said <- hetpca_reliability(fit, 2)$score_recovery
      true <- summary(stats::lm(fit$x ~ study$population))$r.squared
      c(true = true, said = said, error = abs(said - true))
    }))
  }))
}
