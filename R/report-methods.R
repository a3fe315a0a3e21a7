# The report's Methods paragraph. Each sentence is written only if it is true of the fit, and the
# references are those that the sentences cite.

methods_section <- function(study) {
  fit <- study$fit
  version <- utils::packageVersion("hetpca")
  text <- paste(collapse = " ", c(
    sprintf(
      "We analysed the data with the R package hetpca, version %s (hetpca authors).", version
    ),
    sub("data are", "data were", describe_table(fit), fixed = TRUE), model_method(fit),
    if (has_tables(fit)) tables_method(fit) else c(values_method(fit), cells_method(fit)),
    rows_method(study), rank_method(fit), turning_method(fit), judging_method(study)
  ))
  references <- read.dcf(report_asset("references.dcf"))
  cited <- references[vapply(references[, "Key"], grepl, NA, text, fixed = TRUE), "Text"]
  Encoding(cited) <- "UTF-8"
  own <- sprintf(
    "hetpca authors. hetpca: %s. R package version %s.", utils::packageDescription("hetpca")$Title,
    version
  )
  list(
    html_paragraph(text), htmltools::tags$div(class = "references", html_list(sort(c(cited, own))))
  )
}

model_method <- function(fit) {
  if (has_tables(fit)) {
    paste(
      "The tables were fitted together by group factor analysis (Klami et al., 2015), in which",
      "each variable has its own noise and a component may be absent from a table."
    )
  } else if (are_genotypes(fit$spec)) {
    c(
      paste(
        "Components were the eigenvectors of the relationship matrix of genotypes that were",
        "standardised by their allele frequencies (Patterson et al., 2006)."
      ),
      if (fit$spec$linkage) linkage_method(fit$details$genome)
    )
  } else if (is_ordinary_pca(fit)) {
    "We used ordinary principal component analysis."
  } else {
    c(
      paste(
        "We fitted probabilistic principal components (Tipping and Bishop, 1999) to the observed",
        "values, by variational Bayes with a normal prior on the loadings (Ilin and Raiko, 2010)."
      ),
      noise_method(fit$spec$noise)
    )
  }
}

is_ordinary_pca <- function(fit) {
  has_errors <- "se" %in% c(names(fit$model$by_column), fit$model$per_cell)
  identical(fit$noise, "equal") && missing_share(fit) == 0 &&
    !(has_latent_columns(fit$spec) || fit$spec$robust || has_errors)
}

linkage_method <- function(genome) {
  c(
    "Each variant was weighted down by its linkage with its neighbours.",
    if (is.null(genome[["pairs"]])) {
      "Relatives were not sought."
    } else if (length(genome$relatives) > 0) {
      sprintf("We left out %s, and projected them.", counted(length(genome$relatives), "relative"))
    } else {
      "No close relatives were found."
    }
  )
}

noise_method <- function(noise) {
  levels <- c(
    switch(noise$rows, group = "group of samples", row = "sample"),
    if (isTRUE(noise[["time"]])) "frequency", if (noise$columns) "variable"
  )
  if (length(levels) > 0) {
    sprintf("Each %s had its own noise level.", paste(levels, collapse = " and each "))
  }
}

family_methods <- function(fit) {
  depth <- switch(
    as.character(fit$model[["depth"]] %||% "none"), fitted = "a fitted", given = "a given",
    "the same"
  )
  c(
    lognormal = "on the scale of their logarithms",
    ordinal = "as latent normal values cut into ordered levels",
    nominal = "as indicators of their levels",
    count = sprintf("as negative binomial counts, with %s depth for each sample", depth)
  )
}

values_method <- function(fit) {
  if (are_genotypes(fit$spec)) {
    return(NULL)
  }
  ways <- family_methods(fit)
  counts <- c(table(factor(fit$family, names(ways))))
  subjects <- ifelse(
    counts == length(fit$family), "All variables were",
    paste(format_number(counts), "of the variables", ifelse(counts == 1, "was", "were"))
  )
  as_set <- function(value, yes, no, given) {
    if (isTRUE(value)) yes else if (isFALSE(value)) no else given
  }
  c(
    sprintf("%s modelled %s.", subjects, ways)[counts > 0],
    if (any(fit$family %in% c("gaussian", "lognormal"))) {
      sprintf(
        "%s were %s, and %s.",
        if (all(fit$family %in% c("gaussian", "lognormal"))) "The variables" else "Measurements",
        as_set(fit$spec$center, "centred", "not centred", "centred at given values"),
        as_set(fit$spec$scale, "scaled to unit variance", "not scaled", "divided by given scales")
      )
    }
  )
}

cells_method <- function(fit) {
  known <- c(names(fit$model$by_column), fit$model$per_cell)
  c(
    if ("se" %in% known) "Known standard errors were added to the noise.",
    if (fit$spec$robust) "Outlying values were weighted down.",
    if (has_logs(fit$model[["coding"]])) {
      "Any zeros among logged values were taken to lie below a detection limit."
    },
    if ("limit" %in% known) {
      "Missing values with a detection limit were taken to lie below it."
    } else if (fit$spec$gaps == "low") {
      "Low values were taken to be missing more often, by a fitted detection curve."
    } else if (missing_share(fit) > 0) {
      "Values were taken to be missing at random."
    }
  )
}

tables_method <- function(fit) {
  ways <- c(
    gaussian = "measurements", lognormal = "logarithms", ordinal = "the numbers of ordered levels",
    nominal = "indicators of levels",
    count = "normal scores under negative binomial margins, given each sample's depth"
  )
  unlist(Map(function(own, name) {
    way <- if (are_genotypes(own$spec)) {
      "variants, thinned by their linkage"
    } else {
      enumerate(ways[unique(own$family)])
    }
    c(
      sprintf("Table %s entered as %s.", name, way),
      if (own$spec$robust) "Its outlying values were taken as missing.",
      if (own$spec$gaps == "low") {
        "Its missing values were taken to be low, and filled by a fit of that table."
      }
    )
  }, fit$tables$fits, as_text(names(fit$tables$fits))), use.names = FALSE)
}

rows_method <- function(study) {
  fit <- study$fit
  settings <- names(fit$details[["chosen"]]$settings)
  c(
    if (!is.null(fit$model$design)) {
      sprintf(
        "The model included effects of %s.",
        enumerate(as_text(names(fit$model$design$levels)), most = Inf)
      )
    },
    if (!is.null(fit$weights) && !are_genotypes(fit$spec)) {
      sprintf(
        "Samples were weighted, and counted for %s independent ones.",
        format_number(round(fit$details$effective_rows))
      )
    },
    if (!is.null(fit$subjects)) {
      sprintf(
        "They came from %s, whose rows were kept together in all resampling.",
        counted(nlevels(fit$subjects), "cluster")
      )
    },
    if (!is.null(study$series)) {
      "The samples were treated as a time series, and resampled in blocks of time."
    },
    if (!is.null(supplementary_columns(fit))) {
      sprintf("We did not fit %s.", enumerate(as_text(supplementary_columns(fit)), "or"))
    },
    if (length(settings) > 0 || has_tables(fit)) {
      "The package chose settings that we had left open from the data."
    }
  )
}

rank_method <- function(fit) {
  if (!was_rank_chosen(fit)) {
    return(sprintf("We set the number of components to %d.", fit$rank))
  }
  flipped <- if (are_genotypes(fit$spec)) {
    "genotypes in each stretch of the genome"
  } else if (isTRUE(fit$details[["series"]]$is_series)) {
    "residuals at each frequency"
  } else {
    "residuals"
  }
  ending <- if (has_tables(fit)) {
    ", and the prior then dropped those without support"
  } else if (isTRUE(fit$details$chosen$capped)) {
    ", until the search met its cap"
  } else {
    ""
  }
  sprintf(
    paste(
      "The number of components (%d) was chosen by comparing each in turn, at the 5%% level, with",
      "copies of the data in which the %s had their signs flipped at random%s."
    ),
    fit$rank, flipped, ending
  )
}

turning_method <- function(fit) {
  c(
    switch(rotation_method(fit),
      varimax = "The components were rotated by varimax (Kaiser, 1958).",
      promax = "The components were rotated by promax (Hendrickson and White, 1964).",
      oblimin = "The components were rotated by direct oblimin (Jennrich and Sampson, 1966)."
    ),
    if (is_reordered(fit)) "They were put in the order of another fit's."
  )
}

judging_method <- function(study) {
  c(
    if (!is.null(study$judged)) {
      c(
        sprintf(
          paste(
            "Each component's recovery, its squared cosine with the component that unlimited data",
            "would give, was estimated by refitting halves and quarters of the samples in %s."
          ),
          counted(result_context(study$judged)$replicates, "random split")
        ),
        sprintf(
          paste(
            "We called a component reliable if it stood above the noise, did not mix with a",
            "neighbour, and had a recovery of at least %s with a 90%% interval above %s."
          ),
          format_number(good_recovery), format_number(least_lower)
        ),
        if (are_genotypes(study$fit$spec)) {
          "The scores' recovery was estimated by leaving out parts of the genome."
        } else {
          "The scores' recovery was estimated from the model's noise."
        }
      )
    },
    if (!all(is.na(study$related$p_value))) {
      paste(
        "Scores were regressed on each variable of the sample sheet in turn, with control of the",
        "false discovery rate (Benjamini and Hochberg, 1995)."
      )
    },
    if (has_outlook(study)) {
      paste(
        "What more samples would give follows the asymptotic theory of PCA with unequal noise",
        "(Hong et al., 2016) and missing values (Ipsen and Hansen, 2019)."
      )
    }
  )
}
