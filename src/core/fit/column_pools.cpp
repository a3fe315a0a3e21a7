#include "core/fit/column_pools.h"

namespace hetpca {

// A factor's levels stand side by side, and together they lack exactly one dimension.
ColumnPools::ColumnPools(const Standardised& standardised, const CellSetting& setting)
    : dimensions_(standardised.columns.size()) {
  constexpr double kRounding = 1e-9;
  Index first = 0;
  double lacking = 0;
  for (Index c = 0; c < dimensions_.size(); ++c) {
    const Index j = standardised.columns[c];
    const auto dimension = setting.family_of(j).rescaled.dimension;
    dimensions_[c] = dimension == nullptr ? 1 : dimension(standardised.centre[j]);
    lacking += 1 - dimensions_[c];
    const bool is_whole = lacking > 1 - kRounding;
    if (is_whole) factors_.push_back({first, c + 1 - first});
    if (is_whole || dimension == nullptr) {
      first = c + 1;
      lacking = 0;
    }
  }
}

Array ColumnPools::pooled(Array by_column) const {
  for (const Range& levels : factors_) {
    auto own = by_column.segment(levels.first, levels.count);
    own = own.mean();
  }
  return by_column;
}

}  // namespace hetpca
