#include "core/fit/variances.h"

#include <cmath>
#include <numeric>

#include "core/fit/row_systems.h"

namespace hetpca {
namespace {

/// A prior never counts for fewer cells than this, which bounds the weight of any one line.
constexpr double kLeastStrength = 2;
/// Nor for more than this or a typical line's cells, so that a lone noisy line is still seen.
constexpr double kStrengthCap = 20;

bool is_flat(const DataView& x, const std::vector<Index>& columns, Index i) {
  double first = kNaN;
  Index count = 0;
  for (const Index j : columns) {
    if (std::isnan(x(i, j))) continue;
    if (count++ == 0) first = x(i, j);
    if (x(i, j) != first) return false;
  }
  return count > 2;
}

}  // namespace

RowLevels::RowLevels(const DataView& x, const Standardised& standardised,
                     const NoiseSetting& setting)
    : kind_(setting.rows), level_(x.rows()) {
  if (kind_ == RowNoise::group) level_ = setting.group;
  if (kind_ == RowNoise::row) std::iota(level_.begin(), level_.end(), 0);
  flat_ = Array::Zero(*std::max_element(level_.begin(), level_.end()) + 1);
  for (Index i = 0; kind_ == RowNoise::row && i < x.rows(); ++i) {
    flat_[i] = is_flat(x, standardised.columns, i) ? 1 : 0;
  }
}

Array RowLevels::pool(const Array& per_row) const {
  const auto n = static_cast<Index>(level_.size());
  if (kind_ == RowNoise::equal) return Array::Constant(1, per_row.head(n).sum());
  Array sums = Array::Zero(flat_.size());
  for (Index i = 0; i < n; ++i) sums[level_[i]] += per_row[i];
  return sums;
}

void RowLevels::spread(const Array& per_level, Array& per_row) const {
  for (Index i = 0; i < static_cast<Index>(level_.size()); ++i) per_row[i] = per_level[level_[i]];
}

Array VariancePrior::mode(const Array& residual, const Array& count) const {
  return ((residual + squares) / (count + strength)).max(floor);
}

double VariancePrior::log_density(const Array& variance) const {
  if (strength == 0) return 0;
  const Array ratio = squares / (strength * variance);
  return -0.5 * strength * (ratio - ratio.log() - 1).sum();
}

VariancePrior estimate_prior(const Array& residual, const Array& freedom) {
  std::vector<double> logs;
  std::vector<double> halves;
  for (Index i = 0; i < freedom.size(); ++i) {
    if (freedom[i] < 1) continue;
    logs.push_back(std::log(std::max(residual[i] / freedom[i], kLeastVariance)));
    halves.push_back(freedom[i] / 2);
  }
  VariancePrior prior;
  prior.strength = kStrengthCap;
  if (logs.empty()) {
    prior.centre = std::max(residual.mean(), kLeastVariance);
    return prior;
  }
  const auto count = static_cast<Index>(logs.size());
  const Array half = Eigen::Map<Array>(halves.data(), count);
  Array value = Eigen::Map<Array>(logs.data(), count);
  std::nth_element(logs.begin(), logs.begin() + count / 2, logs.end());
  // A line that is fitted exactly must not drag the centre down. The series are those of
  // log(a) - digamma(a) and trigamma(a): the bias and variance of a log variance.
  value = value.max(logs[count / 2] - 5) + (0.5 + 1 / (12 * half)) / half;
  const Array error = (1 + (0.5 + 1 / (6 * half)) / half) / half;
  const Array weight = (error + 0.1).inverse();
  const double mean = (weight * value).sum() / weight.sum();
  const double excess =
      (weight.square() * ((value - mean).square() - error)).sum() / weight.square().sum();
  const double cap = std::max(kStrengthCap, 2 * half.mean());
  prior.centre = std::exp(mean);
  prior.strength = excess > 0 ? std::clamp(2 / excess + 1, kLeastStrength, cap) : cap;
  return prior;
}

VariancePrior row_prior(const RowLevels& levels, double centre, double strength, double least) {
  VariancePrior prior;
  prior.centre = centre;
  if (levels.kind() == RowNoise::group) prior.strength = kLeastStrength;
  if (levels.kind() == RowNoise::row) prior.strength = strength;
  prior.squares = Array::Constant(levels.flat().size(), prior.strength * centre);
  prior.floor = (levels.flat() * centre).max(least);
  return prior;
}

// The columns' normal matrices average to G = sum q E[g g'] / v, for g = (z, 1) and q the share of
// a row that is observed. Where row i is observed it counts in full, not by q.
Array row_leverage(const Mask& mask, const Posterior& posterior, const Array& row_variance,
                   bool fit_mean) {
  const Index n = mask.size(kRows);
  const Index k = posterior.mean.cols();
  const Index size = fit_mean ? k + 1 : k;
  if (size == 0) return Array::Zero(n);
  const Array share = mask.counts(kRows) / static_cast<double>(mask.size(kColumns));
  const Vector weight = share / row_variance.head(n);
  Matrix design = Matrix::Ones(n, size);
  design.leftCols(k) = posterior.mean.topRows(n);
  Matrix normal = cross_product(design, weight.asDiagonal() * design);
  normal.topLeftCorner(k, k) +=
      unpack_triangle(cross_product(posterior.covariance.topRows(n), weight), k);
  const Matrix solved = product(design, solve_positive(normal, Matrix::Identity(size, size)));
  const Array pull = (solved.array() * design.array()).rowwise().sum() / row_variance.head(n);
  return (pull / (1 + (1 - share) * pull)).max(0.0).min(0.99);
}

}  // namespace hetpca
