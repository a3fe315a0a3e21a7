#ifndef HETPCA_CORE_SERIES_FREQUENCIES_H
#define HETPCA_CORE_SERIES_FREQUENCIES_H

#include "core/parallel/team.h"
#include "core/series/order.h"

namespace hetpca {

/// Replaces these `rows` of each complete column by their orthonormal cosine transform (DCT-II).
void take_cosines(Matrix& x, const std::vector<Range>& rows, Team& team);

/// Turns complete columns into rows that are nearly independent if the columns are series, and from
/// which the `design` is gone. All columns get one linear map, so components keep their axes.
Matrix independent_rows(const Matrix& table, const Matrix& design, const Order& whole, Team& team);

}  // namespace hetpca

#endif
