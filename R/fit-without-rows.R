# A fit that can score new rows, and whose size does not grow with the training rows.

without_rows <- function(fit) {
  sigma <- unname(fit$row_sigma)
  if (fit$spec$noise$rows == "group") {
    one_per_group <- which(!is.na(sigma))[!duplicated(fit$groups[!is.na(sigma)])]
    fit$row_sigma <- sigma[one_per_group]
    fit$groups <- fit$groups[one_per_group]
  } else {
    fit$row_sigma <- root_mean_square(sigma)
    fit["groups"] <- list(NULL)
  }
  # With no column the scores take no room, and still say how many rows there were.
  fit$x <- matrix(0, nrow(fit$x), 0)
  fit$details[c("row_count", "row_weight")] <- NULL
  fit[c("data", "call", setdiff(annotations, "groups"))] <- list(NULL)
  fit
}

training_scores <- function(fit) {
  if (ncol(fit$x) < fit$rank) {
    fail(
      "The fit of a recipe step does not keep the training rows' scores.",
      "Bake the training data, or give the step `options = list(keep_data = TRUE)`."
    )
  }
  fit$x
}
