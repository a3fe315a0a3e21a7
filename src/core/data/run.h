#ifndef HETPCA_CORE_DATA_RUN_H
#define HETPCA_CORE_DATA_RUN_H

#include <functional>

#include "core/data/lines.h"

namespace hetpca {

constexpr Index kRun = 128;

/// At most kRun cells of one column: what a walk over the cells hands out.
struct Run {
  Index column, first, count;
  /// Scratch space that holds the cells, with NaN for gaps and up to padded().
  double* values;
  /// Each cell's row less `first`, or null if the rows follow each other and padded() of them lie
  /// within the table's padded rows.
  const int* offsets = nullptr;
  /// Each cell's share of a plain cell's precision, or null if all are plain.
  const double* weights = nullptr;
  /// Each cell's place among all that are listed, or null if they are not.
  const Index* places = nullptr;

  Index padded() const { return round_up(count, 8); }
  Index row(Index cell) const { return first + (offsets == nullptr ? cell : offsets[cell]); }

  /// These cells' entries of an array with one per row, which is padded to a multiple of 8.
  const double* gather(const double* per_row, double* scratch) const {
    if (offsets == nullptr) return per_row + first;
    for (Index cell = 0; cell < count; ++cell) scratch[cell] = per_row[first + offsets[cell]];
    std::fill(scratch + count, scratch + padded(), scratch[0]);
    return scratch;
  }
};

/// Calls visit(column, rows) for the runs of a block that holds every cell.
template <class Visit>
void for_each_segment(Range rows, Range columns, const Visit& visit) {
  for (Index i = rows.first; i < rows.end(); i += kRun) {
    for (Index j = columns.first; j < columns.end(); ++j) {
      visit(j, Range{i, std::min(kRun, rows.end() - i)});
    }
  }
}

/// It may run on any thread.
using VisitRun = std::function<void(const Run&)>;
/// Turns a run of the data into its weights and working values, on any thread.
using Recipe = std::function<void(const Run& run, double* weights, double* values)>;

}  // namespace hetpca

#endif
