# The pages as the server sees them. tools/browser tests them in a browser.

skip_if_not_installed("shiny")

run_shown <- function(code) eval(str2expression(code), new.env())

# Waits for an answer that was handed to another process.
settled <- function(session, output, page) {
  answer <- function() output[[paste0(page, "_answer")]]
  for (poll in 1:600) {
    if (!grepl("Simulating studies", answer())) break
    Sys.sleep(0.1)
    session$elapse(poll_milliseconds)
  }
  answer()
}

plan_typed <- list(
  plan_d = 100, plan_target = 0.9, plan_theta = 2, plan_missing = 0.5, plan_sigma = "1",
  plan_prop = "1", plan_weights = "uniform", plan_simulate = FALSE, plan_autocorrelation = 0
)

planned_n <- function(answer) as.numeric(sub(".*need ([0-9]+) samples.*", "\\1", answer))

test_that("the planning page answers for the study's size, on an axis that holds still", {
  shiny::testServer(hetpca_explore(), {
    type <- function(...) do.call(session$setInputs, modifyList(plan_typed, list(...)))
    type(plan_d = 10, plan_theta = 20, plan_missing = 0)
    expect_match(settled(session, output, "plan"), "you need 3 samples. [0-9]+% of such studies")
    expect_match(output$plan_code, "^library\\(hetpca\\)\n")
    type(plan_missing = 0, plan_sigma = "1; 2", plan_prop = " 0.2 0.8 ", plan_target = 0.7044)
    # The worked example of the methods vignette, whose limit needs 500.
    expect_near(planned_n(settled(session, output, "plan")), 520, 20)
    plot <- run_shown(output$plan_code)
    expect_true(all(choice_words[plan_rules] %in% written(plot)))
    expect_equal(range(drawn(plot, "GeomLine")$x), c(1, 5))
    session$setInputs(plan_simulate = TRUE)
    expect_match(settled(session, output, "plan"), "80% of studies, you need 5[2-9][0-9] samples")
    # n = d (1 + R S) / ((1 - R) S^2), for S = (1 - m) theta^2.
    type(dragging = TRUE)
    expect_match(settled(session, output, "plan"), "you need 700 samples. That is a best case")
    expect_equal(range(drawn(run_shown(output$plan_code), "GeomLine")$x), c(1, 5))
  })
})

test_that("groups are read as people type them, or refused where that is unclear", {
  shares <- function(text) as_shares(read_numbers(text, "Shares"))
  for (text in c("1/3, 1/3, 1/3", "0.333, 0.333, 0.333", "33 % ; 33%; 33%", "1 / 3,1/3,1/3")) {
    expect_equal(shares(text), rep(1 / 3, 3))
  }
  for (text in c("70, 30", "0.7,0.3")) expect_equal(shares(text), c(0.7, 0.3))
  for (text in c("1,000", "1,5", "2, 1,000.5", "0,7; 0,3")) {
    expect_refused(read_numbers(text, "Noise"), "one number or two")
  }
})

test_that("a box for one number reads it as it was meant, or asks", {
  meant <- c(
    "1,5" = 1.5, "1/3" = 1 / 3, " 90 %" = 0.9, "0,125" = 0.125, "1e3" = 1000, "1.500" = 1.5
  )
  for (text in names(meant)) expect_equal(read_number(text, "Signal", FALSE), meant[[text]])
  for (text in c("2,000", "2.000", "2 000")) expect_equal(read_number(text, "Count", TRUE), 2000)
  expect_refused(read_number("1,500", "Signal", FALSE), "1500 or 1.5")
  for (text in c("", "1/", "1, 5", "1.2.3", "two")) expect_true(
    is.na(read_number(text, "Signal", FALSE))
  )
})

test_that("a slow answer is finished in another process, behind the limit", {
  skip_on_cran()
  skip_if_not_installed("callr")
  page <- list(
    fields = list(x = signal_field("x", 1)), notes = function(setting, made) NULL,
    code = function(setting) rep(rlang::exprs(Sys.sleep(0.05)), if (setting$draft) 1 else 30),
    answer = function(setting, made) setting$notice %||% Sys.getpid()
  )
  server <- function(input, output, session) serve_page("slow", page, input, output, session, 60)
  shiny::testServer(server, {
    session$setInputs(x = "2")
    expect_match(output$slow_answer, "^Simulating")
    expect_true(as.numeric(settled(session, output, "slow")) != Sys.getpid())
  })
})

test_that("the missing-data page states what each analysis gets at the size that it names", {
  shiny::testServer(hetpca_explore(), {
    session$setInputs(missing = 0.5, snr = 4, gaps_d = 200, gaps_target = 0.9, dragging = TRUE)
    before <- output$gaps_plot$src
    expect_match(
      settled(session, output, "gaps"), "1,400 samples (7 per variable) at best", fixed = TRUE
    )
    # The threshold is 1 / S^2 samples per variable, and the axis is logarithmic.
    expect_near(10^drawn(run_shown(output$gaps_code), "GeomVline")$xintercept, 0.25, 0.01)
    session$setInputs(missing = 0.95, snr = 2, dragging = FALSE)
    expect_false(identical(output$gaps_plot$src, before))
    # Whole data sets of that size give 0.79.
    expect_match(settled(session, output, "gaps"), "takes roughly .* The threshold is 20,000")
    expect_near(as.numeric(sub(".*those give (0.[0-9]+).*", "\\1", output$gaps_answer)), 0.79, 0.04)
    expect_match(output$gaps_notes$html, "keeps about 10 of its 200")
    session$setInputs(missing = "0")
    expect_false(grepl("zeros", paste(settled(session, output, "gaps"), output$gaps_notes$html)))
  })
})

test_that("the unequal-noise page shows curves and the phase diagram", {
  shiny::testServer(hetpca_explore(), {
    set.seed(2)
    before <- get(".Random.seed")
    session$setInputs(
      sigma_1 = 1.8, sigma_2 = 0.2, share = 0.2, theta = 1, ratio = 10, noise_d = 100,
      weights = "uniform", view = "curve"
    )
    # Hong, Balzano and Fessler's figure 1a has 0.18 here, and the limit is 0.05.
    expect_match(settled(session, output, "noise"), "ordinary PCA recovers 0.1[7-9]")
    expect_match(output$noise_plot$src, "^data:image/png")
    expect_identical(get(".Random.seed"), before)
    session$setInputs(view = "phase")
    expect_true(all(
      c("No weights, in the limit", "Your study") %in% written(run_shown(output$noise_code))
    ))
  })
})

test_that("work past the time limit is stopped, and other errors pass", {
  endless <- function() hetpca_plan(d = 30, theta = 2, missing = 0.8, recovery = 0.9, trials = 1e6)
  expect_null(within_seconds(0.2, endless()))
  expect_refused(within_seconds(100, hetpca_plan(d = 9)), "Exactly one")
  shiny::testServer(hetpca_explore(seconds = 0.001), {
    do.call(session$setInputs, modifyList(plan_typed, list(plan_d = 30, plan_missing = 0.8)))
    expect_match(output$plan_answer, "need 807 samples. That is a best case.*over 0.001 seconds")
    expect_match(output$plan_code, "d = 30.*method = \"limit\"")
    session$setInputs(plan_d = "")
    expect_match(output$plan_code, "^# First mend")
  })
  expect_refused(hetpca_explore(seconds = 0), "`seconds`")
})

test_that("bad input is named in the page's own words, and is never run", {
  refusals <- list(
    "Type a number for Number of variables" = list(plan_d = NA),
    "Number of variables must be a whole number" = list(plan_d = 2.5),
    "Target recovery must be" = list(plan_target = 90),
    "Type a number for Signal" = list(plan_theta = "stop('run')"),
    "Noise in each group must be 1 to 10 numbers" = list(plan_sigma = "stop('run')"),
    "Choose an option under" = list(plan_weights = "stop('run')"),
    "^A recovery of 0.9 cannot be reached with any number of samples. The mean [^`]*$" =
      list(plan_theta = 1e-12, plan_missing = 0),
    "you typed 2 noise levels and 1 share" = list(plan_sigma = "1, 2"),
    "but add up to 0.9" = list(plan_prop = "0.9")
  )
  shiny::testServer(hetpca_explore(), {
    for (message in names(refusals)) {
      do.call(session$setInputs, modifyList(plan_typed, refusals[[message]]))
      expect_error(output$plan_answer, message, class = "validation")
    }
  })
})
