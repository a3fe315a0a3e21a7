#' Plot plans
#'
#' One plan is drawn as the recovery along the quantity that was solved for: the mean study's, with
#' a band that holds 90% of studies, beside the limit. That curve is simulated when it is drawn.
#' Several plans are drawn as that quantity along the input that varies. A comparison and a budget
#' are drawn as bars, and a forecast as each component's recovery along the number of samples, with
#' its 90% band. `plot()` draws the same plot.
#'
#' @param object A result of [hetpca_plan()], [hetpca_compare()], [hetpca_budget()] or
#'   [hetpca_forecast()].
#' @inheritParams plot_sweeps
#' @return A ggplot.
#' @examples
#' autoplot(hetpca_plan(d = 200, theta = 2, recovery = 0.8))
#' autoplot(hetpca_compare(n = 1000, d = 100, theta = 1, sigma = c(0.7, 2), prop = c(0.4, 0.6)))
#' @name plot_plans
#' @export
autoplot.hetpca_plan <- function(object, along = NULL, by = NULL, ...) {
  check_dots(...)
  plan <- whole_table(object)
  if (!is_constant(plan$solved)) fail("The plans in `object` solve for different things.")
  axes <- choose_axes(plan, plan_inputs(plan), along, by)
  if (is.null(axes$along)) {
    return(plot_one_plan(plan, axes$by, planted_strengths(plan, result_context(object)$theta)))
  }
  plot <- plot_curves(plan, axes, plan$solved[1])
  if (plan$solved[1] != "recovery" || !is_finite_size(plan) || is_assured(plan)) {
    return(plot)
  }
  plot + plan_band(plot$data) + limit_line(aes(y = .data$limit), plot$data, TRUE) +
    ggplot2::labs(caption = plan_caption())
}

plan_caption <- function() "Line and band: the mean study, and 90% of studies. Dashed: the limit."

plan_band <- function(curves) {
  ggplot2::geom_ribbon(
    aes(ymin = .data$lower, ymax = .data$upper, fill = ggplot2::after_scale(.data$colour)), curves,
    alpha = 0.12, linetype = 0, show.legend = FALSE
  )
}

# All of the scenario's strengths, since some rows of a plan may have been left out.
planted_strengths <- function(plan, as_made) {
  theta <- if (plan$scenario[1] <= NROW(as_made)) as_made[plan$scenario[1], ]
  if (!identical(theta[plan$component], plan$theta)) theta[plan$component] <- plan$theta
  replace(theta, is.na(theta), 0)
}

# Shows each component's answer as a point on its curve.
plot_one_plan <- function(plan, by, theta) {
  along <- if (plan$solved[1] == "recovery") "n" else plan$solved[1]
  finite <- is_finite_size(plan)
  answers <- paste(format_recovery(plan$achieved), "at", format_number(plan[[along]]))
  # Several answers may lie close together, so they are given in the legend.
  several <- nrow(plan) > 1
  plan$.series <- in_order(paste0(name_series(plan, by), ": ", answers))
  values <- widen(plan, along)[[along]]
  limits <- set_input(plan[rep(seq_len(nrow(plan)), each = length(values)), ], along, values)
  limits$achieved <- plan_limit(limits)
  curves <- if (finite) {
    do.call(rbind, lapply(split(plan, plan$weights), finite_plan_curves, along, max(values), theta))
  }
  base_plot(plan, aes(.data[[along]], .data$achieved, colour = .data$.series)) +
    (if (finite) list(plan_band(curves), ggplot2::geom_line(data = curves, linewidth = 0.8))) +
    limit_line(NULL, limits, finite) +
    ggplot2::geom_segment(aes(xend = .data[[along]], yend = 0), linetype = "dotted") +
    ggplot2::geom_point(size = 2.5) +
    (if (!several) answer_label(answers[1], along)) +
    input_axis("x", limits, along) +
    recovery_axis() +
    colour_scale(plan$.series) +
    ggplot2::labs(
      y = if (is_for_scores(plan)) "Score recovery" else recovery_label,
      caption = if (finite) plan_caption()
    )
}

answer_label <- function(label, along) {
  ggplot2::geom_text(
    label = label, hjust = if (along == "missing") 1.1 else -0.1, vjust = 1.8, size = 3.5,
    show.legend = FALSE
  )
}

# Points crowd where the curve bends: at few samples, weak signal, and nearly all missing.
curve_spacing <- (seq_len(16) / 16)^2

finite_plan_curves <- function(plan, along, end, theta) {
  row <- plan[1, ]
  values <- if (along == "missing") 1 - curve_spacing else end * curve_spacing
  if (along %in% c("n", "d")) values <- clamp(round(values), c(length(theta) + 1, max_count))
  values <- unique(c(values, plan[[along]]))
  scenarios <- as_scenarios(
    c(list(n = rep(row$n, length(values))), row[intersect(c("d", "fst", "target"), names(row))]),
    theta, group_matrix(row, "sigma"),
    group_matrix(row, "prop"), group_matrix(row, "missing"),
    if (row$weights == "given") group_matrix(row, "weight") else row$weights,
    autocorrelation = autocorrelation_in(row)
  )
  analysis <- fit_analysis(row$weights)
  found <- expect_studies(
    as_studied(set_input(scenarios, along, values), analysis), analysis, default_threads()
  )
  curves <- plan[rep(seq_len(nrow(plan)), each = length(values)), ]
  curves[[along]] <- values
  at <- (seq_along(values) - 1) * length(theta) + curves$component
  replace(curves, c("achieved", "lower", "upper"), found[at, c("recovery", "lower", "upper")])
}

plot_curves <- function(table, axes, y) {
  table$.series <- name_series(table, axes$by)
  base_plot(table, aes(.data[[axes$along]], .data[[y]], colour = .data$.series)) +
    ggplot2::geom_line(linewidth = 0.8) +
    (if (nrow(table) <= 30 * nlevels(table$.series)) ggplot2::geom_point()) +
    input_axis("x", table, axes$along) +
    (if (y == "recovery") recovery_axis() else input_axis("y", table, y)) +
    colour_scale(table$.series)
}

#' @rdname plot_plans
#' @export
autoplot.hetpca_comparison <- function(object, along = NULL, by = NULL, ...) {
  check_dots(...)
  table <- whole_table(object)
  axes <- choose_axes(table, input_columns(table), along, by)
  words <- c(pool = "Pool all", choice_words)
  dropping <- if (is.null(axes$along)) {
    paste(ifelse(table$strategy == "drop_1", "Drop group", "Drop groups"), table$dropped)
  } else {
    paste("Drop the noisiest", sub("drop_", "", table$strategy))
  }
  table$strategy <- in_order(ifelse(table$dropped == "", words[table$strategy], dropping))
  if (!is.null(axes$along)) {
    return(plot_curves(table, list(along = axes$along, by = c("strategy", axes$by)), "recovery"))
  }
  table$.panel <- name_series(table, NULL)
  plot_bars(table, "strategy", "recovery", format_recovery(table$recovery), axis_end = 1) +
    (if (nlevels(table$.panel) > 1) ggplot2::facet_wrap(ggplot2::vars(.data$.panel))) +
    ggplot2::scale_x_continuous(limits = c(0, 1), labels = format_number) +
    ggplot2::labs(x = recovery_label)
}

#' @rdname plot_plans
#' @export
autoplot.hetpca_budget <- function(object, ...) {
  check_dots(...)
  table <- whole_table(object)
  recoveries <- purchase_recoveries(table)
  table <- table[table$component == table$component[1], ]
  table$source <- in_order(make.unique(table$source, " "))
  plot_bars(table, "source", "spend", vapply(table$n, counted, "", "sample")) +
    ggplot2::scale_x_continuous(labels = format_number) +
    ggplot2::labs(
      x = "Spending", y = "Source",
      caption = paste("Recovery of the purchase:", recoveries)
    )
}

plot_bars <- function(table, name, value, labels, axis_end = max(table[[value]])) {
  table$.label <- paste0(" ", labels, " ")
  # Labels go inside the long bars, so that none leaves its panel.
  inside <- table[[value]] > 0.5 * axis_end
  base_plot(table, aes(.data[[value]], .data[[name]])) +
    ggplot2::geom_col(fill = safe_colours[["blue"]], width = 0.7, orientation = "y") +
    ggplot2::geom_text(
      aes(label = .data$.label, hjust = 1 * inside, colour = ifelse(inside, "white", "black")),
      size = 3.5
    ) +
    ggplot2::scale_colour_identity() +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::labs(y = NULL)
}

#' @rdname plot_plans
#' @export
autoplot.hetpca_forecast <- function(object, ...) {
  check_dots(...)
  table <- whole_table(object)
  # Depths are told apart by colour, and components then by panel.
  by_depth <- !is_constant(table[["depth"]] %||% 1)
  table$.panel <- name_series(table, NULL)
  table$.series <- table$.panel
  if (by_depth) table$.series <- name_series(replace(table, "component", 1), "depth")
  pilots <- table[!duplicated(table[c(".panel", ".series")]), ]
  reach <- range(table$n, table$pilot_n, na.rm = TRUE) * c(0.5, 2)
  sizes <- exp(seq(log(reach[1]), log(reach[2]), length.out = 200))
  curves <- pilots[rep(seq_len(nrow(pilots)), each = length(sizes)), ]
  curves$n <- sizes
  curves$recovery <- recovery_at(curves, curves$n)
  band <- if (!by_depth || nlevels(table$.series) <= most_bands) forecast_band(curves)
  base_plot(table[!is.na(table$n), ], aes(.data$n, .data$recovery, colour = .data$.series)) +
    band +
    ggplot2::geom_line(data = curves, linewidth = 0.8) +
    ggplot2::geom_point(size = 2.5) +
    ggplot2::geom_point(
      aes(.data$pilot_n, .data$pilot_recovery),
      pilots[!duplicated(pilots$component), ],
      shape = 21, fill = "white", size = 2.5, show.legend = FALSE
    ) +
    ggplot2::scale_x_log10(labels = format_number) +
    recovery_axis() +
    colour_scale(table$.series, aesthetics = c("colour", if (!is.null(band)) "fill")) +
    (if (!is.null(band) && nlevels(table$.series) > most_bands) panel_per_series()) +
    (if (by_depth && nlevels(table$.panel) > 1) ggplot2::facet_wrap(ggplot2::vars(.data$.panel))) +
    ggplot2::labs(x = "Samples", caption = caption(
      "Open points: the pilot. Filled points: forecast.",
      if (!is.null(band)) "Bands: 90% intervals."
    ))
}

# More bands than this cannot be told apart in one panel.
most_bands <- 2

panel_per_series <- function() {
  list(
    ggplot2::facet_wrap(ggplot2::vars(.data$.series)),
    ggplot2::guides(colour = "none", x = ggplot2::guide_axis(check.overlap = TRUE)),
    ggplot2::theme(panel.spacing.x = ggplot2::unit(14, "pt"))
  )
}

# The curves through the ends of the pilot's interval. Noise has no forecast, and so no band.
forecast_band <- function(curves) {
  curves <- curves[curves$pilot_recovery > 0 & !is.na(curves[["pilot_lower"]] %||% NA), ]
  if (nrow(curves) == 0) {
    return(NULL)
  }
  through <- function(end) recovery_at(replace(curves, "pilot_recovery", curves[end]), curves$n)
  curves[c("lower", "upper")] <- lapply(c("pilot_lower", "pilot_upper"), through)
  ggplot2::geom_ribbon(
    aes(ymin = .data$lower, ymax = .data$upper, fill = .data$.series), curves,
    colour = NA, alpha = 0.15, show.legend = FALSE
  )
}
