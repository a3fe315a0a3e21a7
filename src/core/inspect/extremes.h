#ifndef HETPCA_CORE_INSPECT_EXTREMES_H
#define HETPCA_CORE_INSPECT_EXTREMES_H

#include "core/data/source.h"

// What single columns show of wild cells and of codes for "missing", in the data's own units.
namespace hetpca {

struct FarCells {
  /// By column: the cells far from its median, their share of its sum of squares, and the farthest.
  Array count, share, farthest;
  /// The share of those alone that no skew explains: they are far out among the logarithms too.
  Array wild_share;
};

FarCells far_cells(const Source& source, const std::vector<Index>& columns, Team& team);

/// The wild cells' mean share of a column's sum of squares. Every column must vary.
double wild_burden(const DataView& x);

struct Isolation {
  /// By column: the cells that hold the value, and the others' least, second least and greatest
  /// distance.
  Array count, nearest, second, farthest;
};

Isolation isolation_of(double value, const Source& source, const std::vector<Index>& columns,
                       Team& team);

/// For each of `columns` that ends in `value`: how far towards that end the other columns place the
/// rows that hold it, in standard deviations of their prediction. A code leaves its rows at 0.
Array placed_at_end(double value, const DataView& x, const std::vector<Index>& columns);

/// For each of `columns`, its values at each level. `level` has each row's, from 0.
Matrix level_counts(const Source& source, const std::vector<Index>& columns,
                    const std::vector<int>& level, Team& team);

/// The share of rows whose least value above `floor` is tied. In counts it is, however each row
/// was scaled or transformed.
double tied_above(double floor, const DataView& x);

/// The number of different values in each of `columns`, up to `most`, or 0 if one of those is not
/// a whole number.
Array whole_levels(const DataView& x, const std::vector<Index>& columns, std::size_t most);

}  // namespace hetpca

#endif
