#ifndef HETPCA_CORE_FIT_COMPLETE_H
#define HETPCA_CORE_FIT_COMPLETE_H

#include "core/data/cells.h"

namespace hetpca {

/// The truncated SVD of complete data.
struct Decomposition {
  /// The squared singular values, and the right singular vectors.
  Eigenpairs axes;
  /// The sum of squares that they leave.
  double remainder;
};

Decomposition decompose(Cells& cells, Index rank, double tolerance);

}  // namespace hetpca

#endif
