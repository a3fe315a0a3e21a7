#include "core/data/weighted_layout.h"

#include <cmath>
#include <utility>

#include "core/data/dense_layout.h"
#include "core/data/tiles.h"
#include "core/numeric/simd.h"

namespace hetpca {
namespace {

typedef float Float4 __attribute__((vector_size(16), aligned(4), may_alias));

HETPCA_INLINE void widen(const float* from, Index count, double* to) {
  for (Index i = 0; i < count; i += 4) {
    *lanes(to + i) = __builtin_convertvector(*reinterpret_cast<const Float4*>(from + i), Double4);
  }
}

HETPCA_INLINE void narrow(const double* from, Index count, float* to) {
  for (Index i = 0; i < count; i += 4) {
    const Double4 value = *lanes(from + i);
    *reinterpret_cast<Float4*>(to + i) = __builtin_convertvector(value, Float4);
  }
}

HETPCA_INLINE void multiply(double* x, const double* by, Index count) {
  for (Index i = 0; i < count; i += 4) *lanes(x + i) *= *lanes(by + i);
}

class WeightedLayout : public Layout {
 public:
  explicit WeightedLayout(std::shared_ptr<const WorkingCells> cells)
      : cells_(std::move(cells)), values_(cells_->values()) {}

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
      Upcoming none;
      for (const Power power : kPowers) {
        if (power == kSquares && table.width[power] == 0) break;
        if (power != kMarks) {
          vectorised([&] { multiply(tile.cells, values, tile.stride * tile.columns.count); });
        }
        tile.add(side, power, table, sums, none);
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
      vectorised([&] {
        narrow(run.values, run.padded(), values->data() + cells_->place(run.first, run.column));
      });
    });
    auto copy = std::make_shared<WeightedLayout>(cells_);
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
    const Standardised same = unchanged_columns(table.columns());
    return dense_layout(table, same, std::make_shared<Mask>(table, same.columns, team));
  }

 private:
  Run read(Index j, Range rows, double* values, double* weights) const {
    const Run run{j, rows.first, rows.count, values, nullptr, weights};
    if (cells_->is_kept()) {
      vectorised([&] {
        widen(cells_->weights() + cells_->place(rows.first, j), run.padded(), weights);
        widen(values_->data() + cells_->place(rows.first, j), run.padded(), values);
      });
    } else {
      cells_->recipe()(j, rows, weights, values);
    }
    for (const VisitRun& change : changes_) change(run);
    return run;
  }

  std::shared_ptr<const WorkingCells> cells_;
  std::shared_ptr<const Eigen::MatrixXf> values_;
  std::vector<VisitRun> changes_;
};

}  // namespace

WorkingCells::WorkingCells(const Pattern& seen, bool is_kept)
    : weights_(std::min(kRun, round_up(seen.size(kRows), 8)),
               is_kept ? divide_up(seen.size(kRows), kRun) * seen.size(kColumns) : 0),
      values_(std::make_shared<Eigen::MatrixXf>(weights_.rows(), weights_.cols())) {
  set_counts({seen.counts(kRows), seen.counts(kColumns)});
}

void WorkingCells::write(const Run& run, const double* weights, const double* values) {
  if (!is_kept()) return;
  vectorised([&] {
    narrow(weights, run.padded(), weights_.data() + place(run.first, run.column));
    narrow(values, run.padded(), values_->data() + place(run.first, run.column));
  });
}

void WorkingCells::blend(const Run& run, double share, double* weights, double* values) const {
  const Index first = place(run.first, run.column);
  for (Index t = 0; t < run.count && is_kept(); ++t) {
    const double kept = (1 - share) * weights_(first + t);
    const double added = share * weights[t];
    weights[t] = kept + added;
    if (weights[t] > 0) values[t] = (kept * (*values_)(first + t) + added * values[t]) / weights[t];
  }
}

Matrix WorkingCells::overlaps(const std::vector<Index>& lines) const {
  const auto count = static_cast<Index>(lines.size());
  return Matrix::Constant(count, count, static_cast<double>(size(longer())));
}

std::shared_ptr<const Layout> weighted_layout(std::shared_ptr<const WorkingCells> cells) {
  return std::make_shared<WeightedLayout>(std::move(cells));
}

}  // namespace hetpca
