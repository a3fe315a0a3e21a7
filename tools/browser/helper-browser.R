# Drives headless Chromium through ChromeDriver, against an explorer on loopback and report files.

# Long enough for a simulation on a busy machine.
patience_seconds <- 45

wait_for <- function(condition, what) {
  deadline <- Sys.time() + patience_seconds
  while (!isTRUE(tryCatch(condition(), error = function(error) FALSE))) {
    if (Sys.time() > deadline) stop("Gave up waiting for ", what, call. = FALSE)
    Sys.sleep(0.1)
  }
}

# `start` takes a free port and returns a process, which is ended with `frame`.
serve <- function(start, path, frame) {
  port <- httpuv::randomPort()
  process <- start(port)
  withr::defer(process$kill_tree(), frame)
  address <- sprintf("http://127.0.0.1:%d", port)
  status <- paste0(address, path)
  wait_for(function() is.list(httr::GET(status)), address)
  httr::stop_for_status(httr::GET(status))
  address
}

serve_explorer <- function(frame = parent.frame()) {
  run <- function(port, seconds) {
    shiny::runApp(hetpca::hetpca_explore(seconds), port, FALSE, "127.0.0.1")
  }
  start <- function(port) {
    callr::r_bg(run, list(port, patience_seconds), stdout = NULL, stderr = NULL)
  }
  serve(start, "/", frame)
}

webdriver <- function(address, verb = "POST", body = NULL) {
  if (verb == "POST") body <- if (is.null(body)) "{}" else jsonlite::toJSON(body, auto_unbox = TRUE)
  response <- httr::VERB(verb, address, body = body, httr::content_type_json())
  value <- httr::content(response, simplifyVector = TRUE)$value
  if (httr::http_error(response)) stop(value$message, call. = FALSE)
  value
}

# Returns a function that sends one WebDriver command.
open_browser <- function(frame = parent.frame()) {
  start <- function(port) processx::process$new("chromedriver", paste0("--port=", port))
  driver <- serve(start, "/status", frame)
  flags <- c(
    "headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
    "disable-component-update", "disable-sync",
    # Chromium will not start as root with its sandbox.
    if (Sys.info()[["effective_user"]] == "root") "no-sandbox"
  )
  options <- list(binary = unname(Sys.which("chromium")), args = paste0("--", flags))
  wanted <- list(capabilities = list(alwaysMatch = list("goog:chromeOptions" = options)))
  sessions <- paste0(driver, "/session")
  session <- paste0(sessions, "/", webdriver(sessions, body = wanted)$sessionId)
  withr::defer(webdriver(session, "DELETE"), frame)
  function(path, ..., verb = "POST") {
    webdriver(paste0(session, "/", path), verb, if (...length() > 0) list(...))
  }
}

run_script <- function(send, script, ...) send("execute/sync", script = script, args = list(...))

devtools <- function(send, command, ...) send("goog/cdp/execute", cmd = command, params = list(...))

# Shiny holds typed values back for a quarter of a second, and is busy only after that.
settle <- function(send) {
  Sys.sleep(0.6)
  idle <- "return Shiny.shinyapp.isConnected() && !$('html').hasClass('shiny-busy') &&
    $('.active .recalculating').length == 0 && $('.active .answer').text().trim() != '' &&
    !$('.active .answer').text().includes('Simulating studies')"
  wait_for(function() run_script(send, idle), "the page to settle")
  Sys.sleep(0.2)
}

load_page <- function(send, address, width = 1200, height = 800) {
  devtools(
    send, "Emulation.setDeviceMetricsOverride",
    width = width, height = height, deviceScaleFactor = 1, mobile = width < 500
  )
  send("url", url = address)
}

visit <- function(send, ...) {
  load_page(send, ...)
  settle(send)
}

element <- function(send, selector) {
  paste0("element/", send("element", using = "css selector", value = selector)[[1]])
}

text_of <- function(send, selector) send(paste0(element(send, selector), "/text"), verb = "GET")

value_of <- function(send, selector) run_script(send, "return $(arguments[0]).val()", selector)

click <- function(send, selector) {
  send(paste0(element(send, selector), "/click"))
  settle(send)
}

open_page <- function(send, address, page, ...) {
  visit(send, sprintf("%s/?_inputs_&page=%%22%s%%22", address, page), ...)
}

keys <- c(tab = "\uE004", space = "\uE00D", end = "\uE010", right = "\uE014", delete = "\uE003")

# Replaces the text of each box, named by its id.
type_in <- function(send, ...) {
  select_all <- "\uE009a\uE000"
  typed <- list(...)
  for (id in names(typed)) {
    box <- element(send, paste0("#", id))
    send(paste0(box, "/value"), text = paste0(select_all, keys[["delete"]], typed[[id]]))
  }
  settle(send)
}

# Presses keys wherever the focus is.
press <- function(send, ...) {
  strokes <- lapply(unname(keys[c(...)]), function(key) {
    list(list(type = "keyDown", value = key), list(type = "keyUp", value = key))
  })
  keyboard <- list(type = "key", id = "keyboard", actions = unlist(strokes, recursive = FALSE))
  send("actions", actions = list(keyboard))
  settle(send)
}

use_mouse <- function(send, ...) {
  send("actions", actions = list(list(type = "pointer", id = "mouse", actions = list(...))))
}

# Takes hold of a slider at its middle, and moves it without a rest. The button stays down.
drag_right <- function(send, selector, pixels, milliseconds = 0) {
  from <- send("element", using = "css selector", value = selector)
  step <- list(type = "pointerMove", origin = "pointer", x = pixels %/% 20, y = 0)
  rest <- list(type = "pause", duration = milliseconds %/% 20)
  do.call(use_mouse, c(
    list(send, list(type = "pointerMove", origin = from, x = 0, y = 0)),
    list(list(type = "pointerDown", button = 0)), rep(list(c(step, duration = 0), rest), 20)
  ))
}

let_go <- function(send) {
  use_mouse(send, list(type = "pointerUp", button = 0))
  settle(send)
}

picture_of <- function(send) run_script(send, "return $('.active .result img').attr('src')")

is_in_view <- function(send, selector) {
  run_script(send, "
    const box = document.querySelector(arguments[0]).getBoundingClientRect();
    const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
    return box.width > 0 && box.left >= 0 && box.top >= 0 && box.right <= innerWidth &&
      box.bottom <= innerHeight + 1 && top.matches(arguments[0]);", selector)
}

screenshot <- function(send, name) {
  folder <- file.path("..", "..", "output", "browser")
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  picture <- jsonlite::base64_dec(send("screenshot", verb = "GET"))
  writeBin(picture, file.path(folder, paste0(name, ".png")))
}
