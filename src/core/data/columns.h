#ifndef HETPCA_CORE_DATA_COLUMNS_H
#define HETPCA_CORE_DATA_COLUMNS_H

#include <vector>

#include "core/types.h"

namespace hetpca {

/// Of some observed values. The moments are meaningless beside an infinite value.
struct Description {
  double count, low, high, mean;
  /// The standard deviation, with divisor count - 1. Exactly 0 for constant values.
  double spread;
  double skew, kurtosis;
};

/// NaN cells are gaps.
Description describe(const double* cells, Index count);
/// That of two sets of values together.
Description merged(const Description& a, const Description& b);

/// Each column's description.
struct ColumnSummary {
  explicit ColumnSummary(Index d) : count(d), low(d), high(d), mean(d), spread(d), kurtosis(d) {}

  void set(Index j, const Description& column);

  Array count, low, high, mean, spread, kurtosis;
};

/// A column's middle and width, as wild cells leave them.
struct RobustScale {
  double median;
  /// The standard deviation of a normal distribution with the same upper quartile of distances from
  /// the median. If that is 0, the median of the distances that are not.
  double spread;
};

/// Reorders `values`, which must not be empty.
RobustScale robust_scale(std::vector<double>& values);

/// The columns that a fit works on, as (x - centre) / (scale * unit).
struct Standardised {
  /// Those with two values or more, not all on the centre.
  std::vector<Index> columns;
  /// One per column of the data.
  Array centre, scale;
  /// Makes the average variance 1, so that tolerances and floors do not depend on units.
  double unit = 1;
  /// Whether the columns were surveyed in the very rows that are fitted, and have no gaps there.
  /// Their pattern and their sum of squares then take no pass.
  bool is_known_complete = false;

  /// What takes the fit's column j from the data's units to its own.
  double multiplier(Index j) const { return 1 / (scale[columns[j]] * unit); }
  /// And the way back.
  double to_data(Index j, double value) const { return centre[columns[j]] + value / multiplier(j); }
};

/// Takes every column as it is.
Standardised unchanged_columns(Index count);

}  // namespace hetpca

#endif
