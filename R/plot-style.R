# The look and the words that all plots share.

# Okabe and Ito's colours, which stay apart under colour blindness.
safe_colours <- c(
  blue = "#0072B2", red = "#D55E00", green = "#009E73", pink = "#CC79A7", orange = "#E69F00",
  sky = "#56B4E9", black = "#000000", grey = "#999999"
)

# Polychrome's (Coombes and others, 2019), without the one that is nearly white.
many_colours <- function() grDevices::palette.colors(palette = "Polychrome 36")[-2]

# Titles are set by labs() and never in a scale, so that a user's labs() can replace them.
base_plot <- function(data, mapping = aes()) {
  ggplot2::ggplot(data, mapping) +
    ggplot2::theme_bw(base_size = 12) +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      panel.grid.major = ggplot2::element_line(colour = "grey94"),
      strip.background = ggplot2::element_blank(),
      plot.caption = ggplot2::element_text(colour = "grey30", hjust = 0),
      plot.margin = ggplot2::margin(6, 14, 6, 6),
      legend.margin = ggplot2::margin(),
      legend.position = "bottom"
    )
}

# For a factor. With one level there is no legend.
colour_scale <- function(values, name = NULL, aesthetics = "colour") {
  count <- nlevels(values)
  per_row <- max(1, 80 %/% (max(0, nchar(levels(values))) + 8))
  guide <- ggplot2::guide_legend(nrow = max(1, ceiling(count / per_row)), byrow = TRUE)
  if (count <= 1) guide <- "none"
  palette <- if (count <= length(safe_colours)) safe_colours else many_colours()
  # A weighting has the same colour in every plot.
  weightings <- match(levels(values), choice_words[weighting_rules])
  if (count > 0 && !anyNA(weightings)) palette <- palette[weightings]
  scale <- if (count > length(palette)) {
    ggplot2::scale_colour_viridis_d(aesthetics = aesthetics, guide = guide)
  } else {
    ggplot2::scale_colour_manual(values = unname(palette), aesthetics = aesthetics, guide = guide)
  }
  list(scale, ggplot2::labs(!!!rlang::rep_named(aesthetics, list(name))))
}

recovery_label <- "Recovery (squared cosine)"

recovery_axis <- function() {
  list(ggplot2::labs(y = recovery_label), ggplot2::expand_limits(y = c(0, 1)))
}

# `axis` is "x" or "y".
input_axis <- function(axis, table, name, ...) {
  scales <- if (is_geometric(table[[name]])) {
    list(x = ggplot2::scale_x_log10, y = ggplot2::scale_y_log10)
  } else {
    list(x = ggplot2::scale_x_continuous, y = ggplot2::scale_y_continuous)
  }
  title <- rlang::set_names(list(input_label(table, name)), axis)
  list(scales[[axis]](labels = format_number, ...), ggplot2::labs(!!!title))
}

# Whether values are spread more evenly on a log scale, and over more than a decade.
is_geometric <- function(values) {
  values <- distinct_values(values)
  unevenness <- function(x) max(diff(x)) / diff(range(x))
  length(values) > 2 && values[1] > 0 && max(values) > 10 * values[1] &&
    unevenness(log(values)) < unevenness(values)
}

distinct_values <- function(values) sort(unique(signif(values, 12)))

input_label <- function(table, name) {
  words <- c(
    ratio = "Samples per variable", n = "Samples", d = "Variables", theta = "Signal amplitude",
    fst = "Fst", snr = "Signal-to-noise ratio", missing = "Share of entries missing",
    added_noise = "Added noise standard deviation", sigma = "Noise standard deviation",
    prop = "Share of samples", weight = "Weight", depth = "Depth",
    autocorrelation = "Lag-one correlation",
    signal_autocorrelation = "Signal's lag-one correlation",
    noise_autocorrelation = "Noise's lag-one correlation", recovery = recovery_label
  )
  stem <- sub("_[0-9]+$", "", name)
  if (!stem %in% names(words)) {
    return(as_text(name))
  }
  in_group <- stem != name && "sigma_2" %in% names(table)
  paste0(words[[stem]], if (in_group) paste(" in group", sub(".*_", "", name)))
}

in_order <- function(labels) factor(labels, unique(labels))

component_axis <- function(count) {
  breaks <- unique(pmax(1, round(pretty(c(1, count), min(count, 10)))))
  list(
    ggplot2::scale_x_continuous(breaks = breaks, limits = c(0.5, count + 0.5)),
    ggplot2::labs(x = "Component")
  )
}

# Characters of a caption that fit a figure 6 inches wide.
caption_width <- 80

caption <- function(...) {
  sentences <- c(...)
  if (length(sentences) == 0) {
    return(NULL)
  }
  paste(strwrap(paste(sentences, collapse = " "), caption_width), collapse = "\n")
}

# Writes `name` near each `x` and `y`, clear of the others and inside the panel.
repelled_names <- function(table, size = 3.2, ...) {
  ggrepel::geom_text_repel(
    aes(.data$x, .data$y, label = .data$name), table,
    size = size, inherit.aes = FALSE, seed = 1, max.overlaps = Inf, segment.colour = "grey55",
    segment.size = 0.25, bg.colour = "white", bg.r = 0.1, ...
  )
}

# Beyond this many, points are faint so that their density shows.
crowd <- 1000

point_alpha <- function(count) if (count > crowd) 0.4 else 0.8
