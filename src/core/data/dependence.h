#ifndef HETPCA_CORE_DATA_DEPENDENCE_H
#define HETPCA_CORE_DATA_DEPENDENCE_H

#include "core/data/lines.h"

namespace hetpca {

/// Each row's time, and its series, from 0. No time repeats within a series.
struct Timeline {
  std::vector<double> time;
  std::vector<int> series;
};

/// Which rows, and which columns, are not independent of each other: a subject's rows, a stretch of
/// time, or a factor's dummies. They form one unit, which a null copy flips as a whole and a split
/// never cuts. Rows with a timeline are turned into frequencies before any are flipped.
class Dependence {
 public:
  Dependence() = default;
  /// Each line's unit, from 0. A side whose lines are all independent has no labels.
  Dependence(std::vector<int> rows, std::vector<int> columns, Timeline timeline = {})
      : labels_{std::move(rows), std::move(columns)}, timeline_(std::move(timeline)) {}

  /// Empty unless the rows' noise carries over in time.
  const Timeline& timeline() const { return timeline_; }

  const std::vector<int>& labels(Side side) const { return labels_[side]; }
  Index unit(Side side, Index line) const {
    return labels_[side].empty() ? line : labels_[side][line];
  }
  /// More than any unit's number, for a side of this many lines.
  Index units(Side side, Index lines) const {
    const std::vector<int>& own = labels_[side];
    return own.empty() ? lines : *std::max_element(own.begin(), own.end()) + 1;
  }

  /// That among some of a side's lines.
  template <class Lines>
  Dependence among(Side side, const Lines& lines) const {
    Dependence out = *this;
    out.labels_[side] = pick(labels_[side], lines);
    if (side == kRows) out.timeline_ = {pick(timeline_.time, lines), pick(timeline_.series, lines)};
    return out;
  }

 private:
  std::array<std::vector<int>, 2> labels_;
  Timeline timeline_;
};

}  // namespace hetpca

#endif
