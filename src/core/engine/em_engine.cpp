#include "core/engine/em_engine.h"

#include <cmath>

#include "core/engine/null_copies.h"
#include "core/fit/start.h"
#include "core/inspect/residuals.h"

namespace hetpca {
namespace {

/// The prior on a row's noise counts for this many rows of cells, times the survey weights'
/// coefficient of variation. That holds the test's level, and still shows a row that is several
/// times as noisy.
constexpr double kStrengthPerUnevenness = 2;
/// Eigenvalues are compared with the copies' mean, to about the square of this.
constexpr LanczosLimits kHornLimits{0.02, 30};

/// A fit for the rank test, in which neither skew nor uneven weights can pass for a component.
std::pair<Em, Axes> cautious_fit(Problem& problem, Index rank) {
  Em em = start_em(problem, rank, kRankStopping.iterations);
  Axes axes = climb_to_axes(problem, em, kRankStopping).second;
  const auto is_own = [&](Side side) { return problem.groups[side].kind() == NoiseKind::own; };
  std::array<double, 2>& least = problem.least_strength;
  if (!problem.groups[kRows].are_equal() && (is_own(kRows) || is_own(kColumns)) &&
      em.noise() >= kNoiseless) {
    em.store_row_posterior();
    least =
        strengths_against_skew(flippable(problem.evened(residual_of(problem.cells, em.state()))),
                               em.state().variance[kRows].head(problem.size(kRows)));
    // A heavy row whose variance comes out low by chance would pull the fit to itself.
    const double against_weights = kStrengthPerUnevenness * problem.counts(kRows).mean() *
                                   std::sqrt(std::max(problem.design_effect() - 1, 0.0));
    least[kRows] = std::max(least[kRows], against_weights);
  }
  const auto is_too_weak = [&](Side side) {
    return is_own(side) && least[side] > em.state().noise[side].strength;
  };
  if (is_too_weak(kRows) || is_too_weak(kColumns)) {
    settle_priors(em, kRankStopping.iterations);
    axes = climb_to_axes(problem, em, kRankStopping).second;
  }
  return {std::move(em), std::move(axes)};
}

}  // namespace

FitReport EmEngine::report(Index rank, const Stopping& stopping) {
  FitReport out;
  const Fit& fit = out.fit = find_fit(rank, stopping, kNextValues);
  Scores rows = score_training_rows(problem_, fit);
  const auto measure_likelihood = [&] {
    out.log_likelihood =
        fit.closed_form ? fit.trace.objective[0] : log_likelihood(problem_, fit.model, rows);
  };
  const auto measure_gaps = [&] {
    if (!problem_.seen.complete()) out.gap_heights = gap_heights(problem_, fit.model, rows);
  };
  problem_.cells.share_passes(
      {[&] { out.scree = measure_scree(problem_, fit, rows); }, measure_likelihood, measure_gaps});
  out.shrinkage = score_shrinkage(problem_, fit.model, rows);
  out.row_variance = rows.row_variance.head(problem_.size(kRows));
  out.row_weight = problem_.counts(kRows);
  out.scores = std::move(rows.projected);
  return out;
}

FittedAxes EmEngine::fit_axes(Index rank, const Stopping& stopping) {
  Fit fit = find_fit(rank, stopping, 0);
  const Vector variance =
      problem_.traits.latent_values
          ? Vector(fit.squares.head(fit.model.rank()) / problem_.variance_divisor())
          : Vector(fit.model.theta.array().square() + fit.noise);
  return {{variance, fit.model.rotation},
          {fit.row_variance, fit.model.column_variance},
          std::move(fit.model)};
}

Placing EmEngine::place(const Model& model, const Array& row_variance,
                        const PlacingRequest& request) {
  return place_rows(problem_, model, score_rows(problem_, model, row_variance), request);
}

Signal EmEngine::signal(const Model& model, const Array& row_variance) {
  return signal_along_axes(problem_, model, score_rows(problem_, model, row_variance));
}

RankCandidate EmEngine::candidate(Index rank) {
  if (suits_gram_test(problem_)) return gram_candidate(problem_, rank);
  auto [em, axes] = cautious_fit(problem_, rank);
  const double noise = em.noise();
  return {{{axes.theta.array().square() + noise, std::move(axes.rotation)}, em.state().variance},
          axes.live,
          noise < kNoiseless,
          em_evidence(std::move(em), signs())};
}

Matrix EmEngine::spectra(Index count, const CopyKeys& keys) {
  Cells cells = cells_without_design();
  // A copy is not centred, so its variance is spread over one more dimension.
  const double crowding = static_cast<double>(problem_.size(kRows)) / problem_.variance_divisor();
  Matrix out =
      flipped_spectra(cells, with_even_rows(cells), problem_.line_weights(), signs(), count, keys);
  out.rightCols(out.cols() - 1) *= crowding;
  return out;
}

Cells EmEngine::cells_without_design() {
  if (!problem_.has_covariates() && !problem_.likelihood) return problem_.cells;
  return problem_.evened(residual_of(problem_.cells, fit_design(problem_)));
}

const Signs& EmEngine::signs() {
  if (!signs_) signs_.emplace(problem_.seen, problem_.dependence);
  return *signs_;
}

Matrix flipped_spectra(const Cells& cells, const Cells& copied, const LineWeights& weight,
                       const Signs& signs, Index count, const CopyKeys& keys) {
  const auto spectrum = [&](Cells of) {
    return leading_spectrum(of, weight, {count, 8, kHornLimits}).values;
  };
  Matrix out(count, 1 + keys.size());
  out.col(0) = spectrum(cells);
  cells.run_tasks(out.cols() - 1, [&](Index copy, Team& alone) {
    out.col(1 + copy) = spectrum(copied.on(alone).mapped(signs.flipping(keys[copy])));
  });
  return out;
}

std::unique_ptr<Engine> em_engine(const Dataset& data, const Standardised& columns,
                                  const Spec& spec, Team& team) {
  return std::make_unique<EmEngine>(Problem(data, columns, spec, team));
}

}  // namespace hetpca
