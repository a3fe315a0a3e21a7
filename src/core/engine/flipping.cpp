#include "core/engine/flipping.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/numeric/dense.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// Rounds of matching the rows' and the columns' sums of squares in turn (Sinkhorn, 1964).
constexpr int kMatchingRounds = 3;
/// No line's listed cells stand in for more than this many times their own squares.
constexpr double kMostStretch = 100;
/// A nearly empty row is scaled up as if it had this many times less than the usual variance.
constexpr double kMostEvening = 4;

}  // namespace

// Rows are put in the order of a weighted sum of their squares, which tells different rows apart.
Signs::Signs(Cells cells, const Dependence& dependence) : dependence_(dependence) {
  const Vector weight = Vector::NullaryExpr(cells.size(kColumns), [&](Index j) {
    return 1 +
           std::ldexp(static_cast<double>(hashed_bits(0, dependence.unit(kColumns, j), 0)), -64);
  });
  const Array by_row = cells.times(kRows, weight, kSquares);
  Array by_unit = Array::Zero(dependence.units(kRows, by_row.size()));
  for (Index i = 0; i < cells.size(kRows); ++i) by_unit[dependence.unit(kRows, i)] += by_row[i];
  const std::vector<Index> place = sorted_places(by_unit);
  for (Index i = 0; i < cells.size(kRows); ++i)
    row_bits_.push_back(hashed_bits(0, place[dependence.unit(kRows, i)], 1));
}

// The top bit of a product with a random odd number (Dietzfelbinger and others, 1997).
VisitRun Signs::flipping(std::uint64_t key) const {
  return [this, key](const Run& run) {
    constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;
    const std::uint64_t factor = hashed_bits(key, dependence_.unit(kColumns, run.column), 0) | 1U;
    for (Index t = 0; t < run.count; ++t) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &run.values[t], sizeof bits);
      bits ^= row_bits_[run.row(t)] * factor & kSignBit;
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

Cells with_even_rows(Cells& cells) {
  const Array level = (cells.squares(kRows) / cells.pattern().counts(kRows)).max(1e-100);
  const Array factor = (level.mean() / level.max(level.mean() / kMostEvening)).sqrt();
  return flippable(cells).mapped(scaling(pad(factor, 0), Array::Ones(cells.size(kColumns))));
}

}  // namespace hetpca
