#include "core/data/layout.h"
#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// Doubles in a tile that shares the first-level cache with its table.
constexpr Index kTileSize = 3072;

// The method of the Four Russians: tabulate the 16 subset sums of every four table rows, so that a
// line takes one look-up for four cells. This handles 32 rows, and `Vectors` * 4 of their numbers.
template <int Vectors>
HETPCA_INLINE void add_marks(const std::uint64_t* words, unsigned shift, Index lines,
                             const double* table, Index rows, Index width, double* sums) {
  Double4 subsets[8][16][Vectors];
  for (Index group = 0; group < 8; ++group) {
    for (int v = 0; v < Vectors; ++v) {
      Double4 row[4] = {};
      if (group * 4 < rows) {
        HETPCA_UNROLL
        for (Index r = 0; r < 4; ++r) row[r] = *lanes(table + (group * 4 + r) * width + v * 4L);
      }
      const Double4 low[4] = {Double4{}, row[0], row[1], row[0] + row[1]};
      const Double4 high[4] = {Double4{}, row[2], row[3], row[2] + row[3]};
      HETPCA_UNROLL
      for (int h = 0; h < 4; ++h) {
        HETPCA_UNROLL
        for (int l = 0; l < 4; ++l) subsets[group][h * 4 + l][v] = high[h] + low[l];
      }
    }
  }
  for (Index line = 0; line < lines; ++line) {
    const std::uint64_t word = words[line] >> shift;
    double* out = sums + line * width;
    Double4 sum[Vectors];
    HETPCA_UNROLL
    for (int v = 0; v < Vectors; ++v) sum[v] = *lanes(out + v * 4L);
    HETPCA_UNROLL
    for (unsigned group = 0; group < 8; ++group) {
      const Double4* subset = subsets[group][(word >> (4 * group)) & 15U];
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v) sum[v] += subset[v];
    }
    HETPCA_UNROLL
    for (int v = 0; v < Vectors; ++v) *lanes(out + v * 4L) = sum[v];
  }
}

/// The cells of the next tile. Fetching a few columns between blocks of arithmetic hides the wait
/// for memory.
struct Upcoming {
  const Column* columns;
  Index count;
  Range rows;

  HETPCA_INLINE void fetch(Index wanted) {
    for (; wanted > 0 && count > 0; --wanted, --count, ++columns) {
      for (Index i = rows.first; i < rows.end(); i += 8) {
        __builtin_prefetch(columns->cells + i, 0, 2);
      }
    }
  }
};

/// Standardises part of some columns into `tile`, with zeros for gaps and padding.
HETPCA_INLINE void pack_tile(const Column* columns, Index count, Range rows, Index stride,
                             double* tile) {
  const Double4 zero{};
  for (Index j = 0; j < count; ++j, tile += stride) {
    const Column column = columns[j];
    const double* cells = column.cells + rows.first;
    *lanes(tile + stride - 8) = zero;
    *lanes(tile + stride - 4) = zero;
    const auto pack_four = [&](Index i) {
      const Double4 value = (*lanes(cells + i) - column.centre) * column.multiplier;
      *lanes(tile + i) = value >= -kInfinity ? value : zero;
    };
    for (Index i = 0; i + 4 <= rows.count; i += 4) pack_four(i);
    if (rows.count >= 4) {
      pack_four(rows.count - 4);
      continue;
    }
    for (Index i = 0; i < rows.count; ++i) {
      const double value = column[rows.first + i];
      tile[i] = value >= -kInfinity ? value : 0;
    }
  }
  std::fill_n(tile, (round_up(count, 8) - count) * stride, 0.0);
}

HETPCA_INLINE void square_tile(double* tile, Index size) {
  for (Index i = 0; i < size; i += 4) *lanes(tile + i) *= *lanes(tile + i);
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
    upcoming.fetch(fetches);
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
void add_panels(const double* tile, Index stride, Range lines, Range across, Power power,
                const Records& table, const Records& sums, Upcoming& upcoming) {
  const Index width = table.width[power];
  for (Index at = 0; at < width; at += 8) {
    const double* from = table.at(power, across.first) + at;
    double* to = sums.at(power, lines.first) + at;
    with_constant<1, 2>(at + 8 <= width ? 2 : 1, [&](auto vectors) {
      vectorised([&] {
        add_tile<vectors(), Lines>(tile, stride, lines.count, across.count, from, width, to,
                                   upcoming);
      });
    });
  }
}

class DenseLayout : public Layout {
 public:
  DenseLayout(const std::vector<Column>& columns, const Mask& mask)
      : columns_(columns), mask_(mask) {}

  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    if (table.width[kMarks] > 0 && mask_.complete()) {
      add_every_mark(lines, across, table, sums);
    } else {
      add_observed_marks(side, lines, across, table, sums);
    }
    if (table.width[kValues] + table.width[kSquares] > 0) {
      add_cells(side, side == kRows ? lines : across, side == kRows ? across : lines, table, sums);
    }
  }

 private:
  static void add_every_mark(Range lines, Range across, const Records& table, const Records& sums) {
    const Index width = table.width[kMarks];
    Vector all = Vector::Zero(width);
    for (Index c = 0; c < across.count; ++c) all += DataView(table.at(kMarks, c), width, 1);
    Eigen::Map<Matrix>(sums.part[kMarks], width, lines.count).colwise() += all;
  }

  void add_observed_marks(Side side, Range lines, Range across, const Records& table,
                          const Records& sums) const {
    const Index width = table.width[kMarks];
    for (Index at = 0; at < width; at += 24) {
      with_constant<1, 6>(static_cast<int>(std::min<Index>(6, (width - at) / 4)), [&](auto size) {
        for (Index c = 0; c < across.count; c += 32) {
          const std::uint64_t* words = mask_.words(side, (across.first + c) / 64) + lines.first;
          vectorised([&] {
            add_marks<size()>(words, c % 64, lines.count, table.at(kMarks, c) + at,
                              across.count - c, width, sums.part[kMarks] + at);
          });
        }
      });
    }
  }

  void add_cells(Side side, Range rows, Range columns, const Records& table,
                 const Records& sums) const {
    alignas(64) double tile[kTileSize];
    const Index tile_rows = std::clamp<Index>(rows.count, 1, 128);
    const Index tile_columns = kTileSize / round_up(tile_rows, 8) / 8 * 8;
    for (Index j = 0; j < columns.count; j += tile_columns) {
      const Range right{j, std::min(tile_columns, columns.count - j)};
      for (Index i = 0; i < rows.count; i += tile_rows) {
        const Range down{i, std::min(tile_rows, rows.count - i)};
        const Index stride = round_up(down.count, 8);
        const Range source{rows.first + i, down.count};
        vectorised(
            [&] { pack_tile(&columns_[columns.first + j], right.count, source, stride, tile); });
        const Index next_i = down.end() < rows.count ? down.end() : 0;
        const Index next_j = columns.first + (next_i > 0 ? j : right.end());
        Upcoming upcoming{columns_.data() + next_j,
                          std::min(tile_columns, mask_.size(kColumns) - next_j),
                          {rows.first + next_i, std::min(tile_rows, rows.count - next_i)}};
        for (const Power power : {kValues, kSquares}) {
          if (table.width[power] == 0) continue;
          if (power == kSquares) vectorised([&] { square_tile(tile, stride * right.count); });
          if (side == kRows) {
            add_panels<kRows>(tile, stride, down, right, power, table, sums, upcoming);
          } else {
            add_panels<kColumns>(tile, stride, right, down, power, table, sums, upcoming);
          }
        }
      }
    }
  }

  const std::vector<Column>& columns_;
  const Mask& mask_;
};

}  // namespace

std::unique_ptr<Layout> dense_layout(const std::vector<Column>& columns, const Mask& mask) {
  return std::make_unique<DenseLayout>(columns, mask);
}

}  // namespace hetpca
