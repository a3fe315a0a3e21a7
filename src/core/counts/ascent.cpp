#include "core/counts/ascent.h"

#include <cmath>
#include <optional>

#include "core/counts/column_step.h"
#include "core/counts/prior.h"
#include "core/numeric/anderson.h"
#include "core/numeric/elementary.h"
#include "core/numeric/rotation.h"

namespace hetpca {
namespace {

/// A component that is switched off is kept at this share, from which it can still come back.
constexpr double kDormant = 1e-4;
/// Single precision does not always settle the scores closer than this.
constexpr double kLeastCountTolerance = 1e-4;
/// Steps are extrapolated once they are this short, and the iteration is nearly linear.
constexpr double kNearlyLinear = 0.1;
/// As for working cells: see climb.cpp and extrapolation.cpp.
constexpr double kSteadyCountCosine = 0.5;
constexpr double kCountsAstray = 4;

/// Components that are barely visible, or tied with the noise, can wander for ever. So a step below
/// the first figure ends the fit too, if the last so many have not halved it.
constexpr double kWanderingStep = 1e-3;
constexpr int kWanderingSteps = 20;
/// The rows follow the columns, so their changes count for this share in a step's length.
constexpr double kRowShare = 0.1;

/// The state as one vector, in which a step's length is about its effect on the fit.
class Packing {
 public:
  explicit Packing(const CountState& state) {
    const double rows = static_cast<double>(state.scores.rows());
    const double typical =
        (state.loadings().rowwise().squaredNorm().array() * state.total[kColumns]).sum() / rows /
        static_cast<double>(std::max<Index>(state.rank(), 1));
    score_ = std::sqrt(1 + typical * kRowShare);
    for (const Side side : kSides) line_[side] = (1 + state.total[side]).sqrt();
    line_[kRows] *= kRowShare;
    dispersion_ = kRowShare * std::sqrt(rows);
  }

  Matrix pack(const CountState& state) const {
    const Matrix columns = line_[kColumns].matrix().asDiagonal() * state.columns;
    return joined({score_ * flat(state.scores), line_[kRows] * state.log_depth, flat(columns),
                   dispersion_ * logs(state.dispersion), logs(state.information[kRows]),
                   logs(state.information[kColumns])});
  }

  void unpack(const Matrix& point, CountState& state) const {
    const double* at = point.data();
    const auto next = [&](const auto& like) {
      return DataView(std::exchange(at, at + like.size()), like.rows(), like.cols()).array();
    };
    // No extrapolation more than halves or doubles a positive number.
    const auto leap = [&](Array& values, double scale) {
      values = exps((next(values) / scale).min(100.0)).max(values / 2).min(values * 2);
    };
    state.scores = next(state.scores) / score_;
    state.log_depth = next(state.log_depth) / line_[kRows];
    state.columns = next(state.columns).colwise() / line_[kColumns];
    leap(state.dispersion, dispersion_);
    for (const Side side : kSides) leap(state.information[side], 1);
  }

 private:
  static Array flat(const Matrix& x) { return Eigen::Map<const Array>(x.data(), x.size()); }

  double score_, dispersion_;
  std::array<Array, 2> line_;
};

Matrix symmetric_power(const Eigenpairs& pairs, double power) {
  return product(pairs.vectors * pairs.values.array().pow(power).matrix().asDiagonal(),
                 pairs.vectors.transpose());
}

// No prediction changes. The scores get no regression on the design, unit variance, and the turn
// that is nearest to those `before`.
void standardise_scores(const CountTable& table, const RowCurvature& rows, const Matrix& before,
                        CountState& state) {
  const Index k = state.rank();
  const Index p = table.design.cols();
  if (k == 0) return;
  const auto weight = table.weight.matrix().asDiagonal();
  const Matrix weighted_design = weight * table.design;
  Matrix gram = cross_product(weighted_design, table.design);
  gram.diagonal().array() += 1e-12 * gram.trace();
  const Matrix slope = solve_positive(gram, cross_product(weighted_design, state.scores));
  state.scores -= product(table.design, slope);
  const Vector spread = cross_product(rows.variances(state), table.weight.matrix());
  const Eigenpairs moment =
      symmetric_eigen((cross_product(state.scores, weight * state.scores) +
                       product(rows.basis * spread.asDiagonal(), rows.basis.transpose())) /
                      static_cast<double>(table.size(kRows)));
  const Matrix whitening = symmetric_power(moment, -0.5);
  // The prior's part keeps the turn of components with no scores yet from being arbitrary.
  const Matrix overlap = product(whitening, cross_product(state.scores, before)) +
                         1e-3 * static_cast<double>(before.rows()) * Matrix::Identity(k, k);
  const Matrix turn = turn_towards(Matrix::Identity(k, k), overlap);
  state.scores = product(state.scores, product(whitening, turn));
  state.columns.rightCols(p) += product(state.loadings(), slope.transpose());
  state.loadings() = product(state.loadings(), product(symmetric_power(moment, 0.5), turn));
}

// What all columns share is a row's depth. So loadings and effects have mean 0, as their priors
// prefer, and the depths keep their own mean.
void move_shared_to_depth(const CountTable& table, double mean_log_depth, CountState& state) {
  const Index k = state.rank();
  Vector shared = state.columns.colwise().mean();
  shared[k] = 0;
  state.log_depth += (product(state.scores, shared.head(k)) +
                      product(table.design, shared.tail(table.design.cols())))
                         .array();
  shared[k] = mean_log_depth - state.log_depth.mean();
  state.log_depth += shared[k];
  state.columns.rowwise() -= shared.transpose();
}

// The root mean square. A direction counts by the share of its variance that the data determine,
// since a component that is switched off wanders through the noise for ever.
double change_in_scores(const Matrix& before, const Matrix& now) {
  const Matrix determined = cross_product(now, now) / static_cast<double>(now.rows());
  return product(now - before, determined).norm() / std::sqrt(static_cast<double>(now.size()));
}

}  // namespace

RowCurvature training_curvature(const CountTable& table, const CountState& state) {
  return {state, state.total[kColumns] / static_cast<double>(table.size(kRows)),
          table.fits_depth()};
}

Trace ascend_counts(const CountTable& table, CountState& state, const Stopping& stopping,
                    int first_steps) {
  Trace trace;
  ColumnStep columns(table);
  std::optional<Packing> packing;
  std::optional<Anderson> accelerator;
  Matrix point;
  const double tolerance = std::max(stopping.tolerance, kLeastCountTolerance);
  double halved_to = kInfinity;
  int halved_at = 0;
  for (double last = kInfinity;;) {
    const Matrix scores = state.scores;
    const Matrix effects = state.columns.rightCols(table.design.cols());
    const Matrix prior = settle_loading_prior(state);
    const RowCurvature rows = training_curvature(table, state);
    Sweep sweep = make_sweep(table, state, rows,
                             columns.is_stale(state) ? Sweep::Task::curvature : Sweep::Task::learn);
    const bool is_first = trace.iterations == 0;
    sweep.settings[Sweep::kSteps] = is_first ? first_steps : 1;
    sweep.settings[Sweep::kIsCold] = is_first && state.rank() == 0 ? 1 : 0;
    const double mean_log_depth = state.log_depth.mean();
    const SweepSums sums = table.sweeper(sweep, *table.team);
    read_rows(sums[kRows], rows, state);
    columns.take(sums[kColumns], rows, prior, state);
    standardise_scores(table, rows, scores, state);
    if (table.fits_depth()) move_shared_to_depth(table, mean_log_depth, state);
    keep_weak_components(state, kDormant);

    const double moved = state.rank() > 0
                             ? change_in_scores(scores, state.scores)
                             : std::sqrt((state.columns - effects).array().square().mean());
    ++trace.iterations;
    if (stopping.counts_progress) table.team->monitor().advance();
    if (moved < halved_to / 2) std::tie(halved_to, halved_at) = std::pair(moved, trace.iterations);
    const bool wanders = moved < kWanderingStep && trace.iterations >= halved_at + kWanderingSteps;
    trace.converged = !is_first && (moved <= tolerance || wanders);
    if (trace.converged || trace.iterations >= stopping.iterations) break;
    if (!packing) {
      if (moved > kNearlyLinear || is_first) continue;
      packing.emplace(state);
      point = packing->pack(state);
      accelerator.emplace(point.size(), kSteadyCountCosine);
      continue;
    }
    const Matrix image = packing->pack(state);
    const double length = (image - point).squaredNorm();
    if (length > kCountsAstray * last) accelerator->forget();
    last = length;
    if (accelerator->advance(point, image)) packing->unpack(point, state);
  }
  settle_loading_prior(state);
  return trace;
}

}  // namespace hetpca
