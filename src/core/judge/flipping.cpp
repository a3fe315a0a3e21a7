#include "core/judge/flipping.h"

#include <cstring>

#include "core/fit/posterior.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// Rounds of matching the rows' and the columns' sums of squares in turn (Sinkhorn, 1964).
constexpr int kMatchingRounds = 3;
/// No line's listed cells stand in for more than this many times their own squares.
constexpr double kMostStretch = 100;

}  // namespace

VisitRun flipping(std::uint64_t key, const Together& together) {
  return [&subject = together[kRows], &set = together[kColumns], key](const Run& run) {
    const Index column = set.empty() ? run.column : set[run.column];
    std::uint64_t signs = 0;
    for (Index t = 0, word = -1; t < run.count; ++t) {
      const Index unit = subject.empty() ? run.row(t) : subject[run.row(t)];
      if (unit / 64 != word) signs = hashed_bits(key, column, word = unit / 64);
      std::uint64_t bits = 0;
      std::memcpy(&bits, &run.values[t], sizeof bits);
      bits ^= (signs >> (unit % 64)) << 63U;
      std::memcpy(&run.values[t], &bits, sizeof bits);
    }
  };
}

// The rows' sums are taken with every column at the same sum of squares.
Cells flippable(Cells cells) {
  std::optional<Cells> listed = cells.listed_part();
  if (!listed) return cells;
  const auto stretch = [&](Side side, const Array& wanted, const Array& across) -> Array {
    const Array own = listed->times(side, across.matrix(), kSquares);
    return (wanted / own.max(wanted / kMostStretch).max(1e-300)).max(0.0);
  };
  const Array by_column = cells.squares(kColumns).max(1e-100);
  const Array by_row = cells.times(kRows, by_column.inverse().matrix(), kSquares);
  Array rows = Array::Ones(cells.size(kRows));
  Array columns = stretch(kColumns, by_column, rows);
  for (int round = 0; round < kMatchingRounds; ++round) {
    rows = stretch(kRows, by_row, columns / by_column);
    columns = stretch(kColumns, by_column, rows);
  }
  return listed->stored(scaling(pad(rows.sqrt(), 0), columns.sqrt()));
}

}  // namespace hetpca
