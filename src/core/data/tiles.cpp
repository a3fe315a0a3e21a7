#include "core/data/tiles.h"

#include "core/numeric/products.h"

namespace hetpca {
namespace {

/// Between each so many lines, some of the next tile is fetched.
constexpr Index kLinesPerFetch = 24;

}  // namespace

void Tile::add(Side side, Power power, const Records& table, const Records& sums,
               Upcoming& upcoming) const {
  const Range lines = side == kRows ? rows : columns;
  const Range across = side == kRows ? columns : rows;
  const Index width = table.width[power];
  const Strided<double> by_line =
      side == kRows ? Strided<double>{cells, stride, 1} : Strided<double>{cells, 1, stride};
  const Index fetches = divide_up(upcoming.count * kLinesPerFetch, lines.count);
  for (Index first = 0; first < lines.count; first += kLinesPerFetch) {
    for (Index c = 0; c < fetches && upcoming.count > 0;
         ++c, --upcoming.count, ++upcoming.columns) {
      for (Index i = upcoming.rows.first; i < upcoming.rows.end(); i += 8)
        __builtin_prefetch(*upcoming.columns + i, 0, 2);
    }
    Product<double>{{table.at(power, across.first), 1, width},
                    by_line.at(0, first),
                    width,
                    std::min(kLinesPerFetch, padded(lines.count) - first),
                    across.count}
        .write_to(sums.at(power, lines.first + first));
  }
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
