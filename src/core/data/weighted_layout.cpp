#include <cmath>
#include <utility>

#include "core/data/layouts.h"
#include "core/data/tiles.h"
#include "core/numeric/simd.h"

namespace hetpca {
namespace {

HETPCA_INLINE void multiply(double* x, const double* by, Index count) {
  for (Index i = 0; i < count; i += 4) *lanes(x + i) *= *lanes(by + i);
}

class WeightedLayout : public Layout {
 public:
  WeightedLayout(std::shared_ptr<const WorkingCells> cells, const Layout& seen)
      : cells_(std::move(cells)), seen_(seen.shared_from_this()), values_(cells_->values()) {}

  const Pattern& pattern() const override { return *cells_; }
  bool complete() const override { return false; }
  bool can_copy() const override { return cells_->is_kept(); }
  double cells_per_pass() const override {
    return static_cast<double>(cells_->size(kRows)) * static_cast<double>(cells_->size(kColumns));
  }

  // The tile holds w, then w x, and then w x^2.
  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    const Range rows = side == kRows ? lines : across;
    const Range columns = side == kRows ? across : lines;
    alignas(64) double values[kTileSize];
    for_each_tile(rows.count, columns.count, [&](Tile& tile) {
      const Range down{rows.first + tile.rows.first, tile.rows.count};
      for (Index j = 0; j < tile.columns.count; ++j) {
        read(columns.first + tile.columns.first + j, down, values + j * tile.stride,
             tile.column(j));
      }
      for (const Power power : kPowers) {
        if (power == kSquares && table.width[power] == 0) break;
        if (power != kMarks) {
          vectorised([&] { multiply(tile.cells, values, tile.stride * tile.columns.count); });
        }
        tile.add(side, power, table, sums);
      }
    });
  }

  void walk(Range rows, Range columns, const VisitRun& visit) const override {
    alignas(64) double values[kRun];
    alignas(64) double weights[kRun];
    for_each_segment(rows, columns,
                     [&](Index j, Range down) { visit(read(j, down, values, weights)); });
  }

  std::shared_ptr<const Layout> mapped(const VisitRun& change, Team& /*team*/) const override {
    auto view = std::make_shared<WeightedLayout>(*this);
    view->changes_.push_back(change);
    return view;
  }

  std::shared_ptr<const Layout> stored(const VisitRun& change, Team& team) const override {
    auto values = std::make_shared<Eigen::MatrixXf>(values_->rows(), values_->cols());
    walk_strips(team, [&](const Run& run) {
      change(run);
      narrow(run.values, run.padded(), values->data() + cells_->place(run.first, run.column));
    });
    auto copy = std::make_shared<WeightedLayout>(cells_, *seen_);
    copy->values_ = values;
    return copy;
  }

  std::shared_ptr<const Layout> whitened(Team& team) const override {
    const auto whiten = [view = *this](Index j, Range rows, double* out) {
      view.walk(rows, {j, 1}, [&](const Run& run) {
        Eigen::Map<Array>(out + run.first - rows.first, run.count) =
            Eigen::Map<const Array>(run.weights, run.count).sqrt() *
            Eigen::Map<const Array>(run.values, run.count);
      });
    };
    Table table(cells_->shape(), whiten);
    if (can_copy()) {
      auto values = std::make_shared<Matrix>(table.rows(), table.columns());
      team.for_each(table.columns(), [&](Index j, int) {
        whiten(j, {0, table.rows()}, &(*values)(0, j));
      });
      table = Table(values);
    }
    return dense_layout(table, unchanged_columns(table.columns()),
                        std::make_shared<Pattern>(full_counts(cells_->shape())));
  }

 private:
  Run read(Index j, Range rows, double* values, double* weights) const {
    const Run run{j, rows.first, rows.count, values, nullptr, weights};
    if (cells_->is_kept()) {
      widen(cells_->weights() + cells_->place(rows.first, j), run.padded(), weights);
      widen(values_->data() + cells_->place(rows.first, j), run.padded(), values);
    } else {
      seen_->walk(rows, {j, 1}, [&](const Run& data) { cells_->recipe()(data, weights, values); });
    }
    for (const VisitRun& change : changes_) change(run);
    return run;
  }

  std::shared_ptr<const WorkingCells> cells_;
  std::shared_ptr<const Layout> seen_;
  std::shared_ptr<const Eigen::MatrixXf> values_;
  std::vector<VisitRun> changes_;
};

}  // namespace

std::shared_ptr<const Layout> weighted_layout(std::shared_ptr<const WorkingCells> cells,
                                              const Layout& seen) {
  if (seen.passes() != nullptr) return seen.passes()->weighed(std::move(cells));
  if (seen.listing() != nullptr) return weighted_list(std::move(cells), seen);
  return std::make_shared<WeightedLayout>(std::move(cells), seen);
}

}  // namespace hetpca
