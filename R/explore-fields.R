# The explorer's fields. Each has an `id`, a `control`, and `read()`, which checks what the browser
# sent. Only checked values go into the code that a page runs.

read_fields <- function(fields, input) lapply(fields, function(field) field$read(input[[field$id]]))

# A box to type in, beside a slider over the usual values. The slider is the browser's own, which
# unlike Shiny's follows the keyboard. The box is for text: one for numbers drops a comma unseen.
number_field <- function(id, label, value, slider, step, limits = slider, whole = FALSE) {
  box <- shiny::tagAppendAttributes(shiny::textInput(id, label, value), class = "number-field")
  list(
    id = id,
    control = shiny::tagAppendChild(box, shiny::tags$input(
      type = "range", min = slider[1], max = slider[2], step = step, `data-box` = id,
      `aria-labelledby` = paste0(id, "-label")
    )),
    read = function(typed) {
      if (rlang::is_string(typed)) typed <- read_number(as_text(typed), label, whole)
      if (isTRUE(is.na(typed))) {
        fail(sprintf("Type a number for %s, such as %s.", backticked(label), value))
      }
      check_number(typed, label, limits[1], limits[2], whole = whole)
    }
  )
}

# In one number a comma is a decimal mark, or parts the thousands. A point may part those too.
read_number <- function(text, label, whole) {
  text <- trimws(text)
  is_grouped <- grepl(sprintf("^[1-9][0-9]{0,2}([, %s][0-9]{3})+$", if (whole) "." else ""), text)
  if (is_grouped && !whole && grepl("^[0-9]+,[0-9]+$", text)) {
    fail(
      sprintf("In %s, %s could be read in two ways.", quoted(label), quoted(text)),
      sprintf("Write %s or %s.", sub(",", "", text), as.numeric(sub(",", ".", text)))
    )
  }
  as_ratios(if (is_grouped) gsub("[, .]", "", text) else chartr(",", ".", text))
}

# Numbers, fractions such as 1/3, and percentages. Anything else is NA.
as_ratios <- function(words) {
  vapply(strsplit(paste0(sub("%$", "/100", words), " "), "/"), function(part) {
    values <- suppressWarnings(as.numeric(part))
    if (length(values) > 2) NA else values[1] / c(values, 1)[2]
  }, 1)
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

# Only the ratio of signal to noise matters, so they may be in any unit.
largest_amplitude <- 1e12

signal_field <- function(id, value) {
  number_field(id, "Signal", value, c(0.1, 5), 0.1, c(1 / largest_amplitude, largest_amplitude))
}

# More groups than this would make a drawn-out answer, and are work for R.
most_explorer_groups <- 10

group_field <- function(id, label, value, finish = identity) {
  read <- function(typed) {
    numbers <- if (rlang::is_string(typed)) read_numbers(as_text(typed), label)
    if (!length(numbers) %in% seq_len(most_explorer_groups) || anyNA(numbers)) {
      fail(sprintf(
        "%s must be 1 to %d numbers, such as %s.", backticked(label), most_explorer_groups, value
      ))
    }
    finish(check_numbers(numbers, label, 0, largest_amplitude))
  }
  list(id = id, control = shiny::textInput(id, label, value), read = read)
}

read_numbers <- function(text, label) {
  text <- gsub(" +%", "%", gsub(" */ *", "/", text))
  words <- strsplit(text, ",*[;[:space:]]+")[[1]]
  unclear <- grep("^[0-9]+,[0-9]+%?$|^[0-9]{1,3}(,[0-9]{3})+([.][0-9]*)?$", words, value = TRUE)
  if (length(unclear) > 0) {
    fail(
      sprintf("In %s, %s could be one number or two.", quoted(label), quoted(unclear[1])),
      "Write one number as 1.5 or 1000, and put a space between groups, as in 1, 5."
    )
  }
  as_ratios(Filter(nzchar, unlist(strsplit(words, ",", fixed = TRUE))))
}

# Three shares of 0.33 fall this far short of the whole, and six of 0.17 are this far over.
rounding_in_shares <- 0.021

as_shares <- function(numbers) {
  total <- sum(numbers)
  if (all(abs(total / c(1, 100) - 1) > rounding_in_shares)) {
    fail(sprintf("The shares must add up to 1 or to 100, but add up to %s.", format_number(total)))
  }
  numbers / total
}

choice_field <- function(id, label, choices, shown_if = "true") {
  list(
    id = id,
    control = shiny::conditionalPanel(
      shown_if, shiny::radioButtons(id, label, choices, inline = TRUE)
    ),
    read = function(chosen) {
      if (!isTRUE(chosen %in% choices)) fail(sprintf("Choose an option under %s.", quoted(label)))
      chosen
    }
  )
}

flag_field <- function(id, label) {
  list(id = id, control = shiny::checkboxInput(id, label), read = isTRUE)
}
