#include <utility>

#include "core/data/layouts.h"
#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// What one thread can count on keeping in the last cache: 4 MB.
constexpr Index kCachedNumbers = Index{1} << 19U;

class ListedLayout : public Layout {
 public:
  ListedLayout(std::shared_ptr<const Pattern> pattern, Listing cells)
      : pattern_(std::move(pattern)), cells_(std::move(cells)) {}

  const Pattern& pattern() const override { return *pattern_; }
  double cells_per_pass() const override { return kCostOfListing * pattern_->observed(); }

  const Listing* listing() const override { return &cells_; }

  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    cells_.add(side, lines, across, table, sums);
  }

  // A strip seldom meets a line twice, so a line that comes from memory must serve many strips.
  Index strips_at_once(Index width) const override {
    const bool fits = pattern_->size(other(pattern_->longer())) * width <= kCachedNumbers;
    return fits ? 1 : std::max<Index>(kCachedNumbers / (kStrip * width), 1);
  }

  void walk(Range rows, Range columns, const VisitRun& visit) const override {
    cells_.walk(rows, columns, visit);
  }

  std::shared_ptr<const Layout> stored(const VisitRun& change, Team& team) const override {
    return listed_layout(pattern_, cells_.changed(change, team));
  }

  std::shared_ptr<const Layout> less(const LowRank& term, Team& team) const override {
    const auto subtract = [](double* own, const double* terms, Index count) {
      vectorised([&] { add_scaled(-1, terms, own, count); });
    };
    return listed_layout(pattern_, cells_.combined(term, subtract, team));
  }

 private:
  std::shared_ptr<const Pattern> pattern_;
  Listing cells_;
};

}  // namespace

std::shared_ptr<const Layout> listed_layout(std::shared_ptr<const Pattern> pattern, Listing cells) {
  return std::make_shared<ListedLayout>(std::move(pattern), std::move(cells));
}

}  // namespace hetpca
