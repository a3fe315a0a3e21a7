#' Plot predictions and simulations
#'
#' The plot follows from which inputs vary; inputs that move together count as one. One gives a
#' curve, with the threshold marked. Two on a full grid give a heat map with the phase boundary, or
#' a few curves if one of them has at most six values. A single scenario is shown as a point on its
#' curve. Predictions at a finite `d` are drawn beside the limit, with a band that holds 90% of
#' studies. Simulations add their means and an interquartile ribbon. `plot()` draws the same plot.
#'
#' @param object A result of [hetpca_predict()], [hetpca_sim()] or their `missing_pca_*()` kin, or
#'   the `summary()` of a simulation. Results may be subset, or stacked with [rbind()].
#' @param type `"recovery"`, or `"roots"` for the functions A and B of `vignette("methods")`, with
#'   their poles and roots, for up to four rows.
#' @param along The name of the column on the x axis. It may be one that you added, or
#'   `"ratio"` for a simulation's `n / d`.
#' @param by The names of the columns that tell curves apart, or of a heat map's y axis.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' grid <- expand.grid(ratio = seq(0.2, 10, by = 0.2), sigma = seq(0.1, 2, by = 0.05))
#' autoplot(hetpca_predict(grid$ratio, theta = 1, sigma = cbind(grid$sigma)))
#'
#' autoplot(hetpca_predict(5, theta = 2, sigma = c(1, 2), prop = c(0.2, 0.8)), type = "roots")
#' @name plot_sweeps
#' @export
autoplot.hetpca_prediction <- function(object, type = "recovery", along = NULL, by = NULL, ...) {
  check_dots(...)
  if (check_choice(type, "type", c("recovery", "roots")) == "roots") {
    return(plot_roots(whole_table(object)))
  }
  plot_sweep(whole_table(object), along, by)
}

#' @rdname plot_sweeps
#' @export
autoplot.missing_pca_prediction <- autoplot.hetpca_prediction

#' @rdname plot_sweeps
#' @export
autoplot.hetpca_simulation <- function(object, along = NULL, by = NULL, ...) {
  check_dots(...)
  plot_sweep(as.data.frame(summary(object)), along, by)
}

#' @rdname plot_sweeps
#' @export
autoplot.hetpca_simulation_summary <- function(object, along = NULL, by = NULL, ...) {
  check_dots(...)
  plot_sweep(whole_table(object), along, by)
}

plot_sweep <- function(table, along, by) {
  if ("ratio" %in% c(along, by)) table$ratio <- ratio_of(table)
  axes <- choose_axes(table, setdiff(input_columns(table), "added_noise"), along, by)
  # An endless `d` has no place on an axis, and the limit is drawn in any case.
  if ("d" %in% c(axes$along, if (axes$heat) axes$by)) table <- table[is.finite(table$d), ]
  if (axes$heat) {
    return(plot_heat_map(table, axes$along, axes$by))
  }
  along <- axes$along %||% intersect(c("missing", "ratio", "n"), names(table))[1]
  table$.series <- name_series(table, axes$by)
  lone <- count_settings(table, c(along, axes$by)) == count_settings(table, axes$by)
  can_widen <- along %in% input_columns(table) && along != "d" && !startsWith(along, "prop")
  traces <- lapply(split(table, table$.series), function(rows) {
    trace_theory(if (lone && can_widen) widen(rows, along) else rows, along)
  })
  curves <- do.call(rbind, lapply(traces, `[[`, "curve"))
  crossings <- lapply(traces, `[[`, "thresholds")
  thresholds <- data.frame(
    .series = rep(in_order(levels(table$.series)), lengths(crossings)), at = unlist(crossings)
  )
  has_rivals <- !is.null(table[["snr"]])
  base_plot(table, aes(x = .data[[along]])) +
    (if (has_rivals) rival_layers else series_layers)(table, curves, thresholds, lone) +
    input_axis("x", table, along) +
    recovery_axis() +
    ggplot2::labs(caption = sweep_caption(table, thresholds, lone))
}

is_simulated <- function(table) !is.null(table[["q25"]])

sweep_caption <- function(table, thresholds, lone) {
  caption(
    if (is_simulated(table)) "Lines: the limit. Points: simulated mean and quartiles.",
    if (is_finite_size(table)) finite_caption(table, lone),
    if (nrow(thresholds) > 0) "Vertical line: the limit's threshold."
  )
}

finite_caption <- function(table, lone) {
  has_rivals <- !is.null(table[["snr"]])
  study <- if (lone) "Point and bar" else if (has_rivals) "Points and band" else "Line and band"
  size <- if (is_constant(table$d)) paste(" of", counted(table$d[1], "variable")) else ""
  sprintf(
    "%s: the mean study%s, and 90%% of studies. %s", study, size,
    if (has_rivals) "Lines: limits." else "Dashed: the limit."
  )
}

# The mean study, and the range of single ones.
finite_layers <- function(table, lone) {
  range <- aes(ymin = .data$lower, ymax = .data$upper)
  if (lone) {
    return(list(
      ggplot2::geom_linerange(range, table),
      ggplot2::geom_point(aes(y = .data$recovery), table, size = 2.5)
    ))
  }
  list(
    ggplot2::geom_ribbon(range, table, alpha = 0.15, linetype = 0),
    ggplot2::geom_line(aes(y = .data$recovery), table, linewidth = 0.8)
  )
}

# Thin and dashed beside a finite size.
limit_line <- function(mapping, curves, beside_finite) {
  ggplot2::geom_line(
    mapping, curves,
    linewidth = if (beside_finite) 0.5 else 0.8, linetype = if (beside_finite) "42" else "solid",
    show.legend = if (beside_finite) FALSE else NA
  )
}

measured_layers <- function(table, lone) {
  if (is_finite_size(table)) {
    return(finite_layers(table, lone))
  }
  if (!is_simulated(table)) {
    return(if (lone) ggplot2::geom_point(aes(y = .data$recovery), size = 2.5))
  }
  quartiles <- aes(ymin = .data$q25, ymax = .data$q75)
  list(
    if (lone) {
      ggplot2::geom_linerange(quartiles)
    } else {
      ggplot2::geom_ribbon(quartiles, alpha = 0.18, linetype = 0)
    },
    ggplot2::geom_point(aes(y = .data$mean), size = 1.7)
  )
}

threshold_layer <- function(thresholds, mapping = aes(xintercept = .data$at)) {
  if (nrow(thresholds) > 0) {
    ggplot2::geom_vline(mapping, thresholds, linetype = "dotted", show.legend = FALSE)
  }
}

series_layers <- function(table, curves, thresholds, lone) {
  list(
    limit_line(aes(y = .data$recovery, colour = .data$.series), curves, is_finite_size(table)),
    threshold_layer(thresholds, aes(xintercept = .data$at, colour = .data$.series)),
    aes(colour = .data$.series, fill = .data$.series),
    measured_layers(table, lone),
    colour_scale(table$.series, aesthetics = c("colour", "fill"))
  )
}

# The law for missing entries beside its rivals, with a panel for each series.
rival_layers <- function(table, curves, thresholds, lone) {
  rules <- c(
    recovery = "Law: weaker signal", recovery_fewer_rows = "Fewer rows",
    recovery_fewer_pairs = if (is.null(table[["added_noise"]])) "Fewer pairs",
    recovery_complete = if (!is_simulated(table)) "Complete data"
  )
  # With nothing missing the rules agree, and the last would hide the law.
  if (all(curves$missing == 0) && is.null(table[["added_noise"]])) rules <- rules[1]
  long <- do.call(rbind, lapply(names(rules), function(rule) {
    replace(curves, c("recovery", ".rule"), list(curves[[rule]], factor(rules[[rule]], rules)))
  }))
  mapping <- aes(y = .data$recovery, colour = .data$.rule, linetype = .data$.rule)
  is_curve <- is_finite_size(table) && !lone
  list(
    if (is_curve) simulated_points(table),
    ggplot2::geom_line(mapping, long, linewidth = 0.8),
    threshold_layer(thresholds),
    if (!is_curve) measured_layers(table, lone),
    ggplot2::scale_colour_manual(values = unname(safe_colours[c(1:3, 8)])),
    ggplot2::scale_linetype_manual(values = c("solid", "42", "4212", "11")),
    ggplot2::labs(colour = NULL, linetype = NULL),
    if (nlevels(table$.series) > 1) ggplot2::facet_wrap(ggplot2::vars(.data$.series))
  )
}

# Points lie under the law, which a line would hide.
simulated_points <- function(table) {
  list(
    finite_layers(table, FALSE)[[1]],
    ggplot2::geom_point(aes(y = .data$recovery, shape = "Simulated"), table, size = 2),
    ggplot2::labs(shape = NULL)
  )
}
