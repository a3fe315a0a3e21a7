#' @rdname hetpca_associate
#' @param object A result of `hetpca_associate()`.
#' @param ... Must be empty.
#' @export
autoplot.hetpca_association <- function(object, ...) {
  check_dots(...)
  table <- whole_table(object)
  table$variable <- factor(as_text(table$variable), rev(unique(as_text(table$variable))))
  table$component <- factor(paste0("PC", table$component), paste0("PC", unique(table$component)))
  found <- table[which(table$q_value <= discovery_rate), ]
  found$label <- paste0(ifelse(found$sign %in% -1, "(-) ", ""), format_recovery(found$r_squared))
  base_plot(table, aes(.data$component, .data$variable)) +
    ggplot2::geom_tile(aes(fill = .data$r_squared), colour = "white") +
    ggplot2::geom_text(aes(label = .data$label), found, size = 3.4) +
    ggplot2::scale_fill_gradient(
      low = "#F4F8FB", high = safe_colours[["sky"]], limits = c(0, 1), na.value = "grey80"
    ) +
    ggplot2::labs(x = NULL, y = NULL, fill = "R squared", caption = caption(
      sprintf("Numbers: where q <= %s.", format_number(discovery_rate)),
      if (any(found$sign %in% -1)) "(-): a falling line.",
      if (anyNA(table$r_squared)) "Grey: nothing to compare."
    )) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank(), legend.position = "right")
}
