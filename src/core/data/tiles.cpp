#include "core/data/tiles.h"

#include "core/numeric/products.h"

namespace hetpca {

void Tile::add(Side side, Power power, const Records& table, const Records& sums) const {
  const Range lines = side == kRows ? rows : columns;
  const Range across = side == kRows ? columns : rows;
  const Index width = table.width[power];
  const Strided<double> by_line =
      side == kRows ? Strided<double>{cells, stride, 1} : Strided<double>{cells, 1, stride};
  const Strided<double> records{table.at(power, across.first), 1, width};
  Product<double>{records, by_line, width, padded(lines.count), across.count}.write_to(
      sums.at(power, lines.first));
}

void for_each_tile(Index rows, Index columns, const std::function<void(Tile&)>& visit) {
  alignas(64) double cells[kTileSize];
  const Index height = std::clamp<Index>(rows, 1, kRun);
  const Index width = kTileSize / round_up(height, 8) / 8 * 8;
  for (Index j = 0; j < columns; j += width) {
    for (Index i = 0; i < rows; i += height) {
      const Range down{i, std::min(height, rows - i)};
      Tile tile{cells, round_up(down.count, 8), down, {j, std::min(width, columns - j)}};
      std::fill(tile.column(tile.columns.count), tile.column(round_up(tile.columns.count, 8)), 0.0);
      visit(tile);
    }
  }
}

}  // namespace hetpca
