#include "core/random/stream.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// The SplitMix64 step (Steele, Lea and Flood, 2014).
std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// The generators' state, held in registers for the length of one bulk call.
class Generators {
 public:
  HETPCA_INLINE explicit Generators(std::uint64_t* state) : home_(state) {
    std::memcpy(words_, state, sizeof words_);
  }
  Generators(const Generators&) = delete;
  Generators& operator=(const Generators&) = delete;
  HETPCA_INLINE ~Generators() { std::memcpy(home_, words_, sizeof words_); }

  HETPCA_INLINE void next(Unsigned8& out) {
    auto& [a, b, c, d] = words_;
    const Word4 sum = a + d;
    const Word4 shifted = b << 17U;
    out = reinterpret_cast<Unsigned8>(((sum << 23U) | (sum >> 41U)) + a);
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = (d << 45U) | (d >> 19U);
  }

 private:
  Word4 words_[4];
  std::uint64_t* home_;
};

/// -log(u) for the uniform u in the upper 31 bits: u = 2^e m with m near 1, and
/// log m = 2 atanh((m - 1) / (m + 1)) as a series.
HETPCA_INLINE void exponential(const Unsigned8& bits, Float8& out) {
  constexpr std::int32_t kRootHalf = 0x3f3504f3;
  const Float8 u =
      (__builtin_convertvector(reinterpret_cast<Int8>(bits >> 1U), Float8) + 0.5F) * 0x1p-31F;
  const Int8 offset = reinterpret_cast<Int8>(u) - kRootHalf;
  const auto m = reinterpret_cast<Float8>((offset & 0x7fffff) + kRootHalf);
  const Float8 s = (m - 1.0F) / (m + 1.0F);
  const Float8 t = s * s;
  const Float8 series = 2.0F + t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7 + t * (2.0F / 9))));
  out = __builtin_convertvector(-(offset >> 23), Float8) * 0.69314718F - s * series;
}

/// Newton's method for 1 / sqrt(x), started from half the exponent.
HETPCA_INLINE void take_root(Float8& x) {
  auto y = reinterpret_cast<Float8>(0x5f375a86 - (reinterpret_cast<Int8>(x) >> 1));
  const Float8 half = 0.5F * x;
  HETPCA_UNROLL
  for (int step = 0; step < 3; ++step) y *= 1.5F - (half * y) * y;
  x *= y;
}

/// Negates the lanes whose lowest bit is set.
HETPCA_INLINE void flip(const Unsigned8& bits, Float8& x) {
  x = reinterpret_cast<Float8>(reinterpret_cast<Unsigned8>(x) ^ (bits << 31U));
}

/// Uniform from -limit to limit.
HETPCA_INLINE void spread(const Unsigned8& bits, float limit, Float8& out) {
  out = __builtin_convertvector(reinterpret_cast<Int8>(bits), Float8) * (limit * 0x1p-31F);
}

/// Box-Muller on the right half circle, by Taylor series; a spare bit picks the half.
HETPCA_INLINE void normal_pair(const Unsigned8& first, const Unsigned8& second, float* out) {
  Float8 radius;
  Float8 angle;
  exponential(first, radius);
  radius += radius;
  take_root(radius);
  spread(second, 1.57079633F, angle);
  const Float8 t = angle * angle;
  const Float8 sine_tail = 1.0F / 5040 - t * (1.0F / 362880 - t * (1.0F / 39916800.0F));
  const Float8 sine = angle * (1.0F - t * (1.0F / 6 - t * (1.0F / 120 - t * sine_tail)));
  const Float8 cosine_tail = 1.0F / 40320 - t * (1.0F / 3628800 - t * (1.0F / 479001600.0F));
  Float8 cosine = 1.0F - t * (0.5F - t * (1.0F / 24 - t * (1.0F / 720 - t * cosine_tail)));
  flip(first, cosine);
  *lanes(out) = radius * sine;
  *lanes(out + 8) = radius * cosine;
}

HETPCA_INLINE void draw_eight(Distribution distribution, const Unsigned8& bits, float* out) {
  Float8 value = Float8{} + 1.0F;
  if (distribution == Distribution::uniform) spread(bits, 1.73205081F, value);
  if (distribution == Distribution::laplace) {
    exponential(bits, value);
    value *= 0.70710678F;
  }
  flip(bits, value);
  *lanes(out) = value;
}

HETPCA_INLINE void fill_values(std::uint64_t* state, Distribution distribution, float* out,
                               std::ptrdiff_t count) {
  Generators generators(state);
  float tail[16];
  for (std::ptrdiff_t i = 0; i < count; i += 16) {
    float* target = i + 16 <= count ? out + i : tail;
    Unsigned8 first;
    Unsigned8 second;
    generators.next(first);
    generators.next(second);
    if (distribution == Distribution::gaussian) {
      normal_pair(first, second, target);
    } else {
      draw_eight(distribution, first, target);
      draw_eight(distribution, second, target + 8);
    }
    if (target == tail) std::copy_n(tail, count - i, out + i);
  }
}

/// Hides the values whose 31 random bits are at most `limit`.
HETPCA_INLINE void hide_values(std::uint64_t* state, float* values, std::ptrdiff_t count,
                               std::int32_t limit, float gap) {
  Generators generators(state);
  const auto gaps = reinterpret_cast<Int8>(Float8{} + gap);
  for (std::ptrdiff_t i = 0; i < count; i += 8) {
    Unsigned8 bits;
    generators.next(bits);
    const Int8 kept = (limit - reinterpret_cast<Int8>(bits >> 1U)) >> 31;
    if (i + 8 <= count) {
      const Float8 old = *lanes(values + i);
      *lanes(values + i) =
          reinterpret_cast<Float8>((reinterpret_cast<Int8>(old) & kept) | (gaps & ~kept));
      continue;
    }
    for (std::ptrdiff_t lane = 0; i + lane < count; ++lane) {
      if (kept[lane] == 0) values[i + lane] = gap;
    }
  }
}

}  // namespace

std::uint64_t hashed_bits(std::uint64_t key, std::uint64_t first, std::uint64_t second) {
  return scramble(scramble(scramble(key) + first) + second);
}

Stream::Stream(std::uint64_t key, std::uint64_t first, std::uint64_t second) {
  std::uint64_t word = scramble(scramble(scramble(key) ^ first) ^ second);
  for (std::uint64_t& slot : state_) slot = word = scramble(word);
}

std::uint64_t Stream::bits() {
  if (words_left_ == 0) {
    Unsigned8 drawn;
    Generators(state_.data()).next(drawn);
    std::memcpy(words_.data(), &drawn, sizeof drawn);
    words_left_ = words_.size();
  }
  return words_[--words_left_];
}

// By rejection from a uniform, a normal or an exponential distribution (Robert, 1995).
double Stream::normal_between(double low, double high) {
  const double sign = -low > high ? -1 : 1;
  const double near = std::min(sign * low, sign * high);
  const double far = std::max(sign * low, sign * high);
  const double peak = std::max(near, 0.0);
  while ((far - near) * (1 + peak) < 2) {
    const double value = near + (far - near) * uniform();
    const double drop = (value * value - peak * peak) / 2;
    if (const double u = uniform(); u < 1 - drop || u < std::exp(-drop)) return sign * value;
  }
  while (near < 0.5) {
    const double value = near < 0 ? normal() : std::abs(normal());
    if (value > near && value < far) return sign * value;
  }
  const double rate = (std::sqrt(near * near + 4) + near) / 2;
  for (;;) {
    const double value = near - std::log(uniform()) / rate;
    if (!(value > far || -2 * std::log(uniform()) < (value - rate) * (value - rate)))
      return sign * value;
  }
}

// Marsaglia and Tsang (2000) for a gamma variable of shape dof / 2. With log1p the acceptance
// test stays accurate for the 1e15 degrees of freedom that the reduced sampler allows.
double Stream::chi(double dof) {
  if (dof < 1) return 0;
  if (dof < 2) return std::abs(normal());
  const double shape = dof / 2 - 1.0 / 3;
  const double step = 1 / std::sqrt(9 * shape);
  for (;;) {
    const double x = normal();
    const double e = step * x;
    if (e <= -1) continue;
    const double growth = e * (3 + e * (3 + e));
    const double u = uniform();
    if (u < 1 - 0.0331 * x * x * x * x ||
        std::log(u) < x * x / 2 + shape * (3 * std::log1p(e) - growth)) {
      return std::sqrt(2 * shape * (1 + growth));
    }
  }
}

void Stream::fill(Distribution distribution, float* out, std::ptrdiff_t count) {
  vectorised([&] { fill_values(state_.data(), distribution, out, count); });
}

void Stream::hide(float* values, std::ptrdiff_t count, double rate, float gap) {
  const auto limit = static_cast<std::int32_t>(std::round(rate * 0x1p31) - 1);
  vectorised([&] { hide_values(state_.data(), values, count, limit, gap); });
}

}  // namespace hetpca
