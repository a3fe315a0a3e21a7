#ifndef HETPCA_CORE_NUMERIC_VECTORS_H
#define HETPCA_CORE_NUMERIC_VECTORS_H

#include "core/numeric/simd.h"
#include "core/types.h"

// Loops over raw doubles, for use inside vectorised().
namespace hetpca {

HETPCA_INLINE double dot(const double* x, const double* y, Index count) {
  Double4 even{};
  Double4 odd{};
  Index i = 0;
  for (; i + 8 <= count; i += 8) {
    even += *lanes(x + i) * *lanes(y + i);
    odd += *lanes(x + i + 4) * *lanes(y + i + 4);
  }
  double sum = total(even + odd);
  for (; i < count; ++i) sum += x[i] * y[i];
  return sum;
}

/// y += scale * x
HETPCA_INLINE void add_scaled(double scale, const double* x, double* y, Index count) {
  Index i = 0;
  for (; i + 4 <= count; i += 4) *lanes(y + i) += scale * *lanes(x + i);
  for (; i < count; ++i) y[i] += scale * x[i];
}

/// Replaces NaN by 0 without a branch, which gaps at random would defeat.
HETPCA_INLINE void zero_gaps(double* x, Index count) {
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    const Double4 value = *lanes(x + i);
    *lanes(x + i) = value >= -kInfinity ? value : Double4{};
  }
  for (; i < count; ++i) x[i] = x[i] >= -kInfinity ? x[i] : 0;
}

/// Removes from x its part in the span of four orthonormal vectors, `stride` apart, in two passes.
/// Returns the squared length removed.
HETPCA_INLINE double remove_four(const double* basis, Index stride, double* x, Index count) {
  Double4 sums[4] = {};
  const Index whole = count / 4 * 4;
  for (Index i = 0; i < whole; i += 4) {
    HETPCA_UNROLL
    for (int b = 0; b < 4; ++b) sums[b] += *lanes(basis + b * stride + i) * *lanes(x + i);
  }
  double along[4];
  double removed = 0;
  HETPCA_UNROLL
  for (int b = 0; b < 4; ++b) {
    along[b] = total(sums[b]);
    for (Index i = whole; i < count; ++i) along[b] += basis[b * stride + i] * x[i];
    removed += along[b] * along[b];
  }
  for (Index i = 0; i < whole; i += 4) {
    Double4 value = *lanes(x + i);
    HETPCA_UNROLL
    for (int b = 0; b < 4; ++b) value -= along[b] * *lanes(basis + b * stride + i);
    *lanes(x + i) = value;
  }
  for (Index i = whole; i < count; ++i) {
    HETPCA_UNROLL
    for (int b = 0; b < 4; ++b) x[i] -= along[b] * basis[b * stride + i];
  }
  return removed;
}

}  // namespace hetpca

#endif
