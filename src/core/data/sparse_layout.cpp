#include <stdexcept>
#include <utility>

#include "core/data/layouts.h"

namespace hetpca {
namespace {

/// Each cell's number, from its own and the term's.
template <class Rule>
Listing by_rule(const Listing& cells, const LowRank& term, Team& team, const Rule& rule) {
  const auto combine = [&](double* own, const double* terms, Index count) {
    for (Index cell = 0; cell < count; ++cell) own[cell] = rule(own[cell], terms[cell]);
  };
  return cells.combined(term, combine, team);
}

// The background's sums count every cell as -b. A listed cell is s - b, so its x^p lacks 0, s and
// s (s - 2 b). A gap is nothing, so it lacks -1, b and -b^2.
class SparseLayout : public Layout {
 public:
  SparseLayout(std::shared_ptr<const Pattern> pattern, Listing listed, std::optional<Listing> gaps,
               LowRank background, Team& team)
      : pattern_(std::move(pattern)),
        listed_(std::move(listed)),
        gaps_(std::move(gaps)),
        background_(std::move(background)) {
    const auto correct = [&](Power power, const Listing& cells, const auto& rule) {
      corrections_.emplace_back(power, by_rule(cells, background_, team, rule));
    };
    corrections_.emplace_back(kValues, listed_);
    if (has_term()) correct(kSquares, listed_, [](double s, double b) { return s * (s - 2 * b); });
    if (!gaps_) return;
    correct(kMarks, *gaps_, [](double /*s*/, double /*b*/) { return -1; });
    correct(kValues, *gaps_, [](double /*s*/, double b) { return b; });
    correct(kSquares, *gaps_, [](double /*s*/, double b) { return -b * b; });
  }

  const Pattern& pattern() const override { return *pattern_; }
  double cells_per_pass() const override { return kCostOfListing * listed_.count(); }
  const LowRank* background() const override { return &background_; }

  void add(Side side, Range lines, Range across, const Records& table,
           const Records& sums) const override {
    for (const auto& [power, cells] : corrections_) {
      cells.add(side, lines, across, table.as_values(power), sums.as_values(power));
    }
    if (has_term()) return;
    listed_.add(side, lines, across, {table.part, {0, 0, table.width[kSquares]}}, sums);
  }

  void walk(Range rows, Range columns, const VisitRun& visit) const override {
    walkable().walk(rows, columns, visit);
  }

  std::shared_ptr<const Layout> stored(const VisitRun& change, Team& team) const override {
    return sparse_layout(pattern_, walkable().changed(change, team), gaps_, background_, team);
  }

  std::shared_ptr<const Layout> less(const LowRank& term, Team& team) const override {
    return sparse_layout(pattern_, listed_, gaps_, background_ + term, team);
  }

  std::shared_ptr<const Layout> listed_part(Team& team) const override {
    LowRank none(Matrix(background_.vectors(kRows).rows(), 0), Matrix(pattern_->size(kColumns), 0));
    Listing own = by_rule(listed_, background_, team, [](double s, double b) { return s - b; });
    return sparse_layout(pattern_, std::move(own), gaps_, std::move(none), team);
  }

 private:
  bool has_term() const { return background_.vectors(kColumns).cols() > 0; }

  const Listing& walkable() const {
    if (has_term()) throw std::logic_error("a sparse table's unlisted cells cannot be walked");
    return listed_;
  }

  std::shared_ptr<const Pattern> pattern_;
  Listing listed_;
  std::optional<Listing> gaps_;
  LowRank background_;
  std::vector<std::pair<Power, Listing>> corrections_;
};

}  // namespace

std::shared_ptr<const Layout> sparse_layout(std::shared_ptr<const Pattern> pattern, Listing listed,
                                            std::optional<Listing> gaps, LowRank background,
                                            Team& team) {
  return std::make_shared<SparseLayout>(std::move(pattern), std::move(listed), std::move(gaps),
                                        std::move(background), team);
}

}  // namespace hetpca
