# A report as a colleague would open it: from a file, on a phone and at a desk.

send <- open_browser(teardown_env())

test_that("a report fits the screen, shows its figures, and fetches nothing", {
  odd <- c("<img src=x onerror=alert(1)>", strrep("long", 25), "c", "d")
  fits <- suppressMessages(list(
    iris = hetpca::hetpca(iris, supplementary = "Species"),
    odd = hetpca::hetpca(setNames(USArrests, odd))
  ))
  for (name in names(fits)) {
    file <- hetpca::hetpca_report(fits[[name]], withr::local_tempfile(fileext = ".html"))
    for (width in c(360, 1280)) {
      load_page(send, paste0("file://", file), width)
      screenshot(send, sprintf("report-%s-%d", name, width))
      expect_lte(run_script(send, "return document.documentElement.scrollWidth"), width)
      widths <- run_script(send, "return [...document.images].map(image => image.naturalWidth)")
      expect_equal(widths, rep(1200, 4))
      expect_equal(run_script(send, "return performance.getEntriesByType('resource').length"), 0)
      expect_true(is_in_view(send, "section:first-of-type > p"))
    }
  }
  expect_match(text_of(send, "section"), odd[1], fixed = TRUE)
})
