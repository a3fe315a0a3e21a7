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
  /// Pairs after the first `exact` need only meet `rough_tolerance`.
  Index exact = std::numeric_limits<Index>::max();
  double rough_tolerance = 0;
};

/// The `wanted` largest eigenpairs, by block Lanczos with full reorthogonalisation and thick
/// restarts. The columns of `start` set the block size. Zero columns are filled with fixed random
/// ones. A repeated eigenvalue is found at most once per column.
Eigenpairs leading_eigenpairs(const Operator& apply, const Matrix& start, Index wanted,
                              const LanczosLimits& limits);

}  // namespace hetpca

#endif
