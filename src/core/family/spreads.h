#ifndef HETPCA_CORE_FAMILY_SPREADS_H
#define HETPCA_CORE_FAMILY_SPREADS_H

#include "core/data/dataset.h"

// Columns' means and spreads, where not every value can be taken as it stands.
namespace hetpca {

/// Without the values beyond `reach` robust spreads of their column's median.
ColumnSummary trimmed_summary(const Source& source, const Array& reach, ColumnSummary summary,
                              Team& team);

/// Under the survey weights, of the values within `reach` spreads.
ColumnSummary weighted_summary(const Dataset& data, const Array& reach, ColumnSummary summary,
                               Team& team);

/// With the gaps below their limits.
ColumnSummary censored_summary(const Dataset& data, ColumnSummary summary, Team& team);

/// Columns of values, one after the other, each value with a number beside it.
struct PairedColumns {
  const double *values, *beside;
  /// Where each column starts, and where the last one ends.
  std::vector<Index> start;
};

/// The places, from 0, of the values whose error dwarfs their column. They have next to no weight,
/// and would still set its spread.
std::vector<Index> useless_values(const PairedColumns& with_errors);

/// The columns that have most of their values below their limits.
std::vector<Index> mostly_below(const PairedColumns& with_limits);

}  // namespace hetpca

#endif
