#include <optional>
#include <utility>

#include "core/data/layouts.h"
#include "core/data/mask.h"
#include "core/data/tiles.h"
#include "core/numeric/products.h"
#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// Subtracting a term of this rank takes about as long as the rest of a pass.
constexpr double kRankPerPass = 12;

/// Standardises `count` cells into `out`, with `gap` in the gaps and up to a multiple of 8.
HETPCA_INLINE void pack_column(const double* cells, Index count, double centre, double multiplier,
                               double gap, double* out) {
  const Double4 filler = Double4{} + gap;
  *lanes(out + round_up(count, 8) - 8) = filler;
  *lanes(out + round_up(count, 8) - 4) = filler;
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    const Double4 value = (*lanes(cells + i) - centre) * multiplier;
    *lanes(out + i) = value >= -kInfinity ? value : filler;
  }
  for (; i < count; ++i) {
    const double value = (cells[i] - centre) * multiplier;
    out[i] = value >= -kInfinity ? value : gap;
  }
}

HETPCA_INLINE void square_tile(double* tile, Index size) {
  for (Index i = 0; i < size; i += 4) *lanes(tile + i) *= *lanes(tile + i);
}

class DenseLayout : public Layout {
 public:
  DenseLayout(Table table, const Standardised& standardised, std::shared_ptr<const Pattern> pattern)
      : table_(std::move(table)), columns_(standardised.columns), pattern_(std::move(pattern)) {
    for (Index j = 0; j < pattern_->size(kColumns); ++j) {
      centre_.push_back(standardised.centre[columns_[j]]);
      multiplier_.push_back(standardised.multiplier(j));
    }
  }

  const Pattern& pattern() const override { return *pattern_; }
  bool can_copy() const override { return table_.is_held(); }
  double cells_per_pass() const override {
    return cost_ * pattern_->observed() / pattern_->density();
  }

  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    const Range rows = side == kRows ? lines : across;
    const Range columns = side == kRows ? across : lines;
    if (const auto* mask = dynamic_cast<const Mask*>(pattern_.get())) {
      add_marks(*mask, side, lines, across, table, sums);
    } else if (table.width[kMarks] > 0) {
      add_read_marks(side, rows, columns, table, sums);
    }
    if (table.width[kValues] + table.width[kSquares] > 0)
      add_cells(side, rows, columns, table, sums);
  }

  void walk(Range rows, Range columns, const VisitRun& visit) const override {
    alignas(64) double values[kRun];
    for_each_segment(rows, columns, [&](Index j, Range down) { visit(read(j, down, values)); });
  }

  std::shared_ptr<const Layout> mapped(const VisitRun& change, Team& /*team*/) const override {
    auto view = std::make_shared<DenseLayout>(*this);
    view->changes_.push_back(change);
    return view;
  }

  std::shared_ptr<const Layout> less(const LowRank& term, Team& /*team*/) const override {
    auto view = std::make_shared<DenseLayout>(*this);
    view->changes_.push_back(term.subtraction());
    view->cost_ += static_cast<double>(term.vectors(kRows).cols()) / kRankPerPass;
    return view;
  }

  std::shared_ptr<const Layout> stored(const VisitRun& change, Team& team) const override {
    auto values = std::make_shared<Matrix>(pattern_->size(kRows), pattern_->size(kColumns));
    walk_strips(team, [&](const Run& run) {
      change(run);
      std::copy_n(run.values, run.count, &(*values)(run.first, run.column));
    });
    return std::make_shared<DenseLayout>(Table(values), unchanged_columns(values->cols()),
                                         pattern_);
  }

 private:
  HETPCA_INLINE void pack(Index j, Range rows, double gap, double* out) const {
    double scratch[kRun];
    table_.prefetch_after(columns_[j], rows);
    const double* cells = table_.read(columns_[j], rows, scratch);
    pack_column(cells, rows.count, centre_[j], multiplier_[j], gap, out);
  }

  Run read(Index j, Range rows, double* values) const {
    vectorised([&] { pack(j, rows, kNaN, values); });
    const Run run{j, rows.first, rows.count, values};
    for (const VisitRun& change : changes_) change(run);
    return run;
  }

  void fill_tile(Range rows, Index first_column, const Tile& tile) const {
    if (changes_.empty()) {
      vectorised([&] {
        for (Index j = 0; j < tile.columns.count; ++j) {
          pack(first_column + j, rows, 0, tile.column(j));
        }
      });
      return;
    }
    for (Index j = 0; j < tile.columns.count; ++j) read(first_column + j, rows, tile.column(j));
    vectorised([&] { zero_gaps(tile.cells, tile.stride * tile.columns.count); });
  }

  void add_read_marks(Side side, Range rows, Range columns, const Records& table,
                      const Records& sums) const {
    for_each_tile(rows.count, columns.count, [&](Tile& tile) {
      for (Index j = 0; j < tile.columns.count; ++j) {
        pack(columns.first + tile.columns.first + j,
             {rows.first + tile.rows.first, tile.rows.count}, kNaN, tile.column(j));
      }
      Eigen::Map<Array> cells(tile.cells, tile.stride * tile.columns.count);
      cells = (cells >= -kInfinity).cast<double>();
      tile.add(side, kMarks, table, sums);
    });
  }

  void add_cells(Side side, Range rows, Range columns, const Records& table,
                 const Records& sums) const {
    for_each_tile(rows.count, columns.count, [&](Tile& tile) {
      fill_tile({rows.first + tile.rows.first, tile.rows.count}, columns.first + tile.columns.first,
                tile);
      tile.add(side, kValues, table, sums);
      if (table.width[kSquares] == 0) return;
      vectorised([&] { square_tile(tile.cells, tile.stride * tile.columns.count); });
      tile.add(side, kSquares, table, sums);
    });
  }

  Table table_;
  std::vector<Index> columns_;
  std::shared_ptr<const Pattern> pattern_;
  std::vector<double> centre_, multiplier_;
  std::vector<VisitRun> changes_;
  double cost_ = 1;
};

}  // namespace

std::shared_ptr<const Layout> dense_layout(const Table& table, const Standardised& standardised,
                                           std::shared_ptr<const Pattern> pattern) {
  return std::make_shared<DenseLayout>(table, standardised, std::move(pattern));
}

}  // namespace hetpca
