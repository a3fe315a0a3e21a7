#ifndef HETPCA_CORE_INSPECT_DEPTH_H
#define HETPCA_CORE_INSPECT_DEPTH_H

#include "core/data/source.h"

// What a table shows of being counts, or their logarithms, and of its rows' depths.
namespace hetpca {

/// One row for each of `columns`: its values that are not whole, its zeros, its ones, its even and
/// its odd values above 10, and its variance about its share of the rows' totals over Poisson's.
Matrix small_counts(const Source& source, const std::vector<Index>& columns, Team& team);

/// One row for each of the table's, over `columns`: its three lowest different values, the share
/// of its cells that hold the first, the lesser count of those that hold the first and the second,
/// and its mean. Zeros stay a row's lowest values however it was scaled, centred or transformed.
Matrix row_floors(const Source& source, const std::vector<Index>& columns);

/// Keeps each unit of each count with chance `share`, as a shallower reading would. The result
/// depends on the key and on the order of the counts above 0, so zeros may be left out.
void thin_counts(const double* counts, Index size, double share, std::uint64_t key, double* out);

}  // namespace hetpca

#endif
