#include "core/fit/scree.h"

#include <cmath>

#include "core/data/spectrum.h"
#include "core/fit/predictor.h"

namespace hetpca {
namespace {

/// With gaps the next values are estimates, whose sampling error is larger than this.
constexpr LanczosLimits kRoughNext{0.05, 10};
/// A step is a pass over a file, where fewer and wider ones come as close for less.
constexpr LanczosLimits kFewPasses{0.05, 6};
constexpr Index kNarrowBlock = 8, kWideBlock = 32;
constexpr LanczosLimits kClose{1e-3, 40};
/// A line is scaled up for its gaps as if it had at least this share of a typical one's cells.
constexpr double kLeastLineShare = 0.25;

/// What a gap adds to its column's sum of squares, beyond the scores' part: its noise, and the
/// posterior variance of the column's loadings.
Array gap_variance(const Problem& problem, const Fit& fit, const Scores& scores, const Array& own) {
  const Index n = problem.size(kRows);
  const Index d = problem.size(kColumns);
  const Posterior& columns = fit.model.columns;
  const auto vectors = scores.rows.mean.topRows(n);
  Matrix typical = cross_product(vectors, vectors);
  typical.topLeftCorner(fit.model.rank(), fit.model.rank()) +=
      unpack_triangle(scores.spread, fit.model.rank());
  typical /= static_cast<double>(n);
  const Vector pairs = pack_triangle(2 * typical - Matrix(typical.diagonal().asDiagonal()));
  const Array noise = scores.row_variance.head(n).mean() * fit.model.column_variance;
  // Rows' and columns' factors need not multiply to what a column really shows.
  return (problem.has_equal_noise() ? noise : noise.min(own)) +
         product(columns.covariance.entries, pairs).array().col(0).head(d);
}

/// The data, with each wild cell drawn back to its prediction. `lost` gets each column's count of
/// those, whose noise is then lacking as a gap's is.
Cells sound_cells(const Problem& problem, const Model& model, const Scores& scores, Array& lost) {
  lost = Array::Zero(problem.size(kColumns));
  if (!problem.traits.wild_values) return problem.seen;
  const Predict predict = predictions(scores.rows, model.columns, noise_factors(model, scores));
  const auto drawn_back = [](const WorkingRun& cells, Index t) {
    return cells.mean[t] + cells.sound[t] * (cells.run.values[t] - cells.mean[t]);
  };
  const Index kept_rows = problem.cells.is_implicit() ? 0 : problem.size(kRows);
  const auto kept = std::make_shared<Eigen::MatrixXf>(kept_rows, problem.size(kColumns));
  const Index pieces = problem.seen.pieces(1);
  LineSums wild(problem.seen, kColumns, pieces);
  problem.likelihood->read(predict, pieces, false, [&](Index piece, const WorkingRun& cells) {
    const Run& run = cells.run;
    double count = 0;
    for (Index t = 0; t < run.count; ++t) {
      if (kept_rows > 0)
        (*kept)(run.first + t, run.column) = static_cast<float>(drawn_back(cells, t));
      count += std::isnan(run.values[t]) ? 0 : 1 - square(cells.sound[t]);
    }
    wild.of(piece)(run.column, 0) += count;
  });
  lost = wild.total();
  return problem.seen.mapped([=, &problem](const Run& run) {
    if (kept_rows > 0) {
      std::copy_n(&(*kept)(run.first, run.column), run.count, run.values);
      return;
    }
    WorkingRun cells(run, nullptr);
    problem.likelihood->read(predict, cells);
    for (Index t = 0; t < run.count; ++t) run.values[t] = drawn_back(cells, t);
  });
}

// Zero-filling shrinks the Gram matrix by q^2 off its diagonal and by q on it, for q the observed
// share. Undoing that widens the noise's semicircle by 1 / q, to a radius e. An eigenvalue x above
// the diagonal's mean then stands for (x + sqrt(x^2 - e^2)) / 2 of signal, and the rest is noise.
Vector next_values(Cells& residual, LineWeights weight, const Array& squares, Index count) {
  const Side side = residual.shorter();
  const auto across = static_cast<double>(residual.size(residual.longer()));
  const Array counts = residual.pattern().counts(side);
  const Array share = counts.max(kLeastLineShare * counts.mean()) / across;
  weight[side] /= share.square();
  SpectrumRequest request{count, kNarrowBlock, residual.complete() ? kClose : kRoughNext,
                          squares * (share.square().inverse() - share.inverse())};
  if (residual.is_streamed() && !residual.complete()) {
    request.block = kWideBlock;
    request.limits = kFewPasses;
  }
  const Array values = leading_spectrum(residual, weight, request).values;
  const double q = residual.pattern().density();
  const double mean = (squares / share).mean();
  const double radius = 2 * mean * std::sqrt(static_cast<double>(squares.size()) / across) / q;
  const Array excess = (values - mean).max(0.0);
  const Array signal = (excess + (excess.square() - square(radius)).max(0.0).sqrt()) / 2;
  return values - (1 - q * q) * (excess - signal);
}

}  // namespace

Scree measure_scree(Problem& problem, const Fit& fit, const Scores& scores) {
  const Model& model = fit.model;
  const Index k = model.rank();
  if (fit.closed_form || problem.traits.latent_values) {
    return {fit.squares.head(k), fit.remainder, fit.squares.tail(fit.squares.size() - k)};
  }
  const Index n = problem.size(kRows);
  Array lost;
  Cells cells = sound_cells(problem, model, scores, lost);
  Matrix rows = problem.with_design(scores.projected);
  auto projected = rows.topLeftCorner(n, k);
  Matrix axes = model.with_loadings(model.rotation).mean;
  const Vector weight = problem.line_weights()[kRows];
  const Array seen = problem.is_weighted ? Array(cells.times(kColumns, weight, kMarks))
                                         : cells.pattern().counts(kColumns);
  if (problem.fit_mean && !problem.groups[kRows].are_equal()) {
    // The fitted centre gives noisy rows less weight, and a variance does not.
    projected.rowwise() -= (cross_product(weight, projected) / static_cast<double>(n)).row(0);
    Cells shifted = cells.less({rows, axes});
    axes.col(k).head(problem.size(kColumns)).array() +=
        shifted.times(kColumns, weight).array() / seen;
  }
  const Vector along =
      Vector::NullaryExpr(k, [&](Index c) { return projected.col(c).cwiseAbs2().dot(weight); });
  Cells residual = cells.less({std::move(rows), axes});
  const Side side = cells.shorter();
  const Array left = weighted_squares(residual, problem.line_weights(), side);
  const Index count = std::min(kNextValues, cells.size(side) - k);
  Scree out{along, left.sum(),
            count > 0 ? next_values(residual, problem.line_weights(), left, count) : Vector()};
  if (problem.cells.complete()) return out;

  const Array divisor =
      seen * (1 - problem.design_effect() / cells.pattern().counts(kColumns)).max(0.1);
  const Array own = weighted_squares(cells, problem.line_weights(), kColumns) / divisor;
  const Array per_gap = gap_variance(problem, fit, scores, own);
  const Vector in_gaps = (static_cast<double>(n) - seen + lost) * per_gap;
  const Vector along_gaps = cross_product(model.rotation.cwiseAbs2(), in_gaps);
  out.along += scores.unseen + along_gaps;
  out.remainder += std::max(in_gaps.sum() - along_gaps.sum(), 0.0);
  if (problem.has_covariates() || problem.traits.informative_gaps) return out;
  // The model says how the variance divides, and the observed values say how much there is.
  const double factor = (own + lost * per_gap / divisor).sum() * problem.variance_divisor() /
                        (out.along.sum() + out.remainder);
  return {factor * out.along, factor * out.remainder, factor * out.next};
}

}  // namespace hetpca
