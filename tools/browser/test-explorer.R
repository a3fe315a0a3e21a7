# What a colleague without R would try. Run with `make test-browser`.

app <- serve_explorer(teardown_env())
send <- open_browser(teardown_env())

test_that("typing d, a target and the groups gives the number of samples", {
  open_page(send, app, "plan")
  # One group: n = d (1 + R S) / ((1 - R) S^2), for S = (1 - m) theta^2.
  type_in(send, plan_d = 300, plan_missing = 0.5, plan_sigma = 1, plan_prop = 1)
  expect_match(text_of(send, "#plan_answer"), "0.9, you need 2,100 samples")
  # The worked example of the methods vignette has recovery 0.7045 at 5 samples per variable.
  type_in(
    send,
    plan_d = 100, plan_missing = 0, plan_target = 0.7044,
    plan_sigma = "1, 2", plan_prop = "0.2, 0.8"
  )
  expect_match(text_of(send, "#plan_answer"), "you need 500 samples")
  click(send, "#plan_simulate")
  expect_match(text_of(send, "#plan_answer"), "80% of studies, you need 5[2-9][0-9] samples")
  screenshot(send, "plan-simulated")
})

test_that("the threshold is stated at any missing share", {
  open_page(send, app, "gaps")
  expect_match(text_of(send, "#gaps_answer"), "1,400 samples (7 per variable)", fixed = TRUE)
  drag_right(send, "input[data-box='missing']", 200)
  expect_match(text_of(send, "#gaps_answer"), "threshold is 5,000 samples (25 per", fixed = TRUE)
  screenshot(send, "gaps-threshold")
})

test_that("points that fall short of the law are explained", {
  open_page(send, app, "gaps")
  type_in(send, missing = 0.95, snr = 20)
  click(send, "#gaps_simulate")
  expect_match(text_of(send, "#gaps_answer"), "do worse")
  expect_match(text_of(send, "#gaps_notes"), "keeps about 10 of its 200")
  screenshot(send, "gaps-simulated")
})

test_that("the three weightings are explained together", {
  open_page(send, app, "noise")
  expect_match(text_of(send, "#noise_notes"), "Ordinary PCA.*noise variance.*best that weights")
  click(send, "#noise_simulate")
  screenshot(send, "noise-simulated")
})

test_that("on small screens the plot and each control are in view together", {
  for (size in list(c(390, 844), c(800, 600))) {
    for (page in c("plan", "gaps", "noise")) {
      open_page(send, app, page, size[1], size[2])
      screenshot(send, paste0(page, "-", size[1]))
      expect_lte(run_script(send, "return document.documentElement.scrollWidth"), size[1])
      ids <- run_script(send, "return $('.active input[id]:visible').get().map(box => box.id)")
      for (id in paste0("#", ids)) {
        run_script(send, "$(arguments[0])[0].scrollIntoView({block: 'nearest'})", id)
        expect_true(is_in_view(send, id), label = id)
        expect_true(is_in_view(send, ".active .result img"), label = paste("The plot beside", id))
      }
    }
    click(send, "input[value='phase']")
    screenshot(send, paste0("map-", size[1]))
  }
})

test_that("the keyboard alone changes pages, sliders and boxes", {
  visit(send, app)
  press(send, "tab", "right")
  expect_match(text_of(send, "li.active"), "Missing data")
  for (stop in 1:5) {
    if (run_script(send, "return document.activeElement.dataset.box == 'missing'")) break
    press(send, "tab")
  }
  press(send, "right")
  expect_equal(value_of(send, "#missing"), "0.51")
  press(send, "end")
  expect_match(text_of(send, "#gaps_answer"), "threshold is 5,000 samples")
})

test_that("a reload brings the view back", {
  open_page(send, app, "noise")
  type_in(send, sigma_1 = 2.4, share = 0.8)
  click(send, "input[value='phase']")
  before <- text_of(send, ".active .page")
  send("refresh")
  settle(send)
  expect_equal(text_of(send, ".active .page"), before)
  expect_equal(value_of(send, "input[data-box='sigma_1']"), "2.4")
})

test_that("copied code runs in a new R process", {
  for (page in c("plan", "gaps", "noise")) {
    open_page(send, app, page)
    allowed <- c("clipboardReadWrite", "clipboardSanitizedWrite")
    devtools(send, "Browser.grantPermissions", permissions = allowed)
    click(send, ".active button[data-copy]")
    copied <- run_script(send, "return navigator.clipboard.readText()")
    script <- withr::local_tempfile(lines = copied)
    expect_true(callr::r(function(file) inherits(source(file)$value, "ggplot"), list(script)))
  }
})

test_that("bad input is named, stays text, and can be put right", {
  open_page(send, app, "plan")
  type_in(send, plan_sigma = "<b>loud</b>")
  expect_match(text_of(send, "#plan_answer"), "Noise in each group")
  screenshot(send, "plan-refused")
  send("refresh")
  settle(send)
  expect_equal(value_of(send, "#plan_sigma"), "<b>loud</b>")
  expect_equal(run_script(send, "return $('.page b').length"), 0)
  type_in(send, plan_sigma = "1, 2", plan_d = "")
  expect_match(text_of(send, "#plan_answer"), "Type a number for `Number of variables`")
  type_in(send, plan_d = 50)
  expect_match(text_of(send, "#plan_answer"), "you need")
})
