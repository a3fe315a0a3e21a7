# When and where a page's answer is worked out. All visitors share one R process, so it keeps none
# of them for long.

most_shared_seconds <- 1
poll_milliseconds <- 200

# A reactive that gives the page's view, or the `problem` with its setting.
page_outcome <- function(page, input, session, seconds) {
  can_hand_on <- seconds > most_shared_seconds && requireNamespace("callr", quietly = TRUE)
  job <- shiny::reactiveVal()
  finished <- shiny::reactiveVal()
  drop_job <- function() {
    if (!is.null(shiny::isolate(job()))) shiny::isolate(job())$process$kill()
    job(NULL)
  }
  session$onSessionEnded(drop_job)
  too_slow <- sprintf(
    "Simulating it takes over %s, so run hetpca in R.", counted(seconds, "second")
  )

  first <- shiny::reactive(or_problem({
    drop_job()
    finished(NULL)
    setting <- read_fields(page$fields, input)
    if (isTRUE(input$dragging)) {
      return(draft_view(page, setting, "Let go for a study of this size."))
    }
    view <- within_seconds(
      if (can_hand_on) most_shared_seconds else seconds, whole_view(page, setting)
    )
    if (is.null(view) && can_hand_on) {
      process <- callr::r_bg(
        whole_view, list(page[c("code", "answer", "notes")], setting), stdout = NULL, stderr = NULL,
        package = TRUE
      )
      job(list(process = process, setting = setting, deadline = Sys.time() + seconds))
    }
    view %||% draft_view(
      page, setting, if (can_hand_on) "Simulating studies of this size\u2026" else too_slow
    )
  }))
  shiny::observe({
    work <- shiny::req(job())
    is_alive <- work$process$is_alive()
    if (is_alive && Sys.time() < work$deadline) {
      return(shiny::invalidateLater(poll_milliseconds))
    }
    finished(if (is_alive) draft_view(page, work$setting, too_slow) else work$process$get_result())
    drop_job()
  })
  shiny::reactive({
    view <- first()
    finished() %||% view
  })
}

whole_view <- function(page, setting) or_problem(page_view(page, c(setting, draft = FALSE)))

draft_view <- function(page, setting, notice) {
  or_problem(page_view(page, c(setting, draft = TRUE, notice = notice)))
}

or_problem <- function(view) {
  tryCatch(
    view, hetpca_error = function(error) list(problem = in_page_words(conditionMessage(error)))
  )
}

# NULL if the work takes longer. R's error for a time limit has no class, so it is known by when it
# comes.
within_seconds <- function(seconds, work) {
  deadline <- Sys.time() + seconds
  on.exit(setTimeLimit())
  tryCatch(
    {
      setTimeLimit(elapsed = seconds, transient = TRUE)
      work
    },
    error = function(error) {
      setTimeLimit()
      # R's limit counts whole milliseconds.
      if (Sys.time() < deadline - 0.002) stop(error)
    }
  )
}
