#ifndef HETPCA_CORE_NUMERIC_ELEMENTARY_H
#define HETPCA_CORE_NUMERIC_ELEMENTARY_H

#include <functional>

#include "core/numeric/pack.h"

// Logarithms, exponentials and roots of several numbers at a time, to ten digits or more. The
// standard library's take one at a time.
namespace hetpca {

constexpr double kLogTwoPi = 1.8378770664093453;
constexpr double kLogTwo = 0.6931471805599453;
/// Added to a whole number, this leaves it in the low bits of the double.
constexpr double kRounder = 0x1.8p52;

/// For a positive, normal x = 2^e m with m near 1: e log 2 + 2 atanh((m - 1) / (m + 1)).
HETPCA_INLINE void take_log(Double4& x) {
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcdU;
  constexpr std::uint64_t kOne = 0x3ff0000000000000U;
  const Word4 bits = reinterpret_cast<Word4>(x) + (kOne - kRootHalf);
  const Double4 exponent =
      reinterpret_cast<Double4>((bits >> 52U) + 0x4338000000000000U) - (kRounder + 1023);
  const auto mantissa = reinterpret_cast<Double4>((bits & 0xfffffffffffffU) + kRootHalf);
  const Double4 s = (mantissa - 1) / (mantissa + 1);
  Double4 series = Double4{} + 1.0 / 17;
  HETPCA_UNROLL
  for (int odd = 15; odd > 0; odd -= 2) series = series * (s * s) + 1.0 / odd;
  x = exponent * kLogTwo + 2 * s * series;
}

/// For x = e log 2 + r up to 700: 2^e times the series of exp(r / 2), squared.
HETPCA_INLINE void take_exp(Double4& x) {
  x = x > -700 ? x : Double4{} - 700;
  const Double4 shifted = x * (1 / kLogTwo) + kRounder;
  const Double4 half = (x - (shifted - kRounder) * kLogTwo) * 0.5;
  Double4 series = 1 + half * (1.0 / 9);
  HETPCA_UNROLL
  for (int term = 8; term > 0; --term) series = 1 + series * (half * (1.0 / term));
  x = series * series *
      reinterpret_cast<Double4>((reinterpret_cast<Word4>(shifted) + 1023U) << 52U);
}

/// 1 / sqrt(x) for a positive, normal x, by Newton's method from a guess that halves its exponent.
HETPCA_INLINE void take_inverse_root(Double4& x) {
  auto root = reinterpret_cast<Double4>(0x5fe6eb50c7b537a9U - (reinterpret_cast<Word4>(x) >> 1U));
  HETPCA_UNROLL
  for (int step = 0; step < 3; ++step) root *= 1.5 - (0.5 * x * root) * root;
  x = root;
}

HETPCA_INLINE Pack log_of(const Pack& x) {
  Pack out = x;
  take_log(out.low);
  take_log(out.high);
  return out;
}

HETPCA_INLINE Pack exp_of(const Pack& x) {
  Pack out = x;
  take_exp(out.low);
  take_exp(out.high);
  return out;
}

/// Of positive, normal numbers.
Array logs(const Array& x);
Array exps(const Array& x);

/// The root of an increasing function, to full precision; the nearer end if it has none inside.
double increasing_root(const std::function<double(double)>& f, double low, double high);

}  // namespace hetpca

#endif
