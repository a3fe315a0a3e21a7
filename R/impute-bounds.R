# The ranges that filled values are held to.

# A matrix of a lower and an upper row, and the fit's columns. Ranges with no names follow the
# order of the user's own columns, in which `source` has the fit's.
as_bounds <- function(bounds, fit, source, is_new) {
  names <- rownames(fit$rotation)
  ranges <- matrix(c(-Inf, Inf), 2, nrow(fit$rotation))
  if (is.null(bounds)) {
    return(ranges)
  }
  if (isTRUE(fit$model[["coding"]]$are_shares)) {
    fail("`bounds` cannot be used for shares that were turned into counts.", "No fill is negative.")
  }
  if (is.character(bounds)) {
    check_choice(bounds, "bounds", "observed")
    return(rbind(fit$details$columns$low, fit$details$columns$high))
  }
  given <- range_columns(bounds, names)
  at <- if (min(length(colnames(given)), length(names)) > 0) match(colnames(given), names)
  if (anyNA(at)) {
    unknown <- enumerate(backticked(colnames(given)[is.na(at)]))
    fail(sprintf("`bounds` names %s, which the fit lacks.", unknown))
  }
  if (is.null(at) && !ncol(given) %in% c(1, ncol(ranges))) {
    fail(sprintf("`bounds` has %d ranges, but the fit has %d columns.", ncol(given), ncol(ranges)))
  }
  if (all(is.null(at), is_new, !anyNA(source))) at <- order(source)
  ranges[, at %||% TRUE] <- given
  if (any(ranges[1, ] > ranges[2, ])) fail("`bounds` must give each lower end first.")
  logged <- log_columns(fit$model[["coding"]])
  ranges[, logged] <- log(pmax(ranges[, logged], 0))
  ranges
}

# One column per range. A square matrix has them in its columns, as sapply(x, range) gives.
range_columns <- function(bounds, names) {
  if (rlang::is_bare_list(bounds) && all(lengths(bounds) == 2)) bounds <- do.call(cbind, bounds)
  bounds <- as.matrix(check_numbers(bounds, "bounds", -Inf, finite = FALSE))
  has_named_rows <- ncol(bounds) == 2 && any(rownames(bounds) %in% names)
  if (nrow(bounds) != 2 || has_named_rows) bounds <- t(bounds)
  if (nrow(bounds) != 2) {
    fail("`bounds` must be a range such as `c(0, Inf)`, one range per column, or \"observed\".")
  }
  bounds
}

# A gap below a limit stays below it. The observed range has nothing to say of such a gap.
within_bounds <- function(values, ranges, rows, at, are_observed) {
  lower <- ranges[1, at[, 2]]
  upper <- ranges[2, at[, 2]]
  if (!is.null(rows$limit)) {
    limit <- rows$limit[cbind(pmin(at[, 1], nrow(rows$limit)), at[, 2])]
    clash <- which(lower > limit)
    if (length(clash) > 0 && !are_observed) {
      fail(sprintf(
        "`bounds` starts above the `limit` in %s, whose gaps lie below that.",
        name_lines("column", unique(at[clash, 2]), colnames(rows$x))
      ))
    }
    if (are_observed) lower[is.finite(limit)] <- -Inf
    upper <- pmin(upper, limit, na.rm = TRUE)
  }
  pmin(pmax(values, lower), upper)
}

tell_negative_fills <- function(values, column, fit, x) {
  negative <- rowSums(values < 0) > 0
  suspects <- intersect(column[negative], which(fit$details$columns$low >= 0))
  suspects <- sort(Filter(function(j) !any(x[, j] < 0, na.rm = TRUE), suspects))
  if (length(suspects) > 0) {
    tell(
      sprintf(
        "%s %s no negative value, but %s a negative fill.",
        name_lines("Column", suspects, colnames(x)), by_count(suspects, "has", "have"),
        paste(counted(sum(negative & column %in% suspects), "gap"), "got")
      ),
      "If that is impossible, set `bounds = c(0, Inf)`, or fit the logarithms."
    )
  }
}
