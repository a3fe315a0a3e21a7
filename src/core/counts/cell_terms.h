#ifndef HETPCA_CORE_COUNTS_CELL_TERMS_H
#define HETPCA_CORE_COUNTS_CELL_TERMS_H

#include "core/counts/singles.h"
#include "core/counts/strips.h"
#include "core/family/negative_binomial.h"

// What a sweep makes of single cells. Each array holds kAbreast rows for each column of a tile.
namespace hetpca {

struct CountTile {
  Index columns;
  const float *counts, *mean, *half_variance;
  /// One per column.
  const float* dispersion;
};

template <class S>
HETPCA_INLINE void expected_counts(const CountTile& tile, Index at, typename S::Value& out) {
  out = *S::at(tile.mean + at) + *S::at(tile.half_variance + at);
  take_single_exp<S>(out);
}

/// For one column, the sum of its kAbreast terms.
HETPCA_INLINE float sum_abreast(const float* terms) {
  const Float8 sum =
      (*lanes(terms) + *lanes(terms + 8)) + (*lanes(terms + 16) + *lanes(terms + 24));
  return total(sum);
}

/// With o = 1 + alpha mu: r = (x - mu) / o and w = mu (1 + alpha x) / o^2. Both are 0 for a gap.
template <class S>
HETPCA_INLINE void derivatives(const CountTile tile, float* slope, float* weight) {
  using Value = typename S::Value;
  for (Index j = 0; j < tile.columns; ++j) {
    const float alpha = tile.dispersion[j];
    for (Index at = j * kAbreast; at < (j + 1) * kAbreast; at += S::kCount) {
      const Value x = *S::at(tile.counts + at);
      Value mu;
      expected_counts<S>(tile, at, mu);
      const Value inverse = 1 / (1 + alpha * mu);
      *S::at(slope + at) = x >= 0 ? (x - mu) * inverse : Value{};
      *S::at(weight + at) = x >= 0 ? (mu * inverse) * ((1 + alpha * x) * inverse) : Value{};
    }
  }
}

/// A count this many standard deviations above its mean keeps half of its excess.
constexpr float kWildCount = 8;

/// The counts, with wild ones brought down to what was expected. A count of a few is never wild.
template <class S>
HETPCA_INLINE void tamed_counts(const CountTile tile, float* out) {
  using Value = typename S::Value;
  for (Index j = 0; j < tile.columns; ++j) {
    for (Index at = j * kAbreast; at < (j + 1) * kAbreast; at += S::kCount) {
      const Value x = *S::at(tile.counts + at);
      Value mu;
      expected_counts<S>(tile, at, mu);
      const Value excess = x - mu;
      // The upper tail falls off on the scale alpha mu, which may far exceed the deviation.
      const Value tail = tile.dispersion[j] * mu;
      Value far = (excess / (kWildCount * kWildCount)) * (excess / (1 + mu + (mu + tail) * tail));
      far *= far;
      *S::at(out + at) = excess > 0 ? mu + excess / (1 + far * far) : x;
    }
  }
}

struct DispersionInput {
  /// By row: its survey weight, and the variance of its depth's logarithm.
  const float *row_weight, *row_variance;
  const float* column_variance;
  float most_square;
};

/// As derivatives(), and adds each column's two sums of dispersion_terms().
template <class S>
HETPCA_INLINE void derivatives_and_dispersion(const CountTile tile, const DispersionInput in,
                                              float* slope, float* weight, float* sums) {
  using Value = typename S::Value;
  for (Index j = 0; j < tile.columns; ++j) {
    const float alpha = tile.dispersion[j];
    alignas(64) float terms[2][kAbreast];
    HETPCA_UNROLL
    for (Index i = 0; i < kAbreast; i += S::kCount) {
      const Index at = j * kAbreast + i;
      const Value x = *S::at(tile.counts + at);
      Value mu;
      expected_counts<S>(tile, at, mu);
      const Value inverse = 1 / (1 + alpha * mu);
      const Value r = x >= 0 ? (x - mu) * inverse : Value{};
      const Value fisher = x >= 0 ? mu * inverse : Value{};
      *S::at(slope + at) = r;
      *S::at(weight + at) = x >= 0 ? fisher * ((1 + alpha * x) * inverse) : Value{};
      const Value variance =
          2 * *S::at(tile.half_variance + at) + *S::at(in.row_variance + i) + in.column_variance[j];
      Value score;
      Value information;
      dispersion_terms(r, fisher, inverse, variance, in.most_square, score, information);
      *S::at(terms[0] + i) = score * *S::at(in.row_weight + i);
      *S::at(terms[1] + i) = information * *S::at(in.row_weight + i);
    }
    sums[2 * j] += sum_abreast(terms[0]);
    sums[2 * j + 1] += sum_abreast(terms[1]);
  }
}

/// One count where almost none is expected would make a component by itself. So a residual is
/// divided as if its variance were this much larger, and counts up to the second figure.
constexpr float kAddedVariance = 0.25;
constexpr float kLargestResidual = 10;

/// Pearson's residuals, tempered. Adds their squares to each row's sum.
template <class S>
HETPCA_INLINE void tempered_residuals(const CountTile tile, float* out, float* row_squares) {
  using Value = typename S::Value;
  for (Index i = 0; i < kAbreast; i += S::kCount) {
    Value squares = *S::at(row_squares + i);
    for (Index j = 0; j < tile.columns; ++j) {
      const Index at = j * kAbreast + i;
      const Value x = *S::at(tile.counts + at);
      Value mu;
      expected_counts<S>(tile, at, mu);
      const Value variance = mu * (1 + tile.dispersion[j] * mu) + kAddedVariance;
      // 1 / sqrt, by Newton's method from a guess that halves the exponent.
      auto root = reinterpret_cast<Value>(0x5f3759dfU -
                                          (reinterpret_cast<typename S::Bits>(variance) >> 1U));
      root *= 1.5F - (0.5F * variance * root) * root;
      root *= 1.5F - (0.5F * variance * root) * root;
      Value residual = x >= 0 ? (x - mu) * root : Value{};
      residual = residual < kLargestResidual ? residual : Value{} + kLargestResidual;
      *S::at(out + at) = residual;
      squares += residual * residual;
    }
    *S::at(row_squares + i) = squares;
  }
}

/// Multiplies each row by its factor, and each cell by a sign that is hashed from the bits of its
/// two lines, unless `column_bits` is null. Adds each column's sum of squares.
template <class S>
HETPCA_INLINE void scale_and_flip(Index columns, const float* row_factor, const float* row_bits,
                                  const std::uint32_t* column_bits, float* cells, float* squares) {
  using Value = typename S::Value;
  using Bits = typename S::Bits;
  for (Index j = 0; j < columns; ++j) {
    alignas(64) float terms[kAbreast];
    HETPCA_UNROLL
    for (Index i = 0; i < kAbreast; i += S::kCount) {
      Value cell = *S::at(cells + j * kAbreast + i) * *S::at(row_factor + i);
      if (column_bits != nullptr) {
        const Value own = *S::at(row_bits + i);
        Bits bits = (reinterpret_cast<Bits>(own) ^ column_bits[j]) * 0x85ebca6bU;
        bits = (bits ^ (bits >> 15U)) * 0xc2b2ae35U;
        bits = (bits ^ (bits >> 13U)) * 0x27d4eb2fU;
        cell = reinterpret_cast<Value>(reinterpret_cast<Bits>(cell) ^ (bits & 0x80000000U));
      }
      *S::at(cells + j * kAbreast + i) = cell;
      *S::at(terms + i) = cell * cell;
    }
    squares[j] += sum_abreast(terms);
  }
}

/// Adds each row's expected log density.
HETPCA_INLINE void add_log_densities(const CountTile tile, double* rows) {
  typedef float Float4 __attribute__((vector_size(16), aligned(4), may_alias));
  const auto widen = [](const float* from, Double4& to) {
    to = __builtin_convertvector(*reinterpret_cast<const Float4*>(from), Double4);
  };
  for (Index j = 0; j < tile.columns; ++j) {
    const CountDensity density(tile.dispersion[j]);
    for (Index i = 0; i < kAbreast; i += 4) {
      Double4 x;
      Double4 mean;
      Double4 half_variance;
      Double4 found;
      widen(tile.counts + j * kAbreast + i, x);
      widen(tile.mean + j * kAbreast + i, mean);
      widen(tile.half_variance + j * kAbreast + i, half_variance);
      density.expected(x, mean, half_variance, found);
      *lanes(rows + i) += found;
    }
  }
}

}  // namespace hetpca

#endif
