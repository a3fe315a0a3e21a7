#ifndef HETPCA_CORE_DATA_LAYOUT_H
#define HETPCA_CORE_DATA_LAYOUT_H

#include "core/data/mask.h"
#include "core/data/records.h"

namespace hetpca {

/// The longer side is cut into strips of this many lines.
constexpr Index kStrip = 256;
/// Strips are summed in at most this many runs, fixed by the shape alone, and the runs are added in
/// order. So the thread count cannot change the rounding.
constexpr Index kMostRuns = 16;

/// One column of the caller's data, standardised as it is read.
struct Column {
  const double* cells;
  double centre, multiplier;
  double operator[](Index i) const { return (cells[i] - centre) * multiplier; }
};

/// A way to hold the observed cells.
class Layout {
 public:
  virtual ~Layout() = default;

  /// For each of `lines` of `side`, and each power p: sums += x^p * table, over the line's observed
  /// cells within `across`. One range is a strip and the other is the whole shorter side; `table`
  /// and `sums` start where their ranges do.
  virtual void add(Side side, Range lines, Range across, const Records& table,
                   const Records& sums) const = 0;
};

/// Reads the caller's matrix in place. Both arguments must outlive the result.
std::unique_ptr<Layout> dense_layout(const std::vector<Column>& columns, const Mask& mask);

/// Copies the observed cells, so that work is in proportion to their number.
std::unique_ptr<Layout> sparse_layout(const std::vector<Column>& columns, const Mask& mask,
                                      Side longer, Team& team);

}  // namespace hetpca

#endif
