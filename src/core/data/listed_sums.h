#ifndef HETPCA_CORE_DATA_LISTED_SUMS_H
#define HETPCA_CORE_DATA_LISTED_SUMS_H

#include "core/data/listing.h"

namespace hetpca {

/// For each power p: sums += x^p * table, over a strip's listed cells in these `bands`. The sums
/// are the strip's own lines' if `for_strip`, and otherwise the table is.
void add_listed(const StripList& list, Range bands, const double* values, bool for_strip,
                const Records& table, const Records& sums);

}  // namespace hetpca

#endif
