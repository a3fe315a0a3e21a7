#include "core/inspect/extremes.h"

#include <cmath>

#include "core/data/cells.h"

namespace hetpca {
namespace {

/// A cell is far out beyond this many robust standard deviations, and further when these rest on
/// few values.
constexpr double kFar = 5;
constexpr double kFewValues = 8;
/// Among the logarithms, this far will do.
constexpr double kFarInLogs = 4;

/// How high skew alone takes a column's values. One that is negative in its body has no such skew.
double reach_of_skew(const std::vector<double>& values, double median, double widening) {
  std::vector<double> logs;
  double negative = 0;
  for (const double value : values) {
    if (value > 0) logs.push_back(std::log(value));
    negative += value < 0 ? 1 : 0;
  }
  if (logs.empty() || negative > static_cast<double>(values.size()) / 10) return median;
  const RobustScale scale = robust_scale(logs);
  return std::exp(scale.median + kFarInLogs * widening * scale.spread);
}

}  // namespace

FarCells far_cells(const Source& source, const std::vector<Index>& columns, Team& team) {
  const Array zero = Array::Zero(static_cast<Index>(columns.size()));
  FarCells out{zero, zero, zero, zero};
  team.for_each(zero.size(), [&](Index c, int /*worker*/) {
    std::vector<double> values = source.values(columns[c]);
    const RobustScale scale = robust_scale(values);
    const Array z =
        (Eigen::Map<Array>(values.data(), static_cast<Index>(values.size())) - scale.median) /
        scale.spread;
    const double widening = 1 + kFewValues / static_cast<double>(z.size());
    const auto is_far = z.abs() > kFar * widening;
    Index farthest = 0;
    z.abs().maxCoeff(&farthest);
    out.count[c] = static_cast<double>(is_far.count());
    out.share[c] = is_far.select(z.square(), 0).sum() / z.square().sum();
    out.farthest[c] = values[farthest];
    if (out.count[c] == 0) return;
    const double reach =
        (reach_of_skew(values, scale.median, widening) - scale.median) / scale.spread;
    out.wild_share[c] =
        (is_far && (z < 0 || z > reach)).select(z.square(), 0).sum() / z.square().sum();
  });
  return out;
}

Isolation isolation_of(double value, const Source& source, const std::vector<Index>& columns,
                       Team& team) {
  const Array zero = Array::Zero(static_cast<Index>(columns.size()));
  Isolation out{zero, zero + kInfinity, zero + kInfinity, zero};
  team.for_each(zero.size(), [&](Index c, int /*worker*/) {
    double count = 0;
    double nearest = kInfinity;
    double second = kInfinity;
    double farthest = 0;
    for (const double cell : source.values(columns[c])) {
      const double distance = std::abs(cell - value);
      count += distance == 0 ? 1 : 0;
      if (distance == 0 || distance == nearest) continue;
      second = std::min(second, std::max(nearest, distance));
      nearest = std::min(nearest, distance);
      farthest = std::max(farthest, distance);
    }
    out.count[c] = count;
    out.nearest[c] = nearest;
    out.second[c] = second;
    out.farthest[c] = farthest;
  });
  return out;
}

Matrix level_counts(const Source& source, const std::vector<Index>& columns,
                    const std::vector<int>& level, Team& team) {
  Standardised picked = unchanged_columns(source.size(kColumns));
  picked.columns = columns;
  Cells cells(source.lay_out(picked, false, team), team);
  Matrix member = Matrix::Zero(cells.size(kRows), *std::max_element(level.begin(), level.end()) + 1);
  for (Index i = 0; i < member.rows(); ++i) member(i, level[i]) = 1;
  return cells.times(kColumns, member, kMarks);
}

double tied_above(double floor, const DataView& x) {
  Array least = Array::Constant(x.rows(), kInfinity);
  Array ties = Array::Zero(x.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    const auto cells = x.col(j).array();
    ties = (cells == least).select(ties + 1, (cells > floor && cells < least).select(0, ties));
    least = (cells > floor && cells < least).select(cells, least);
  }
  return static_cast<double>((ties > 0).count()) / static_cast<double>(x.rows());
}

}  // namespace hetpca
