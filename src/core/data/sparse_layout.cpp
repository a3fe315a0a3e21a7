#include <numeric>

#include "core/data/layout.h"
#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// The observed cells of one strip, line by line.
struct Lines {
  std::vector<Index> start;
  std::vector<std::int32_t> position;
  std::vector<double> value;
};

/// Part of each record: where it starts in the table and the sums, and the records' width.
struct Panel {
  const double* table;
  double* sums;
  Index width;
};

/// One pass over the cells, for `Marks` * 4 numbers that they count and `Values` * 4 they scale.
template <int Marks, int Values, bool Squared>
HETPCA_INLINE void add_lines(const Lines& lines, Panel marks, Panel values) {
  const Index* start = lines.start.data();
  const std::int32_t* position = lines.position.data();
  const double* value = lines.value.data();
  const auto count = static_cast<Index>(lines.start.size()) - 1;
  for (Index line = 0; line < count; ++line) {
    Double4 counted[Marks + 1] = {};
    Double4 scaled[Values + 1] = {};
    for (Index cell = start[line]; cell < start[line + 1]; ++cell) {
      const double x = Squared ? value[cell] * value[cell] : value[cell];
      const double* mark = marks.table + position[cell] * marks.width;
      const double* factor = values.table + position[cell] * values.width;
      HETPCA_UNROLL
      for (int v = 0; v < Marks; ++v) counted[v] += *lanes(mark + v * 4L);
      HETPCA_UNROLL
      for (int v = 0; v < Values; ++v) scaled[v] += x * *lanes(factor + v * 4L);
    }
    HETPCA_UNROLL
    for (int v = 0; v < Marks; ++v) *lanes(marks.sums + line * marks.width + v * 4L) += counted[v];
    HETPCA_UNROLL
    for (int v = 0; v < Values; ++v) {
      *lanes(values.sums + line * values.width + v * 4L) += scaled[v];
    }
  }
}

Lines by_column(const std::vector<Column>& columns, const Mask& mask, Range rows, Range across) {
  Index cells = 0;
  for (Index w = rows.first / 64; w * 64 < rows.end(); ++w) {
    for (Index j = across.first; j < across.end(); ++j) {
      cells += __builtin_popcountll(mask.words(kColumns, w)[j]);
    }
  }
  Lines out{{0}, std::vector<std::int32_t>(cells), std::vector<double>(cells)};
  Index cell = 0;
  for (Index j = across.first; j < across.end(); ++j) {
    const Column column = columns[j];
    mask.for_each_cell(kColumns, j, rows, [&](Index i) {
      out.position[cell] = static_cast<std::int32_t>(i - rows.first);
      out.value[cell++] = column[i];
    });
    out.start.push_back(cell);
  }
  return out;
}

Lines by_row(const Lines& columns, const Index rows) {
  Lines out{std::vector<Index>(rows + 1), columns.position, columns.value};
  for (const std::int32_t i : columns.position) ++out.start[i + 1];
  std::partial_sum(out.start.begin(), out.start.end(), out.start.begin());
  std::vector<Index> next = out.start;
  for (std::size_t j = 0; j + 1 < columns.start.size(); ++j) {
    for (Index cell = columns.start[j]; cell < columns.start[j + 1]; ++cell) {
      const Index to = next[columns.position[cell]]++;
      out.position[to] = static_cast<std::int32_t>(j);
      out.value[to] = columns.value[cell];
    }
  }
  return out;
}

class SparseLayout : public Layout {
 public:
  SparseLayout(const std::vector<Column>& columns, const Mask& mask, Side longer, Team& team)
      : longer_(longer), strips_(divide_up(mask.size(longer), kStrip)) {
    team.for_each(static_cast<Index>(strips_.size()), [&](Index s, int /*worker*/) {
      std::array<Range, 2> range{};
      range[longer] = {s * kStrip, std::min(kStrip, mask.size(longer) - s * kStrip)};
      range[other(longer)] = {0, mask.size(other(longer))};
      strips_[s][kColumns] = by_column(columns, mask, range[kRows], range[kColumns]);
      strips_[s][kRows] = by_row(strips_[s][kColumns], range[kRows].count);
    });
  }

  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    const Lines& cells = strips_[(side == longer_ ? lines : across).first / kStrip][side];
    const auto panel = [&](Power power, Index at) {
      at = std::min(at, table.width[power]);
      return Panel{table.part[power] + at, sums.part[power] + at, table.width[power]};
    };
    const auto vectors = [&](Power power, Index at, Index most) {
      return static_cast<int>(std::clamp<Index>((table.width[power] - at) / 4, 0, most));
    };
    for (Index m = 0, v = 0; m < table.width[kMarks] || v < table.width[kValues]; m += 24, v += 8) {
      with_constant<0, 6>(vectors(kMarks, m, 6), [&](auto marks) {
        with_constant<0, 2>(vectors(kValues, v, 2), [&](auto values) {
          constexpr int kMarkVectors = decltype(marks)::value;
          vectorised([&] {
            add_lines<kMarkVectors, values(), false>(cells, panel(kMarks, m), panel(kValues, v));
          });
        });
      });
    }
    for (Index at = 0; at < table.width[kSquares]; at += 4) {
      vectorised([&] { add_lines<0, 1, true>(cells, panel(kMarks, 0), panel(kSquares, at)); });
    }
  }

 private:
  Side longer_;
  std::vector<std::array<Lines, 2>> strips_;
};

}  // namespace

std::unique_ptr<Layout> sparse_layout(const std::vector<Column>& columns, const Mask& mask,
                                      Side longer, Team& team) {
  return std::make_unique<SparseLayout>(columns, mask, longer, team);
}

}  // namespace hetpca
