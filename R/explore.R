#' Explore the predictions with sliders
#'
#' A Shiny app with one page for missing data and one for unequal noise. Simulated points overlay
#' the curves on request, and each page shows the R call that gives its plot. It needs the shiny
#' package.
#'
#' @return A Shiny app, which runs when it is printed.
#' @examplesIf requireNamespace("shiny", quietly = TRUE)
#' app <- hetpca_explore()
#' if (interactive()) shiny::runApp(app)
#' @export
hetpca_explore <- function() {
  check_installed("shiny", "for `hetpca_explore()`")
  shiny::shinyApp(explorer_ui(), explorer_server)
}

explorer_ui <- function() {
  slider <- function(id, label, min, max, value, step) {
    shiny::sliderInput(id, label, min, max, value, step, ticks = FALSE)
  }
  simulate <- function(id) shiny::checkboxInput(id, "Add simulated points")
  shiny::navbarPage(
    "How much of a component does PCA recover?",
    explorer_page(
      "Missing data", "gaps",
      "Gaps weaken the signal. That costs more than losing the same share of rows.",
      slider("missing", "Share of entries missing, m", 0, 0.95, 0.5, 0.01),
      slider("snr", "Signal-to-noise ratio", 0.5, 20, 4, 0.5),
      simulate("gaps_simulate")
    ),
    explorer_page(
      "Unequal noise", "noise",
      "A few noisy samples can hide a component from ordinary PCA. Weights win it back.",
      slider("sigma_1", "Noise standard deviation, group 1", 0, 3, 1.8, 0.1),
      slider("sigma_2", "Noise standard deviation, group 2", 0, 3, 0.6, 0.1),
      slider("theta", "Signal amplitude", 0.1, 3, 1, 0.1),
      shiny::radioButtons("weights", "Weights", c(
        "None: ordinary PCA" = "uniform", "Inverse variance" = "inverse", "Optimal" = "optimal"
      )),
      shiny::radioButtons("view", "Show", c("Curve" = "curve", "Phase diagram" = "phase")),
      shiny::conditionalPanel(
        "input.view == 'curve'",
        slider("ratio", "Samples per variable", 0.5, 20, 10, 0.5), simulate("noise_simulate")
      )
    )
  )
}

explorer_page <- function(title, id, lesson, ...) {
  shiny::tabPanel(title, shiny::sidebarLayout(
    shiny::sidebarPanel(shiny::p(lesson), ...),
    shiny::mainPanel(
      shiny::plotOutput(paste0(id, "_plot"), height = "460px"),
      shiny::h5("The same plot in R, after library(hetpca)"),
      shiny::verbatimTextOutput(paste0(id, "_code"))
    )
  ))
}

# Each plot is drawn by running the code that is shown, so the two cannot differ.
explorer_server <- function(input, output, session) {
  run <- shiny::repeatable(eval, seed = 1) # puts the user's random stream back afterwards
  show <- function(id, code) {
    output[[paste0(id, "_plot")]] <- shiny::renderPlot(
      run(as.expression(code()), new.env(parent = topenv())),
      res = 96, alt = "The recovery that the code below gives"
    )
    output[[paste0(id, "_code")]] <- shiny::renderText(
      paste(unlist(lapply(code(), deparse, width.cutoff = 70)), collapse = "\n")
    )
  }
  show("gaps", shiny::reactive(gaps_code(input)))
  show("noise", shiny::reactive(noise_code(input)))
}

slider_value <- function(input, id) check_number(input[[id]], id)

gaps_code <- function(input) {
  setting <- list(snr = slider_value(input, "snr"), missing = slider_value(input, "missing"))
  if (!isTRUE(input$gaps_simulate)) {
    return(rlang::exprs(
      law <- missing_pca_predict(ratio = seq(0.02, 5, by = 0.02), !!!setting),
      autoplot(law)
    ))
  }
  rlang::exprs(
    set.seed(1),
    trials <- missing_pca_sim(n = c(4, seq(50, 1000, by = 50)), d = 200, !!!setting),
    autoplot(trials, along = "ratio")
  )
}

noise_code <- function(input) {
  setting <- rlang::exprs(
    theta = !!slider_value(input, "theta"),
    sigma = c(!!slider_value(input, "sigma_1"), !!slider_value(input, "sigma_2")),
    prop = cbind(1 - share, share), weights = !!input$weights
  )
  if (identical(input$view, "phase")) {
    return(rlang::exprs(
      share <- rep(0:100 / 100, times = 100),
      ratio <- rep(1:100 / 5, each = 101),
      autoplot(hetpca_predict(ratio, !!!setting), along = "prop_2", by = "ratio")
    ))
  }
  ratio <- slider_value(input, "ratio")
  if (!isTRUE(input$noise_simulate)) {
    return(rlang::exprs(
      share <- 0:100 / 100,
      autoplot(hetpca_predict(ratio = !!ratio, !!!setting), along = "prop_2")
    ))
  }
  rlang::exprs(
    set.seed(1),
    share <- 0:20 / 20,
    autoplot(hetpca_sim(n = !!round(200 * ratio), d = 200, !!!setting), along = "prop_2")
  )
}
