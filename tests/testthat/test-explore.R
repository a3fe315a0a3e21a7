# The pages as the server sees them. tools/browser tests them in a browser.

skip_if_not_installed("shiny")

run_shown <- function(code) eval(str2expression(code), new.env())

plan_typed <- list(
  plan_d = 100, plan_target = 0.9, plan_theta = 2, plan_missing = 0.5, plan_sigma = "1",
  plan_prop = "1", plan_weights = "uniform", plan_simulate = FALSE, plan_autocorrelation = 0
)

planned_n <- function(answer) as.numeric(sub(".*need ([0-9]+) samples.*", "\\1", answer))

test_that("the planning page answers for the study's size, on an axis that holds still", {
  shiny::testServer(hetpca_explore(), {
    type <- function(...) do.call(session$setInputs, modifyList(plan_typed, list(...)))
    type(plan_d = 10, plan_theta = 20, plan_missing = 0)
    expect_match(output$plan_answer, "you need 3 samples. [0-9]+% of such studies")
    expect_match(output$plan_code, "^library\\(hetpca\\)\n")
    type(plan_missing = 0, plan_sigma = "1; 2", plan_prop = " 0.2 0.8 ", plan_target = 0.7044)
    # The worked example of the methods vignette, whose limit needs 500.
    expect_near(planned_n(output$plan_answer), 520, 20)
    plot <- run_shown(output$plan_code)
    expect_true(all(choice_words[plan_rules] %in% written(plot)))
    expect_equal(range(drawn(plot, "GeomLine")$x), c(1, 5))
    session$setInputs(plan_simulate = TRUE)
    expect_match(output$plan_answer, "80% of studies, you need 5[2-9][0-9] samples")
    # n = d (1 + R S) / ((1 - R) S^2), for S = (1 - m) theta^2.
    type(dragging = TRUE)
    expect_match(output$plan_answer, "you need 700 samples. That is a best case")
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

test_that("the missing-data page states what each analysis gets at the size that it names", {
  shiny::testServer(hetpca_explore(), {
    session$setInputs(missing = 0.5, snr = 4, gaps_d = 200, gaps_target = 0.9, dragging = TRUE)
    before <- output$gaps_plot$src
    expect_match(output$gaps_answer, "1,400 samples (7 per variable) at best", fixed = TRUE)
    # The threshold is 1 / S^2 samples per variable, and the axis is logarithmic.
    expect_near(10^drawn(run_shown(output$gaps_code), "GeomVline")$xintercept, 0.25, 0.01)
    session$setInputs(missing = 0.95, snr = 2, dragging = FALSE)
    expect_false(identical(output$gaps_plot$src, before))
    # Whole data sets of that size give 0.79.
    expect_match(output$gaps_answer, "takes roughly .* The threshold is 20,000")
    expect_near(as.numeric(sub(".*those give (0.[0-9]+).*", "\\1", output$gaps_answer)), 0.79, 0.04)
    expect_match(output$gaps_notes$html, "keeps about 10 of its 200")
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
    expect_match(output$noise_answer, "ordinary PCA recovers 0.1[7-9]")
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
  expect_refused(within_seconds(0.2, endless()), "more than 0.2 seconds")
  expect_refused(within_seconds(100, hetpca_plan(d = 9)), "Exactly one")
  shiny::testServer(hetpca_explore(seconds = 0.001), {
    do.call(session$setInputs, modifyList(plan_typed, list(plan_d = 30, plan_missing = 0.8)))
    expect_error(output$plan_answer, "more than 0.001 seconds", class = "validation")
  })
  expect_refused(hetpca_explore(seconds = 0), "`seconds`")
})

test_that("bad input is named in the page's own words, and is never run", {
  refusals <- list(
    "Type a number for Number of variables" = list(plan_d = NA),
    "Number of variables must be a whole number" = list(plan_d = 2.5),
    "Target recovery must be" = list(plan_target = 90),
    "Signal must be numeric" = list(plan_theta = "stop('run')"),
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
