#include "core/data/overlap.h"

#include <cmath>
#include <mutex>
#include <numeric>

namespace hetpca {
namespace {

/// The pairs of this many evenly spaced lines show a design well enough.
constexpr Index kMostLinesCompared = 64;
/// Gaps at random leave next to no pair with half its expected overlap, and this many standard
/// deviations short of it.
constexpr double kShortfall = 3;
constexpr double kLeastShareApart = 0.02;
/// Two lines with this share of their cells have at least half the overlap that chance would give.
constexpr double kWellFilled = 0.59;

/// Whether each line that has any cell has more than this share of them.
bool all_filled(const Pattern& pattern, Side side, double share) {
  const Array& count = pattern.counts(side);
  return (count == 0 || count > share * static_cast<double>(pattern.size(other(side)))).all();
}

}  // namespace

// Union-find over the shorter side. Two lines that are over half full always meet.
std::vector<Index> disjoint_blocks(const Source& source, const Standardised& standardised,
                                   const Pattern& pattern, Team& team) {
  const Index d = pattern.size(kColumns);
  if (d == 0 || all_filled(pattern, kRows, 0.5) || all_filled(pattern, kColumns, 0.5)) return {d};
  const Side side = other(pattern.longer());
  std::vector<Index> parent(pattern.size(side));
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](Index at) {
    while (parent[at] != at) at = parent[at] = parent[parent[at]];
    return at;
  };
  Index blocks = (pattern.counts(side) > 0).count();
  std::vector<Index> first_met(pattern.size(other(side)), -1);
  Cells(source.lay_out(standardised, Walk::values, team), team).walk(1, [&](Index, const Run& run) {
    for (Index t = 0; t < run.count && blocks > 1; ++t) {
      if (std::isnan(run.values[t])) continue;
      const std::array<Index, 2> at{run.row(t), run.column};
      Index& first = first_met[at[other(side)]];
      if (first < 0) first = at[side];
      const Index earlier = root(first);
      blocks -= std::exchange(parent[root(at[side])], earlier) == earlier ? 0 : 1;
    }
  });
  if (blocks == 1) return {d};
  std::vector<Index> found(parent.size());
  for (Index j = 0; j < d; ++j) ++found[root(side == kColumns ? j : first_met[j])];
  found.erase(std::remove(found.begin(), found.end(), 0), found.end());
  return found;
}

bool has_planned_gaps(Cells& cells) {
  const Side side = cells.shorter();
  if (all_filled(cells.pattern(), side, kWellFilled)) return false;
  const Index count = std::min(kMostLinesCompared, cells.size(side));
  // The cells that each two of the lines share. Whole numbers add up alike in any order.
  Matrix shared = Matrix::Zero(round_up(count, 4), round_up(count, 4));
  std::mutex adding;
  const auto mark_lines = [&](Range lines, const Records& table) {
    for (Index a = 0; a < count; ++a) {
      const Index at = a * cells.size(side) / count - lines.first;
      if (at >= 0 && at < lines.count) table.at(kMarks, at)[a] = 1;
    }
  };
  cells.sum(cells.longer(), {count, 0, 0}, mark_lines, [&](Range lines, const Records& seen) {
    const std::lock_guard<std::mutex> lock(adding);
    add_outer_square(seen.matrix(kMarks, lines.count), shared);
  });
  double apart = 0;
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b) {
      const double expected =
          shared(a, a) * shared(b, b) / static_cast<double>(cells.size(cells.longer()));
      const double lacking = expected - shared(a, b);
      if (lacking > expected / 2 && square(lacking) > square(kShortfall) * expected) ++apart;
    }
  }
  return apart > kLeastShareApart * static_cast<double>(count * (count - 1)) / 2;
}

}  // namespace hetpca
