#include "core/series/persistence.h"

#include <algorithm>

// In a series the next row is nearer than the fourth next. In a sorted table it is not: classes
// change too seldom for that, and a size changes by too little beside the noise.
namespace hetpca {
namespace {

constexpr Index kFarLag = 4;
/// The bar, in standard errors, for an order that may be time and for one that is.
constexpr double kNoticed = 3.1, kConfirmed = 2;
/// Distances are cut at this quantile, so that the few pairs that cross from class to class add
/// little. Their means must then differ by this share, over the root of the number of columns.
constexpr double kCutDistances = 0.8, kLeastExcess = 0.4;
/// What the overlap of the pairs adds to the standard error of independent rows, by simulation.
constexpr double kOverlap = 1.15;
/// Slow noise under quick noise shows in the means of blocks, if there are this many of them.
constexpr std::array<Index, 3> kBlockLengths{1, 4, 16};
constexpr Index kFewestBlocks = 100;
constexpr Index kLeadingLooked = 3;
/// A component that goes one way over this many rows, in this share of them, is a sorted size.
constexpr Index kSortedLag = 8;
constexpr double kSortedShare = 0.75;
/// A random walk's memory is about 0.13 of its length, and under half that in 1% of tables.
/// The second bar is for what the first component leaves, since that one may be a real trend.
constexpr double kWanderingMemory = 0.065, kWanderingResidualMemory = 0.03;

/// With ties averaged, at mean 0 and variance 1.
Matrix ranked(Matrix x) {
  std::vector<std::pair<double, Index>> values;
  for (Index j = 0; j < x.cols(); ++j) {
    values.clear();
    for (Index t = 0; t < x.rows(); ++t) {
      if (!std::isnan(x(t, j))) values.emplace_back(x(t, j), t);
    }
    std::sort(values.begin(), values.end());
    const auto count = static_cast<Index>(values.size());
    double squares = 1e-100;
    for (Index first = 0, end = 0; first < count; first = end) {
      while (end < count && values[end].first == values[first].first) ++end;
      const auto rank = static_cast<double>(first + end - count);
      for (Index at = first; at < end; ++at) x(values[at].second, j) = rank;
      squares += static_cast<double>(end - first) * square(rank);
    }
    x.col(j) *= std::sqrt(static_cast<double>(count) / squares);
  }
  return x;
}

/// The mean of term(x_t, x_(t + lag)) over the columns that have both, for each t. NaN for none.
template <class Term>
Array by_pairs(const MatrixRef& x, Index lag, const Term& term) {
  const Index pairs = std::max<Index>(x.rows() - lag, 0);
  Array sum = Array::Zero(pairs);
  Array count = sum;
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index t = 0; t < pairs; ++t) {
      const double value = term(x(t, j), x(t + lag, j));
      if (std::isnan(value)) continue;
      sum[t] += value;
      ++count[t];
    }
  }
  return sum / count;
}

Array distances(const MatrixRef& x, Index lag) {
  return by_pairs(x, lag, [](double a, double b) { return square(a - b); });
}

Matrix block_means(const MatrixRef& x, Index length) {
  return Matrix::NullaryExpr(x.rows() / length, x.cols(), [&](Index b, Index j) {
    const auto block = x.col(j).segment(b * length, length).array();
    return block.isNaN().select(0, block).sum() / static_cast<double>((block == block).count());
  });
}

/// By how many standard errors the next row is the nearer, or 0 if it is so by too little.
double nearness(const MatrixRef& x, const Order& order, Index block) {
  std::vector<double> pairs;
  for (const Range& series : order.series()) {
    if (series.count / block <= kFarLag) continue;
    const Matrix own = x.middleRows(series.first, series.count);
    const Matrix means = block == 1 ? own : block_means(own, block);
    const Array next = distances(means, 1);
    const Array later = distances(means, kFarLag);
    for (Index t = 0; t < later.size(); ++t) {
      if (!std::isnan(next[t] + later[t])) pairs.insert(pairs.end(), {next[t], later[t]});
    }
  }
  const auto count = static_cast<Index>(pairs.size() / 2);
  if (count < 2) return 0;
  Eigen::ArrayXXd both = Eigen::Map<Matrix>(pairs.data(), 2, count);
  const auto cut = pairs.begin() + static_cast<Index>(kCutDistances * 2 * static_cast<double>(count));
  std::nth_element(pairs.begin(), cut, pairs.end());
  both = both.min(*cut);
  const Array mean = both.rowwise().mean();
  const double excess = std::log(mean[1] / mean[0]);
  const double spread = std::sqrt(((both.colwise() / mean) - 1).square().mean());
  const bool is_notable = std::abs(excess) > std::log1p(kLeastExcess / std::sqrt(x.cols()));
  return is_notable && spread > 0 ? excess * std::sqrt(count) / (kOverlap * spread) : 0;
}

bool is_sorted(const MatrixRef& scores) {
  const Array rises =
      by_pairs(scores, kSortedLag, [](double a, double b) { return b > a ? 1. : 0.; });
  return rises.size() > 0 && std::max(rises.mean(), 1 - rises.mean()) > kSortedShare;
}

double autocorrelation(const MatrixRef& x, const Order& order, Index lag) {
  Array sums = Array::Zero(2);
  for (const Range& series : order.series()) {
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index t = series.first; t + lag < series.end(); ++t) {
        const double product = x(t, j) * x(t + lag, j);
        if (std::isnan(product)) continue;
        sums[0] += product;
        sums[1] += (square(x(t, j)) + square(x(t + lag, j))) / 2;
      }
    }
  }
  return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

/// Sets the memory and the effective rows, from lags that grow by a quarter at a time.
void measure_memory(const Matrix& x, const Order& order, Persistence& out) {
  const double first = autocorrelation(x, order, 1);
  const double faded = first * std::exp(-1);
  double inflation = 1 + 2 * square(first);
  out.memory = 0;
  double last = first;
  for (Index lag = 1; last > 0 && lag < x.rows();) {
    const Index width = std::max<Index>(lag / 4, 1);
    const double next = std::max(autocorrelation(x, order, lag += width), 0.0);
    inflation +=
        static_cast<double>(width) * (width == 1 ? 2 * square(next) : square(next) + square(last));
    if (last > faded)
      out.memory += static_cast<double>(width) *
                    std::min((last - faded) / std::max(last - next, 1e-100), 1.0);
    last = std::min(next, last);
  }
  out.effective_rows = static_cast<double>(x.rows()) / inflation;
}

}  // namespace

Persistence measure_persistence(const Matrix& x, const Order& order, bool is_known) {
  const Matrix ranks = ranked(x);
  const LeadingPart leading = leading_part_of(ranks, kLeadingLooked);
  const double bar = is_known ? kConfirmed : kNoticed;
  // Among d independent columns, two pass this in about one table of 500.
  const double column_bar = std::max(std::sqrt(2 * std::log(x.cols()) + 1.5), kNoticed);
  Persistence out;
  for (const Index block : kBlockLengths) {
    if (block > 1 && x.rows() / block < kFewestBlocks) break;
    const auto z = [&](const MatrixRef& part) {
      return nearness(part, order, block);
    };
    // Rows that alternate are no more independent than rows that persist.
    out.has_slow_noise =
        out.has_slow_noise || std::abs(z(leading.residual)) > (block == 1 ? bar : kNoticed);
    // A few slow columns are lost in that, but each shows by itself, and no component takes it all.
    for (Index j = 0, slow = 0; j < x.cols() && !out.has_slow_noise; ++j) {
      const bool is_slow = autocorrelation(leading.residual.col(j), order, 1) > kConfirmed / std::sqrt(x.rows()) &&
                           z(ranks.col(j)) > column_bar && !is_sorted(ranks.col(j));
      out.has_slow_noise = is_slow && ++slow == 2;
    }
    for (Index c = 0; c < leading.scores.cols() && !out.is_series; ++c)
      out.is_series = z(leading.scores.col(c)) > kNoticed && !is_sorted(leading.scores.col(c));
  }
  out.is_series = out.is_series || out.has_slow_noise;
  out.effective_rows = static_cast<double>(x.rows());
  if (!out.is_series && !is_known) return out;
  measure_memory(ranks, order, out);
  const auto length = static_cast<double>(x.rows());
  if (!out.has_slow_noise || out.memory < kWanderingMemory * length) return out;
  Persistence rest;
  measure_memory(leading_part_of(ranks, 1).residual, order, rest);
  out.wanders = rest.memory > kWanderingResidualMemory * length;
  return out;
}

}  // namespace hetpca
