#ifndef HETPCA_CORE_NUMERIC_SIMD_H
#define HETPCA_CORE_NUMERIC_SIMD_H

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#define HETPCA_INLINE inline __attribute__((always_inline))
// For a lambda that a kernel calls. One that stayed out of line would be compiled without AVX2.
#define HETPCA_INLINE_LAMBDA __attribute__((always_inline))
#define HETPCA_UNROLL _Pragma("GCC unroll 16")

// MinGW misaligns AVX spills, so Windows takes the plain path.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
#define HETPCA_AVX2_TARGET __attribute__((target("avx2,fma"), flatten, noinline))
#define HETPCA_HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define HETPCA_AVX512_TARGET __attribute__((target("avx512f,fma"), flatten, noinline))
#define HETPCA_HAS_AVX512 __builtin_cpu_supports("avx512f")
#else
#define HETPCA_AVX2_TARGET
#define HETPCA_HAS_AVX2 false
#define HETPCA_AVX512_TARGET
#define HETPCA_HAS_AVX512 false
#endif

namespace hetpca {

// Vectors never cross a function boundary by value: that would tie the ABI to the instruction set.
typedef double Double4 __attribute__((vector_size(32)));
typedef float Float8 __attribute__((vector_size(32)));
typedef std::int32_t Int8 __attribute__((vector_size(32)));
typedef std::uint32_t Unsigned8 __attribute__((vector_size(32)));
typedef std::uint64_t Word4 __attribute__((vector_size(32)));
typedef double LooseDouble4 __attribute__((vector_size(32), aligned(8), may_alias));
typedef float LooseFloat8 __attribute__((vector_size(32), aligned(4), may_alias));

HETPCA_INLINE LooseDouble4* lanes(double* at) { return reinterpret_cast<LooseDouble4*>(at); }
HETPCA_INLINE LooseFloat8* lanes(float* at) { return reinterpret_cast<LooseFloat8*>(at); }
HETPCA_INLINE const LooseDouble4* lanes(const double* at) {
  return reinterpret_cast<const LooseDouble4*>(at);
}
HETPCA_INLINE const LooseFloat8* lanes(const float* at) {
  return reinterpret_cast<const LooseFloat8*>(at);
}

/// A vector of `Count` numbers, for kernels that are compiled at several widths.
template <class Number, int Count>
struct LanesOf {
  static constexpr std::ptrdiff_t kCount = Count;
  typedef Number Value __attribute__((vector_size(Count * sizeof(Number))));
  typedef std::uint32_t Bits __attribute__((vector_size(Count * sizeof(Number))));
  typedef Number Loose
      __attribute__((vector_size(Count * sizeof(Number)), aligned(sizeof(Number)), may_alias));
  static HETPCA_INLINE Loose* at(Number* first) { return reinterpret_cast<Loose*>(first); }
  static HETPCA_INLINE const Loose* at(const Number* first) {
    return reinterpret_cast<const Loose*>(first);
  }
};

template <int Count>
using Lanes = LanesOf<double, Count>;
/// The vector of other numbers that is as long as these Lanes.
template <class Number, class Doubles>
using AsWideAs = LanesOf<Number, Doubles::kCount * sizeof(double) / sizeof(Number)>;

HETPCA_INLINE double total(const Double4& v) { return (v[0] + v[2]) + (v[1] + v[3]); }
HETPCA_INLINE double total(const Lanes<8>::Value& v) {
  return total(Double4{v[0], v[1], v[2], v[3]} + Double4{v[4], v[5], v[6], v[7]});
}
HETPCA_INLINE float total(const Float8& v) {
  return ((v[0] + v[4]) + (v[1] + v[5])) + ((v[2] + v[6]) + (v[3] + v[7]));
}

enum class VectorPath { plain, avx2, avx512 };

/// Tests lower this, so that one machine runs every path that it has.
inline std::atomic<VectorPath> widest_path_allowed{VectorPath::avx512};

inline VectorPath vector_path() {
  const VectorPath own = !HETPCA_HAS_AVX2    ? VectorPath::plain
                         : HETPCA_HAS_AVX512 ? VectorPath::avx512
                                             : VectorPath::avx2;
  return std::min(own, widest_path_allowed.load(std::memory_order_relaxed));
}

template <class Body>
HETPCA_AVX2_TARGET void run_with_avx2(const Body& body) {
  body();
}

/// Compiles `body` twice, plain and with AVX2, and runs the one that the processor supports.
/// Keep the body to one call of a HETPCA_INLINE function.
template <class Body>
void vectorised(const Body& body) {
  if (vector_path() != VectorPath::plain) {
    run_with_avx2(body);
  } else {
    body();
  }
}

template <class Body>
HETPCA_AVX512_TARGET void run_with_avx512(const Body& body) {
  body(Lanes<8>());
}

/// As vectorised(), for a body that takes its Lanes. It gets eight if the processor has AVX-512.
template <class Body>
void vectorised_widely(const Body& body) {
  if (vector_path() == VectorPath::avx512) return run_with_avx512(body);
  vectorised([&] { body(Lanes<4>()); });
}

/// Calls body(std::integral_constant<int, value>) for a value from Low to High.
template <int Low, int High, class Body>
void with_constant(int value, const Body& body) {
  if (value == Low) {
    body(std::integral_constant<int, Low>());
  } else if constexpr (Low < High) {
    with_constant<Low + 1, High>(value, body);
  }
}

}  // namespace hetpca

#endif
