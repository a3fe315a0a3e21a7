#ifndef HETPCA_CORE_JUDGE_EXTREMES_H
#define HETPCA_CORE_JUDGE_EXTREMES_H

#include "core/data/source.h"

// What single columns show of wild cells and of codes for "missing", in the data's own units.
namespace hetpca {

struct FarCells {
  /// By column: the cells far from its median, their share of its sum of squares, and the farthest.
  Array count, share, farthest;
};

FarCells far_cells(const Source& source, const std::vector<Index>& columns, Team& team);

struct Isolation {
  /// By column: the cells that hold the value, and the others' least, second least and greatest
  /// distance.
  Array count, nearest, second, farthest;
  /// The other cells that are less than twice as far from it as the nearest of all columns.
  double neighbours = 0;
};

Isolation isolation_of(double value, const Source& source, const std::vector<Index>& columns,
                       Team& team);

}  // namespace hetpca

#endif
