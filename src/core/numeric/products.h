#ifndef HETPCA_CORE_NUMERIC_PRODUCTS_H
#define HETPCA_CORE_NUMERIC_PRODUCTS_H

#include "core/types.h"

// Matrix products. Eigen's cannot use AVX2 under CRAN's flags, and take three times as long.
namespace hetpca {

using MatrixRef = Eigen::Ref<const Matrix>;

/// A matrix at any spacing in memory.
template <class Number>
struct Strided {
  const Number* first;
  Index row_step, column_step;

  Strided at(Index i, Index j) const {
    return {first + i * row_step + j * column_step, row_step, column_step};
  }
  Strided transposed() const { return {first, column_step, row_step}; }
};

/// The product of a, `rows` x `depth`, and b, `depth` x `columns`. The columns of a, and those of
/// the result, are unbroken in memory. The vector registers run along them.
template <class Number>
struct Product {
  Strided<Number> a, b;
  Index rows, columns, depth;
  /// Whether it is added to what the result held, and whether only its lower triangle is needed.
  bool adds = true, is_lower = false;

  void write_to(Number* out) const;
};

/// a b
Matrix product(const MatrixRef& a, const MatrixRef& b);
/// a' b
Matrix cross_product(const MatrixRef& a, const MatrixRef& b);

/// Adds a a' to the lower triangle of `sum`. Entries above it may change too.
void add_outer_square(const MatrixRef& a, Matrix& sum);
/// The same for a' a.
void add_inner_square(const MatrixRef& a, Matrix& sum);

}  // namespace hetpca

#endif
