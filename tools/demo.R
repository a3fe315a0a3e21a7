# A tour of the installed package. Usage: Rscript tools/demo.R FOLDER, which gets the plots
# and a report.

library(hetpca)
set.seed(1)

folder <- commandArgs(trailingOnly = TRUE)[1]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

present <- function(title, result, file) {
  cat("\n==", title, "==\n\n")
  print(result)
  ggplot2::ggsave(file.path(folder, file), autoplot(result), width = 7, height = 4.5, dpi = 120)
}

clean <- seq(0, 1, by = 0.1)
shares <- cbind(1 - clean, clean)
present(
  "Predict: recovery as clean samples replace noisy ones, with 100 variables and in the limit",
  hetpca_predict(ratio = 10, theta = 1, sigma = c(1.8, 0.2), prop = shares, d = 100), "predict.png"
)
present(
  "Simulate: the same, with 10,000 samples of 1,000 variables",
  hetpca_sim(10000, 1000, 1, c(1.8, 0.2), shares, trials = 1000), "simulate.png"
)

rates <- c(seq(0, 0.9, by = 0.1), 0.95, 0.98)
present(
  "Simulate: missing entries in 2,000 samples of 3,000 variables",
  missing_pca_sim(2000, 3000, snr = c(20, 5), missing = rates, trials = 6), "missing.png"
)

data("DNA", package = "mlbench")
sequences <- data.matrix(DNA[1:400, 1:180])
present(
  "Real data: hide entries of 400 DNA sequences",
  missing_pca_curve(sequences, missing = rates[1:10], trials = 20), "dna.png"
)

fit <- hetpca(psych::bfi[1:300, 1:25])
present("Fit: 300 people's answers to 25 questions, with real gaps", fit, "fit.png")
present("Judge: how right is each component?", hetpca_reliability(fit), "reliability.png")
present("Plan: how many people for 0.9?", hetpca_forecast(fit, recovery = 0.9), "forecast.png")

factors <- hetpca_rotate(hetpca(psych::bfi[1:300, 1:25], rank. = 5))
present("Interpret: five rotated factors", hetpca_loadings(factors), "loadings.png")

crabs <- MASS::crabs[4:8]
crabs$CL[50] <- 10 * crabs$CL[50]
cat("\n== Check: 200 crabs, and one slipped decimal point ==\n\n")
print(hetpca_check(suppressMessages(hetpca(crabs, rank. = 2))))
present(
  "Mend: a robust fit", hetpca_outliers(hetpca(crabs, rank. = 2, robust = TRUE)), "outliers.png"
)

report <- file.path(folder, "report.html")
hetpca_report(factors, report, data = psych::bfi[1:300, 26:28], overwrite = TRUE)
cat("\nThe plots are in ", folder, ". Open ", report, " for a report on the survey.\n", sep = "")
