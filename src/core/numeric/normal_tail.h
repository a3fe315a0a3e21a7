#ifndef HETPCA_CORE_NUMERIC_NORMAL_TAIL_H
#define HETPCA_CORE_NUMERIC_NORMAL_TAIL_H

#include <array>
#include <cmath>

#include "core/numeric/elementary.h"

namespace hetpca {

/// By bisection, to 1e-9.
inline double normal_quantile(double share) {
  double low = -10;
  for (int halving = 0; halving < 34; ++halving) {
    const double width = std::ldexp(10.0, -halving);
    if (std::erfc(-(low + width) / std::sqrt(2.0)) / 2 < share) low += width;
  }
  return low;
}

/// The normal distribution's lower tail.
class NormalTail {
 public:
  /// Further out than this, t is taken to be here.
  static constexpr double kFarthest = 30;

  // Mills' ratio (1 - Phi(x)) / phi(x) is smooth in u = 1 / (x + kBend), where it is interpolated.
  NormalTail() {
    const double pi = std::acos(-1.0);
    for (int node = 0; node < kTerms; ++node) {
      const double angle = pi * (node + 0.5) / kTerms;
      const double x = kSlope / (std::cos(angle) + kShift) - kBend;
      const double ratio = std::erfc(x / std::sqrt(2.0)) / 2 * std::exp((x * x + kLogTwoPi) / 2);
      for (int term = 0; term < kTerms; ++term) {
        chebyshev_[term] += (term == 0 ? 1.0 : 2.0) / kTerms * ratio * std::cos(term * angle);
      }
    }
  }

  /// Clamps each t, and gives Phi(t) and lambda = phi(t) / Phi(t), for a multiple of 8 of them.
  void at(double* t, Index count, double* chance, double* lambda) const {
    vectorised([&] { tails(t, count, chance, lambda); });
  }

 private:
  /// Each stage is a loop of its own, short enough for the processor to overlap its turns.
  HETPCA_INLINE void tails(double* t, Index count, double* chance, double* lambda) const {
    for (Index i = 0; i < count; i += 4) {
      Double4 x = *lanes(t + i);
      x = x < kFarthest ? x : Double4{} + kFarthest;
      x = x > -kFarthest ? x : Double4{} - kFarthest;
      *lanes(t + i) = x;
      *lanes(chance + i) = 2 * kSlope / ((x < 0 ? -x : x) + kBend) - 2 * kShift;
    }
    for (Index i = 0; i < count; i += kPackSize) {
      const Pack twice = load(chance + i);
      Pack next = pack_of(0);
      Pack after = pack_of(0);
      HETPCA_UNROLL
      for (int term = kTerms - 1; term > 0; --term) {
        const Pack current = twice * next + (pack_of(chebyshev_[term]) - after);
        after = next;
        next = current;
      }
      store(0.5 * twice * next + (pack_of(chebyshev_[0]) - after), chance + i);
    }
    for (Index i = 0; i < count; i += kPackSize) {
      const Pack x = load(t + i);
      store(exp_of(-0.5 * (x * x + pack_of(kLogTwoPi))), lambda + i);
    }
    for (Index i = 0; i < count; i += 4) {
      const Double4 tail = *lanes(lambda + i) * *lanes(chance + i);
      const Double4 below = *lanes(t + i) < 0 ? tail : 1 - tail;
      *lanes(chance + i) = below;
      *lanes(lambda + i) /= below;
    }
  }

  static constexpr int kTerms = 13;
  static constexpr double kBend = 4;
  static constexpr double kSlope = 2 / (1 / kBend - 1 / (kFarthest + kBend));
  static constexpr double kShift = kSlope / kBend - 1;

  std::array<double, kTerms> chebyshev_{};
};

}  // namespace hetpca

#endif
