# The explorer's HTML. Its style and script are in inst/explorer.

explorer_ui <- function(request) {
  pages <- explorer_pages()
  asset <- function(name) system.file("explorer", name, package = "hetpca", mustWork = TRUE)
  title <- "How much of a component will PCA recover?"
  shiny::fluidPage(
    title = title, lang = "en",
    shiny::tags$head(
      shiny::includeCSS(asset("explorer.css")), shiny::includeScript(asset("explorer.js"))
    ),
    shiny::h1(title),
    do.call(shiny::tabsetPanel, c(unname(Map(page_tab, names(pages), pages)), id = "page"))
  )
}

page_tab <- function(id, page) {
  slot <- function(part) paste0(id, "_", part)
  shiny::tabPanel(page$title, value = id, shiny::div(
    class = "page",
    shiny::div(
      class = "result",
      shiny::div(class = "answer", role = "status", shiny::textOutput(slot("answer"))),
      shiny::div(class = "working", "Simulating studies of this size\u2026"),
      shiny::imageOutput(slot("plot"), height = "calc(var(--plot-height))")
    ),
    shiny::div(class = "controls", unname(lapply(page$fields, `[[`, "control"))),
    shiny::div(
      class = "notes",
      shiny::p(page$lesson),
      shiny::uiOutput(slot("notes")),
      note_list(explorer_terms),
      shiny::h2("The same plot in R"),
      shiny::verbatimTextOutput(slot("code")),
      shiny::tags$button("Copy the code", class = "btn btn-default", `data-copy` = slot("code")),
      shiny::p("This page's address holds your settings. Keep it, or send it on.")
    )
  ))
}

explorer_terms <- c(
  "Recovery" = paste(
    "How well the pattern that PCA finds matches the true one, from 0 (useless) to 1 (perfect).",
    "It is their squared cosine."
  ),
  "Signal and noise" = paste(
    "The standard deviations of the true component's scores, and of the error in one value. The",
    "signal-to-noise ratio is (signal / noise) squared."
  )
)

note_list <- function(notes) {
  entry <- function(term, text) shiny::div(shiny::tags$dt(paste0(term, ":")), shiny::tags$dd(text))
  shiny::tags$dl(unname(Map(entry, names(notes), notes)))
}

# Below this many pixels, a legend's entries do not fit on one row.
narrow_plot <- 640

# Beyond this many pixels, a plot's text and lines grow with it.
wide_plot <- c(width = 850, height = 440)

plot_image <- function(view, width, height, pixel_ratio) {
  plot <- fit_to_width(view$plot, width)
  shiny::req(width > 0, height > 0)
  density <- clamp(pixel_ratio %||% 1, c(1, 4))
  zoom <- max(1, min(c(width, height) / wide_plot))
  file <- shiny::plotPNG(
    function() print(plot),
    width = density * width, height = density * height, res = 84 * density * zoom
  )
  list(src = file, width = width, height = height, alt = paste("Curves of recovery.", view$answer))
}

# The notes under the plot take the place of its caption.
fit_to_width <- function(plot, width) {
  plot$labels$caption <- NULL
  has_legend <- nlevels(plot$data[[".series"]]) > 1 || "snr" %in% names(plot$data)
  if (!has_legend || !isTRUE(width < narrow_plot)) {
    return(plot)
  }
  legend <- ggplot2::guide_legend(ncol = 2)
  plot + ggplot2::guides(colour = legend, fill = legend, linetype = legend) +
    ggplot2::theme(legend.box = "vertical", legend.spacing = ggplot2::unit(0, "pt"))
}
