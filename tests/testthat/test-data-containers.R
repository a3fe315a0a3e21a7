skip_unless_installed("Biobase", "HDF5Array", "Matrix", "SummarizedExperiment")

experiment <- function(..., batch = gl(2, 45)) {
  sheet <- data.frame(batch, age = sin(1:90), row.names = rownames(survey()))
  SummarizedExperiment::SummarizedExperiment(lapply(list(...), t), colData = sheet)
}

test_that("samples are a container's columns, and its sample table serves by name", {
  x <- survey()
  held <- experiment(raw = exp(x), logged = x)
  sheet <- as.data.frame(SummarizedExperiment::colData(held))
  set <- Biobase::ExpressionSet(t(x), Biobase::AnnotatedDataFrame(sheet))
  dense <- hetpca(x, 2, sheet$batch, covariates = sheet["age"])
  for (fit in list(
    hetpca(held, 2, "batch", covariates = "age", assay = "logged"),
    hetpca(set, 2, "batch", covariates = "age")
  )) {
    expect_same_fit(fit, dense)
    expect_equal(predict(fit, fit$data[, 5:1]), dense$x[5:1, ])
    expect_equal(augment(fit)$batch, sheet$batch)
    expect_equal(augment(fit, newdata = fit$data[, 5:1])$age, sheet$age[5:1])
    expect_length(unique(drawn(autoplot(fit, colour = "batch"), "GeomPoint")$colour), 2)
    expect_equal(hetpca_reliability(fit, 3)$recovery, hetpca_reliability(dense, 3)$recovery)
    expect_equal(t(assay_of(hetpca_impute(fit), fit$details$assay)), hetpca_impute(dense))
  }
  expect_equal(hetpca_rank(held, assay = 2, subjects = rep(1:45, 2))$rank, 2)
})

test_that("the assay is the only one, the log counts, or must be named", {
  x <- survey()
  expect_same_fit(hetpca(experiment(x), 2), hetpca(x, 2))
  expect_same_fit(hetpca(experiment(counts = exp(x), logcounts = x), 2), hetpca(x, 2))
  expect_refused(hetpca(experiment(a = x, b = x), 2), "\"a\" or \"b\"")
  expect_refused(hetpca(experiment(a = x), 2, assay = "b"), "must name an assay")
  expect_refused(hetpca(x, 2, assay = "a"), "only for")
  expect_refused(hetpca(experiment(x), 2, groups = "site"), "`site`")
})

test_that("an assay may be sparse, in a file, or hold the errors", {
  set.seed(1)
  x <- log_counts(90, 40)
  rownames(x) <- rownames(survey())
  held <- experiment(x)
  as_file <- function(x) HDF5Array::writeHDF5Array(x, with.dimnames = TRUE)
  for (hold in list(identity, as_sparse, as_file)) {
    SummarizedExperiment::assay(held) <- hold(t(x))
    expect_same_fit(quietly(unheld(hetpca(held, 2))), quietly(hetpca(x, 2)))
  }
  errors <- array(runif(length(x)), dim(x), dimnames(x))
  fit <- hetpca(experiment(logcounts = x, error = errors), 1, se = "error")
  expect_same_fit(fit, hetpca(x, 1, se = errors))
})

test_that("edgeR's and Seurat's objects are counts as they are, with their sample tables", {
  skip_unless_installed("edgeR", "SeuratObject")
  set.seed(21)
  x <- t(sequenced(40, 30)$x)
  dimnames(x) <- list(paste0("g", 1:30), paste0("s", 1:40))
  sheet <- data.frame(arm = rep(c("a", "b"), 20), row.names = colnames(x))
  expected <- fit_counts(t(x), 1, covariates = sheet)
  seurat <- quietly(SeuratObject::CreateSeuratObject(x, meta.data = sheet))
  for (held in list(edgeR::DGEList(x, samples = sheet), seurat)) {
    fit <- hetpca(held, 1, covariates = "arm")
    expect_equal(fit$x, expected$x, tolerance = 1e-4)
    expect_equal(augment(fit)$arm, sheet$arm)
    denoised <- assay_of(hetpca_denoise(fit), "counts")
    expect_equal(as.matrix(denoised), t(hetpca_denoise(expected)), tolerance = 1e-3)
  }
})

test_that("a container of logarithms holds no counts, and draws come with its sample table", {
  skip_if_not_installed("SummarizedExperiment")
  set.seed(22)
  x <- t(hide(sequenced(30, 12)$x, 0.1))
  rownames(x) <- paste0("g", 1:12)
  held <- function(...) {
    SummarizedExperiment::SummarizedExperiment(list(...), colData = data.frame(arm = rep(0:1, 15)))
  }
  expect_refused(fit_counts(held(logcounts = log1p(x)), 1), "only logarithms")
  tables <- hetpca_impute(fit_counts(held(counts = x, logcounts = log1p(x)), 1), draws = 2)
  drawn <- with(tables[2], cbind(g1, arm))[[1]]
  expect_equal(drawn, cbind(assay_of(tables[[2]], "counts")[1, ], 0:1), ignore_attr = TRUE)
})
