#ifndef HETPCA_CORE_NUMERIC_LANCZOS_H
#define HETPCA_CORE_NUMERIC_LANCZOS_H

#include <functional>

#include "core/numeric/dense.h"

namespace hetpca {

/// A positive semi-definite matrix, seen only through its product with a block of vectors.
using Operator = std::function<Matrix(const MatrixRef&)>;

struct LanczosLimits {
  /// A Ritz pair is accepted when its residual is at most this share of its value.
  double tolerance;
  /// Products with the operator, after which the best pairs so far are returned.
  int steps;
};

/// The `wanted` largest eigenpairs, by Lanczos with full reorthogonalisation. `start` has at least
/// `wanted` columns, which set the block size; zero columns are filled with fixed random ones.
Eigenpairs leading_eigenpairs(const Operator& apply, const Matrix& start, Index wanted,
                              const LanczosLimits& limits);

}  // namespace hetpca

#endif
