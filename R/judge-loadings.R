#' Which columns drive each component?
#'
#' Gives every loading a standard error, an interval, and a q-value for "this loading is 0".
#'
#' A fit to half of the rows strays from the whole fit about as far as that strays from the truth.
#' So the spread of many halves gives the standard error. Noise also shrinks a whole axis, and the
#' interval allows for that, so it is not centred on the loading. The q-values are those of
#' Benjamini and Hochberg, within each component: of the columns with `q_value <= 0.1`, about one in
#' ten is expected to be there by chance.
#'
#' For counts of fitted depth, the q-value is for "this column changes as the typical one does".
#' For [genotypes][hetpca_genotypes] it is for "this variant differs as drift would make it", as in
#' a selection scan. Their errors are a regression's, with no refits, and the result also has
#' `p_value`, `chromosome` and `position`. Variants with a frequency under 0.05 are not tested. A
#' component that sets a few people apart gives too many hits.
#'
#' The intervals are those of the axis that unlimited data would give. They cover too seldom when
#' that axis is nearly tied with another, and `note` says where not to trust them:
#'
#' * `"mixed"`, `"weak"` and `"noise"`: the verdicts of [hetpca_reliability()]. Rotate mixed
#'   components with [hetpca_rotate()]. A noise component's q-values are 1.
#' * `"wild"`: a few wild cells decide the component.
#' * `"few values"`: the column has few values, and the prior has shrunk its loading.
#' * `"lost tail"`: the intervals are `NA`, since they would depend on how low the lost values are.
#'   The errors and q-values hold if those are a normal tail. See [hetpca_reliability()].
#'
#' @param fit A result of [hetpca()] or [hetpca_rotate()].
#' @param level The intervals' coverage.
#' @param replicates The number of halves that are fitted.
#' @inheritParams hetpca_reliability
#' @return A data frame with one row per component and column, which [autoplot()][plot_judgements]
#'   draws: `column` (its name), `component`, `loading`, `se`, `lower`, `upper`, `q_value` and
#'   `note`. The loadings are those of `fit$rotation`, whose columns have length 1. Printing shows
#'   each component's leading columns.
#' @examples
#' fit <- hetpca(mtcars, rank. = 2, scale. = TRUE)
#' hetpca_loadings(fit)
#' @export
hetpca_loadings <- function(fit, level = 0.9, replicates = 100, seed = 1,
                            threads = getOption("hetpca.threads", 2)) {
  fit <- check_fit(fit)
  check_has_components(fit)
  level <- check_number(level, "level", 0, 1, open = TRUE)
  replicates <- check_count(replicates, "replicates", lower = 2, max_repeats)
  seed <- check_seed(seed)
  if (are_genotypes(fit$spec)) {
    return(scanned_loadings(fit, level, seed, check_threads(threads)))
  }
  own <- as_judged(fit, check_threads(threads))
  halves <- refit_loadings(own$fit, own$problem, replicates, seed)
  axes <- unname(fit$rotation)
  # A half is shrunk against the fit as the fit is against the truth.
  cosine <- pmax(colSums(axes * halves$first, na.rm = TRUE), least_cosine)
  shrunk <- rep(cosine, each = nrow(axes))
  se <- sqrt(pmax(halves$second / shrunk^2 - 2 * axes * halves$first / shrunk + axes^2, 0))
  dof <- 1 / (1 / replicates + 1 / max(independent_units(own$fit) - 1, 1))
  reach <- stats::qt((1 + level) / 2, dof) * se
  judged <- hetpca_reliability(fit, if (replicates < usual_replicates) replicates, seed, threads)
  note <- component_notes(fit, judged)
  reach[, is.na(judged$lower)] <- NA
  change <- axes - unchanged_loadings(fit, se)
  chance <- replace(2 * stats::pt(-abs(change) / se, dof), which(axes == 0), 1)
  chance[, note == "noise"] <- 1 + 0 * axes[, note == "noise"]
  notes <- rep(note, each = nrow(axes))
  notes[notes == "" & has_few_values(fit)] <- "few values"
  new_result(
    list(
      column = rep(rownames(fit$rotation) %||% as.character(seq_len(nrow(axes))), fit$rank),
      component = as.vector(col(axes)), loading = as.vector(axes), se = as.vector(se),
      lower = as.vector(pmax(pmin((axes - reach) / shrunk, axes), -1)),
      upper = as.vector(pmin(pmax((axes + reach) / shrunk, axes), 1)),
      q_value = as.vector(apply(chance, 2, stats::p.adjust, "BH")), note = notes
    ),
    "hetpca_loadings", list(level = level)
  )
}

# An axis that the halves miss altogether would get an endless error.
least_cosine <- 0.1
# The sums are kept in this many shares, whatever the replicates, threads or workers.
loading_shares <- 8L

# The means over the halves.
refit_loadings <- function(fit, problem, replicates, seed) {
  shares <- min(replicates, loading_shares)
  job <- refit_job(fit, problem, seed, replicates = replicates, shares = shares)
  sums <- run_repeats(cpp_loadings, job, shares, problem$threads, "Resampling", replicates / shares)
  lapply(sums, function(sum) matrix(colSums(sum) / replicates, ncol = fit$rank, byrow = TRUE))
}

# The notes are the reliability's verdicts, so the two cannot disagree.
component_notes <- function(fit, judged) {
  verdict <- replace(judged$verdict, is.na(judged$lower), "lost tail")
  verdict[setdiff(wild_components(fit), which(verdict == "noise"))] <- "wild"
  replace(verdict, verdict == "reliable", "")
}

# The prior matters below this many values for each of a column's parameters.
values_per_parameter <- 4

has_few_values <- function(fit) {
  count <- fit$details$columns$count
  count < values_per_parameter * ncol(fit$model$mean) & count < nobs.hetpca(fit) / 2
}

leading_shown <- 6
discovery_rate <- 0.05

print_loadings <- function(x) {
  table <- as.data.frame(x)
  level <- format_percent(result_context(x)$level)
  say("Each component's leading columns, with ", level, " intervals:")
  for (rows in split(table, table$component)) {
    cat("\n")
    say(sprintf(
      "Component %d: %s of %s with q <= %s.", rows$component[1],
      format_number(sum(rows$q_value <= discovery_rate, na.rm = TRUE)),
      counted(nrow(rows), "column"), format_number(discovery_rate)
    ))
    for (warning in loading_warnings[intersect(names(loading_warnings), rows$note)]) say(warning)
    rows <- utils::head(rows[order(rows[["p_value"]] %||% -abs(rows$loading)), ], leading_shown)
    shown <- data.frame(
      column = as_text(rows$column), round(rows[c("loading", "lower", "upper")], 3),
      q_value = format.pval(rows$q_value, 2, eps = 1e-4)
    )
    if (any(rows$note == "few values")) shown$note <- rows$note
    print(shown, row.names = FALSE)
  }
}

loading_warnings <- c(
  mixed = "It mixes with a neighbour, so its intervals cannot be trusted. Try hetpca_rotate().",
  weak = "It is poorly recovered, so its intervals are rough.",
  "lost tail" = "It has no intervals: they would depend on how low the lost values are.",
  noise = "It cannot be told from noise, so its intervals mean nothing.",
  "one region" = "It lies in one region of the genome, so it shows linkage and not selection.",
  wild = "A few wild cells decide it, so its intervals cannot be trusted. See hetpca_check()."
)
