#include "core/series/persistence.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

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
/// Small classes show in those means too, so in an unknown order the excess must be this many times
/// larger there.
constexpr double kBlockCaution = 3;
/// There one column needs the first excess, as a lag-one correlation of 0.45 gives. A component's
/// scores hold quick noise too, and need the second.
constexpr double kLeastAlone = 0.75, kLeastInScores = 0.3;
/// It also needs this many rows, since any short list has a few runs of like entries.
constexpr Index kFewestRowsAlone = 50;
/// A design's column has up to this many values, with this many rows for each. So is any column
/// whose runs have this mean length.
constexpr std::size_t kMostDesignValues = 200;
constexpr Index kRowsPerDesignValue = 2, kLongRun = 15;
constexpr Index kLeadingLooked = 3;
/// A component that goes one way over this many rows, in this share of them, is a sorted size.
constexpr Index kSortedLag = 8;
constexpr double kSortedShare = 0.75;
/// A random walk's memory is about 0.13 of its length, and under half that in 1% of tables.
/// The second bar is for what the first component leaves, since that one may be a real trend.
constexpr double kWanderingMemory = 0.065, kWanderingResidualMemory = 0.03;
/// Walks of any length are worth about 8 rows, and more under quick noise.
constexpr double kMostWanderingRows = 25;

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

/// Whether a column of few values lays out a design: each value leads to one other, as in sorted
/// runs and in cycles. Two values always do, so those must have runs that are long or all alike.
bool is_design(const Eigen::Ref<const Vector>& column) {
  std::set<std::pair<double, double>> changes;
  std::set<double> values;
  std::set<Index> run_lengths;
  Index runs = 1;
  for (Index t = 1, last = 0, start = 0; t < column.size(); ++t) {
    if (std::isnan(column[t])) continue;
    if (!std::isnan(column[last]) && column[t] != column[last]) {
      changes.emplace(column[last], column[t]);
      run_lengths.insert(t - std::exchange(start, t));
      ++runs;
    }
    values.insert(column[last = t]);
    if (values.size() > kMostDesignValues) return false;
  }
  const auto count = static_cast<Index>(values.size());
  if (count * kRowsPerDesignValue > column.size()) return false;
  if (column.size() > kLongRun * runs) return true;
  return count > 2 ? changes.size() <= values.size() + values.size() / 4 : run_lengths.size() <= 2;
}

Matrix without_design_columns(Matrix x) {
  Index kept = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    if (!is_design(x.col(j))) x.col(kept++) = x.col(j);
  }
  return x.leftCols(kept);
}

/// Each row's mean squared distance to the next row and to the far one, in the columns that all
/// three have: gaps that recur would otherwise choose different columns for the two.
Eigen::ArrayXXd distances(const MatrixRef& x) {
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(2, x.rows() - kFarLag);
  Array count = Array::Zero(sums.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index t = 0; t < sums.cols(); ++t) {
      const double next = square(x(t, j) - x(t + 1, j));
      const double far = square(x(t, j) - x(t + kFarLag, j));
      if (std::isnan(next + far)) continue;
      sums(0, t) += next;
      sums(1, t) += far;
      ++count[t];
    }
  }
  return sums.rowwise() / count.transpose();
}

Matrix block_means(const MatrixRef& x, Index length) {
  return Matrix::NullaryExpr(x.rows() / length, x.cols(), [&](Index b, Index j) {
    const auto block = x.col(j).segment(b * length, length).array();
    return block.isNaN().select(0, block).sum() / static_cast<double>((!block.isNaN()).count());
  });
}

/// By how many standard errors the next row is the nearer, or 0 if it is so by too little.
double nearness(const MatrixRef& x, const Order& order, Index block, double least_excess) {
  std::vector<double> pairs;
  for (const Range& series : order.series()) {
    if (series.count / block <= kFarLag) continue;
    const Matrix own = x.middleRows(series.first, series.count);
    const Matrix means = block == 1 ? own : block_means(own, block);
    const Eigen::ArrayXXd both = distances(means);
    std::copy_if(both.data(), both.data() + both.size(), std::back_inserter(pairs),
                 [](double distance) { return !std::isnan(distance); });
  }
  const auto count = static_cast<Index>(pairs.size() / 2);
  if (count < 2) return 0;
  Eigen::ArrayXXd both = Eigen::Map<Matrix>(pairs.data(), 2, count);
  const auto cut =
      pairs.begin() + static_cast<Index>(kCutDistances * 2 * static_cast<double>(count));
  std::nth_element(pairs.begin(), cut, pairs.end());
  both = both.min(*cut);
  const Array mean = both.rowwise().mean();
  const double excess = std::log(mean[1] / mean[0]);
  const double spread = std::sqrt(((both.colwise() / mean) - 1).square().mean());
  const bool is_notable = std::abs(excess) > std::log1p(least_excess / std::sqrt(x.cols()));
  return is_notable && spread > 0 ? excess * std::sqrt(count) / (kOverlap * spread) : 0;
}

bool is_sorted(const MatrixRef& column) {
  const Index pairs = std::max<Index>(column.rows() - kSortedLag, 0);
  const Array change = column.col(0).tail(pairs) - column.col(0).head(pairs);
  const auto rises = static_cast<double>((change > 0).count());
  const auto others = static_cast<double>((change <= 0).count());
  return std::max(rises, others) > kSortedShare * (rises + others);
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
  Persistence out;
  out.effective_rows = static_cast<double>(x.rows());
  const Matrix ranks = ranked(without_design_columns(x));
  if (ranks.cols() == 0) return out;
  const LeadingPart leading = leading_part_of(ranks, kLeadingLooked);
  const double bar = is_known ? kConfirmed : kNoticed;
  // Among d independent columns, two pass this in about one table of 500.
  const double column_bar = std::max(std::sqrt(2 * std::log(ranks.cols()) + 1.5), kNoticed);
  for (const Index block : kBlockLengths) {
    if (block > 1 && x.rows() / block < kFewestBlocks) break;
    const double least = kLeastExcess * (block == 1 || is_known ? 1 : kBlockCaution);
    const auto z = [&](const MatrixRef& part, double alone = kLeastAlone) {
      if (part.cols() > 1 || is_known) return nearness(part, order, block, least);
      const bool may_be_series = part.rows() >= kFewestRowsAlone && !is_sorted(part);
      return may_be_series ? nearness(part, order, block, block == 1 ? alone : least) : 0;
    };
    // Rows in time that alternate are no more independent than those that persist.
    const double pooled = is_known ? std::abs(z(leading.residual)) : z(leading.residual);
    out.has_slow_noise = out.has_slow_noise || pooled > (block == 1 ? bar : kNoticed);
    // A few slow columns are lost in that, but each shows by itself, and no component takes it all.
    for (Index j = 0, slow = 0; j < ranks.cols() && !out.has_slow_noise; ++j) {
      const bool is_slow =
          autocorrelation(leading.residual.col(j), order, 1) > kConfirmed / std::sqrt(x.rows()) &&
          z(ranks.col(j)) > column_bar && !is_sorted(ranks.col(j));
      out.has_slow_noise = is_slow && ++slow == 2;
    }
    for (Index c = 0; c < leading.scores.cols() && !out.is_series; ++c)
      out.is_series =
          z(leading.scores.col(c), kLeastInScores) > kNoticed && !is_sorted(leading.scores.col(c));
  }
  out.is_series = out.is_series || out.has_slow_noise;
  if (!out.is_series) return out;
  measure_memory(ranks, order, out);
  const auto length = static_cast<double>(x.rows());
  if (!out.has_slow_noise || out.effective_rows > kMostWanderingRows ||
      out.memory < kWanderingMemory * length)
    return out;
  Persistence rest;
  measure_memory(leading_part_of(ranks, 1).residual, order, rest);
  out.wanders = rest.memory > kWanderingResidualMemory * length;
  return out;
}

}  // namespace hetpca
