#ifndef HETPCA_CORE_NUMERIC_DENSE_H
#define HETPCA_CORE_NUMERIC_DENSE_H

#include "core/numeric/products.h"

// Dense linear algebra. Eigen's decompositions are slow to compile, so each is instantiated once.
namespace hetpca {

/// In decreasing order of value.
struct Eigenpairs {
  Vector values;
  Matrix vectors;
  /// False if an iterative solver ran out of steps.
  bool converged = true;
};

Eigenpairs symmetric_eigen(const MatrixRef& symmetric);
/// The lower triangular L with L L' = `positive`.
Matrix cholesky(const MatrixRef& positive);
Matrix solve_positive(const MatrixRef& positive, const MatrixRef& right);
Matrix lower_inverse(const MatrixRef& lower);
double log_determinant(const MatrixRef& positive);
/// The vectors B with B' positive B = I and B' symmetric B = diag(values).
Eigenpairs relative_eigen(const MatrixRef& symmetric, const MatrixRef& positive);

/// Removes from column `column` its part in the span of the orthonormal columns before it, and
/// returns the length that is left.
double orthogonalise(Matrix& basis, Index column);

/// Makes columns `first` to `last` - 1 orthonormal to each other and to those before them. A column
/// with no direction of its own is replaced by a fixed pseudo-random one.
void orthonormalise(Matrix& basis, Index first, Index last);

/// Each value's place in increasing order, from 0. Equal ones keep their own order.
std::vector<Index> sorted_places(const Array& values);

/// One after the other.
Array joined(const std::vector<Array>& parts);

}  // namespace hetpca

#endif
