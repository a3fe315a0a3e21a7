#ifndef HETPCA_CORE_DATA_PATTERN_H
#define HETPCA_CORE_DATA_PATTERN_H

#include <utility>

#include "core/data/lines.h"

namespace hetpca {

/// How many cells each row and each column has.
class Pattern {
 public:
  explicit Pattern(std::array<Array, 2> counts = {}) { set_counts(std::move(counts)); }
  virtual ~Pattern() = default;

  Index size(Side side) const { return counts_[side].size(); }
  std::array<Index, 2> shape() const { return {size(kRows), size(kColumns)}; }
  Side longer() const { return size(kRows) >= size(kColumns) ? kRows : kColumns; }
  const Array& counts(Side side) const { return counts_[side]; }
  double observed() const { return observed_; }
  double density() const { return observed_ / static_cast<double>(size(kRows) * size(kColumns)); }
  bool complete() const { return density() == 1; }

  void set_counts(std::array<Array, 2> counts) {
    counts_ = std::move(counts);
    observed_ = counts_[kColumns].sum();
  }

 private:
  std::array<Array, 2> counts_;
  double observed_ = 0;
};

/// The counts of a table without gaps.
inline std::array<Array, 2> full_counts(const std::array<Index, 2>& shape) {
  return {Array::Constant(shape[kRows], static_cast<double>(shape[kColumns])),
          Array::Constant(shape[kColumns], static_cast<double>(shape[kRows]))};
}

}  // namespace hetpca

#endif
