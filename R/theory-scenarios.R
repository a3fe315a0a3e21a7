# A set of scenarios is a list: `count`, one vector per size (`ratio`, `n`, `d`, ...), the matrices
# `theta`, `sigma`, `prop`, `missing`, `given` and `autocorrelation` with one row per scenario, and
# the name `weights`.

as_scenarios <- function(sizes, theta, sigma = 1, prop = NULL, missing = 0, weights = "uniform",
                         theta_arg = "theta", repeats = 1, autocorrelation = 0) {
  autocorrelation <- as_autocorrelation(autocorrelation)
  named_weights <- is.character(weights)
  if (named_weights) check_choice(weights, "weights", c("uniform", "inverse", "optimal"))
  theta <- as_rows(check_numbers(theta, theta_arg), theta_arg)
  groups <- list(
    sigma = check_numbers(sigma, "sigma"),
    prop = if (!is.null(prop)) check_numbers(prop, "prop", 0, 1),
    missing = check_numbers(missing, "missing", 0, 1),
    weights = if (!named_weights) check_numbers(weights, "weights")
  )
  groups <- align_by_name(Filter(Negate(is.null), groups))
  groups <- Map(as_rows, groups, names(groups))
  width <- count_groups(groups)
  heights <- c(
    lengths(sizes), rlang::set_names(nrow(theta), theta_arg), vapply(groups, nrow, 1L),
    autocorrelation = nrow(autocorrelation)
  )
  count <- common_size(heights, "scenario")
  check_result_size(
    as.double(count) * ncol(theta) * repeats, 3 * width,
    if (repeats > 1) "These scenarios and `trials`" else "These scenarios"
  )
  scenarios <- c(
    list(count = count),
    lapply(sizes, function(size) rep_len(as.vector(size), count)),
    list(
      theta = recycle(theta, count, ncol(theta)),
      sigma = recycle(groups$sigma, count, width),
      prop = recycle(groups$prop %||% matrix(1 / width), count, width),
      missing = recycle(groups$missing, count, width),
      given = recycle(groups$weights %||% matrix(1), count, width),
      autocorrelation = recycle(autocorrelation, count, 2),
      weights = if (named_weights) weights else "given"
    )
  )
  check_shares(scenarios)
  scenarios
}

# One row per scenario, with the signal's and the noise's.
as_autocorrelation <- function(autocorrelation) {
  check_numbers(autocorrelation, "autocorrelation", -1, 1, open = TRUE)
  parts <- c("signal", "noise")
  labels <- if (is.matrix(autocorrelation)) colnames(autocorrelation) else names(autocorrelation)
  if (!any(labels %in% parts) && NCOL(autocorrelation) == 1) {
    return(matrix(as.double(autocorrelation), length(autocorrelation), 2))
  }
  if (length(labels) != 2 || !setequal(labels, parts)) {
    fail(
      "`autocorrelation` must be one number per scenario, or name both `signal` and `noise`.",
      "Give `c(signal = 0.9, noise = 0.5)`, or a matrix with those two columns."
    )
  }
  unname(rbind(autocorrelation)[, parts, drop = FALSE]) + 0
}

is_in_time <- function(scenarios) rowSums(scenarios$autocorrelation != 0) > 0

# None for independent rows, and one where the signal's is the noise's.
autocorrelation_columns <- function(values) {
  if (any(values[, 1] != values[, 2])) {
    list(signal_autocorrelation = values[, 1], noise_autocorrelation = values[, 2])
  } else if (any(values != 0)) {
    list(autocorrelation = values[, 1])
  }
}

autocorrelation_in <- function(table) {
  part <- function(name) table[[name]] %||% table[["autocorrelation"]] %||% 0
  cbind(signal = part("signal_autocorrelation"), noise = part("noise_autocorrelation"))
}

# One group with sigma = 1, as the missing_pca_*() functions take it.
as_missing_scenarios <- function(sizes, snr, missing, repeats = 1) {
  rates <- matrix(check_numbers(missing, "missing", 0, 1))
  scenarios <- as_scenarios(sizes, snr, missing = rates, theta_arg = "snr", repeats = repeats)
  scenarios$snr <- scenarios$theta
  scenarios$theta <- sqrt(scenarios$snr)
  scenarios
}

# Some of the scenarios, by position or by flag.
pick_scenarios <- function(scenarios, which) {
  which <- seq_len(scenarios$count)[which]
  varying <- setdiff(names(scenarios), c("count", "weights"))
  scenarios[varying] <- lapply(scenarios[varying], function(values) {
    if (is.matrix(values)) values[which, , drop = FALSE] else values[which]
  })
  replace(scenarios, "count", length(which))
}

ratio_of <- function(scenarios) scenarios[["ratio"]] %||% (scenarios$n / scenarios$d)

as_rows <- function(x, arg) {
  if (length(dim(x)) > 2) fail(sprintf("`%s` must be a vector or a matrix, not an array.", arg))
  if (is.matrix(x)) unname(x) else matrix(x, nrow = 1)
}

recycle <- function(x, rows, columns) {
  x[rep_len(seq_len(nrow(x)), rows), rep_len(seq_len(ncol(x)), columns), drop = FALSE]
}

common_size <- function(sizes, noun, ...) {
  many <- sizes[sizes > 1]
  other <- which(many != many[1])[1]
  if (!is.na(other)) {
    fail(
      sprintf(
        "`%s` has %s, but `%s` has %d.",
        names(many)[1], counted(many[[1]], noun), names(many)[other], many[[other]]
      ),
      "Only length 1 is recycled.", ...
    )
  }
  max(sizes)
}

# Named vectors follow the order of the longest. One that shares no name with it goes by position.
align_by_name <- function(vectors) {
  all_names <- lapply(vectors, names)
  first <- which.max(lengths(all_names))
  labels <- all_names[[first]]
  Map(function(values, arg) {
    given <- names(values)
    if (identical(given, labels) || !any(given %in% setdiff(labels, ""))) {
      return(values)
    }
    if (!setequal(given, labels) || anyDuplicated(labels) || "" %in% labels) {
      fail(
        sprintf("The names of `%s` do not match those of `%s`.", arg, names(first)),
        sprintf("Give a value for each of %s, or no names.", enumerate(quoted(labels)))
      )
    }
    values[labels]
  }, vectors, names(vectors))
}

count_groups <- function(groups) {
  widths <- vapply(groups, ncol, 1L)
  sweep_hint <- "To sweep over scenarios, give one row for each, as in `%s = cbind(c(0.1, 0.5))`."
  widest <- names(which.max(widths))
  if (is.null(groups$prop) && widths[["sigma"]] == 1 && widths[[widest]] > 1) {
    fail(
      sprintf("`%s` has %d values, but `sigma` describes one group.", widest, widths[[widest]]),
      sprintf(sweep_hint, widest),
      "For several groups, give their shares in `prop`."
    )
  }
  common_size(widths, "group", sprintf(sweep_hint, widest))
}

check_shares <- function(scenarios) {
  where <- function(s) if (scenarios$count > 1) sprintf(" in scenario %d", s) else ""
  total <- rowSums(scenarios$prop)
  off <- which(abs(total - 1) > 1e-8)[1]
  if (!is.na(off)) {
    fail(sprintf(
      "`prop` must sum to 1, but sums to %s%s.", format_number(total[off], 10), where(off)
    ))
  }
  unweighted <- which(rowSums(scenarios$prop * scenarios$given) == 0)[1]
  if (!is.na(unweighted)) {
    fail(sprintf("`weights` must be positive for a group that has rows%s.", where(unweighted)))
  }
}

# The inputs as columns, one row per scenario and component.
scenario_columns <- function(scenarios, sizes) {
  components <- ncol(scenarios$theta)
  row <- rep(seq_len(scenarios$count), each = components)
  columns <- c(
    list(scenario = row, component = rep_len(seq_len(components), length(row))),
    lapply(scenarios[sizes], `[`, row)
  )
  if (!is.null(scenarios$snr)) {
    return(c(columns, list(snr = as.vector(t(scenarios$snr)), missing = scenarios$missing[row])))
  }
  by_group <- function(name) group_columns(scenarios[[name]][row, , drop = FALSE], name)
  c(
    columns, list(theta = as.vector(t(scenarios$theta))),
    by_group("sigma"), by_group("prop"), by_group("missing"),
    autocorrelation_columns(scenarios$autocorrelation[row, , drop = FALSE]),
    list(weights = rep(scenarios$weights, length(row)))
  )
}

group_columns <- function(values, name) {
  columns <- lapply(seq_len(ncol(values)), function(l) values[, l])
  rlang::set_names(columns, paste0(name, "_", seq_along(columns)))
}

group_matrix <- function(table, name) {
  unname(as.matrix(as.data.frame(table)[grep(paste0("^", name, "_[0-9]+$"), names(table))]))
}

# The reverse of scenario_columns(): each row of a result as a scenario of its own. The weights are
# those that were used, unless every row follows one named rule.
scenarios_in <- function(table) {
  ratio <- ratio_of(table)
  if (!is.null(table[["snr"]])) {
    return(as_missing_scenarios(list(ratio = ratio), cbind(table$snr), table$missing))
  }
  rule <- unique(table$weights)
  as_scenarios(
    list(ratio = ratio), cbind(table$theta), group_matrix(table, "sigma"),
    group_matrix(table, "prop"), group_matrix(table, "missing"),
    if (length(rule) == 1 && rule != "given") rule else group_matrix(table, "weight"),
    autocorrelation = autocorrelation_in(table)
  )
}
