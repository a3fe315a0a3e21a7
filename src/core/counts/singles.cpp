#include "core/counts/singles.h"

namespace hetpca {
namespace {

/// With two vectors each, this many rows of sums fill the registers of AVX2.
constexpr int kRowsHeld = 6;

template <class S, int Rows, int Vectors>
HETPCA_INLINE void multiply_block(const Scalars& a, const float* first, const float* b, Index width,
                                  bool adds, float* out) {
  typename S::Value sum[Rows][Vectors] = {};
  for (Index c = 0; c < a.columns; ++c, first += a.column_stride, b += width) {
    typename S::Value across[Vectors];
    HETPCA_UNROLL
    for (int v = 0; v < Vectors; ++v) across[v] = *S::at(b + v * S::kCount);
    HETPCA_UNROLL
    for (int r = 0; r < Rows; ++r) {
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v) sum[r][v] += first[r * a.row_stride] * across[v];
    }
  }
  HETPCA_UNROLL
  for (int r = 0; r < Rows; ++r) {
    HETPCA_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      float* to = out + r * width + v * S::kCount;
      if (adds) sum[r][v] += *S::at(to);
      *S::at(to) = sum[r][v];
    }
  }
}

template <class S, int Rows>
HETPCA_INLINE void multiply_rows(const Scalars& a, Index row, const float* b, Index width,
                                 bool adds, float* out) {
  const float* first = a.first + row * a.row_stride;
  out += row * width;
  Index at = 0;
  for (; at + 2 * S::kCount <= width; at += 2 * S::kCount)
    multiply_block<S, Rows, 2>(a, first, b + at, width, adds, out + at);
  if constexpr (S::kCount == kWidest) {
    if (at < width) multiply_block<S, Rows, 1>(a, first, b + at, width, adds, out + at);
  }
}

void multiply_into(const Scalars a, const float* b, Index width, bool adds, float* out) {
  with_singles([=](auto singles) {
    using S = decltype(singles);
    Index row = 0;
    for (; row + kRowsHeld <= a.rows; row += kRowsHeld)
      multiply_rows<S, kRowsHeld>(a, row, b, width, adds, out);
    with_constant<1, kRowsHeld - 1>(static_cast<int>(a.rows - row), [&](auto rest) {
      multiply_rows<S, decltype(rest)::value>(a, row, b, width, adds, out);
    });
  });
}

}  // namespace

void multiply(const Scalars& a, const float* b, Index width, float* out) {
  multiply_into(a, b, width, false, out);
}

void multiply_add(const Scalars& a, const float* b, Index width, float* out) {
  multiply_into(a, b, width, true, out);
}

}  // namespace hetpca
