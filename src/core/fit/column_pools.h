#ifndef HETPCA_CORE_FIT_COLUMN_POOLS_H
#define HETPCA_CORE_FIT_COLUMN_POOLS_H

#include "core/family/family.h"

namespace hetpca {

/// Which columns share a noise variance. A factor's levels do: with one each, a level would be
/// predicted by the others without fail.
class ColumnPools {
 public:
  ColumnPools(const Standardised& standardised, const CellSetting& setting);

  /// The share of a dimension that each column's noise fills.
  const Array& dimensions() const { return dimensions_; }
  /// Each factor's entries become their mean.
  Array pooled(Array by_column) const;

 private:
  Array dimensions_;
  std::vector<Range> factors_;
};

}  // namespace hetpca

#endif
