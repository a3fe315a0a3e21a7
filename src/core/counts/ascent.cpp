#include "core/counts/ascent.h"

#include <cmath>
#include <optional>
#include <utility>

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

/// Extrapolates the state as one vector, in which a step's length is about its effect on the fit.
/// It holds the columns' part. The rows hold theirs, and follow its orders.
class CountExtrapolation {
 public:
  CountExtrapolation(const CountState& state, double rows, RowStep& orders)
      : line_((1 + state.total[kColumns]).sqrt()),
        dispersion_(kRowShare * std::sqrt(rows)),
        history_(pack(state)) {
    const double typical =
        (state.loadings().rowwise().squaredNorm().array() * state.total[kColumns]).sum() / rows /
        static_cast<double>(std::max<Index>(state.rank(), 1));
    orders.scales = Eigen::Array2d(std::sqrt(1 + typical * kRowShare), kRowShare);
  }

  void advance(const RowChanges& rows, CountState& state, RowStep& orders) {
    const Matrix overlaps = rows.overlaps() + history_.record(pack(state));
    const double length = rule_.step_length(overlaps);
    if (length > kCountsAstray * std::exchange(last_length_, length)) rule_.forget();
    orders.blend = rule_.weigh(overlaps);
    history_.blend(orders.blend);
    const Index size = state.columns.cols();
    const DataView point(history_.point().data(), line_.size(), size + 2);
    state.columns = point.leftCols(size).array().colwise() / line_;
    state.dispersion = leapt(state.dispersion, point.col(size) / dispersion_);
    state.information[kColumns] = leapt(state.information[kColumns], point.col(size + 1));
  }

 private:
  Array pack(const CountState& state) const {
    const Matrix columns = line_.matrix().asDiagonal() * state.columns;
    return joined({Eigen::Map<const Array>(columns.data(), columns.size()),
                   dispersion_ * logs(state.dispersion), logs(state.information[kColumns])});
  }

  Array line_;
  double dispersion_, last_length_ = kInfinity;
  AndersonHistory history_;
  AndersonRule rule_{kSteadyCountCosine};
};

Matrix symmetric_power(const Eigenpairs& pairs, double power) {
  return product(pairs.vectors * pairs.values.array().pow(power).matrix().asDiagonal(),
                 pairs.vectors.transpose());
}

// No prediction changes. The scores get no regression on the design, unit variance, and the turn
// that is nearest to those before the sweep. Gives the map of a row's vector to those scores.
Matrix standardise_scores(const RowMoments& sums, const RowCurvature& rows, double n,
                          CountState& state) {
  const Index k = state.rank();
  const Index p = sums.size() - 1 - k;
  Matrix centring = Matrix::Zero(sums.size(), k);
  if (k == 0) return centring;
  Matrix gram = sums.weighted().bottomRightCorner(p, p);
  gram.diagonal().array() += 1e-12 * gram.trace();
  const Matrix slope = solve_positive(gram, sums.weighted().block(1 + k, 1, p, k));
  centring.middleRows(1, k).setIdentity();
  centring.bottomRows(p) = -slope;
  const Eigenpairs moment = symmetric_eigen(
      (cross_product(centring, product(sums.weighted(), centring)) +
       product(rows.basis * sums.sums().segment(1, k).asDiagonal(), rows.basis.transpose())) /
      n);
  const Matrix whitening = product(centring, symmetric_power(moment, -0.5));
  // The prior's part keeps the turn of components with no scores yet from being arbitrary.
  const Matrix overlap = cross_product(whitening, sums.with_before().middleCols(1, k)) +
                         1e-3 * n * Matrix::Identity(k, k);
  const Matrix turn = turn_towards(Matrix::Identity(k, k), overlap);
  state.columns.rightCols(p) += product(state.loadings(), slope.transpose());
  state.loadings() = product(state.loadings(), product(symmetric_power(moment, 0.5), turn));
  return product(whitening, turn);
}

// What all columns share is a row's depth. So loadings and effects have mean 0, as their priors
// prefer, and the depths keep their own mean. `map` gives a row's new depth and scores.
void move_shared_to_depth(const RowMoments& sums, double n, Matrix& map, CountState& state) {
  const Index k = state.rank();
  const Index p = sums.size() - 1 - k;
  Vector shared = state.columns.colwise().mean();
  shared[k] = 0;
  map.col(0) += product(map.rightCols(k), shared.head(k));
  map.col(0).tail(p) += shared.tail(p);
  // The design's first entry is 1, so its products are plain sums.
  shared[k] = (sums.with_before()(1 + k, 0) - sums.with_before().col(1 + k).dot(map.col(0))) / n;
  map(1 + k, 0) += shared[k];
  state.columns.rowwise() -= shared.transpose();
}

// The root mean square. A direction counts by the share of its variance that the data determine,
// since a component that is switched off wanders through the noise for ever.
double change_in_scores(const RowChanges& rows, double n) {
  const Matrix determined = rows.scores() / n;
  const double squares = product(rows.change(), determined).cwiseProduct(determined).sum();
  return std::sqrt(std::max(squares, 0.0) / n / static_cast<double>(rows.rank()));
}

/// Leaves the state with no rows.
void hand_over_rows(const CountTable& table, CountState& state, RowKeeper& keeper) {
  state.total_norm = state.total[kRows].matrix().norm();
  keeper.step({RowStep::Task::hold, Matrix(state.rank(), 0), row_records(table, state)});
  state.scores.resize(0, state.rank());
  state.log_depth = state.information[kRows] = state.total[kRows] = Array();
}

void take_back_rows(RowKeeper& keeper, CountState& state) {
  const SweepFields at{state.rank(), state.columns.cols() - state.rank()};
  const Matrix records = keeper.step({RowStep::Task::release});
  state.log_depth = records.row(0);
  state.scores = records.middleRows(1, at.rank).transpose();
  state.information[kRows] = records.row(at.information());
  state.total[kRows] = records.row(at.total());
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
  const auto n = static_cast<double>(table.size(kRows));
  const Index k = state.rank();
  const std::unique_ptr<RowKeeper> keeper = table.row_keeper();
  hand_over_rows(table, state, *keeper);
  std::optional<CountExtrapolation> extrapolation;
  const double tolerance = std::max(stopping.tolerance, kLeastCountTolerance);
  double halved_to = kInfinity;
  int halved_at = 0;
  for (RowStep orders{RowStep::Task::lend};;) {
    const Matrix effects = state.columns.rightCols(table.design.cols());
    const Matrix prior = settle_loading_prior(state);
    const RowCurvature rows = training_curvature(table, state);
    Sweep sweep = sweep_of_columns(
        table, state, rows, columns.is_stale(state) ? Sweep::Task::curvature : Sweep::Task::learn);
    const bool is_first = trace.iterations == 0;
    sweep.settings[Sweep::kSteps] = is_first ? first_steps : 1;
    sweep.settings[Sweep::kIsCold] = is_first && k == 0 ? 1 : 0;
    orders.shared = rows.shared();
    const SweepSums sums = keeper->sweep(orders, std::move(sweep));
    const RowMoments moments{sums[kRows]};
    const Index size = state.columns.cols();
    state.total_norm = std::sqrt(moments.sums()[0]);
    columns.take(sums[kColumns], rows, prior, moments.farthest().bottomRightCorner(size, 2 * size),
                 state);
    Matrix map = Matrix::Identity(1 + size, 1 + k);
    map.rightCols(k) = standardise_scores(moments, rows, n, state);
    if (table.fits_depth()) move_shared_to_depth(moments, n, map, state);
    keep_weak_components(state, kDormant);
    const RowChanges changes{keeper->step({RowStep::Task::settle, std::move(map)})};

    const double moved = k > 0 ? change_in_scores(changes, n)
                               : std::sqrt((state.columns - effects).array().square().mean());
    ++trace.iterations;
    if (stopping.counts_progress) table.team->monitor().advance();
    if (moved < halved_to / 2) std::tie(halved_to, halved_at) = std::pair(moved, trace.iterations);
    const bool wanders = moved < kWanderingStep && trace.iterations >= halved_at + kWanderingSteps;
    trace.converged = !is_first && (moved <= tolerance || wanders);
    if (trace.converged || trace.iterations >= stopping.iterations) break;
    if (extrapolation) {
      extrapolation->advance(changes, state, orders);
    } else if (moved <= kNearlyLinear && !is_first) {
      extrapolation.emplace(state, n, orders);
    }
  }
  take_back_rows(*keeper, state);
  settle_loading_prior(state);
  return trace;
}

}  // namespace hetpca
