#ifndef HETPCA_CORE_INSPECT_CONTRASTS_H
#define HETPCA_CORE_INSPECT_CONTRASTS_H

#include <vector>

#include "core/types.h"

// A factor's dummies correlate by construction. Its contrasts hold the same information, and are
// uncorrelated and of variance 1, so they can be tested as any other columns are.
namespace hetpca {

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
