#include "core/fit/variances.h"

#include <cmath>
#include <numeric>

#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// A prior never counts for fewer cells than this, which bounds the weight of any one line.
constexpr double kLeastStrength = 2;
/// Nor for more than this or a typical line's cells, so that a lone noisy line is still seen.
constexpr double kStrengthCap = 20;
/// A line that is fitted exactly must not drag the centre down, so a log variance counts as at
/// most this far below the median.
constexpr double kDeepestLog = 5;
/// A guess at the variance of the true log variances. It only weights the lines' estimates.
constexpr double kUsualSpread = 0.1;
/// A column's variance stays above this share of its prior centre, as in stats::factanal().
constexpr double kColumnFloor = 0.005;

}  // namespace

RowLevels::RowLevels(const Source& source, const std::vector<Index>& columns, RowNoise kind,
                     const std::vector<int>& group)
    : kind_(kind), level_(source.size(kRows)) {
  if (kind_ == RowNoise::group) level_ = group;
  if (kind_ == RowNoise::row) std::iota(level_.begin(), level_.end(), 0);
  flat_ = sizes_ = Array::Zero(*std::max_element(level_.begin(), level_.end()) + 1);
  for (const int level : level_) ++sizes_[level];
  if (kind_ == RowNoise::row) flat_ = source.flat_rows(columns);
}

Array RowLevels::pool(const Array& per_row) const {
  const auto n = static_cast<Index>(level_.size());
  if (kind_ == RowNoise::equal) return Array::Constant(1, per_row.head(n).sum());
  Array sums = Array::Zero(flat_.size());
  for (Index i = 0; i < n; ++i) sums[level_[i]] += per_row[i];
  return sums;
}

Array RowLevels::of(const Array& per_row) const {
  Array out = Array::Ones(sizes_.size());
  for (Index i = 0; i < static_cast<Index>(level_.size()); ++i) out[level_[i]] = per_row[i];
  return out;
}

void RowLevels::spread(const Array& per_level, Array& per_row) const {
  for (Index i = 0; i < static_cast<Index>(level_.size()); ++i) per_row[i] = per_level[level_[i]];
}

Array VariancePrior::mode(const Array& residual, const Array& count) const {
  return ((residual + squares) / (count + strength)).max(floor);
}

Array VariancePrior::deviance(const Array& variance) const {
  if (strength == 0) return Array::Zero(variance.size());
  const Array ratio = squares / (strength * variance);
  return strength * (ratio - logs(ratio) - 1);
}

VariancePrior estimate_prior(const Array& residual, const Array& dof) {
  std::vector<double> variances;
  std::vector<double> halves;
  for (Index i = 0; i < dof.size(); ++i) {
    if (dof[i] < 1) continue;
    variances.push_back(std::max(residual[i] / dof[i], kLeastVariance));
    halves.push_back(dof[i] / 2);
  }
  VariancePrior prior;
  prior.strength = kStrengthCap;
  if (variances.empty()) {
    const double cells = dof.sum() > 0 ? dof.sum() : static_cast<double>(dof.size());
    prior.centre = std::max(residual.sum() / cells, kLeastVariance);
    return prior;
  }
  const auto count = static_cast<Index>(variances.size());
  const Array half = Eigen::Map<Array>(halves.data(), count);
  Array value = logs(Eigen::Map<Array>(variances.data(), count));
  std::nth_element(variances.begin(), variances.begin() + count / 2, variances.end());
  // The series are those of log(a) - digamma(a) and trigamma(a): the bias and variance of a log
  // variance.
  value = value.max(std::log(variances[count / 2]) - kDeepestLog) + (0.5 + 1 / (12 * half)) / half;
  const Array error = (1 + (0.5 + 1 / (6 * half)) / half) / half;
  const Array weight = (error + kUsualSpread).inverse();
  const double mean = (weight * value).sum() / weight.sum();
  const double excess =
      (weight.square() * ((value - mean).square() - error)).sum() / weight.square().sum();
  const double cap = std::max(kStrengthCap, 2 * half.mean());
  prior.centre = std::exp(mean);
  prior.strength = excess > 0 ? std::clamp(2 / excess + 1, kLeastStrength, cap) : cap;
  return prior;
}

// A row that pulls the loadings towards itself has a small residual, earns more weight and pulls
// harder. Its leverage is about unknowns / n times its weight, and this holds it near 2 / 3.
double least_row_share(Index n, Index unknowns) {
  return 0.5 * static_cast<double>(unknowns) / static_cast<double>(n);
}

VariancePrior level_prior(const RowLevels& levels, const RowPrior& prior, Index unknowns,
                          double least) {
  VariancePrior out;
  out.centre = prior.centre;
  if (levels.kind() == RowNoise::group) out.strength = kLeastStrength;
  if (levels.kind() == RowNoise::row) out.strength = prior.strength;
  out.squares = Array::Constant(levels.sizes().size(), out.strength * prior.centre);
  const double share = levels.kind() == RowNoise::equal ? 0 : prior.least_share;
  const Array is_small = (levels.sizes() <= static_cast<double>(unknowns)).cast<double>();
  out.floor = (levels.flat().max(share * is_small) * prior.centre).max(least);
  return out;
}

// No column is shrunk towards more noise than its whole variance.
VariancePrior column_prior(const Array& residual, const Array& dof, const Array& unit,
                           const Array& own) {
  VariancePrior prior = estimate_prior(residual / unit, dof);
  const Array centre = own.min(prior.centre * unit);
  prior.squares = prior.strength * centre;
  prior.floor = (kColumnFloor * centre).max(kLeastVariance * own);
  return prior;
}

}  // namespace hetpca
