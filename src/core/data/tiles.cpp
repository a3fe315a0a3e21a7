#include "core/data/tiles.h"

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

HETPCA_INLINE void fetch(Upcoming& upcoming, Index wanted) {
  for (; wanted > 0 && upcoming.count > 0; --wanted, --upcoming.count, ++upcoming.columns) {
    for (Index i = upcoming.rows.first; i < upcoming.rows.end(); i += 8) {
      __builtin_prefetch(*upcoming.columns + i, 0, 2);
    }
  }
}

/// sums += tile * table, for `Vectors` * 4 numbers of each record, eight accumulators at a time.
template <int Vectors, Side Lines>
HETPCA_INLINE void add_tile(const double* tile, Index stride, Index lines, Index across,
                            const double* table, Index width, double* sums, Upcoming& upcoming) {
  constexpr int kBlock = 8 / Vectors;
  const Index fetches = divide_up(upcoming.count * kBlock, lines);
  const Index line_step = Lines == kRows ? 1 : stride;
  const Index cell_step = Lines == kRows ? stride : 1;
  for (Index first = 0; first < lines; first += kBlock) {
    fetch(upcoming, fetches);
    Double4 sum[kBlock][Vectors] = {};
    const double* cells = tile + first * line_step;
    for (Index c = 0; c < across; ++c, cells += cell_step) {
      HETPCA_UNROLL
      for (int r = 0; r < kBlock; ++r) {
        HETPCA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          sum[r][v] += cells[r * line_step] * *lanes(table + c * width + v * 4L);
        }
      }
    }
    HETPCA_UNROLL
    for (int r = 0; r < kBlock; ++r) {
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v) *lanes(sums + (first + r) * width + v * 4L) += sum[r][v];
    }
  }
}

template <Side Lines>
void add_panels(const Tile& tile, Range lines, Range across, Power power, const Records& table,
                const Records& sums, Upcoming& upcoming) {
  const Index width = table.width[power];
  for (Index at = 0; at < width; at += 8) {
    const double* from = table.at(power, across.first) + at;
    double* to = sums.at(power, lines.first) + at;
    with_constant<1, 2>(at + 8 <= width ? 2 : 1, [&](auto vectors) {
      vectorised([&] {
        add_tile<vectors(), Lines>(tile.cells, tile.stride, lines.count, across.count, from, width,
                                   to, upcoming);
      });
    });
  }
}

}  // namespace

void Tile::add(Side side, Power power, const Records& table, const Records& sums,
               Upcoming& upcoming) const {
  if (side == kRows) {
    add_panels<kRows>(*this, rows, columns, power, table, sums, upcoming);
  } else {
    add_panels<kColumns>(*this, columns, rows, power, table, sums, upcoming);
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
