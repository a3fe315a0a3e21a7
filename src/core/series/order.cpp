#include "core/series/order.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/numeric/elementary.h"
#include "core/numeric/lanczos.h"

namespace hetpca {
namespace {

/// Steps within this factor of the median count as equal to it, as those of months do.
constexpr double kEvenSteps = 1.2;
/// Keeps a random walk's innovations, and a constant column's variance, above 0.
constexpr double kHighestPhi = 1 - 1e-7, kLeastSeriesVariance = 1e-20;
/// The leading part leaves all but one in this many of the columns' and of the rows' dimensions.
constexpr Index kColumnsPerComponent = 3, kRowsPerComponent = 8;
constexpr int kFillingRounds = 4;
constexpr LanczosLimits kLeadingLimits{1e-2, 12};

}  // namespace

Order::Order(const Timeline& timeline)
    : timeline_(timeline),
      rows_(timeline.time.size()),
      steps_(Array::Constant(static_cast<Index>(rows_.size()), kInfinity)) {
  const auto key = [&](int i) { return std::pair(timeline.series[i], timeline.time[i]); };
  std::iota(rows_.begin(), rows_.end(), 0);
  std::sort(rows_.begin(), rows_.end(), [&](int a, int b) { return key(a) < key(b); });
  std::vector<double> all;
  for (Index t = 0; t < size(); ++t) {
    if (t == 0 || key(rows_[t]).first != key(rows_[t - 1]).first) {
      series_.push_back({t, 0});
    } else {
      all.push_back(steps_[t] = timeline.time[rows_[t]] - timeline.time[rows_[t - 1]]);
    }
    ++series_.back().count;
  }
  if (all.empty()) return;
  const auto median = all.begin() + static_cast<Index>(all.size() / 2);
  std::nth_element(all.begin(), median, all.end());
  steps_ /= *median;
  steps_ = (steps_ < kEvenSteps && steps_ > 1 / kEvenSteps).select(1, steps_);
}

Order Order::among(const Rows& places) const {
  const Rows rows = pick(rows_, places);
  return Order({pick(timeline_.time, rows), pick(timeline_.series, rows)});
}

Matrix Order::sorted(const MatrixRef& x) const {
  return Matrix::NullaryExpr(size(), x.cols(), [&](Index t, Index j) { return x(rows_[t], j); });
}

Matrix Order::unsorted(const MatrixRef& x) const {
  Matrix out(size(), x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index t = 0; t < size(); ++t) out(rows_[t], j) = x(t, j);
  }
  return out;
}

// Solves sum (x_t - x_before)^2 = 2 variance sum (1 - phi^step).
Autoregression fit_autoregression(const MatrixRef& x, const Order& order) {
  double values = 0;
  double squares = 0;
  double changes = 0;
  std::map<float, double> pairs_by_step;
  double& unit_pairs = pairs_by_step[1];
  for (Index j = 0; j < x.cols(); ++j) {
    order.for_each_value(x.col(j).data(), [&](Index t, Index before, double step) {
      ++values;
      squares += square(x(t, j));
      if (step == kInfinity) return;
      changes += square(x(t, j) - x(before, j));
      ++(step == 1 ? unit_pairs : pairs_by_step[static_cast<float>(step)]);
    });
  }
  Autoregression out{0, std::max(squares / std::max(values, 1.0), kLeastSeriesVariance)};
  const auto excess = [&](double phi) {
    double expected = 0;
    for (const auto& [step, pairs] : pairs_by_step) expected += pairs * (1 - std::pow(phi, step));
    return changes - 2 * out.variance * expected;
  };
  out.phi = increasing_root(excess, 0, kHighestPhi);
  return out;
}

LeadingPart leading_part_of(const Matrix& x, Index most) {
  const Index count = std::min({most, std::max<Index>(x.cols() / kColumnsPerComponent, 1),
                                std::max<Index>(x.rows() / kRowsPerComponent, 1), x.cols() - 1});
  if (count == 0) return {Matrix(x.rows(), 0), x};
  const auto is_gap = x.array().isNaN();
  Matrix fitted = Matrix::Zero(x.rows(), x.cols());
  Matrix scores;
  Matrix axes = Matrix::Zero(x.cols(), count);
  for (int round = is_gap.any() ? kFillingRounds : 1; round > 0; --round) {
    const Matrix filled = is_gap.select(fitted, x);
    const Operator gram = [&](const MatrixRef& v) {
      return cross_product(filled, product(filled, v));
    };
    axes = leading_eigenpairs(gram, axes, count, kLeadingLimits).vectors;
    scores = product(filled, axes);
    fitted = product(scores, axes.transpose());
  }
  return {std::move(scores), x - fitted};
}

}  // namespace hetpca
