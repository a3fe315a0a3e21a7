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

// Two passes: the second works about the first one's mean and in units of the range, so that no
// offset cancels and no square overflows.
HETPCA_INLINE void summarise(const double* x, Index n, Index j, ColumnSummary& out) {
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
  const double values = out.count[j] = total(count);
  out.low[j] = std::min(std::min(low[0], low[1]), std::min(low[2], low[3]));
  out.high[j] = std::max(std::max(high[0], high[1]), std::max(high[2], high[3]));
  const double range = out.high[j] - out.low[j];
  // Values that differ only in their last bits, as 0.1 + 0.2 and 0.3 do, are constant too.
  if (!(range > 5e-16 * std::abs(out.low[j]))) {
    out.mean[j] = values > 0 ? out.low[j] : kNaN;
    out.spread[j] = out.kurtosis[j] = 0;
    return;
  }
  const double mean = total(sum) / values;
  const double shrink = 1 / range;
  Double4 first{};
  Double4 second{};
  Double4 fourth{};
  for (Index i = 0; i < n; i += 4) {
    load_padded(x + i, n - i, value);
    const Double4 deviation = value >= -kInfinity ? (value - mean) * shrink : zero;
    first += deviation;
    const Double4 squared = deviation * deviation;
    second += squared;
    fourth += squared * squared;
  }
  const double shift = total(first) / values;
  out.kurtosis[j] = values * total(fourth) / square(total(second));
  out.mean[j] = mean + range * shift;
  out.spread[j] = range * std::sqrt((total(second) - values * shift * shift) / (values - 1));
}

}  // namespace

void summarise_column(const double* cells, Index count, Index j, ColumnSummary& out) {
  vectorised([&] { summarise(cells, count, j, out); });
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

Standardised standardise(const ColumnSummary& summary, const Scaling& scaling) {
  Standardised out{{}, scaling.fit_mean ? summary.mean : scaling.centre, scaling.scale, 1};
  Array size = Array::Zero(summary.count.size());
  for (Index j = 0; j < size.size(); ++j) {
    const double count = summary.count[j];
    if (count < 2) continue;
    // The root mean square about the centre, as base::scale() takes it.
    const double offset = summary.mean[j] - out.centre[j];
    const double spread =
        offset == 0 ? summary.spread[j]
                    : std::hypot(summary.spread[j], offset * std::sqrt(count / (count - 1)));
    if (spread == 0) continue;
    if (std::isnan(out.scale[j])) out.scale[j] = spread;
    size[j] = spread / out.scale[j];
    out.columns.push_back(j);
  }
  if (out.columns.empty()) return out;
  const double largest = size.maxCoeff();
  out.unit = largest *
             std::sqrt((size / largest).square().sum() / static_cast<double>(out.columns.size()));
  return out;
}

Standardised unchanged_columns(Index count) {
  Standardised out{std::vector<Index>(count), Array::Zero(count), Array::Ones(count), 1};
  std::iota(out.columns.begin(), out.columns.end(), 0);
  return out;
}

}  // namespace hetpca
