skip_if_not_installed("shiny")

run_shown <- function(code) eval(str2expression(code), new.env())

test_that("the missing-data page follows its slider, and its code gives its plot", {
  shiny::testServer(hetpca_explore(), {
    session$setInputs(missing = 0.5, snr = 4, gaps_simulate = FALSE)
    before <- output$gaps_plot$src
    session$setInputs(missing = 0.75)
    expect_false(identical(output$gaps_plot$src, before))
    expect_near(drawn(run_shown(output$gaps_code), "GeomVline")$xintercept, 1, 1e-3)
    session$setInputs(gaps_simulate = TRUE)
    expect_match(output$gaps_plot$src, "^data:image/png")
    expect_equal(nrow(drawn(run_shown(output$gaps_code), "GeomPoint")), 21)
  })
})

test_that("the unequal-noise page shows curves, trials and the phase diagram", {
  shiny::testServer(hetpca_explore(), {
    session$setInputs(
      sigma_1 = 1.8, sigma_2 = 0.2, theta = 1, ratio = 10, weights = "uniform", view = "curve"
    )
    line <- drawn(run_shown(output$noise_code), "GeomLine")
    expect_near(line$y[which.min(abs(line$x - 0.6))], 0.333, 1e-3)
    session$setInputs(noise_simulate = TRUE, weights = "optimal")
    expect_match(output$noise_code, "hetpca_sim.*optimal")
    set.seed(2)
    before <- get(".Random.seed")
    session$setInputs(theta = 2)
    expect_match(output$noise_plot$src, "^data:image/png")
    expect_identical(get(".Random.seed"), before)
    session$setInputs(view = "phase")
    expect_equal(nrow(drawn(run_shown(output$noise_code), "GeomRaster")), 10100)
  })
})
