# What a colleague without R would try. Run with `make test-browser`.

app <- serve_explorer(teardown_env())
send <- open_browser(teardown_env())

test_that("typing d, a target and the groups gives the number of samples", {
  open_page(send, app, "plan")
  # The limit, n = d (1 + R S) / ((1 - R) S^2) for S = (1 - m) theta^2, is 2,100.
  type_in(send, plan_d = 300, plan_missing = 0.5, plan_sigma = 1, plan_prop = 1)
  expect_match(text_of(send, "#plan_answer"), "0.9, you need 2,1[0-9][0-9] samples")
  # The worked example of the methods vignette, in other units. Its limit needs 500.
  type_in(
    send,
    plan_d = 100, plan_missing = 0, plan_target = 0.7044, plan_theta = 2000,
    plan_sigma = "1000, 2000", plan_prop = "20, 80"
  )
  expect_match(text_of(send, "#plan_answer"), "you need 5[0-3][0-9] samples")
  click(send, "#plan_simulate")
  expect_match(text_of(send, "#plan_answer"), "80% of studies, you need 5[2-9][0-9] samples")
  screenshot(send, "plan-assured")
})

test_that("the plot follows a drag, and the answer is then for the study's size", {
  open_page(send, app, "gaps")
  run_script(send, "window.plots = 0; $('#gaps_plot').on('shiny:value', () => plots++)")
  drag_right(send, "input[data-box='missing']", 100, milliseconds = 1500)
  wait_for(function() run_script(send, "return plots >= 2"), "plots during the drag")
  wait_for(function() grepl("5,000 samples.*Let go", text_of(send, "#gaps_answer")), "the draft")
  screenshot(send, "gaps-dragged")
  let_go(send)
  expect_match(text_of(send, "#gaps_answer"), "^With hetpca.*threshold is 5,000 samples")
  expect_match(text_of(send, "#gaps_notes"), "keeps about 10 of its 200")
  screenshot(send, "gaps-threshold")
})

test_that("on a projector the plot fills the screen, and the map names what it shows", {
  open_page(send, app, "noise", 1920, 1080)
  expect_match(text_of(send, "#noise_notes"), "Ordinary PCA.*noise variance.*best that weights")
  expect_gt(run_script(send, "return $('.active .result img').width()"), 1300)
  screenshot(send, "noise-1920")
  click(send, "input[value='phase']")
  expect_match(text_of(send, "#noise_code"), "No weights, in the limit.*Your study")
  screenshot(send, "map-1920")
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

test_that("bad input is named, stays text, and can be put right, and long work shows", {
  open_page(send, app, "plan")
  before <- picture_of(send)
  type_in(send, plan_sigma = "<b>loud</b>")
  expect_identical(picture_of(send), before)
  expect_match(text_of(send, "#plan_answer"), "Noise in each group")
  screenshot(send, "plan-refused")
  send("refresh")
  settle(send)
  expect_equal(value_of(send, "#plan_sigma"), "<b>loud</b>")
  expect_equal(run_script(send, "return $('.page b').length"), 0)
  type_in(send, plan_sigma = "1, 2", plan_d = "")
  expect_match(text_of(send, "#plan_answer"), "Type a number for Number of variables")
  type_in(send, plan_d = 50)
  expect_match(text_of(send, "#plan_answer"), "you need")
  expect_equal(text_of(send, ".active .working"), "")
  run_script(send, "$('html').addClass('shiny-busy')")
  wait_for(function() grepl("Simulating", text_of(send, ".active .working")), "a sign of work")
  screenshot(send, "plan-working")
})

test_that("a comma, a fraction or a percentage is read as it was typed", {
  open_page(send, app, "plan")
  type_in(send, plan_theta = "1,5", plan_missing = "1/4", plan_d = "1,000", plan_target = "80%")
  expect_match(
    text_of(send, "#plan_code"), "d = 1000, theta = 1.5,.*missing = 0.25, recovery = 0.8"
  )
  expect_equal(value_of(send, "input[data-box='plan_theta']"), "1.5")
  type_in(send, plan_theta = "1,500")
  expect_match(text_of(send, "#plan_answer"), "Write 1500 or 1.5")
  expect_match(text_of(send, "#plan_code"), "^# First mend")
  expect_true(run_script(send, "return $('.active button[data-copy]').prop('disabled')"))
})

test_that("a rare group gets its count, and a slow answer shows the limit first", {
  open_page(send, app, "plan")
  type_in(send, plan_sigma = "3, 0.1", plan_prop = "99, 1", plan_d = 50)
  click(send, "#plan_weights input[value='optimal']")
  expect_match(text_of(send, "#plan_answer"), "396 in group 1 and 4 in group 2")
  screenshot(send, "plan-rare")
  run_script(send, "window.said = []; $('#plan_answer').on('shiny:value', e => said.push(e.value))")
  type_in(send, plan_missing = 0.8)
  said <- run_script(send, "return said")
  expect_match(said[length(said)], "of such studies reach it")
  expect_true(length(said) == 1 || grepl("best case", said[length(said) - 1]))
})
