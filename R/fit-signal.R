# The noise-free part of rows along a fit's axes, which are themselves partly noise.
#
# Along an axis of amplitude theta and recovery r, a row of noise variance v has the signal
#   theta^2 r / (theta^2 + v) times its score, if its noise helped to make the axis, and
#   theta^2 r / (theta^2 r + v) times its score, if it is new.
# The core finds these as posterior means, so gaps and every kind of cell are allowed for.

# The `model` whose posterior for a training row, times the share that is `kept` on each axis, is
# that row's signal. Were the scores known, an axis would recover I / (1 + I), for information I.
# They come from the same noise, so only a `firm` share of that is its recovery.
own_rows_model <- function(fit) {
  fit <- unrotated(fit)
  model <- fit$model
  scenario <- fit_scenario(fit)
  ratio <- max(scenario$n - (ncol(model$mean) - fit$rank), 1) / scenario$d
  # Such a fit has shrunk its loadings by I / (1 + I) already.
  is_shrunk <- length(model$covariance) > 0
  if (is_shrunk) {
    scenario$theta[] <- unshrunk_amplitudes(fit, scenario, ratio)
  } else {
    if (fit$spec$noise$rows == "equal" && all(scenario$missing == 0)) {
      scenario <- with_absorbed_noise(fit, scenario, ratio)
      model$row_prior[1] <- model$row_prior[1] * (scenario$sigma / typical_sigma(fit))^2
    }
    theta <- drop(scenario$theta) / evened_lengths(fit) / model$columns$unit
    model$mean[, seq_len(fit$rank)] <- t(t(model$rotation) * theta)
  }
  recovery <- predict_limits(scenario, ratio)$recovery
  firm <- ifelse(recovery > 0, pmin(recovery * (1 + 1 / axis_information(scenario, ratio)), 1), 0)
  list(model = model, kept = if (is_shrunk) firm else recovery, firm = firm, scenario = scenario)
}

# I = c mean(S^2 / (1 + S)), for each row's signal-to-noise ratio S.
axis_information <- function(scenario, ratio) {
  snr <- pmin(outer(1 / drop(scenario$sigma), drop(scenario$theta))^2, 1e100)
  snr <- snr * drop(1 - scenario$missing)
  ratio * colSums(drop(scenario$prop) * snr^2 / (1 + snr))
}

# Enough for the two fixed points below, which are slow only where next to nothing is kept.
amplitude_steps <- 50

# Solves theta^2 I / (1 + I) = the loadings' squared length, once the columns have equal noise.
# `fit$theta` would count the doubt about a noisy column as signal in a clean one.
unshrunk_amplitudes <- function(fit, scenario, ratio) {
  unit <- fit$model$columns$unit
  squares <- signal_variance(fit$model) * evened_lengths(fit)^2
  for (step in seq_len(amplitude_steps)) {
    doubt <- (scenario$theta / unit)^2 / (1 + axis_information(scenario, ratio))
    scenario$theta[] <- unit * sqrt(squares + doubt)
  }
  scenario$theta
}

# Ordinary PCA takes its noise from the eigenvalues that it leaves. With few rows, much more of it
# went into the components: the total variance is sum(theta^2) + d sigma^2.
with_absorbed_noise <- function(fit, scenario, ratio) {
  unit <- fit$model$columns$unit
  unbiased <- scenario$n / (ratio * scenario$d)
  noise <- left <- unbiased * drop(scenario$sigma / unit)^2
  eigenvalue <- unbiased * fit$model$theta^2 + left
  for (step in seq_len(amplitude_steps)) {
    scenario$sigma[] <- unit * sqrt(noise)
    scenario$theta[] <- unit * sqrt(pmax(eigenvalue - noise, 0))
    scenario$theta[] <- cpp_deflate(scenario, ratio)
    # Only rounding makes a term negative, where there is next to no noise.
    noise <- left + sum(pmax(eigenvalue - (scenario$theta / unit)^2 - left, 0)) / scenario$d
  }
  scenario
}

# Along each axis, before any of a row's cells is seen.
signal_variance <- function(model) {
  turn <- crossprod(model$mean[, seq_len(ncol(model$rotation)), drop = FALSE], model$rotation)
  colSums(turn * solve(model$score_precision, turn))
}

# To a new row the axes are given, and hold only the signal that they recovered.
new_rows_model <- function(own) {
  model <- own$model
  first <- seq_along(own$kept)
  lost <- (1 - sqrt(own$kept)) * crossprod(model$rotation, model$mean[, first, drop = FALSE])
  model$mean[, first] <- model$mean[, first] - model$rotation %*% lost
  model$covariance <- model$covariance_basis <- matrix(0, 0, 0)
  model
}

# For each used row and axis of `model`: the signal's posterior `mean`, and the share of its prior
# variance that is left `unknown`.
posterior_signal <- function(fit, model, rows, threads) {
  fit$model <- model
  found <- run_core(cpp_signal, scoring_job(fit, rows), threads, "Scoring")
  found$unknown <- pmin(t(t(found$variance) / signal_variance(model)), 1, na.rm = TRUE)
  found
}

# The rows' signals, as scores on `fit$rotation`. `pull` is each row's part in making the axes: 1
# for a training row of ordinary weight, and 0 for a new one.
shrunken_scores <- function(fit, rows, pull, threads) {
  scores <- matrix(0, nrow(rows$x), fit$rank)
  if (fit$rank == 0 || !any(rows$used)) {
    return(scores)
  }
  # The tables' prior has shrunk the loadings already.
  if (!is.null(fit$spec[["tables"]])) {
    signal <- posterior_signal(fit, fit$model, rows, threads)$mean
    scores[rows$used, ] <- signal %*% score_turn(fit) * fit$model$columns$unit
    return(scores)
  }
  pull <- pull[rows$used]
  own_model <- own_rows_model(fit)
  own <- posterior_signal(fit, own_model$model, rows, threads)
  signal <- t(t(own$mean) * own_model$kept)
  if (any(pull != 1)) {
    new <- posterior_signal(fit, new_rows_model(own_model), rows, threads)
    # The inverse of a row's factor is linear in its pull.
    ratio <- pmax(pmin(own$unknown / new$unknown, 1, na.rm = TRUE), 1e-12)
    signal <- new$mean + pull / (ratio + pull * (1 - ratio)) * (signal - new$mean)
  }
  scores[rows$used, ] <- signal %*% score_turn(fit) * fit$model$columns$unit
  scores
}
