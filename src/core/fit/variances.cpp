#include "core/fit/variances.h"

#include <cmath>
#include <utility>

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

NoiseGroups::NoiseGroups(NoiseKind kind, std::vector<int> label)
    : kind_(kind), label_(std::move(label)) {
  flat = sizes_ = Array::Zero(*std::max_element(label_.begin(), label_.end()) + 1);
  for (const int group : label_) ++sizes_[group];
}

Array NoiseGroups::pool(const Array& per_line) const {
  const auto lines = static_cast<Index>(label_.size());
  if (are_equal()) return Array::Constant(1, per_line.head(lines).sum());
  Array sums = Array::Zero(sizes_.size());
  for (Index i = 0; i < lines; ++i) sums[label_[i]] += per_line[i];
  return sums;
}

Array NoiseGroups::averaged(Array per_line) const {
  spread(pool(per_line) / sizes_, per_line);
  return per_line;
}

Array NoiseGroups::of(const Array& per_line) const {
  Array out = Array::Ones(sizes_.size());
  for (Index i = 0; i < static_cast<Index>(label_.size()); ++i) out[label_[i]] = per_line[i];
  return out;
}

void NoiseGroups::spread(const Array& per_group, Array& per_line) const {
  for (Index i = 0; i < static_cast<Index>(label_.size()); ++i) per_line[i] = per_group[label_[i]];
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

VariancePrior row_group_prior(const NoiseGroups& groups, const RowPrior& prior, Index unknowns,
                              double least) {
  VariancePrior out;
  out.centre = prior.centre;
  if (groups.kind() == NoiseKind::group) out.strength = kLeastStrength;
  if (groups.kind() == NoiseKind::own) out.strength = prior.strength;
  out.squares = Array::Constant(groups.sizes().size(), out.strength * prior.centre);
  const double share = groups.are_equal() ? 0 : prior.least_share;
  const Array is_small = (groups.sizes() <= static_cast<double>(unknowns)).cast<double>();
  out.floor = (groups.flat.max(share * is_small) * prior.centre).max(least);
  return out;
}

// No column is shrunk towards more noise than its whole variance.
VariancePrior column_prior(const Array& residual, const Array& dof, const Array& unit,
                           const Array& own, double least_strength) {
  VariancePrior prior = estimate_prior(residual / unit, dof);
  const Array centre = own.min(prior.centre * unit);
  // That centre follows the column's own cells, so strength is added at one that is common to all.
  const double added = std::max(least_strength - prior.strength, 0.0);
  prior.squares = prior.strength * centre;
  if (added > 0) prior.squares += added * prior.centre * std::exp(logs(unit).mean());
  prior.strength += added;
  prior.floor = (kColumnFloor * centre).max(kLeastVariance * own);
  return prior;
}

}  // namespace hetpca
