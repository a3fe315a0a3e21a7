#' Plan a study in the browser
#'
#' A Shiny app that needs no R of its user. One page gives the number of samples for a target, one
#' shows what missing data cost, and one what weights win back from unequal noise. Each states its
#' answer for a study of the given size, explains its curves, and shows the R code that gives its
#' plot. While a slider is dragged it shows the limit for large data, which is instant. The page's
#' address holds every setting, so a view can be reloaded or sent on.
#'
#' It needs the shiny package. With callr too, an answer that takes over a second is finished in
#' another R process, so that no other visitor waits, and the page shows the limit meanwhile. To
#' hand it to a colleague, put the line `hetpca::hetpca_explore()` in a file `app.R` on any Shiny
#' server.
#'
#' @param seconds The longest that one answer may take. Past that, the page gives the limit, and
#' says
#'   so.
#' @return A Shiny app, which runs when it is printed.
#' @examplesIf requireNamespace("shiny", quietly = TRUE)
#' app <- hetpca_explore()
#' if (interactive()) shiny::runApp(app)
#' @export
hetpca_explore <- function(seconds = 30) {
  seconds <- check_number(seconds, "seconds", open = TRUE)
  check_installed("shiny", "for `hetpca_explore()`")
  server <- function(input, output, session) explorer_server(input, output, session, seconds)
  shiny::shinyApp(explorer_ui, server, enableBookmarking = "url")
}

# A page has a `title`, a `lesson`, `fields`, and three functions of the fields' checked values:
# `code` gives expressions that end in a plot, and `answer` and `notes` also see what they assigned.
# Among the values, `draft` asks for the limit alone, and `notice` then says why.
explorer_pages <- function() list(plan = plan_page(), gaps = gaps_page(), noise = noise_page())

explorer_server <- function(input, output, session, seconds) {
  pages <- explorer_pages()
  for (id in names(pages)) serve_page(id, pages[[id]], input, output, session, seconds)
  shiny::setBookmarkExclude("dragging")
  shiny::observe({
    shiny::reactiveValuesToList(input)
    session$doBookmark()
  })
  shiny::onBookmarked(shiny::updateQueryString)
}

serve_page <- function(id, page, input, output, session, seconds) {
  force(page)
  slot <- function(part) paste0(id, "_", part)
  outcome <- page_outcome(page, input, session, seconds)
  # Without an answer, the last good view stays.
  view <- function() {
    shiny::req(is.null(outcome()$problem), cancelOutput = TRUE)
    outcome()
  }
  output[[slot("answer")]] <- shiny::renderText({
    shiny::validate(outcome()$problem)
    view()$answer
  })
  measure <- function(side) session$clientData[[paste0("output_", slot("plot"), "_", side)]]
  output[[slot("plot")]] <- shiny::renderImage(
    plot_image(view(), measure("width"), measure("height"), session$clientData$pixelratio),
    deleteFile = TRUE
  )
  output[[slot("notes")]] <- shiny::renderUI(note_list(view()$notes))
  output[[slot("code")]] <- shiny::renderText(outcome()$code %||% "# First mend the setting above.")
}

# The package's messages name arguments, of which a visitor knows nothing.
in_page_words <- function(message) {
  words <- c(
    "by choosing `n`" = "with any number of samples", ", with 1e15 samples" = " at most",
    "`recovery` or `assurance`" = "target", "A lower `recovery`" = "A lower target", "`" = ""
  )
  message <- gsub("\n\\S+ ", " ", cli::ansi_strip(message))
  for (term in names(words)) message <- gsub(term, words[[term]], message, fixed = TRUE)
  message
}

# The plot is drawn by running the code that is shown, so the two cannot differ.
page_view <- function(page, setting) {
  code <- page$code(setting)
  made <- new.env(parent = topenv())
  plot <- eval(as.expression(code), made)
  # The page wraps long lines, and does it better.
  lines <- unlist(lapply(code, deparse, width.cutoff = 500))
  list(
    plot = plot, answer = page$answer(setting, made), notes = page$notes(setting, made),
    code = paste(c("library(hetpca)", lines), collapse = "\n")
  )
}
