#ifndef HETPCA_CORE_DATA_PATTERN_H
#define HETPCA_CORE_DATA_PATTERN_H

#include "core/data/lines.h"

namespace hetpca {

/// Which cells are observed.
class Pattern {
 public:
  virtual ~Pattern() = default;

  Index size(Side side) const { return counts_[side].size(); }
  std::array<Index, 2> shape() const { return {size(kRows), size(kColumns)}; }
  Side longer() const { return size(kRows) >= size(kColumns) ? kRows : kColumns; }
  /// Observed cells in each line.
  const Array& counts(Side side) const { return counts_[side]; }
  double observed() const { return observed_; }
  double density() const { return observed_ / static_cast<double>(size(kRows) * size(kColumns)); }
  bool complete() const { return density() == 1; }

  /// The number of columns in each of the blocks of rows that share no column with each other.
  virtual std::vector<Index> blocks() const = 0;
  /// Whether some lines are seen together far less often than gaps at random would have it, as
  /// with several forms of a survey.
  bool has_planned_gaps() const;

 protected:
  void set_counts(std::array<Array, 2> counts);
  /// The cells that each two of these lines of the shorter side share, in the lower triangle.
  virtual Matrix overlaps(const std::vector<Index>& lines) const = 0;

 private:
  std::array<Array, 2> counts_;
  double observed_ = 0;
};

/// Cells that all count, each line's for as much as is set.
class FullPattern : public Pattern {
 public:
  explicit FullPattern(const std::array<Index, 2>& shape);

  using Pattern::set_counts;
  std::vector<Index> blocks() const override { return {size(kColumns)}; }

 private:
  Matrix overlaps(const std::vector<Index>& lines) const override;
};

}  // namespace hetpca

#endif
