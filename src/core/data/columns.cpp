#include "core/data/columns.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// Up to four values, then NaN.
HETPCA_INLINE void load_padded(const double* x, Index left, Double4& out) {
  if (left >= 4) {
    out = *lanes(x);
  } else {
    out = Double4{x[0], left > 1 ? x[1] : kNaN, left > 2 ? x[2] : kNaN, kNaN};
  }
}

/// Values that differ only in their last bits, as 0.1 + 0.2 and 0.3 do, are constant too.
bool settle_constant(Description& out) {
  if (out.high - out.low > 5e-16 * std::abs(out.low)) return false;
  out.mean = out.count > 0 ? out.low : kNaN;
  out.spread = out.skew = out.kurtosis = 0;
  return true;
}

// Two passes: the second works about the first one's mean and in units of the range, so that no
// offset cancels and no square overflows.
HETPCA_INLINE void summarise(const double* x, Index n, Description& out) {
  const Double4 zero{};
  Double4 value{};
  Double4 count{};
  Double4 sum{};
  Double4 low = zero + kInfinity;
  Double4 high = zero - kInfinity;
  for (Index i = 0; i < n; i += 4) {
    load_padded(x + i, n - i, value);
    const auto observed = value >= -kInfinity;
    count += observed ? zero + 1 : zero;
    sum += observed ? value : zero;
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  const double values = out.count = total(count);
  out.low = std::min(std::min(low[0], low[1]), std::min(low[2], low[3]));
  out.high = std::max(std::max(high[0], high[1]), std::max(high[2], high[3]));
  if (settle_constant(out)) return;
  const double range = out.high - out.low;
  const double mean = total(sum) / values;
  const double shrink = 1 / range;
  Double4 first{};
  Double4 second{};
  Double4 third{};
  Double4 fourth{};
  for (Index i = 0; i < n; i += 4) {
    load_padded(x + i, n - i, value);
    const Double4 deviation = value >= -kInfinity ? (value - mean) * shrink : zero;
    first += deviation;
    const Double4 squared = deviation * deviation;
    second += squared;
    third += squared * deviation;
    fourth += squared * squared;
  }
  const double shift = total(first) / values;
  out.skew = std::sqrt(values / total(second)) * total(third) / total(second);
  out.kurtosis = values * total(fourth) / square(total(second));
  out.mean = mean + range * shift;
  out.spread = range * std::sqrt((total(second) - values * shift * shift) / (values - 1));
}

}  // namespace

Description describe(const double* cells, Index count) {
  Description out{};
  vectorised([&] { summarise(cells, count, out); });
  return out;
}

// Each part's central moments are moved to the common mean, in units of the range.
Description merged(const Description& a, const Description& b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  Description out{a.count + b.count, std::min(a.low, b.low), std::max(a.high, b.high), 0, 0, 0, 0};
  if (settle_constant(out)) return out;
  const double range = out.high - out.low;
  out.mean = a.mean + (b.mean - a.mean) * (b.count / out.count);
  double second = 0;
  double third = 0;
  double fourth = 0;
  for (const Description& part : {a, b}) {
    const double shift = (part.mean - out.mean) / range;
    const double variance = square(part.spread / range) * (part.count - 1) / part.count;
    const double cubed = part.skew * variance * std::sqrt(variance);
    const double share = part.count / out.count;
    second += share * (variance + square(shift));
    third += share * (cubed + shift * (3 * variance + square(shift)));
    fourth += share * (part.kurtosis * square(variance) +
                       shift * (4 * cubed + shift * (6 * variance + square(shift))));
  }
  out.spread = range * std::sqrt(second * out.count / (out.count - 1));
  out.skew = third / (second * std::sqrt(second));
  out.kurtosis = fourth / square(second);
  return out;
}

void ColumnSummary::set(Index j, const Description& column) {
  count[j] = column.count;
  low[j] = column.low;
  high[j] = column.high;
  mean[j] = column.mean;
  spread[j] = column.spread;
  kurtosis[j] = column.kurtosis;
}

RobustScale robust_scale(std::vector<double>& values) {
  // The mean of the two order statistics about a quantile, so that the sign makes no difference.
  const auto quantile = [](auto begin, auto end, double share) {
    const double place = share * static_cast<double>(end - begin - 1);
    const auto upper = begin + static_cast<Index>(std::ceil(place));
    std::nth_element(begin, upper, end);
    return place == std::ceil(place) ? *upper : (*upper + *std::max_element(begin, upper)) / 2;
  };
  constexpr double kNormalQuartile = 1.1503;
  const double median = quantile(values.begin(), values.end(), 0.5);
  std::vector<double> distance(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) distance[i] = std::abs(values[i] - median);
  const double quartile = quantile(distance.begin(), distance.end(), 0.75);
  if (quartile > 0) return {median, quartile / kNormalQuartile};
  const auto end = std::remove(distance.begin(), distance.end(), 0.0);
  return {median, end == distance.begin() ? 0 : quantile(distance.begin(), end, 0.5)};
}

Standardised unchanged_columns(Index count) {
  Standardised out{std::vector<Index>(count), Array::Zero(count), Array::Ones(count), 1};
  std::iota(out.columns.begin(), out.columns.end(), 0);
  return out;
}

}  // namespace hetpca
