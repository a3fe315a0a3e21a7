#include <cmath>
#include <optional>
#include <utility>

#include "core/counts/column_step.h"
#include "core/counts/fit.h"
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

/// No extrapolation more than halves or doubles a positive number.
Array leapt(const Array& values, const Array& logarithms) {
  return exps(logarithms.min(100.0)).max(values / 2).min(values * 2);
}

/// Extrapolates the state as one vector, in which a step's length is about its effect on the fit.
class CountExtrapolation {
 public:
  CountExtrapolation(const CountState& state, double n)
      : by_column_((1 + state.total[kColumns]).sqrt()),
        by_depth_(kRowShare * (1 + state.total[kRows]).sqrt()),
        by_dispersion_(kRowShare * std::sqrt(n)),
        by_score_(std::sqrt(
            1 +
            kRowShare *
                (state.loadings().rowwise().squaredNorm().array() * state.total[kColumns]).sum() /
                n / static_cast<double>(std::max<Index>(state.rank(), 1)))),
        anderson_(pack(state), kSteadyCountCosine) {}

  void advance(CountState& state) {
    const Array image = pack(state);
    const double length = (image - anderson_.point()).square().sum();
    if (length > kCountsAstray * std::exchange(last_length_, length)) anderson_.forget();
    if (!anderson_.advance(image)) return;
    const Index k = state.rank();
    const Index size = state.columns.cols();
    const DataView columns(anderson_.point().data(), by_column_.size(), size + 2);
    state.columns = columns.leftCols(size).array().colwise() / by_column_;
    state.dispersion = leapt(state.dispersion, columns.col(size) / by_dispersion_);
    state.information[kColumns] = leapt(state.information[kColumns], columns.col(size + 1));
    const DataView rows(columns.data() + columns.size(), by_depth_.size(), k + 2);
    state.scores = rows.leftCols(k) / by_score_;
    state.log_depth = rows.col(k).array() / by_depth_;
    state.information[kRows] = leapt(state.information[kRows], rows.col(k + 1));
  }

 private:
  Array pack(const CountState& state) const {
    const Matrix columns = by_column_.matrix().asDiagonal() * state.columns;
    return joined({Eigen::Map<const Array>(columns.data(), columns.size()),
                   by_dispersion_ * logs(state.dispersion), logs(state.information[kColumns]),
                   by_score_ * Eigen::Map<const Array>(state.scores.data(), state.scores.size()),
                   by_depth_ * state.log_depth, logs(state.information[kRows])});
  }

  /// What each part is multiplied by.
  Array by_column_, by_depth_;
  double by_dispersion_, by_score_;
  Anderson anderson_;
  double last_length_ = kInfinity;
};

Matrix symmetric_power(const Eigenpairs& pairs, double power) {
  return product(pairs.vectors * pairs.values.array().pow(power).matrix().asDiagonal(),
                 pairs.vectors.transpose());
}

// No prediction changes. The scores get no regression on the design, unit variance, and the
// rotation that is nearest to the scores `before` the sweep.
void standardise_scores(const CountTable& table, const RowCurvature& rows, const Matrix& before,
                        CountState& state) {
  const Index k = state.rank();
  if (k == 0) return;
  const auto n = static_cast<double>(table.size(kRows));
  const auto weight = table.weight.matrix().asDiagonal();
  const Matrix weighted_design = weight * table.design;
  const Matrix slope = slope_on_design(cross_product(weighted_design, table.design),
                                       cross_product(weighted_design, state.scores));
  state.scores -= product(table.design, slope);
  state.columns.rightCols(slope.rows()) += product(state.loadings(), slope.transpose());
  const Vector variance = cross_product(rows.variances(state), table.weight.matrix());
  const Eigenpairs moment =
      symmetric_eigen((cross_product(state.scores, weight * state.scores) +
                       product(rows.basis * variance.asDiagonal(), rows.basis.transpose())) /
                      n);
  const Matrix whitening = symmetric_power(moment, -0.5);
  // The prior's part keeps the rotation of components with no scores yet from being arbitrary.
  const Matrix overlap = cross_product(whitening, cross_product(state.scores, before)) +
                         1e-3 * n * Matrix::Identity(k, k);
  const Matrix turn = turn_towards(Matrix::Identity(k, k), overlap);
  state.scores = product(state.scores, product(whitening, turn));
  state.loadings() = product(state.loadings(), product(symmetric_power(moment, 0.5), turn));
}

// What all counts share is a row's depth. So their loadings and effects have mean 0, as their
// priors prefer, and the logarithmic depths keep their `mean`.
void move_shared_to_depth(const CountTable& table, double mean, CountState& state) {
  const Index k = state.rank();
  Vector shared = cross_product(state.columns, table.is_count.matrix()) / table.is_count.sum();
  shared[k] = 0;
  state.log_depth += (product(state.scores, shared.head(k)) +
                      product(table.design, shared.tail(table.design.cols())))
                         .array();
  shared[k] = mean - state.log_depth.mean();
  state.log_depth += shared[k];
  state.columns -= product(table.is_count.matrix(), shared.transpose());
}

// The root mean square. A direction counts by the share of its variance that the data determine,
// since a component that is switched off wanders through the noise for ever.
double change_in_scores(const Matrix& scores, const Matrix& before) {
  const Matrix change = scores - before;
  const Matrix determined = cross_product(scores, scores) / static_cast<double>(scores.rows());
  const double squares =
      product(cross_product(change, change), determined).cwiseProduct(determined).sum();
  return std::sqrt(std::max(squares, 0.0) / static_cast<double>(scores.size()));
}

}  // namespace

Trace ascend_counts(const CountTable& table, CountState& state, const Stopping& stopping,
                    int first_steps) {
  Trace trace;
  ColumnStep columns(table);
  const auto n = static_cast<double>(table.size(kRows));
  const Index k = state.rank();
  std::optional<CountExtrapolation> extrapolation;
  const double tolerance = std::max(stopping.tolerance, kLeastCountTolerance);
  double halved_to = kInfinity;
  int halved_at = 0;
  for (;;) {
    const Matrix scores = state.scores;
    const Matrix effects = state.columns.rightCols(table.design.cols());
    const double mean_depth = state.log_depth.mean();
    const Matrix prior = settle_loading_prior(state);
    const RowCurvature rows(table, state);
    Sweep sweep =
        make_sweep(table, state, rows,
                   columns.is_stale(state) ? Sweep::Purpose::curvature : Sweep::Purpose::learn);
    const bool is_first = trace.iterations == 0;
    sweep.steps = is_first ? first_steps : 1;
    sweep.resets_depth = is_first && k == 0;
    const SweepSums sums = table.run(sweep, table.cells.team());
    read_rows(sums[kRows], rows, state);
    columns.take(sums[kColumns], rows, prior, state);
    standardise_scores(table, rows, scores, state);
    if (table.fits_depth()) move_shared_to_depth(table, mean_depth, state);
    keep_weak_components(state, kDormant);

    const double moved = k > 0 ? change_in_scores(state.scores, scores)
                               : std::sqrt((state.columns - effects).array().square().mean());
    ++trace.iterations;
    if (stopping.counts_progress) table.cells.team().monitor().advance();
    if (moved < halved_to / 2) std::tie(halved_to, halved_at) = std::pair(moved, trace.iterations);
    const bool wanders = moved < kWanderingStep && trace.iterations >= halved_at + kWanderingSteps;
    trace.converged = !is_first && (moved <= tolerance || wanders);
    if (trace.converged || trace.iterations >= stopping.iterations) break;
    if (extrapolation) {
      extrapolation->advance(state);
    } else if (moved <= kNearlyLinear && !is_first) {
      extrapolation.emplace(state, n);
    }
  }
  settle_loading_prior(state);
  return trace;
}

}  // namespace hetpca
