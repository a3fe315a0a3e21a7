#include <utility>

#include "core/data/layouts.h"

namespace hetpca {
namespace {

class WeightedList : public Layout {
 public:
  WeightedList(std::shared_ptr<const WorkingCells> cells, const Layout& seen)
      : cells_(std::move(cells)), seen_(seen.shared_from_this()) {}

  const Pattern& pattern() const override { return *cells_; }
  bool complete() const override { return false; }
  bool can_copy() const override { return false; }
  double cells_per_pass() const override { return seen_->cells_per_pass(); }

  // The numbers are w, then w x, and then w x^2.
  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    const Range rows = side == kRows ? lines : across;
    const Range columns = side == kRows ? across : lines;
    const Range places = seen_->listing()->places(rows, columns);
    const auto in_strip = [&](const float* all) -> Array {
      return Eigen::Map<const Eigen::ArrayXf>(all + places.first, places.count).cast<double>();
    };
    Array numbers = in_strip(cells_->weights());
    Array values = in_strip(cells_->values()->data());
    if (!changes_.empty()) {
      walk(rows, columns, [&](const Run& run) {
        for (Index t = 0; t < run.count; ++t) values[run.places[t] - places.first] = run.values[t];
      });
    }
    for (const Power power : kPowers) {
      if (table.width[power] > 0)
        seen_->listing()->add_numbers(numbers.data(), power, side, lines, across, table, sums);
      numbers *= values;
    }
  }

  void walk(Range rows, Range columns, const VisitRun& visit) const override {
    seen_->walk(rows, columns, [&](const Run& run) { read(run, visit); });
  }

  std::shared_ptr<const Layout> stored(const VisitRun& change, Team& /*team*/) const override {
    auto view = std::make_shared<WeightedList>(*this);
    view->changes_.push_back(change);
    return view;
  }

  std::shared_ptr<const Layout> whitened(Team& team) const override {
    const auto whiten = [](const Run& run) {
      for (Index t = 0; t < run.count; ++t) run.values[t] *= std::sqrt(run.weights[t]);
    };
    return seen_->stored([&](const Run& run) { read(run, whiten); }, team);
  }

 private:
  /// Overwrites a run of the data with its working cells, and visits that.
  void read(Run run, const VisitRun& visit) const {
    alignas(64) double weights[kRun];
    std::fill_n(weights + run.padded() - 8, 8, 0.0);
    std::fill_n(run.values + run.padded() - 8, 8, 0.0);
    for (Index t = 0; t < run.count; ++t) {
      weights[t] = cells_->weights()[run.places[t]];
      run.values[t] = (*cells_->values())(run.places[t]);
    }
    run.weights = weights;
    for (const VisitRun& change : changes_) change(run);
    visit(run);
  }

  std::shared_ptr<const WorkingCells> cells_;
  std::shared_ptr<const Layout> seen_;
  std::vector<VisitRun> changes_;
};

}  // namespace

std::shared_ptr<const Layout> weighted_list(std::shared_ptr<const WorkingCells> cells,
                                            const Layout& seen) {
  return std::make_shared<WeightedList>(std::move(cells), seen);
}

}  // namespace hetpca
