#ifndef HETPCA_CORE_FAMILY_SPREADS_H
#define HETPCA_CORE_FAMILY_SPREADS_H

#include "core/data/source.h"

// Columns' means and spreads, where not every value can be taken as it stands.
namespace hetpca {

/// Without the values that are far out.
ColumnSummary trimmed_summary(const Source& source, ColumnSummary summary, Team& team);

/// With the gaps below their limits. The source must not be a file.
ColumnSummary censored_summary(const Source& source, const Table& limit, ColumnSummary summary,
                               Team& team);

/// The places, from 0, of the values whose error dwarfs their column. They have next to no weight,
/// and would still set its spread.
std::vector<Index> useless_values(const DataView& x, const Table& error);

/// The columns that have gaps, and most of their values below their limits.
std::vector<Index> mostly_below(const DataView& x, const Table& limit);

}  // namespace hetpca

#endif
