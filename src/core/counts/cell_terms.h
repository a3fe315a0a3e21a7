#ifndef HETPCA_CORE_COUNTS_CELL_TERMS_H
#define HETPCA_CORE_COUNTS_CELL_TERMS_H

#include "core/counts/nonzeros.h"
#include "core/counts/singles.h"
#include "core/family/negative_binomial.h"

// What a sweep makes of single cells. Each array holds kBatchRows rows for each column of a tile.
namespace hetpca {

struct CountTile {
  Index columns;
  const float *counts, *mean, *half_variance;
  /// One per column. The second is 0 for a measured column, whose `counts` are its values.
  const float *dispersion, *is_count;
};

template <class S>
HETPCA_INLINE void expected_counts(const CountTile& tile, Index at, typename S::Value& out) {
  out = *S::at(tile.mean + at) + *S::at(tile.half_variance + at);
  take_single_exp<S>(out);
}

/// For one column, the sum of its kBatchRows terms.
HETPCA_INLINE float sum_over_rows(const float* terms) {
  const Float8 sum =
      (*lanes(terms) + *lanes(terms + 8)) + (*lanes(terms + 16) + *lanes(terms + 24));
  return total(sum);
}

/// The derivatives of a cell's log density. With mu its mean, o = 1 + alpha mu for a count and
/// o = alpha for a measurement, the first is (x - mu) / o.
template <class S>
struct CellTerms {
  using Value = typename S::Value;

  HETPCA_INLINE CellTerms(const CountTile& tile, Index j, Index at) {
    const float alpha = tile.dispersion[j];
    const Value x = *S::at(tile.counts + at);
    Value mu = *S::at(tile.mean + at);
    if (tile.is_count[j] > 0) {
      expected_counts<S>(tile, at, mu);
      inverse_o = 1 / (1 + alpha * mu);
      fisher = mu * inverse_o;
      weight = fisher * ((1 + alpha * x) * inverse_o);
    } else {
      inverse_o = fisher = weight = Value{} + 1 / alpha;
    }
    constexpr float kLowest = -std::numeric_limits<float>::infinity();
    slope = x > kLowest ? (x - mu) * inverse_o : Value{};
    fisher = x > kLowest ? fisher : Value{};
    weight = x > kLowest ? weight : Value{};
  }

  /// Minus the second derivative is the `weight`, and `fisher` is its expectation. Gaps have 0.
  Value inverse_o, slope, weight, fisher;
};

template <class S>
HETPCA_INLINE void derivatives(const CountTile tile, float* slope, float* weight) {
  for (Index j = 0; j < tile.columns; ++j) {
    for (Index at = j * kBatchRows; at < (j + 1) * kBatchRows; at += S::kCount) {
      const CellTerms<S> cell(tile, j, at);
      *S::at(slope + at) = cell.slope;
      *S::at(weight + at) = cell.weight;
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
    for (Index at = j * kBatchRows; at < (j + 1) * kBatchRows; at += S::kCount) {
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
  float squared_residual_cap;
};

/// As derivatives(), and adds each column's two sums of dispersion_terms().
template <class S>
HETPCA_INLINE void derivatives_and_dispersion(const CountTile tile, const DispersionInput in,
                                              float* slope, float* weight, float* sums) {
  using Value = typename S::Value;
  for (Index j = 0; j < tile.columns; ++j) {
    alignas(64) float terms[2][kBatchRows];
    HETPCA_UNROLL
    for (Index i = 0; i < kBatchRows; i += S::kCount) {
      const Index at = j * kBatchRows + i;
      const CellTerms<S> cell(tile, j, at);
      *S::at(slope + at) = cell.slope;
      *S::at(weight + at) = cell.weight;
      const Value variance = 2 * *S::at(tile.half_variance + at) +
                             tile.is_count[j] * *S::at(in.row_variance + i) + in.column_variance[j];
      Value score;
      Value information;
      dispersion_terms(cell.slope, cell.fisher, cell.inverse_o, variance, in.squared_residual_cap,
                       score, information);
      *S::at(terms[0] + i) = score * *S::at(in.row_weight + i);
      *S::at(terms[1] + i) = information * *S::at(in.row_weight + i);
    }
    sums[2 * j] += sum_over_rows(terms[0]);
    sums[2 * j + 1] += sum_over_rows(terms[1]);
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
  for (Index i = 0; i < kBatchRows; i += S::kCount) {
    Value squares = *S::at(row_squares + i);
    for (Index j = 0; j < tile.columns; ++j) {
      const Index at = j * kBatchRows + i;
      const Value x = *S::at(tile.counts + at);
      Value mu = *S::at(tile.mean + at);
      Value variance = Value{} + tile.dispersion[j];
      if (tile.is_count[j] > 0) {
        expected_counts<S>(tile, at, mu);
        variance = mu * (1 + variance * mu) + kAddedVariance;
      }
      // 1 / sqrt, by Newton's method from a guess that halves the exponent.
      auto root = reinterpret_cast<Value>(0x5f3759dfU -
                                          (reinterpret_cast<typename S::Bits>(variance) >> 1U));
      root *= 1.5F - (0.5F * variance * root) * root;
      root *= 1.5F - (0.5F * variance * root) * root;
      Value residual = x > -std::numeric_limits<float>::infinity() ? (x - mu) * root : Value{};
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
    alignas(64) float terms[kBatchRows];
    HETPCA_UNROLL
    for (Index i = 0; i < kBatchRows; i += S::kCount) {
      Value cell = *S::at(cells + j * kBatchRows + i) * *S::at(row_factor + i);
      if (column_bits != nullptr) {
        const Value own = *S::at(row_bits + i);
        Bits bits = (reinterpret_cast<Bits>(own) ^ column_bits[j]) * 0x85ebca6bU;
        bits = (bits ^ (bits >> 15U)) * 0xc2b2ae35U;
        bits = (bits ^ (bits >> 13U)) * 0x27d4eb2fU;
        cell = reinterpret_cast<Value>(reinterpret_cast<Bits>(cell) ^ (bits & 0x80000000U));
      }
      *S::at(cells + j * kBatchRows + i) = cell;
      *S::at(terms + i) = cell * cell;
    }
    squares[j] += sum_over_rows(terms);
  }
}

/// Adds each row's expected log density.
HETPCA_INLINE void add_log_densities(const CountTile tile, double* rows) {
  typedef float Float4 __attribute__((vector_size(16), aligned(4), may_alias));
  const auto widen = [](const float* from, Double4& to) {
    to = __builtin_convertvector(*reinterpret_cast<const Float4*>(from), Double4);
  };
  for (Index j = 0; j < tile.columns; ++j) {
    const double alpha = tile.dispersion[j];
    const CountDensity density(alpha);
    for (Index i = 0; i < kBatchRows; i += 4) {
      Double4 x;
      Double4 mean;
      Double4 half_variance;
      Double4 found;
      widen(tile.counts + j * kBatchRows + i, x);
      widen(tile.mean + j * kBatchRows + i, mean);
      widen(tile.half_variance + j * kBatchRows + i, half_variance);
      if (tile.is_count[j] > 0) {
        density.expected(x, mean, half_variance, found);
      } else {
        found = -((x - mean) * (x - mean) / 2 + half_variance) / alpha -
                (kLogTwoPi + std::log(alpha)) / 2;
      }
      *lanes(rows + i) += x > -kInfinity ? found : Double4{};
    }
  }
}

}  // namespace hetpca

#endif
