#ifndef HETPCA_CORE_NUMERIC_PRODUCTS_H
#define HETPCA_CORE_NUMERIC_PRODUCTS_H

#include "core/types.h"

// Matrix products. Eigen's cannot use AVX2 under CRAN's flags, and take three times as long.
namespace hetpca {

using MatrixRef = Eigen::Ref<const Matrix>;

/// a b
Matrix product(const MatrixRef& a, const MatrixRef& b);
/// a' b
Matrix cross_product(const MatrixRef& a, const MatrixRef& b);

/// Adds a b' to the matrix that starts at `sum`.
void add_outer_product(const MatrixRef& a, const MatrixRef& b, double* sum);
/// Adds a a' to the lower triangle of `sum`. Entries above it may change too.
void add_outer_square(const MatrixRef& a, Matrix& sum);
/// The same for a' a.
void add_inner_square(const MatrixRef& a, Matrix& sum);

}  // namespace hetpca

#endif
