#include "core/simulate/band.h"

#include <algorithm>
#include <cmath>

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// Differences below this share of a number are rounding.
constexpr double kBandRounding = 1e-14;
/// A pair is accepted at this residual, over its value. Neighbours at 1e15 rows lie 3e-8 apart.
constexpr double kBandResidual = 1e-10;
/// Far more than bisection alone would need.
constexpr int kMostShifts = 200;

// T - shift I = U D U', in place and from the last row up: the late rows are noise alone, so the
// pivots stay far from 0 until the end. A row then holds 1 / D and its multipliers. Returns the
// number of positive pivots. `width` rows of padding lie before `rows`.
Index factor_band(double* rows, Index size, Index width, double shift) {
  Index above = 0;
  for (Index i = size; i-- > 0;) {
    double* row = rows + i * (width + 1);
    double pivot = row[0] - shift;
    if (std::abs(pivot) < 1e-16 * shift) pivot = -1e-16 * shift;
    above += pivot > 0 ? 1 : 0;
    row[0] = 1 / pivot;
    for (Index a = 1; a <= width; ++a) {
      const double multiplier = row[a] * row[0];
      double* earlier = row - a * (width + 1);
      for (Index b = a; b <= width; ++b) earlier[b - a] -= multiplier * row[b];
      row[a] = multiplier;
    }
  }
  return above;
}

/// x = (T - shift I)^-1 x. `width` zeros lie before `x`.
void solve_band(const double* rows, Index size, Index width, double* x) {
  for (Index i = size; i-- > 0;) {
    for (Index a = 1; a <= width; ++a) x[i - a] -= rows[i * (width + 1) + a] * x[i];
  }
  for (Index i = 0; i < size; ++i) {
    const double* row = rows + i * (width + 1);
    double sum = x[i] * row[0];
    for (Index a = width; a >= 1; --a) sum -= row[a] * x[i - a];
    x[i] = sum;
  }
}

double midpoint(double low, double high) {
  return high > 4 * low ? std::sqrt(low) * std::sqrt(high) : (low + high) / 2;
}

}  // namespace

void Band::reset(Index width) {
  width_ = width;
  rows_ = size_ = 0;
  entries_.clear();
}

double* Band::append() {
  entries_.resize(++rows_ * (width_ + 1));
  return &entries_[(rows_ - 1) * (width_ + 1)];
}

// Factors at `shift`, and narrows every pair's bracket by the count.
void Band::cut(double shift) {
  double* rows = &factor_[width_ * (width_ + 1)];
  std::copy_n(entries_.begin(), size_ * (width_ + 1), rows);
  const Index above = factor_band(rows, size_, width_, shift);
  Index place = 0;
  for (Pair& pair : pairs_) {
    if (shift > pair.low.shift && shift < pair.high.shift) {
      (above > place ? pair.low : pair.high) = {shift, above};
    }
    ++place;
  }
}

// The bracket holds this eigenvalue alone. A quotient that leaves it gives way to bisection.
void Band::refine(Pair& pair) {
  const double least = pair.low.shift;
  const double most = pair.high.shift;
  double* x = pair.vector.data();
  double* y = &image_[width_];
  for (int attempt = 0; attempt < kMostShifts; ++attempt) {
    const bool inside = pair.value >= pair.low.shift && pair.value <= pair.high.shift;
    const double shift = inside ? pair.value : midpoint(pair.low.shift, pair.high.shift);
    // A vector that has settled on a neighbour would never leave it.
    const double nudge = inside ? 0 : 1e-3 / static_cast<double>(size_);
    cut(shift);
    for (Index i = 0; i < size_; ++i) y[i] = shift * (x[i] + nudge);
    solve_band(&factor_[width_ * (width_ + 1)], size_, width_, y);
    // In units of the shift, for a unit x: the quotient moves by x'y / y'y, and the residual's
    // square is 1 / y'y less that move's.
    const double inverse = 1 / dot(y, y, size_);
    const double move = dot(x, y, size_) * inverse;
    const double scale = std::sqrt(inverse);
    for (Index i = 0; i < size_; ++i) x[i] = scale * y[i];
    pair.value = shift * (1 + move);
    const double left = inverse * (1 + kBandRounding) - square(move);
    const bool settled = inside && left <= square(kBandResidual);
    if (settled && pair.value >= least && pair.value <= most) return;
    if (pair.high.shift - pair.low.shift <= kBandRounding * shift) return;
  }
}

void Band::solve(Index size, Index wanted) {
  const bool is_first = size_ == 0;
  size_ = size;
  pairs_.resize(wanted);
  factor_.resize((size + width_) * (width_ + 1));
  image_.assign(size + width_, 0.0);
  double largest = 0;
  double smallest = kInfinity;
  for (Index i = 0; i < size; ++i) {
    largest = std::max(largest, at(i, 0));
    if (i < width_ && at(i, 0) > 0) smallest = std::min(smallest, at(i, 0));
  }
  // No entry exceeds the largest on the diagonal, and a row has 2 width + 1.
  const Cut top{largest * static_cast<double>(2 * width_ + 2), 0};
  const double zero = kBandRounding * smallest;
  for (Index place = 0; place < wanted; ++place) {
    Pair& pair = pairs_[place];
    if (is_first || pair.value == 0) {
      pair.value = at(place, 0);
      pair.vector.assign(size, 0.0);
      pair.vector[place] = 1;
    }
    pair.vector.resize(size);
    pair.low = {zero / 2, size + 1};
    pair.high = top;
  }
  // More rows only raise a value, so the last ones usually isolate the new ones.
  for (const Pair& pair : pairs_) {
    if (pair.value > zero) cut(pair.value * (1 - 1e-6));
  }
  for (Pair& pair : pairs_) {
    if (pair.low.shift < zero && pair.high.shift > zero) cut(zero);
    if (pair.high.shift <= zero) {
      pair.value = 0;
      pair.vector.assign(size, 0.0);
      continue;
    }
    while (pair.low.above > pair.high.above + 1 &&
           pair.high.shift - pair.low.shift > kBandRounding * pair.high.shift) {
      cut(midpoint(pair.low.shift, pair.high.shift));
    }
    refine(pair);
  }
}

double Band::residual(Index place) const {
  double squares = 0;
  for (Index i = size_; i < std::min(rows_, size_ + width_); ++i) {
    double sum = 0;
    for (Index left = i - size_ + 1; left <= std::min(i, width_); ++left) {
      sum += at(i, left) * entry(place, i - left);
    }
    squares += sum * sum;
  }
  return std::sqrt(squares);
}

}  // namespace hetpca
