#ifndef HETPCA_CORE_NUMERIC_PACK_H
#define HETPCA_CORE_NUMERIC_PACK_H

#include <memory>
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

HETPCA_INLINE Pack pack_of(double value) { return {value - Double4{}, value - Double4{}}; }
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
  /// The same numbers, only to be read.
  template <class Other>
  PackView(const PackView<Other>& same) : first_(same.data(0)), stride_(same.stride()) {}

  HETPCA_INLINE Pack operator[](Index i) const { return load(first_ + i * stride_); }
  HETPCA_INLINE void set(Index i, const Pack& pack) const { store(pack, first_ + i * stride_); }
  HETPCA_INLINE Number* data(Index i) const { return first_ + i * stride_; }
  Index stride() const { return stride_; }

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

/// Room for `count` packs, rounded up to a multiple of 4. Each pack fills one cache line.
class PackStore {
 public:
  explicit PackStore(Index count) : numbers_((round_up(count, 4) + 1) * kPackSize) {}
  Packs packs() {
    void* start = numbers_.data();
    std::size_t room = sizeof(Pack);
    return Packs(static_cast<double*>(std::align(sizeof(Pack), 1, start, room)));
  }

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

/// Turns the first `count` numbers of eight records, `stride` apart, into the packs of a PackStore.
/// It takes them four at a time.
HETPCA_INLINE void to_packs(const double* records, Index stride, Index count, Packs packs) {
  for (Index c = 0; c < count; c += 4) {
    transpose_four(records + c, stride, packs.data(c), kPackSize);
    transpose_four(records + 4 * stride + c, stride, packs.data(c) + 4, kPackSize);
  }
}

HETPCA_INLINE void to_records(Packs packs, Index count, double* records, Index stride) {
  for (Index c = 0; c < count; c += 4) {
    transpose_four(packs.data(c), kPackSize, records + c, stride);
    transpose_four(packs.data(c) + 4, kPackSize, records + 4 * stride + c, stride);
  }
}

}  // namespace hetpca

#endif
