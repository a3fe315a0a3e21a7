#include "core/data/listed_layout.h"

#include <numeric>
#include <utility>

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// A listed cell takes about this many times as long as one in a tile.
constexpr double kCostOfListing = 2;

/// Part of each record: where it starts in the table and the sums, and the records' width.
struct Panel {
  const double* table;
  double* sums;
  Index width;
};

/// One pass over the cells, for `Marks` * 4 numbers that they count and `Values` * 4 they scale.
template <int Marks, int Values, bool Squared>
HETPCA_INLINE void add_lines(const CellList& lines, Panel marks, Panel values) {
  const Index* start = lines.start.data();
  const int* position = lines.position.data();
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

CellList by_row(const CellList& columns, const Index rows) {
  CellList out{std::vector<Index>(rows + 1), columns.position, columns.value};
  for (const int i : columns.position) ++out.start[i + 1];
  std::partial_sum(out.start.begin(), out.start.end(), out.start.begin());
  std::vector<Index> next = out.start;
  for (std::size_t j = 0; j + 1 < columns.start.size(); ++j) {
    for (Index cell = columns.start[j]; cell < columns.start[j + 1]; ++cell) {
      const Index to = next[columns.position[cell]]++;
      out.position[to] = static_cast<int>(j);
      out.value[to] = columns.value[cell];
    }
  }
  return out;
}

/// Hands out a strip's cells, which start at `rows.first` and `columns.first`. `leave` gets each
/// run after the visit, with its place in the list.
template <class Leave>
void visit_list(const CellList& list, Range rows, Range columns, const VisitRun& visit,
                const Leave& leave) {
  alignas(64) double values[kRun];
  for (Index j = 0; j < columns.count; ++j) {
    for (Index cell = list.start[j]; cell < list.start[j + 1]; cell += kRun) {
      const Run run{columns.first + j, rows.first, std::min(kRun, list.start[j + 1] - cell), values,
                    &list.position[cell]};
      std::fill_n(values + run.padded() - 8, 8, kNaN);
      std::copy_n(&list.value[cell], run.count, values);
      visit(run);
      leave(run, cell);
    }
  }
}

class ListedLayout : public Layout {
 public:
  ListedLayout(std::shared_ptr<const Pattern> pattern, const ListStrip& list, Team& team)
      : pattern_(std::move(pattern)),
        longer_(pattern_->longer()),
        strips_(divide_up(pattern_->size(longer_), kStrip)) {
    team.for_each(static_cast<Index>(strips_.size()), [&](Index s, int /*worker*/) {
      const auto [rows, columns] = strip_ranges(*pattern_, s);
      strips_[s][kColumns] = list(rows, columns);
      strips_[s][kRows] = by_row(strips_[s][kColumns], rows.count);
    });
  }

  const Pattern& pattern() const override { return *pattern_; }
  double cells_per_pass() const override { return kCostOfListing * pattern_->observed(); }

  void walk(Range rows, Range columns, const VisitRun& visit) const override {
    visit_list(by_column(rows, columns), rows, columns, visit, [](const Run&, Index) {});
  }

  std::shared_ptr<const Layout> stored(const VisitRun& change, Team& team) const override {
    const auto changed = [&](Range rows, Range columns) {
      CellList list = by_column(rows, columns);
      visit_list(list, rows, columns, change, [&](const Run& run, Index cell) {
        std::copy_n(run.values, run.count, &list.value[cell]);
      });
      return list;
    };
    return listed_layout(pattern_, changed, team);
  }

  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    const CellList& cells = strips_[(side == longer_ ? lines : across).first / kStrip][side];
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
  const CellList& by_column(Range rows, Range columns) const {
    return strips_[(longer_ == kRows ? rows : columns).first / kStrip][kColumns];
  }

  std::shared_ptr<const Pattern> pattern_;
  Side longer_;
  std::vector<std::array<CellList, 2>> strips_;
};

}  // namespace

std::shared_ptr<const Layout> listed_layout(std::shared_ptr<const Pattern> pattern,
                                            const ListStrip& list, Team& team) {
  return std::make_shared<ListedLayout>(std::move(pattern), list, team);
}

}  // namespace hetpca
