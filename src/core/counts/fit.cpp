#include "core/counts/fit.h"

#include <cmath>

#include "core/counts/residuals.h"
#include "core/family/negative_binomial.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// The start need only be in the right basin.
constexpr Stopping kMarginStopping{0.02, 20};
constexpr LanczosLimits kCountStartLimits{0.05, 5};
constexpr LanczosLimits kCountNextLimits{0.1, 4};
constexpr int kStartingRowSteps = 2;
/// A dispersion starts at no less than this share of what it was without components.
constexpr double kLeastStartingDispersion = 0.03;
constexpr int kMatchingRounds = 2;
/// A component is off below this share of a barely visible one. It is then given the second share,
/// so that it has scores to show.
constexpr double kSwitchedOff = 0.01;
constexpr double kShown = 0.5;

// A residual is about sqrt(w) times the signal, and less where w is below the added variance.
CountState start_from(const CountTable& table, const CountState& margins, Index rank) {
  const Index n = table.size(kRows);
  const Index d = table.size(kColumns);
  const auto [pairs, energy] =
      CountResiduals(table, margins).spectrum(rank, kCountStartLimits, table.cells.team());
  const Vector amplitude =
      (pairs.values.array().max(1e-6 * energy / static_cast<double>(d)) / static_cast<double>(n))
          .sqrt();
  CountState state = margins;
  state.scores = Matrix::Zero(n, rank);
  state.columns.resize(d, rank + margins.columns.cols());
  state.columns
      << (margins.total[kColumns] / static_cast<double>(n) + 0.25).rsqrt().matrix().asDiagonal() *
             pairs.vectors * amplitude.asDiagonal(),
      margins.columns;
  const Vector share = table.is_count / table.is_count.sum();
  if (table.fits_depth())
    state.loadings() -= product(table.is_count.matrix(), cross_product(share, state.loadings()));
  state.information[kRows] = margins.total[kRows] / margins.total[kRows].mean();
  // The mean of exp(z'f) must not exceed the column's.
  state.columns.col(rank).array() -=
      table.is_count * state.loadings().rowwise().squaredNorm().array() / 2;
  // The margins' dispersions hold the signal too, and would drown it. A weight is 1 / (1 / mu + a).
  const Array explained =
      product(pairs.vectors.cwiseAbs2(), pairs.values) / static_cast<double>(n - 1);
  const Array kept = (1 - explained).max(kLeastStartingDispersion);
  const Array weight = margins.total[kColumns] / static_cast<double>(n);
  state.total[kColumns] /= (1 - weight * margins.dispersion * (1 - kept)).max(kept);
  state.information[kColumns] = state.total[kColumns];
  state.dispersion *= kept;
  return state;
}

// Expected counts are to follow from the scores alone, and to add up to the data's totals. These
// are the logarithmic depths and the changes in the centre with which they do.
std::array<Array, 2> matched_margins(const CountTable& table, CountState state) {
  const RowCurvature rows(table, state);
  const RecordFields at{state.rank(), table.design.cols()};
  Array lift = Array::Zero(table.size(kColumns));
  // The totals hold the wild counts too.
  for (int round = 0; round < kMatchingRounds && !table.robust; ++round) {
    Sweep sweep = make_sweep(table, state, rows, Sweep::Purpose::learn);
    sweep.resets_depth = true;
    sweep.steps = 0;
    Matrix& columns = sweep.records[kColumns];
    columns.middleCols(at.second(), 2 * at.rank).setZero();
    columns.col(at.dispersion()).array() *= 1 - table.is_count;
    columns.col(1 + at.rank) += lift.matrix();
    const SweepSums sums = table.run(sweep, table.cells.team());
    read_rows(sums[kRows], rows, state);
    const Array expected = sums[kColumns].row(at.mean() + at.rank).cwiseMax(1e-30);
    lift += table.is_count *
            logs((1 + sums[kColumns].row(at.rank).transpose().array() / expected).max(1e-6));
  }
  return {state.log_depth, lift};
}

}  // namespace

CountState fit_margins(const CountTable& table) {
  const Index n = table.size(kRows);
  const Index d = table.size(kColumns);
  CountState state{Matrix(n, 0),
                   Matrix::Zero(d, table.design.cols()),
                   table.first_depths(),
                   1 + table.is_count * (kFirstDispersion - 1),
                   {Array::Ones(n), Array::Ones(d)},
                   {Array::Ones(n), Array::Constant(d, static_cast<double>(n))}};
  const Array mean = table.data.source->summarise(table.cells.team()).mean;
  const double largest = state.log_depth.maxCoeff();
  const double log_mean_depth = largest + std::log(exps(state.log_depth - largest).mean());
  for (Index j = 0; j < d; ++j) {
    if (table.is_count[j] > 0)
      state.columns(j, 0) = std::log(mean[table.fitted_columns[j]]) - log_mean_depth;
  }
  ascend_counts(table, state, kMarginStopping, table.fits_depth() ? 1 : 0);
  return state;
}

CountFit fit_counts(const CountTable& table, const CountState& margins, Index rank,
                    const Stopping& stopping) {
  rank =
      std::min({rank, table.size(kRows) - 1, table.size(kColumns) - (table.fits_depth() ? 1 : 0)});
  CountFit fit{rank > 0 ? start_from(table, margins, rank) : margins, {}, rank};
  fit.trace = ascend_counts(table, fit.state, stopping, kStartingRowSteps);
  fit.live -= keep_weak_components(fit.state, kSwitchedOff);
  return fit;
}

// With M = R R' the scores' moment, they are the left singular vectors of F R.
Eigenpairs count_axes(const CountTable& table, const CountState& state) {
  const Eigenpairs moment = symmetric_eigen(
      cross_product(state.scores, table.weight.matrix().asDiagonal() * state.scores) /
      static_cast<double>(table.size(kRows)));
  const Vector root = moment.values.cwiseMax(1e-12).cwiseSqrt();
  const Matrix scaled = product(state.loadings(), moment.vectors * root.asDiagonal());
  Eigenpairs out = symmetric_eigen(cross_product(scaled, scaled));
  out.vectors = product(scaled, out.vectors);
  orthonormalise(out.vectors, 0, state.rank());
  fix_signs(out.vectors);
  return out;
}

std::array<Array, 2> count_noise(const CountState& state) {
  return {static_cast<double>(state.total[kColumns].size()) / state.total[kRows],
          state.total[kColumns].mean() / state.total[kColumns]};
}

FitReport report_counts(const CountTable& table, Index rank, const Stopping& stopping) {
  const auto n = static_cast<double>(table.size(kRows));
  const Index d = table.size(kColumns);
  auto [state, trace, live] = fit_counts(table, fit_margins(table), rank, stopping);
  const Index k = state.rank();
  if (keep_weak_components(state, kShown) > 0) settle_loading_prior(state);
  const Array density = rest_rows(table, state, RowCurvature(table, state));

  FitReport out;
  const auto [row_noise, column_noise] = count_noise(state);
  const double noise = n * static_cast<double>(d) / state.total[kColumns].sum();
  const Eigenpairs axes = count_axes(table, state);
  const Matrix turn = cross_product(state.loadings(), axes.vectors);
  const auto [log_depth, lift] = matched_margins(table, state);
  Model& model = out.fit.model;
  model.columns = {state.columns, state.covariance};
  model.columns.mean.col(k).array() *= 1 - table.is_count;
  model.score_precision.setIdentity(k, k);
  model.column_variance = (table.is_count > 0).select(column_noise, state.dispersion / noise);
  model.row_prior.centre = noise;
  model.rotation = axes.vectors;
  model.theta = turn.colwise().norm();
  model.cells["dispersion"] = state.dispersion;
  model.cells["column_weight"] = state.total[kColumns] / n;
  model.cells["column_level"] = table.is_count * state.columns.col(k).array();
  model.cells["column_lift"] = lift;
  model.cells["log_depth"] = log_depth;
  out.fit.amplitude = Vector::Zero(k);
  for (Index c = 0; c < live; ++c) {
    const Vector along = turn.col(c).normalized();
    const Matrix spread = state.covariance.matrix_of(state.covariance.entries.colwise().sum());
    out.fit.amplitude[c] =
        std::sqrt(square(model.theta[c]) + along.dot(product(spread, along).col(0)));
  }
  out.fit.noise = noise;
  out.scores = product(state.scores, turn);
  // A measurement's noise does not follow the row's depth.
  out.row_variance =
      (table.is_count > 0).all() ? row_noise : Array::Constant(row_noise.size(), noise);
  out.row_weight = table.cells.pattern().counts(kRows);
  out.shrinkage = axes.values.array() / model.theta.array().square().max(1e-300);
  out.log_likelihood = density.sum();
  out.fit.trace = std::move(trace);
  out.fit.trace.objective = {out.log_likelihood};

  // What the axes leave is the noise of a cell of average weight, spread as the residuals are.
  const Index next = std::min(kNextValues, std::min(table.size(kRows), d) - k - 1);
  const auto [pairs, energy] =
      CountResiduals(table, state)
          .spectrum(std::max<Index>(next, 0), kCountNextLimits, table.cells.team());
  const double remainder = noise * n * static_cast<double>(d - k);
  out.scree = {n * axes.values, remainder, pairs.values * (remainder / energy)};
  return out;
}

}  // namespace hetpca
