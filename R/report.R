#' Write a report on a fit
#'
#' Writes one HTML page that needs no network, and that a colleague without R can read. It opens
#' with the answer: how many components there are, which to trust, and what leads each. Then come
#' the figures that suit this kind of fit, what the checks found, what more data would buy, a
#' Methods paragraph with its references, and the call that repeats it.
#'
#' The figures are those of [hetpca_reliability()], [hetpca_check()], [hetpca_associate()] and
#' [hetpca_forecast()] at their defaults. A part that cannot be worked out, as when the fit kept no
#' data, says why.
#'
#' The page holds no table of the data and no list of the samples. It does name columns and labels,
#' it plots each sample's scores, and a check may quote a few wild values.
#'
#' @param fit A result of [hetpca()], [hetpca_rotate()] or [hetpca_align()].
#' @param file The path of the page.
#' @param data A sample sheet to relate the components to, as in [hetpca_associate()]. By default,
#'   the fit's `supplementary` columns, or the sample table of its container. Columns that were
#'   fitted, and lists, are left out.
#' @param overwrite Whether to replace a file that exists.
#' @return `file`, invisibly.
#' @examplesIf requireNamespace("htmltools", quietly = TRUE) && capabilities("png")
#' \donttest{
#' page <- hetpca_report(hetpca(iris, supplementary = "Species"), tempfile(fileext = ".html"))
#' if (interactive()) browseURL(page)
#' }
#' @export
hetpca_report <- function(fit, file, data = NULL, overwrite = FALSE) {
  fit <- check_fit(fit)
  check_report_file(file, check_flag(overwrite, "overwrite"))
  for (package in c("htmltools", "base64enc")) check_installed(package, "for `hetpca_report()`")
  page <- suppressMessages(report_page(report_study(fit, data)))
  writeLines(c("<!DOCTYPE html>", enc2utf8(htmltools::doRenderTags(page))), file, useBytes = TRUE)
  invisible(file)
}

check_report_file <- function(file, overwrite) {
  check_supplied(file, "file")
  if (!rlang::is_string(file) || !nzchar(file) || dir.exists(file)) {
    fail("`file` must be the path of one file, such as \"report.html\".")
  }
  if (file.access(dirname(file), 2) != 0) {
    fail(sprintf("The folder %s does not exist, or cannot be written to.", quoted(dirname(file))))
  }
  if (file.exists(file) && !overwrite) {
    fail(sprintf("The file %s exists.", quoted(file)), "Say `overwrite = TRUE` to replace it.")
  }
}

reported_target <- 0.9
reported_growth <- c(2, 4)

# All that the page says of a fit. A part that was refused is NULL, and `refusals` has the cause.
report_study <- function(fit, data) {
  study <- list(
    fit = fit, sheet = report_sheet(fit, data), has_data = !is.null(data), refusals = list()
  )
  attempt <- function(part, value) {
    tryCatch(study[[part]] <<- value, hetpca_error = function(error) {
      study$refusals[[part]] <<- in_page_words(conditionMessage(error))
    })
  }
  attempt("checks", hetpca_check(fit))
  if (fit$rank > 0) {
    if (!is.null(study$sheet)) study$related <- hetpca_associate(fit, study$sheet)
    attempt("judged", hetpca_reliability(fit))
  }
  study$series <- fit_series(fit)
  if (any(study$judged$recovery > 0) && !isTRUE(study$series$wanders)) {
    study$needed <- hetpca_forecast(fit, recovery = reported_target)
    study$grown <- hetpca_forecast(fit, n = reported_growth * nobs.hetpca(fit))
  }
  study
}

# Fitted columns are related to the components by construction, so they are no sheet.
report_sheet <- function(fit, data) {
  has_own <- is_container(fit[["data"]]) || has_tables(fit) && !is.null(fit[["data"]])
  sheet <- if (!is.null(data) || has_own) {
    sample_sheet(fit, data)
  } else if (!is.null(fit[["data"]]) && !is.null(supplementary_columns(fit))) {
    supplementary_table(fit)
  }
  if (is.null(sheet)) {
    return(NULL)
  }
  sheet <- as_frame(sheet, nrow(fit$x))
  fits <- fit[["tables"]]$fits %||% list(fit)
  fitted <- unlist(lapply(fits, function(own) names(own$family)))
  is_relatable <- function(j) all(are_relatable(variables_of(sheet[j], "data")))
  is_usable <- vapply(seq_along(sheet), is_relatable, NA) & !names(sheet) %in% fitted
  names <- rownames(fit$x)
  if (anyDuplicated(names) || anyNA(names)) names <- NULL
  if (any(is_usable)) `rownames<-`(sheet[is_usable], names)
}

report_asset <- function(name) system.file("report", name, package = "hetpca", mustWork = TRUE)

report_page <- function(study) {
  tags <- htmltools::tags
  style <- readLines(report_asset("report.css"))
  sections <- list(
    "The answer" = answer_section(study), "The components" = components_section(study),
    "What they go with" = sheet_section(study), "What the checks found" = checks_section(study),
    "What more data would buy" = outlook_section(study), "Methods" = methods_section(study),
    "To repeat this" = call_section(study)
  )
  sections <- Filter(Negate(is.null), sections)
  title <- "Principal components, and how far to trust them"
  tags$html(
    lang = "en",
    tags$head(
      tags$meta(charset = "utf-8"),
      tags$meta(name = "viewport", content = "width=device-width, initial-scale=1"),
      tags$title(title), tags$style(htmltools::HTML(paste(style, collapse = "\n")))
    ),
    tags$body(tags$main(tags$h1(title), unname(Map(function(heading, content) {
      tags$section(tags$h2(heading), content)
    }, names(sections), sections))))
  )
}

# Text is escaped by the tags, and is never markup.
html_paragraph <- function(...) {
  if (length(c(...)) > 0) htmltools::tags$p(paste(c(...), collapse = " "))
}

html_list <- function(items) htmltools::tags$ul(lapply(unname(items), htmltools::tags$li))

html_table <- function(table) {
  tags <- htmltools::tags
  row <- function(cells, tag) tags$tr(lapply(unname(cells), tag))
  body <- lapply(asplit(as.matrix(table), 1), row, tags$td)
  tags$div(
    class = "table", tags$table(tags$thead(row(names(table), tags$th)), tags$tbody(unname(body)))
  )
}

# In inches and dots an inch. At this width the text can still be read on a phone.
report_figure <- c(width = 6, dpi = 200)

html_figure <- function(plot, caption, height = 4) {
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  ggplot2::ggsave(
    file, plot, width = report_figure[["width"]], height = height, dpi = report_figure[["dpi"]]
  )
  tags <- htmltools::tags
  picture <- tags$img(src = base64enc::dataURI(file = file, mime = "image/png"), alt = caption)
  tags$figure(picture, tags$figcaption(caption))
}
