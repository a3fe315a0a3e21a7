#ifndef HETPCA_CORE_FIT_SVD_H
#define HETPCA_CORE_FIT_SVD_H

#include "core/data/spectrum.h"

namespace hetpca {

/// The truncated SVD of complete data.
struct Decomposition {
  /// The squared singular values, and the right singular vectors.
  Eigenpairs axes;
  /// The sum of squares that they leave.
  double remainder;
  /// The squared singular values that come next.
  Vector next = {};
};

/// `whole` is the cells' weighted sum of squares. `extra` is how many of the next values to find,
/// if the data have that many. The axes are found to within `tolerance` at least.
Decomposition decompose(Cells& cells, const LineWeights& weight, double whole, Index rank,
                        Index extra, double tolerance);

}  // namespace hetpca

#endif
