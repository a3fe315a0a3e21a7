# Fresh studies of a plan's model, analysed as a user would.

# The recoveries that hetpca() reaches, one row per study.
fitted_studies <- function(n, model, trials) {
  grouped <- length(model$sigma) > 1 && isTRUE(model$weights != "uniform")
  model$weights <- NULL
  do.call(rbind, replicate(trials, simplify = FALSE, {
    made <- do.call(hetpca_data, c(list(n = n), model))
    fit <- quietly(hetpca(made$x, length(model$theta), groups = if (grouped) made$groups))
    colSums(fit$rotation * made$rotation, na.rm = TRUE)^2
  }))
}
