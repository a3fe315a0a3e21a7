#ifndef HETPCA_CORE_INSPECT_CONSTRAINTS_H
#define HETPCA_CORE_INSPECT_CONSTRAINTS_H

#include <cstdint>
#include <vector>

#include "core/types.h"

// Columns that are tied to each other by construction, which is no component.
namespace hetpca {

/// Sets of columns of 0 and 1 that are never 1 together, as a factor's dummies are. The
/// `binary` columns range from 0 to 1.
std::vector<std::vector<Index>> dummy_sets(const DataView& x, const std::vector<Index>& binary);

/// Sets of `columns` that add up to a constant, each times a positive number, as proportions and
/// log-ratios do. One column per set, with those numbers.
Matrix exact_sums(const DataView& x, const std::vector<Index>& columns);

/// The data with a strong random component along each sum. Whatever was divided out or subtracted
/// to make the sum is then part of that component, and leaves the noise independent.
Matrix release_sums(const DataView& x, const Matrix& sums, std::uint64_t key);

}  // namespace hetpca

#endif
