#include "core/judge/extremes.h"

#include <cmath>

namespace hetpca {
namespace {

/// A cell is far out beyond this many robust standard deviations, and further when these rest on
/// few values.
constexpr double kFar = 5;
constexpr double kFewValues = 8;

}  // namespace

FarCells far_cells(const Source& source, const std::vector<Index>& columns, Team& team) {
  const Array zero = Array::Zero(static_cast<Index>(columns.size()));
  FarCells out{zero, zero, zero};
  team.for_each(zero.size(), [&](Index c, int /*worker*/) {
    std::vector<double> values = source.values(columns[c]);
    const RobustScale scale = robust_scale(values);
    const Array z =
        (Eigen::Map<Array>(values.data(), static_cast<Index>(values.size())) - scale.median) /
        scale.spread;
    const auto is_far = z.abs() > kFar * (1 + kFewValues / static_cast<double>(z.size()));
    Index farthest = 0;
    z.abs().maxCoeff(&farthest);
    out.count[c] = static_cast<double>(is_far.count());
    out.share[c] = is_far.select(z.square(), 0).sum() / z.square().sum();
    out.farthest[c] = values[farthest];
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
  const double near = 2 * out.nearest.minCoeff();
  Array neighbours = zero;
  team.for_each(zero.size(), [&](Index c, int /*worker*/) {
    if (out.nearest[c] >= near) return;
    const std::vector<double> cells = source.values(columns[c]);
    const auto is_near = [&](double cell) {
      return cell != value && std::abs(cell - value) < near;
    };
    neighbours[c] = static_cast<double>(std::count_if(cells.begin(), cells.end(), is_near));
  });
  out.neighbours = neighbours.sum();
  return out;
}

}  // namespace hetpca
