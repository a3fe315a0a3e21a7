#' Plan a study in the browser
#'
#' A Shiny app that needs no R of its user. One page gives the number of samples for a target, one
#' shows what missing data cost, and one what weights win back from unequal noise. Each states its
#' answer, explains its curves, checks them by simulation on request, and shows the R code that
#' gives its plot. The page's address holds every setting, so a view can be reloaded or sent on.
#'
#' It needs the shiny package. To hand it to a colleague, put the line `hetpca::hetpca_explore()` in
#' a file `app.R` on any Shiny server.
#'
#' @return A Shiny app, which runs when it is printed.
#' @examplesIf requireNamespace("shiny", quietly = TRUE)
#' app <- hetpca_explore()
#' if (interactive()) shiny::runApp(app)
#' @export
hetpca_explore <- function() {
  check_installed("shiny", "for `hetpca_explore()`")
  shiny::shinyApp(explorer_ui, explorer_server, enableBookmarking = "url")
}

# A page has a `title`, a `lesson`, `fields`, and three functions of the fields' checked values:
# `code` gives expressions that end in a plot, and `answer` and `notes` also see what they assigned.
explorer_pages <- function() list(plan = plan_page(), gaps = gaps_page(), noise = noise_page())

# Simulated studies stay below this many cells, so that the page answers within seconds.
most_explorer_cells <- 5e6

# An axis ends at this multiple of the answer, so that the curve is seen to pass the target.
beyond_answer <- 3

explorer_server <- function(input, output, session) {
  pages <- explorer_pages()
  for (id in names(pages)) serve_page(id, pages[[id]], input, output, session)
  shiny::observe({
    shiny::reactiveValuesToList(input)
    session$doBookmark()
  })
  shiny::onBookmarked(shiny::updateQueryString)
}

serve_page <- function(id, page, input, output, session) {
  force(page)
  slot <- function(part) paste0(id, "_", part)
  # This puts the user's random stream back afterwards.
  render <- shiny::repeatable(page_view, seed = 1)
  outcome <- shiny::reactive(tryCatch(
    render(page, read_fields(page$fields, input)),
    hetpca_error = function(error) list(problem = cli::ansi_strip(conditionMessage(error)))
  ))
  view <- function() {
    shiny::req(is.null(outcome()$problem))
    outcome()
  }
  output[[slot("answer")]] <- shiny::renderText({
    shiny::validate(outcome()$problem)
    view()$answer
  })
  output[[slot("plot")]] <- shiny::renderPlot(
    fit_to_width(view()$plot, session$clientData[[paste0("output_", slot("plot"), "_width")]]),
    res = 84, alt = shiny::reactive(paste("Curves of recovery.", view()$answer))
  )
  output[[slot("notes")]] <- shiny::renderUI(note_list(view()$notes))
  output[[slot("code")]] <- shiny::renderText(view()$code)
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
