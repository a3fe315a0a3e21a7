#' Set the components' signs and order
#'
#' A component's sign is arbitrary, and close neighbours can swap places between two studies. This
#' makes a figure read the way you want, or two fits comparable. The model does not change: fills,
#' fitted values and each component's verdict stay as they were.
#'
#' Against another fit, the closest pairs of components are matched first, by their loadings on the
#' columns that both fits have. Components that are left over come last. The components are then
#' numbered anew, but a scree plot and the text of [hetpca_check()] keep the order of their
#' variance.
#'
#' @param fit A result of [hetpca()] or [hetpca_rotate()].
#' @param to Another fit, or a result of [prcomp()], whose order and signs the components then
#'   follow. Columns are matched by name, or by position if neither fit has names. Or one column for
#'   each component, by name or number, whose loading is made positive. `NA` leaves a sign alone.
#' @return The fit, with its `rotation`, `loadings`, `x`, `sdev` and `theta` in the new order and
#'   signs. [predict()][predict.hetpca] and [update()][update.hetpca] keep them.
#' @examples
#' fit <- hetpca_align(hetpca(mtcars, rank. = 2, scale. = TRUE), c("mpg", "am"))
#' fit$rotation[c("mpg", "am"), ]
#' hetpca_align(hetpca(mtcars[1:20, ], rank. = 2, scale. = TRUE), fit)$rotation[c("mpg", "am"), ]
#' @export
hetpca_align <- function(fit, to) {
  fit <- check_fit(fit)
  check_has_components(fit)
  check_supplied(to, "to")
  move <- if (inherits(to, "prcomp")) alignment_to_fit(fit, to) else alignment_to_columns(fit, to)
  before <- fit_alignment(fit)
  whole <- list(order = before$order[move$order], sign = before$sign[move$order] * move$sign)
  fit <- reordered(fit, move)
  fit$details$alignment <- whole
  fit
}

# Component j is the fitted component `order[j]`, times `sign[j]`.
fit_alignment <- function(fit) {
  fit$details[["alignment"]] %||% list(order = seq_len(fit$rank), sign = rep(1, fit$rank))
}

is_reordered <- function(fit) is.unsorted(fit_alignment(fit)$order)

unaligned <- function(fit) {
  alignment <- fit$details[["alignment"]]
  if (is.null(alignment)) {
    return(fit)
  }
  fit$details$alignment <- NULL
  back <- order(alignment$order)
  reordered(fit, list(order = back, sign = alignment$sign[back]))
}

reordered <- function(fit, move) {
  moved <- function(values) {
    values[] <- values[, move$order] * rep(move$sign, each = nrow(values))
    values
  }
  held <- Filter(function(field) !is.null(fit[[field]]), c("rotation", "loadings", "x"))
  fit[held] <- lapply(fit[held], moved)
  fit$sdev[seq_len(fit$rank)] <- fit$sdev[move$order]
  fit$theta <- fit$theta[move$order]
  if (!is.null(fit[["rotated"]])) {
    fit$rotated$matrix <- moved(fit$rotated$matrix)
    fit$rotated$correlation <- moved(t(moved(fit$rotated$correlation)))
  }
  fit$details$findings <- lapply(fit_findings(fit), function(finding) {
    replace(finding, "components", list(match(finding$components, move$order)))
  })
  fit
}

alignment_to_columns <- function(fit, to) {
  if (!is.atomic(to) || length(to) != fit$rank) {
    fail(sprintf(
      "`to` must be another fit, or name one column for each of the %s.",
      counted(fit$rank, "component")
    ))
  }
  names <- if (is.numeric(to)) seq_len(nrow(fit$rotation)) else rownames(fit$rotation)
  unclear <- to[!is.na(to) & (!to %in% names | to %in% names[duplicated(names)])]
  if (length(unclear) > 0) {
    fail(
      sprintf("The loadings have no one column %s.", backticked(unclear[1])),
      "`rownames(fit$rotation)` has their names. A factor has one for each level."
    )
  }
  sign <- sign(judged_axes(fit)[cbind(match(to, names), seq_len(fit$rank))])
  unsigned <- which(sign == 0)[1]
  if (!is.na(unsigned)) {
    fail(sprintf("Column %s has no loading on component %d.", backticked(to[unsigned]), unsigned))
  }
  list(order = seq_len(fit$rank), sign = replace(sign, is.na(to), 1))
}

# Below this squared cosine, most of a component is something other than its partner.
least_likeness <- 0.5

alignment_to_fit <- function(fit, to) {
  if (inherits(to, "hetpca")) check_has_components(check_fit(to, "to"))
  cosines <- cosines_between(fit, to)
  partner <- rep(NA_integer_, fit$rank)
  closeness <- abs(cosines)
  for (step in seq_len(min(dim(cosines)))) {
    pair <- arrayInd(which.max(closeness), dim(closeness))
    partner[pair[1]] <- pair[2]
    closeness[pair[1], ] <- closeness[, pair[2]] <- -1
  }
  order <- order(partner)
  cosine <- cosines[cbind(order, partner[order])]
  unlike <- which(cosine^2 < least_likeness)
  shifted <- which(partner[order] != seq_len(fit$rank))
  told <- c(
    sprintf(
      "Component %d is not much like its partner: their squared cosine is %s.", unlike,
      format_recovery(cosine[unlike]^2)
    ),
    sprintf("Component %d goes with component %d of `to`.", shifted, partner[order][shifted])
  )
  if (length(told) > 0) tell(told[1], told[-1])
  list(order = order, sign = ifelse(is.na(cosine) | cosine >= 0, 1, -1))
}

# On the columns that both have. A variant's loading changes sign with the allele that is counted.
cosines_between <- function(fit, to) {
  own <- rownames(fit$rotation)
  other <- rownames(to$rotation)
  at <- if (identical(own, other) && nrow(fit$rotation) == nrow(to$rotation)) {
    seq_len(nrow(fit$rotation))
  } else {
    match(own, other, incomparables = c(own[duplicated(own)], other[duplicated(other)]))
  }
  shared <- which(!is.na(at))
  if (length(shared) < 2) {
    fail("`fit` and `to` have fewer than two column names in common, so they cannot be matched.")
  }
  alleles <- list(fit$details[["genome"]]$variants, to[["details"]][["genome"]]$variants)
  sign <- if (!is.null(alleles[[1]][["first"]]) && !is.null(alleles[[2]][["first"]])) {
    1 - 2 * swapped_alleles(alleles[[1]][shared, ], alleles[[2]][at[shared], ])
  }
  unit <- function(axes) {
    axes[is.na(axes)] <- 0
    t(t(axes) / pmax(sqrt(colSums(axes^2)), 1e-300))
  }
  crossprod(
    unit(fit$rotation[shared, , drop = FALSE] * (sign %||% 1)),
    unit(to$rotation[at[shared], , drop = FALSE])
  )
}

# The reliability of the unaligned fit, as that of the fit.
aligned_reliability <- function(judged, fit) {
  order <- fit_alignment(fit)$order
  if (!is_reordered(fit)) {
    return(judged)
  }
  table <- as.data.frame(judged)[order, ]
  table$component <- seq_along(order)
  is_mixed <- !is.na(table$span)
  table$span[is_mixed] <- vapply(strsplit(table$span[is_mixed], "-"), function(ends) {
    span <- sort(match(as.integer(ends[1]):as.integer(ends[2]), order))
    if (all(diff(span) == 1)) paste(range(span), collapse = "-") else toString(span)
  }, "")
  context <- result_context(judged)[-1:-2]
  numbered <- c("wild", "local", "turned", "moved")
  context[numbered] <- lapply(context[numbered], match, order)
  new_result(as.list(table), "hetpca_reliability", context)
}
