#ifndef HETPCA_CORE_NUMERIC_PACK_H
#define HETPCA_CORE_NUMERIC_PACK_H

#include <vector>

#include "core/numeric/simd.h"
#include "core/types.h"

// The fit solves one small system per row and per column. A Pack holds the same entry of eight of
// them, so ordinary scalar algorithms fill the vector registers at any rank.
namespace hetpca {

constexpr Index kPackSize = 8;

struct Pack {
  Double4 low, high;
};

HETPCA_INLINE Pack pack_of(double value) { return {Double4{} + value, Double4{} + value}; }
HETPCA_INLINE Pack load(const double* at) { return {*lanes(at), *lanes(at + 4)}; }
HETPCA_INLINE void store(const Pack& pack, double* at) {
  *lanes(at) = pack.low;
  *lanes(at + 4) = pack.high;
}

HETPCA_INLINE Pack operator+(const Pack& a, const Pack& b) {
  return {a.low + b.low, a.high + b.high};
}
HETPCA_INLINE Pack operator-(const Pack& a, const Pack& b) {
  return {a.low - b.low, a.high - b.high};
}
HETPCA_INLINE Pack operator*(const Pack& a, const Pack& b) {
  return {a.low * b.low, a.high * b.high};
}
HETPCA_INLINE Pack operator*(double a, const Pack& b) { return {a * b.low, a * b.high}; }
HETPCA_INLINE Pack inverse(const Pack& a) { return {1 / a.low, 1 / a.high}; }
HETPCA_INLINE Pack larger(const Pack& a, const Pack& b) {
  return {a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

/// Entry (i, j) of a symmetric matrix, j <= i, with its lower triangle stored row by row.
constexpr Index triangle(Index i, Index j = 0) { return i * (i + 1) / 2 + j; }

/// Packs `stride` doubles apart: scratch space, or eight rows of a column-major matrix.
template <class Number>
class PackView {
 public:
  explicit PackView(Number* first, Index stride = kPackSize) : first_(first), stride_(stride) {}
  HETPCA_INLINE Pack operator[](Index i) const { return load(first_ + i * stride_); }
  HETPCA_INLINE void set(Index i, const Pack& pack) const { store(pack, first_ + i * stride_); }
  HETPCA_INLINE Number* data(Index i) const { return first_ + i * stride_; }

 private:
  Number* first_;
  Index stride_;
};

using Packs = PackView<double>;
using ConstPacks = PackView<const double>;

inline Packs eight_rows(Matrix& matrix, Index first) {
  return Packs(matrix.data() + (matrix.cols() > 0 ? first : 0), matrix.rows());
}
template <class Block>
ConstPacks eight_rows(const Block& matrix, Index first) {
  return ConstPacks(matrix.data() + (matrix.cols() > 0 ? first : 0), matrix.outerStride());
}

/// Room for `count` packs, rounded up to a multiple of 4.
class PackStore {
 public:
  explicit PackStore(Index count) : numbers_(round_up(count, 4) * kPackSize) {}
  Packs packs() { return Packs(numbers_.data()); }

 private:
  std::vector<double> numbers_;
};

#if defined(__clang__)
#define HETPCA_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define HETPCA_PICK(a, b, ...) __builtin_shuffle(a, b, Word4{__VA_ARGS__})
#endif

HETPCA_INLINE void transpose_four(const double* from, Index from_stride, double* to,
                                  Index to_stride) {
  const Double4 a = *lanes(from);
  const Double4 b = *lanes(from + from_stride);
  const Double4 c = *lanes(from + 2 * from_stride);
  const Double4 d = *lanes(from + 3 * from_stride);
  const Double4 even_top = HETPCA_PICK(a, b, 0, 4, 2, 6);
  const Double4 odd_top = HETPCA_PICK(a, b, 1, 5, 3, 7);
  const Double4 even_bottom = HETPCA_PICK(c, d, 0, 4, 2, 6);
  const Double4 odd_bottom = HETPCA_PICK(c, d, 1, 5, 3, 7);
  *lanes(to) = HETPCA_PICK(even_top, even_bottom, 0, 1, 4, 5);
  *lanes(to + to_stride) = HETPCA_PICK(odd_top, odd_bottom, 0, 1, 4, 5);
  *lanes(to + 2 * to_stride) = HETPCA_PICK(even_top, even_bottom, 2, 3, 6, 7);
  *lanes(to + 3 * to_stride) = HETPCA_PICK(odd_top, odd_bottom, 2, 3, 6, 7);
}

/// Turns eight records of `width` numbers, a multiple of 4, into `width` packs of a PackStore.
HETPCA_INLINE void to_packs(const double* records, Index width, Packs packs) {
  for (Index c = 0; c < width; c += 4) {
    transpose_four(records + c, width, packs.data(c), kPackSize);
    transpose_four(records + 4 * width + c, width, packs.data(c) + 4, kPackSize);
  }
}

HETPCA_INLINE void to_records(Packs packs, Index width, double* records) {
  for (Index c = 0; c < width; c += 4) {
    transpose_four(packs.data(c), kPackSize, records + c, width);
    transpose_four(packs.data(c) + 4, kPackSize, records + 4 * width + c, width);
  }
}

/// Factors the leading `size` rows of a triangle as L D L' in place, leaving 1 / D on the diagonal.
/// Pivots are held above `least`, and above the rounding in their diagonal entry.
HETPCA_INLINE void factor(Packs a, Index size, double least) {
  for (Index i = 0; i < size; ++i) {
    const Index row = triangle(i);
    for (Index j = 1; j < i; ++j) {
      Pack entry = a[row + j];
      for (Index l = 0; l < j; ++l) entry = entry - a[row + l] * a[triangle(j, l)];
      a.set(row + j, entry);
    }
    Pack pivot = a[row + i];
    const Pack lowest = larger(1e-15 * pivot, pack_of(least));
    for (Index j = 0; j < i; ++j) {
      const Pack entry = a[row + j];
      const Pack multiplier = entry * a[triangle(j, j)];
      pivot = pivot - entry * multiplier;
      a.set(row + j, multiplier);
    }
    a.set(row + i, inverse(larger(pivot, lowest)));
  }
}

/// Solves L D L' x = b in place.
HETPCA_INLINE void solve(Packs factored, Index size, Packs x) {
  for (Index i = 1; i < size; ++i) {
    Pack entry = x[i];
    for (Index j = 0; j < i; ++j) entry = entry - factored[triangle(i, j)] * x[j];
    x.set(i, entry);
  }
  for (Index i = size; i-- > 0;) {
    Pack entry = x[i] * factored[triangle(i, i)];
    for (Index j = i + 1; j < size; ++j) entry = entry - factored[triangle(j, i)] * x[j];
    x.set(i, entry);
  }
}

/// Writes the triangle of (L D L')^-1, from the last row up: S_ij = [i = j] / D_j - sum S_il L_lj.
HETPCA_INLINE void invert(Packs factored, Index size, Packs out) {
  for (Index j = size; j-- > 0;) {
    for (Index i = size; i-- > j;) {
      Pack entry = i == j ? factored[triangle(j, j)] : pack_of(0);
      for (Index l = j + 1; l < size; ++l) {
        entry = entry - out[l < i ? triangle(i, l) : triangle(l, i)] * factored[triangle(l, j)];
      }
      out.set(triangle(i, j), entry);
    }
  }
}

}  // namespace hetpca

#endif
