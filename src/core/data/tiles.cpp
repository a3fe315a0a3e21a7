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

/// sums += tile * table, for `Vectors` vectors of each record, in as many lines at a time as the
/// registers hold.
template <class Wide, int Vectors, Side Lines>
HETPCA_INLINE void add_tile(const double* tile, Index stride, Index lines, Index across,
                            const double* table, Index width, double* sums, Upcoming& upcoming) {
  constexpr int kBlock = Wide::kCount > 4 ? 8 : 8 / Vectors;
  const Index fetches = divide_up(upcoming.count * kBlock, lines);
  const Index line_step = Lines == kRows ? 1 : stride;
  const Index cell_step = Lines == kRows ? stride : 1;
  for (Index first = 0; first < lines; first += kBlock) {
    fetch(upcoming, fetches);
    typename Wide::Value sum[kBlock][Vectors] = {};
    const double* cells = tile + first * line_step;
    for (Index c = 0; c < across; ++c, cells += cell_step) {
      HETPCA_UNROLL
      for (int r = 0; r < kBlock; ++r) {
        HETPCA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          sum[r][v] += cells[r * line_step] * *Wide::at(table + c * width + v * Wide::kCount);
        }
      }
    }
    HETPCA_UNROLL
    for (int r = 0; r < kBlock; ++r) {
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v)
        *Wide::at(sums + (first + r) * width + v * Wide::kCount) += sum[r][v];
    }
  }
}

template <class Wide, Side Lines>
HETPCA_INLINE void add_panels(const Tile& tile, Range lines, Range across, Power power,
                              const Records& table, const Records& sums, Upcoming& upcoming) {
  const Index width = table.width[power];
  Index at = 0;
  const auto add = [&](auto wide, auto vectors) {
    for (const Index count = vectors() * wide.kCount; at + count <= width; at += count) {
      add_tile<decltype(wide), vectors(), Lines>(tile.cells, tile.stride, lines.count, across.count,
                                                 table.at(power, across.first) + at, width,
                                                 sums.at(power, lines.first) + at, upcoming);
    }
  };
  if constexpr (Wide::kCount > 4) add(Wide(), std::integral_constant<int, 3>());
  add(Wide(), std::integral_constant<int, 2>());
  if constexpr (Wide::kCount > 4) add(Wide(), std::integral_constant<int, 1>());
  add(Lanes<4>(), std::integral_constant<int, 1>());
}

}  // namespace

void Tile::add(Side side, Power power, const Records& table, const Records& sums,
               Upcoming& upcoming) const {
  if (side == kRows) {
    vectorised_widely([&](auto wide) {
      add_panels<decltype(wide), kRows>(*this, rows, columns, power, table, sums, upcoming);
    });
  } else {
    vectorised_widely([&](auto wide) {
      add_panels<decltype(wide), kColumns>(*this, columns, rows, power, table, sums, upcoming);
    });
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
