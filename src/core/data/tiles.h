#ifndef HETPCA_CORE_DATA_TILES_H
#define HETPCA_CORE_DATA_TILES_H

#include "core/data/records.h"
#include "core/data/run.h"

namespace hetpca {

/// Doubles in a tile that shares the first-level cache with its table.
constexpr Index kTileSize = 3072;

/// A block of cells, column by column, with zeros for gaps and padding.
struct Tile {
  double* cells;
  Index stride;
  /// Where it lies in the records.
  Range rows, columns;

  double* column(Index j) const { return cells + j * stride; }
  /// sums += cells * table, in one part of the records of `side`.
  void add(Side side, Power power, const Records& table, const Records& sums) const;
};

/// Cuts a block of cells into tiles. `visit` fills each one's columns, and then uses it.
void for_each_tile(Index rows, Index columns, const std::function<void(Tile&)>& visit);

}  // namespace hetpca

#endif
