#ifndef HETPCA_CORE_DATA_COLUMNS_H
#define HETPCA_CORE_DATA_COLUMNS_H

#include <vector>

#include "core/types.h"

namespace hetpca {

/// Of each column's observed values. The mean and spread are meaningless beside an infinite value.
struct ColumnSummary {
  explicit ColumnSummary(Index d) : count(d), low(d), high(d), mean(d), spread(d), kurtosis(d) {}

  Array count, low, high, mean;
  /// The standard deviation, with divisor count - 1. Exactly 0 for a constant column.
  Array spread;
  Array kurtosis;
};

/// Fills entry j of `out` from a column's cells, of which NaN are gaps.
void summarise_column(const double* cells, Index count, Index j, ColumnSummary& out);

/// A column's middle and width, as wild cells leave them.
struct RobustScale {
  double median;
  /// The standard deviation of a normal distribution with the same upper quartile of distances from
  /// the median. If that is 0, the median of the distances that are not.
  double spread;
};

/// Reorders `values`, which must not be empty.
RobustScale robust_scale(std::vector<double>& values);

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

  /// What takes the fit's column j from the data's units to its own.
  double multiplier(Index j) const { return 1 / (scale[columns[j]] * unit); }
};

Standardised standardise(const ColumnSummary& summary, const Scaling& scaling);

/// Takes every column as it is.
Standardised unchanged_columns(Index count);

}  // namespace hetpca

#endif
