# The calls that judge a fit need the same rank test and the same refits. Each of those follows from
# its inputs alone, so the last few results are kept here, by a hash of the inputs. No fit changes,
# and no data are held.

memory <- new.env(parent = emptyenv())

most_remembered <- c(results = 8, bytes = 5e7)

# `value` is evaluated only if these `inputs` have not been seen.
remembered <- function(inputs, value) {
  key <- rlang::hash(list(inputs, cell_limit(), count_workers()))
  known <- memory$results[[key]]
  if (!is.null(known)) {
    return(known$value)
  }
  known <- list(value = value, bytes = as.double(utils::object.size(value)))
  results <- c(rlang::set_names(list(known), key), memory$results)
  fits <- cumsum(vapply(results, `[[`, 1, "bytes")) <= most_remembered[["bytes"]]
  memory$results <- utils::head(results[fits], most_remembered[["results"]])
  value
}

forget_results <- function() memory$results <- NULL
