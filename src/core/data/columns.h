#ifndef HETPCA_CORE_DATA_COLUMNS_H
#define HETPCA_CORE_DATA_COLUMNS_H

#include <vector>

#include "core/parallel/team.h"
#include "core/types.h"

namespace hetpca {

/// Of each column's observed values. The mean and spread are meaningless beside an infinite value.
struct ColumnSummary {
  Array count, low, high, mean;
  /// The standard deviation, with divisor count - 1. Exactly 0 for a constant column.
  Array spread;
};

ColumnSummary summarise_columns(const DataView& x, Team& team);

/// How the user wants columns centred and scaled. A scale of NaN is taken from the data.
struct Scaling {
  bool fit_mean = true;
  /// Read only without fit_mean.
  Array centre;
  Array scale;
};

/// The columns that a fit works on, as (x - centre) / (scale * unit).
struct Standardised {
  /// Those with two values or more, not all on the centre.
  std::vector<Index> columns;
  /// One per column of the data.
  Array centre, scale;
  /// Makes the average variance 1, so that tolerances and floors do not depend on units.
  double unit = 1;
};

Standardised standardise(const ColumnSummary& summary, const Scaling& scaling);

/// Takes every column as it is.
Standardised unchanged_columns(Index count);

}  // namespace hetpca

#endif
