# The rank and the noise setting of a call that gives no rank.

# A plainer fit will do if its span has at least this squared cosine to the test's, on every axis.
same_span <- 0.8
# Spans are compared to two digits, so their fits need no more.
rough_stopping <- list(converge_tol = 3e-3, max_iter = 10L)

choose_settings <- function(problem, noise_is_given) {
  default <- problem$spec$noise
  found <- test_rank(problem, if (noise_is_given) default)
  chosen <- list(rank = found$rank, noise = default)
  if (noise_is_given) {
    while (!is_identified(problem, default, chosen$rank)) chosen$rank <- chosen$rank - 1L
  } else if (found$rank > 0) {
    chosen <- choose_noise(problem, found)
  }
  tell_choice(found, chosen, default, count_major(problem, chosen$rank))
  chosen
}

# The test allows for unequal noise, so a plainer fit may give a component to a noisy row or column.
# Take the plainest setting whose span agrees with the test's. Failing that, take the test's own.
choose_noise <- function(problem, found) {
  default <- problem$spec$noise
  problem$spec[names(rough_stopping)] <- rough_stopping
  agrees <- function(noise) {
    axes <- run_core(cpp_axes, problem_job(problem, found$rank, noise), problem$threads, "Fitting")
    min(svd(crossprod(axes, found$axes), 0, 0)$d)^2 > same_span
  }
  plainer <- list(default, new_noise("row"), new_noise(default$rows, columns = TRUE))
  noise <- Find(function(noise) is_identified(problem, noise, found$rank) && agrees(noise), plainer)
  fullest <- new_noise("row", columns = TRUE)
  if (!is.null(noise) || is_identified(problem, fullest, found$rank)) {
    return(list(rank = found$rank, noise = noise %||% fullest))
  }
  # The test's axes are then not identified either, and are no reason to leave the default.
  list(rank = found$rank, noise = default)
}

tell_choice <- function(found, chosen, default, major) {
  if (chosen$rank == 0) {
    tell("No component stands above the noise, so the rank is 0.", "Set `rank.` to fit anyway.")
  } else {
    tell(
      sprintf("Chose rank %d: the components that stand above the noise.", chosen$rank),
      paste0(
        describe_major(major, chosen$rank),
        if (major > 0 && major < chosen$rank) {
          sprintf(" Most users should interpret only those: `rank. = %d`.", major)
        }
      )
    )
  }
  if (found$capped) {
    tell_capped(found$rank, "Set `rank.` yourself, or raise `max_rank` in `hetpca_rank()`.")
  }
  tell_exhausted(found)
  if (!identical(chosen$noise, default)) {
    setting <- noise_names(chosen$noise)
    tell(sprintf(
      "Chose `noise = %s`, since noisy %s would take over a component.",
      deparse(setting), enumerate(paste0(setdiff(setting, noise_names(default)), "s"))
    ))
  }
}
