#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/impute/draws.h"

namespace hetpca {
namespace {

/// A column is compared with this many around it, so that the cost stays linear in the columns.
constexpr Index kColumnsSearched = 4000;
constexpr Index kColumnsPerItem = 64;
/// Each column proposes this many links. A set has at most so many columns, and rows for each.
constexpr Index kLinks = 3;
constexpr double kLargestSet = 40;
constexpr double kRowsPerColumn = 4;

/// Minus the correlation's size, so that the strongest sorts first, and its two columns.
using Link = std::tuple<double, Index, Index>;

// The largest of m chance correlations has about (1 - r^2)^(dof / 2) = 1 / m.
std::vector<Link> strongest_links(const Matrix& unit, double dof, Team& team) {
  const Index d = unit.cols();
  const Index searched = std::min(d, kColumnsSearched);
  const double least = std::sqrt(1 - std::pow(static_cast<double>(4 * searched), -2 / dof));
  std::vector<Link> links(d * kLinks);
  team.for_ranges(d, kColumnsPerItem, [&](Range some, int /*worker*/) {
    const Index first = some.first;
    const Index from = std::clamp<Index>(first - searched / 2, 0, d - searched);
    Matrix size = cross_product(unit.middleCols(from, searched), unit.middleCols(first, some.count))
                      .cwiseAbs();
    for (Index c = 0; c < size.cols(); ++c) {
      size(first + c - from, c) = 0;
      for (Index link = 0; link < kLinks; ++link) {
        double* best = std::max_element(&size(0, c), &size(0, c) + searched);
        if (*best <= least) break;
        links[(first + c) * kLinks + link] = {-*best, first + c, from + (best - &size(0, c))};
        *best = 0;
      }
    }
  });
  std::sort(links.begin(), links.end());
  return links;
}

}  // namespace

std::vector<std::vector<Index>> neighbour_sets(Matrix residual, double dof, Team& team) {
  std::vector<Index> set_of(residual.cols());
  std::iota(set_of.begin(), set_of.end(), 0);
  std::vector<std::vector<Index>> sets;
  sets.reserve(set_of.size());
  for (const Index j : set_of) sets.push_back({j});
  const double largest = std::min(kLargestSet, dof / kRowsPerColumn);
  if (largest < 2) return sets;
  for (Index j = 0; j < residual.cols(); ++j) residual.col(j) /= residual.col(j).norm() + 1e-100;
  for (const auto& [strength, a, b] : strongest_links(residual, dof, team)) {
    std::vector<Index>& kept = sets[set_of[a]];
    std::vector<Index>& joined = sets[set_of[b]];
    if (&kept == &joined || static_cast<double>(kept.size() + joined.size()) > largest) continue;
    for (const Index j : joined) set_of[j] = set_of[a];
    kept.insert(kept.end(), joined.begin(), joined.end());
    joined.clear();
  }
  sets.erase(std::remove(sets.begin(), sets.end(), std::vector<Index>()), sets.end());
  return sets;
}

}  // namespace hetpca
