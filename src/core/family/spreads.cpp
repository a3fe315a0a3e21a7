#include "core/family/spreads.h"

#include <cmath>

#include "core/numeric/normal_tail.h"

namespace hetpca {
namespace {

/// An error of this many times its column's spread, and usual error, leaves 1% of the weight.
constexpr double kUselessError = 10;
constexpr int kMostCensoredSteps = 200;
/// The scale only sets the units of the fit.
constexpr double kCensoredTolerance = 1e-6;

/// Maximum likelihood for a normal column, by EM. `limits` are those of its gaps, in units of the
/// first guess about the seen values' mean, and `squares` is those values' sum of squares.
std::array<double, 2> censored_moments(const Array& limits, double seen, double squares,
                                       const NormalTail& normal) {
  const Index count = limits.size();
  const double all = seen + static_cast<double>(count);
  Array t = Array::Zero(round_up(count, 8));
  Array chance = t;
  Array lambda = t;
  double mean = 0;
  double spread = 1;
  for (int step = 0; step < kMostCensoredSteps; ++step) {
    t.head(count) = (limits - mean) / spread;
    normal.at(t.data(), t.size(), chance.data(), lambda.data());
    const double first = -lambda.head(count).sum();
    const double second = (1 - t * lambda).head(count).sum();
    const double shift = (spread * first - seen * mean) / all;
    const double variance = (squares + seen * square(mean) + square(spread) * second) / all;
    const double next = std::sqrt((variance - square(shift)) * all / (all - 1));
    const double moved = std::abs(shift) + std::abs(next - spread);
    mean += shift;
    spread = next;
    if (moved < kCensoredTolerance) break;
  }
  return {mean, spread};
}

}  // namespace

ColumnSummary trimmed_summary(const Source& source, const Array& reach, ColumnSummary summary,
                              Team& team) {
  ColumnSummary trimmed = summary;
  team.for_each(summary.count.size(), [&](Index j, int /*worker*/) {
    if (!(reach[j] < kInfinity && summary.spread[j] > 0 &&
          summary.high[j] - summary.low[j] < kInfinity))
      return;
    std::vector<double> values = source.values(j);
    const RobustScale scale = robust_scale(values);
    for (double& value : values) {
      if (std::abs(value - scale.median) > reach[j] * scale.spread) value = kNaN;
    }
    trimmed.set(j, describe(values.data(), static_cast<Index>(values.size())));
    if (trimmed.spread[j] == 0) return;
    summary.mean[j] = trimmed.mean[j];
    summary.spread[j] = trimmed.spread[j];
  });
  return summary;
}

// The divisor is that of cov.wt(): sum w - sum w^2 / sum w.
ColumnSummary weighted_summary(const Dataset& data, const Array& reach, ColumnSummary summary,
                               Team& team) {
  const Table table = data.source->table();
  const Eigen::Map<const Array> weight(data.weight.data(), table.rows());
  team.for_each(summary.count.size(), [&](Index j, int /*worker*/) {
    if (!(summary.spread[j] > 0 && summary.high[j] - summary.low[j] < kInfinity)) return;
    Array z(table.rows());
    z = (Eigen::Map<const Array>(table.read(j, {0, z.size()}, z.data()), z.size()) -
         summary.mean[j]) /
        summary.spread[j];
    const Array w = (z.abs() <= reach[j]).select(weight, 0);
    z = (w > 0).select(z, 0);
    const double mean = (w * z).sum() / w.sum();
    const double variance =
        (w * (z - mean).square()).sum() / (w.sum() - w.square().sum() / w.sum());
    if (!(variance > 0 && variance < kInfinity)) return;
    summary.mean[j] += summary.spread[j] * mean;
    summary.spread[j] *= std::sqrt(variance);
  });
  return summary;
}

ColumnSummary censored_summary(const Dataset& data, ColumnSummary summary, Team& team) {
  const Index n = data.source->size(kRows);
  const NormalTail normal;
  const Table table = data.source->table();
  team.for_each(summary.count.size(), [&](Index j, int /*worker*/) {
    if (summary.count[j] < 2 || !(summary.high[j] - summary.low[j] < kInfinity)) return;
    Array limits(round_up(n, 8));
    Array cells(round_up(n, 8));
    data.limit.read_padded(j, {0, n}, kNaN, limits.data());
    table.read_padded(j, {0, n}, 0, cells.data());
    Index count = 0;
    for (Index i = 0; i < n; ++i) {
      if (std::isnan(cells[i]) && limits[i] < kInfinity) limits[count++] = limits[i];
    }
    if (count == 0) return;
    const Array below = limits.head(count) - summary.mean[j];
    const double guess = std::max(summary.spread[j], -below.mean());
    if (!(guess > 0)) return;
    const double squares = square(summary.spread[j] / guess) * (summary.count[j] - 1);
    const auto [mean, spread] = censored_moments(below / guess, summary.count[j], squares, normal);
    summary.mean[j] += guess * mean;
    summary.spread[j] = guess * spread;
  });
  return summary;
}

std::vector<Index> useless_values(const DataView& x, const Table& error) {
  const Index n = x.rows();
  std::vector<Index> out;
  Array errors(round_up(n, 8));
  for (Index j = 0; j < x.cols(); ++j) {
    error.read_padded(j, {0, n}, 0, errors.data());
    std::vector<double> values;
    std::vector<double> theirs;
    for (Index i = 0; i < n; ++i) {
      if (std::isnan(x(i, j))) continue;
      values.push_back(x(i, j));
      theirs.push_back(errors[i]);
    }
    if (values.empty()) continue;
    const double usual = robust_scale(theirs).median;
    if (*std::max_element(theirs.begin(), theirs.end()) <= kUselessError * usual) continue;
    const double most = kUselessError * std::max(robust_scale(values).spread, usual);
    for (Index i = 0; i < n && most > 0; ++i) {
      if (errors[i] > most && !std::isnan(x(i, j))) out.push_back(i + j * n);
    }
  }
  return out;
}

std::vector<Index> mostly_below(const DataView& x, const Table& limit) {
  std::vector<Index> out;
  Array padded(round_up(x.rows(), 8));
  for (Index j = 0; j < x.cols(); ++j) {
    limit.read_padded(j, {0, x.rows()}, kNaN, padded.data());
    const auto limits = padded.head(x.rows());
    const auto values = x.col(j).array();
    const Index below = (values < limits && limits < kInfinity).count();
    if (values.hasNaN() && below > (values >= limits).count()) out.push_back(j);
  }
  return out;
}

}  // namespace hetpca
