# The explorer's fields. Each has an `id`, a `control`, and `read()`, which checks what the browser
# sent. Only checked values go into the code that a page runs.

read_fields <- function(fields, input) lapply(fields, function(field) field$read(input[[field$id]]))

# A box to type in, beside a slider over the usual values. The slider is the browser's own, which
# unlike Shiny's follows the keyboard.
number_field <- function(id, label, value, slider, step, limits = slider, whole = FALSE) {
  box <- shiny::numericInput(id, label, value, limits[1], limits[2], step = "any")
  box <- shiny::tagAppendAttributes(box, class = "number-field")
  list(
    id = id,
    control = shiny::tagAppendChild(box, shiny::tags$input(
      type = "range", min = slider[1], max = slider[2], step = step, `data-box` = id,
      `aria-labelledby` = paste0(id, "-label")
    )),
    read = function(typed) {
      if (isTRUE(is.na(typed))) fail(sprintf("Type a number for %s.", backticked(label)))
      check_number(typed, label, limits[1], limits[2], whole = whole)
    }
  )
}

variables_field <- function(id) {
  number_field(id, "Number of variables", 200, c(10, 2000), 10, c(2, 1e7), whole = TRUE)
}

target_field <- function(id) {
  number_field(id, "Target recovery", 0.9, c(0.05, 0.99), 0.01, c(0.01, 0.999))
}

missing_field <- function(id, value) {
  number_field(id, "Share of values missing", value, c(0, 0.95), 0.01, c(0, 0.99))
}

signal_field <- function(id, value) number_field(id, "Signal", value, c(0.1, 5), 0.1, c(0.01, 1000))

# More groups than this would make a drawn-out answer, and are work for R.
most_explorer_groups <- 10

group_field <- function(id, label, value, upper) {
  read <- function(typed) {
    words <- if (rlang::is_string(typed)) strsplit(trimws(as_text(typed)), "[,;[:space:]]+")[[1]]
    numbers <- suppressWarnings(as.numeric(words))
    if (!length(numbers) %in% seq_len(most_explorer_groups) || anyNA(numbers)) {
      fail(sprintf(
        "%s must be 1 to %d numbers, such as %s.", backticked(label), most_explorer_groups, value
      ))
    }
    check_numbers(numbers, label, 0, upper)
  }
  list(id = id, control = shiny::textInput(id, label, value), read = read)
}

choice_field <- function(id, label, choices, shown_if = "true") {
  list(
    id = id,
    control = shiny::conditionalPanel(
      shown_if, shiny::radioButtons(id, label, choices, inline = TRUE)
    ),
    read = function(chosen) check_choice(chosen, label, unname(choices))
  )
}

flag_field <- function(id, label, shown_if = "true") {
  control <- shiny::conditionalPanel(shown_if, shiny::checkboxInput(id, label))
  list(id = id, control = control, read = isTRUE)
}
