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

/// A factor's dummies correlate by construction. Its contrasts hold the same information, and are
/// uncorrelated and of variance 1, so they can be tested as any other columns are.
struct Contrasts {
  /// The table, with each set's contrasts in its first columns, and zeros in any that is left.
  Matrix x;
  /// For each set, the covariances of its dummies, in rows, with the columns that replace them.
  std::vector<Matrix> covariances;
};

/// A set's contrasts come in the order of how closely the other columns follow them. A component
/// then lies along few of them, and leaves each a noise of its own. `weight` has one per row.
Contrasts to_contrasts(const DataView& x, const std::vector<std::vector<Index>>& sets,
                       const Array& weight);

}  // namespace hetpca

#endif
