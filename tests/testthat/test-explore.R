# The pages as the server sees them. tools/browser tests them in a browser.

skip_if_not_installed("shiny")

run_shown <- function(code) eval(str2expression(code), new.env())

plan_typed <- list(
  plan_d = 100, plan_target = 0.9, plan_theta = 2, plan_missing = 0.5, plan_sigma = "1",
  plan_prop = "1", plan_weights = "uniform", plan_simulate = FALSE
)

test_that("the planning page gives the number of samples, on an axis that holds it", {
  shiny::testServer(hetpca_explore(), {
    do.call(session$setInputs, plan_typed)
    # n = d (1 + R S) / ((1 - R) S^2), for S = (1 - m) theta^2.
    expect_match(output$plan_answer, "you need 700 samples. That is a best case")
    expect_gt(max(drawn(run_shown(output$plan_code), "GeomLine")$y), 0.9)
    expect_match(output$plan_code, "^library\\(hetpca\\)\n")
    session$setInputs(plan_missing = 0, plan_sigma = "1; 2", plan_prop = " 0.2 0.8 ")
    session$setInputs(plan_target = 0.7044)
    expect_match(output$plan_answer, "you need 500 samples")
    expect_true(all(weighting_names() %in% written(run_shown(output$plan_code))))
    session$setInputs(plan_simulate = TRUE)
    expect_match(output$plan_answer, "80% of studies, you need 5[2-9][0-9] samples")
    session$setInputs(plan_missing = 0.5, plan_d = 20000)
    expect_match(output$plan_answer, "too large to simulate")
  })
})

test_that("the missing-data page follows its slider, and its code gives its plot", {
  shiny::testServer(hetpca_explore(), {
    session$setInputs(missing = 0.5, snr = 4, gaps_d = 200, gaps_target = 0.9)
    before <- output$gaps_plot$src
    expect_match(output$gaps_answer, "1,400 samples (7 per variable)", fixed = TRUE)
    session$setInputs(missing = 0.95)
    expect_false(identical(output$gaps_plot$src, before))
    # The threshold is 1 / S^2 samples per variable, and the axis is logarithmic.
    expect_near(10^drawn(run_shown(output$gaps_code), "GeomVline")$xintercept, 25, 0.01)
    expect_match(output$gaps_answer, "threshold is 5,000 samples")
  })
})

test_that("simulated points lie near the law, or the page says why not", {
  shiny::testServer(hetpca_explore(), {
    session$setInputs(missing = 0.2, snr = 4, gaps_d = 200, gaps_target = 0.9, gaps_simulate = TRUE)
    expect_match(output$gaps_answer, "about as well")
    session$setInputs(missing = 0.95, snr = 20, gaps_target = 0.5)
    expect_match(output$gaps_notes$html, "keeps about 10 of its 200")
    session$setInputs(snr = 0.5)
    expect_match(output$gaps_answer, "too large to simulate")
  })
})

test_that("the unequal-noise page shows curves, trials and the phase diagram", {
  shiny::testServer(hetpca_explore(), {
    session$setInputs(
      sigma_1 = 1.8, sigma_2 = 0.2, share = 0.6, theta = 1, ratio = 10, weights = "uniform",
      view = "curve"
    )
    expect_match(output$noise_answer, "ordinary PCA recovers 0.33")
    lines <- drawn(run_shown(output$noise_code), "GeomLine")
    at_share <- lines$y[abs(lines$x - 0.6) < 1e-9]
    expect_length(at_share, 3)
    expect_near(min(at_share), 0.333, 1e-3)
    session$setInputs(noise_simulate = TRUE)
    expect_equal(nrow(drawn(run_shown(output$noise_code), "GeomPoint")), 3 * 21)
    set.seed(2)
    before <- get(".Random.seed")
    session$setInputs(theta = 2)
    expect_match(output$noise_plot$src, "^data:image/png")
    expect_identical(get(".Random.seed"), before)
    session$setInputs(view = "phase")
    expect_equal(nrow(drawn(run_shown(output$noise_code), "GeomRaster")), 10100)
  })
})

test_that("bad input is named in the page's own words, and is never run", {
  refusals <- list(
    "Type a number for `Number of variables`" = list(plan_d = NA),
    "`Number of variables` must be a whole number" = list(plan_d = 2.5),
    "`Target recovery` must be" = list(plan_target = 90),
    "`Signal` must be numeric" = list(plan_theta = "stop('run')"),
    "`Noise in each group` must be 1 to 10 numbers" = list(plan_sigma = "stop('run')"),
    "`Analysis` must be one of" = list(plan_weights = "stop('run')"),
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
