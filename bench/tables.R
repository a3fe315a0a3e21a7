# What hetpca(x) does with the tables that R packages ship, as they come.

source("bench/shared/common.R")
options(hetpca.threads = 1)

collections <- list(
  worked_on = c(
    "datasets", "MASS", "survival", "ade4", "vegan", "FactoMineR", "psych", "psychTools", "lavaan",
    "mice", "survey", "mlbench", "carData", "robustbase", "ggplot2", "palmerpenguins"
  ),
  further = c("boot", "cluster", "nlme", "AER", "lme4", "HSAUR3", "kernlab", "pscl", "rrcov", "vcd")
)

# Of 20 rows or more and 4 to 300 columns, cut to 1,000 rows. A square one may hold correlations.
is_sized <- function(x) {
  (is.data.frame(x) || is.matrix(x) && is.numeric(x)) && nrow(x) >= 20 && ncol(x) %in% 4:300 &&
    nrow(x) != ncol(x)
}

shipped_by <- function(package) {
  store <- new.env()
  files <- sub(".*[(](.*)[)]", "\\1", utils::data(package = package)$results[, "Item"])
  quietly(do.call(utils::data, list(list = unique(files), package = package, envir = store)))
  tables <- Filter(is_sized, as.list(store, sorted = TRUE))
  setNames(lapply(tables, head, 1000), paste0(package, "::", names(tables), recycle0 = TRUE))
}

# The fit or NULL, its message, whether every condition was the package's own, and the CPU time.
attempt <- function(x) {
  found <- list(is_own = TRUE)
  note <- function(condition) {
    if (inherits(condition, "hetpca_choices")) found$message <<- conditionMessage(condition)
    found$is_own <<- found$is_own && any(startsWith(class(condition), "hetpca_"))
  }
  time <- system.time(found$fit <- tryCatch(
    quietly(withCallingHandlers(hetpca(x), message = note, warning = note, error = note)),
    error = function(error) NULL
  ))
  c(found, seconds = sum(time[1:2]))
}

same_first <- function(a, b) isTRUE(all.equal(a$sdev[1], b$sdev[1], tolerance = 1e-3))

rank_of <- function(x) attempt(x)$fit$rank

each_shuffled <- function(x) {
  x[] <- lapply(x, function(v) if (is.matrix(v)) v[sample(nrow(v)), ] else sample(v))
  x
}

# Of a tenth of the numbers, in their columns' standard deviations, over that of the means.
filling_error <- function(x) {
  full <- as.matrix(Filter(function(v) is.numeric(v) && length(table(v)) > 2, x))
  if (ncol(full) < 4 || sum(!is.na(full)) < 500) {
    return(NA)
  }
  gappy <- hide(full, 0.1)
  fit <- attempt(gappy)$fit
  standardised <- function(y) {
    scale(y, colMeans(gappy, na.rm = TRUE), apply(full, 2, sd, na.rm = TRUE))[is.na(gappy)]
  }
  truth <- standardised(full)
  if (is.null(fit)) NA else rmse(standardised(hetpca_impute(fit)), truth) / rmse(0, truth)
}

properties <- function(x) {
  first <- attempt(x)
  fit <- first$fit
  found <- c(fitted = !is.null(fit), own_conditions = first$is_own, in_5_s = first$seconds < 5)
  if (is.null(fit)) {
    return(found)
  }
  call <- str2lang(sub("(?s).*This fit is\\s+`(.*)`.*", "\\1", first$message, perl = TRUE))
  found[["call_repeats_it"]] <- same_first(quietly(eval(call)), fit)
  x <- as.data.frame(if (is.matrix(x)) unclass(x) else x)
  c(
    found,
    converged = fit$converged,
    same_with_id = same_first(attempt(cbind(record_id = 5 * sample(nrow(x)), x))$fit, fit),
    same_rank_reordered = isTRUE(rank_of(x[sample(nrow(x)), ]) == fit$rank),
    none_if_unrelated = isTRUE(rank_of(each_shuffled(x)) == 0),
    fills_within_a_tenth_of_means = filling_error(x) < 1.1
  )
}

survey_tables <- function(packages) {
  tables <- do.call(c, lapply(packages, shipped_by))
  tables <- tables[round(seq(1, length(tables), length.out = sized(length(tables))))]
  found <- lapply(tables, properties)
  lapply(unique(unlist(lapply(found, names))), function(property) {
    holds <- na.omit(vapply(found, function(own) unname(own[property]), NA))
    data.frame(
      property,
      tables = length(holds), share = mean(holds), not = toString(names(which(!holds)), 90)
    )
  })
}

part("worked_on", 1, survey_tables(collections$worked_on))
part("further", 2, survey_tables(collections$further))
