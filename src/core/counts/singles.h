#ifndef HETPCA_CORE_COUNTS_SINGLES_H
#define HETPCA_CORE_COUNTS_SINGLES_H

#include <vector>

#include "core/numeric/products.h"
#include "core/numeric/simd.h"

// Kernels in single precision, whose rounding is far below the noise of a count.
namespace hetpca {

/// The widest vector, in floats. Every width is a multiple of it.
constexpr Index kWidest = 16;

/// Calls body with the Lanes of floats, compiled for the widest that the processor has.
template <class Body>
void with_singles(const Body& body) {
  vectorised_widely([&](auto doubles) { body(AsWideAs<float, decltype(doubles)>()); });
}

/// Logarithms of expected counts are held within this, so that their squares stay finite.
constexpr float kLargestLog = 40;

/// For x = e log 2 + r: 2^e times the series of exp(r), to seven digits.
template <class S>
HETPCA_INLINE void take_single_exp(typename S::Value& x) {
  using Value = typename S::Value;
  constexpr float kRounding = 0x1.8p23F;
  x = x > -kLargestLog ? x : Value{} - kLargestLog;
  x = x < kLargestLog ? x : Value{} + kLargestLog;
  const Value shifted = x * 1.44269504F + kRounding;
  const Value whole = shifted - kRounding;
  const Value r = (x - whole * 0.693359375F) + whole * 2.12194440e-4F;
  Value series = 1.0F / 120 + r * (1.0F / 720);
  series = 1.0F / 6 + r * (1.0F / 24 + r * series);
  series = 1 + r * (1 + r * (0.5F + r * series));
  x = series * reinterpret_cast<Value>((reinterpret_cast<typename S::Bits>(shifted) + 127U) << 23U);
}

/// Floats that start on a cache line, and at 0.
class SingleStore {
 public:
  explicit SingleStore(Index count = 0) : numbers_(count + kWidest) {}
  float* data() { return numbers_.data() + lead(); }
  const float* data() const { return numbers_.data() + lead(); }

 private:
  std::size_t lead() const {
    return -reinterpret_cast<std::uintptr_t>(numbers_.data()) % 64 / sizeof(float);
  }

  std::vector<float> numbers_;
};

/// A matrix of `rows` by `columns`, read one number at a time.
struct Scalars {
  const float* first;
  Index rows, columns, row_stride, column_stride;

  Scalars transposed() const { return {first, columns, rows, column_stride, row_stride}; }
};

/// out = a b, or out += a b. The rows of `b` and of `out` have `width` floats.
inline void multiply(const Scalars& a, const float* b, Index width, float* out, bool adds = false) {
  Product<float>{{b, 1, width}, {a.first, a.column_stride, a.row_stride}, width, a.rows, a.columns,
                 adds}
      .write_to(out);
}
inline void multiply_add(const Scalars& a, const float* b, Index width, float* out) {
  multiply(a, b, width, out, true);
}

}  // namespace hetpca

#endif
