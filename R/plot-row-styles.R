# Reads what the user asks of each row's colour, shape and size.

# `values` has a column for each style that varies, and `titles` their legends' titles. `fixed` has
# the others.
row_styles <- function(fit, data, styles, alpha) {
  if (isFALSE(styles$shape)) styles$shape <- NULL
  styles <- lapply(styles[lengths(styles) > 0], plain_values)
  vectors <- styles[lengths(styles) > 1]
  single <- styles[lengths(styles) == 1]
  columns <- style_columns(fit, data, single)
  fixed <- check_fixed_styles(single[!names(single) %in% names(columns)])
  values <- c(columns, Map(style_vector, vectors, names(vectors), list(fit$x)))
  titles <- c(lapply(single[names(columns)], as_text), lapply(vectors, function(vector) NULL))
  if (is.null(styles$colour) && !is.null(fit$groups)) {
    values$colour <- fit$groups
    titles$colour <- "Group"
  }
  values <- lapply(values, plotted_values)
  if (!is.null(values$shape)) values$shape <- check_shape_count(factor(values$shape))
  if (is.factor(values$size)) fail("`size` must hold numbers.", "Show labels by colour or shape.")
  if (!is.null(alpha)) fixed$alpha <- check_number(alpha, "alpha", 0, 1)
  list(values = values, titles = titles, fixed = fixed)
}

style_vector <- function(values, arg, scores) {
  values <- match_rows(values, rownames(scores), arg)
  if (!is.atomic(values) || length(values) != nrow(scores)) {
    fail(sprintf(
      "`%s` must be the name of a column of `data`, or have one value for each of the %s.",
      arg, counted(nrow(scores), "row")
    ))
  }
  unname(values)
}

# Where a name such as `colour = "batch"` is looked up when no `data` is given. It may be NULL.
sample_table <- function(fit) if (!is.null(fit[["data"]])) sample_sheet(fit, NULL)

# The columns that `names` point to. Only they are read, since the table may be all of the data.
style_columns <- function(fit, data, names) {
  if (length(names) == 0) {
    return(list())
  }
  table <- if (is.null(data)) sample_table(fit) else as_frame(sample_sheet(fit, data), nrow(fit$x))
  names <- Filter(function(name) rlang::is_string(name) && name %in% colnames(table), names)
  lapply(names, function(name) {
    column <- table[, match(name, colnames(table)), drop = FALSE]
    as_frame(column, nrow(fit$x))[[1]]
  })
}

is_fixed_style <- function(x, arg) {
  length(x) == 1 && switch(arg,
    colour = x %in% c(grDevices::colours(), 1:8) || grepl("^#[[:xdigit:]]{6,8}$", x),
    shape = x %in% 0:25,
    size = is.numeric(x) && is.finite(x) && x >= 0
  )
}

check_fixed_styles <- function(styles) {
  for (arg in names(styles)) {
    if (!is_fixed_style(styles[[arg]], arg)) {
      fail(sprintf(
        "`%s` must be the name of a column of `data`, one value per row, or one fixed %s.", arg, arg
      ))
    }
  }
  styles
}

# ggplot2's own six come first. It would drop the rows of any further group.
point_shapes <- c(16, 17, 15, 3, 7, 8, 0:2, 4:6, 9:14, 18)

check_shape_count <- function(values) {
  if (nlevels(values) > length(point_shapes)) {
    caution(sprintf(
      "`shape` has %s, but there are only %d shapes, so some repeat.",
      counted(nlevels(values), "value"), length(point_shapes)
    ))
  }
  values
}

# More dates than this are a time line, and not the labels of batches.
most_date_labels <- 20

# Numbers stay on a continuous scale.
plotted_values <- function(values) {
  if (is.numeric(values)) {
    return(as_doubles(values))
  }
  if (inherits(values, c("Date", "POSIXct")) && length(unique(values)) > most_date_labels) {
    return(values)
  }
  values <- factor(plain_values(values))
  levels(values) <- as_text(levels(values))
  values
}

# `filled` says whether frames take the colours too.
style_scales <- function(styles, filled) {
  values <- styles$values
  list(
    if (is.factor(values$colour)) {
      colour_scale(values$colour, styles$titles$colour, c("colour", if (filled) "fill"))
    } else if (is.numeric(values$colour)) {
      bar <- ggplot2::guide_colourbar(barwidth = 16)
      ggplot2::scale_colour_viridis_c(end = 0.9, n.breaks = 4, guide = bar)
    },
    if (!is.null(values$shape)) {
      ggplot2::scale_shape_manual(values = rep_len(point_shapes, nlevels(values$shape)))
    },
    ggplot2::labs(!!!styles$titles),
    # Side by side, two legends would run off the page.
    ggplot2::theme(legend.box = "vertical", legend.spacing.y = ggplot2::unit(2, "pt"))
  )
}
