#ifndef HETPCA_CORE_NUMERIC_NORMAL_TAIL_H
#define HETPCA_CORE_NUMERIC_NORMAL_TAIL_H

#include <array>
#include <cmath>

#include "core/numeric/elementary.h"

namespace hetpca {

/// The normal distribution's lower tail, for four values of t at a time.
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

  /// Clamps t, and gives Phi(t) and lambda = phi(t) / Phi(t).
  HETPCA_INLINE void at(Double4& t, Double4& chance, Double4& lambda) const {
    Double4 x = t < 0 ? -t : t;
    x = x < kFarthest ? x : Double4{} + kFarthest;
    t = t < 0 ? -x : x;
    const Double4 twice = 2 * kSlope / (x + kBend) - 2 * kShift;
    Double4 next{};
    Double4 after{};
    HETPCA_UNROLL
    for (int term = kTerms - 1; term > 0; --term) {
      const Double4 current = twice * next + (chebyshev_[term] - after);
      after = next;
      next = current;
    }
    Double4 density = -0.5 * (x * x + kLogTwoPi);
    take_exp(density);
    const Double4 tail = density * (0.5 * twice * next + (chebyshev_[0] - after));
    chance = t < 0 ? tail : 1 - tail;
    lambda = density / chance;
  }

 private:
  static constexpr int kTerms = 13;
  static constexpr double kBend = 4;
  static constexpr double kSlope = 2 / (1 / kBend - 1 / (kFarthest + kBend));
  static constexpr double kShift = kSlope / kBend - 1;

  std::array<double, kTerms> chebyshev_{};
};

}  // namespace hetpca

#endif
