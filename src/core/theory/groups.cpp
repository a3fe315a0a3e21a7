#include "core/theory/groups.h"

#include <algorithm>
#include <cmath>

namespace hetpca {
namespace {

/// Inverse: 1 / (q sigma^2). Optimal: 1 / (sigma^2 (q theta^2 + sigma^2)). Both tend to 1 / q among
/// noiseless groups, which take all the weight. Logarithms keep any units in range.
Array precision_weights(const Groups& groups, double theta) {
  const Array observed = 1 - groups.missing;
  const bool any_noiseless = (groups.sigma == 0 && groups.share > 0 && observed > 0).any();
  Array log_weight = Array::Constant(observed.size(), -kInfinity);
  for (Index l = 0; l < observed.size(); ++l) {
    const double sigma = groups.sigma[l];
    if (observed[l] == 0 || (sigma == 0) != any_noiseless) continue;
    if (any_noiseless) {
      log_weight[l] = -std::log(observed[l]);
    } else if (groups.weighting == Weighting::inverse) {
      log_weight[l] = -std::log(observed[l]) - 2 * std::log(sigma);
    } else {
      const double spread = std::hypot(std::sqrt(observed[l]) * theta, sigma);
      log_weight[l] = -2 * (std::log(sigma) + std::log(spread));
    }
  }
  const double largest = (groups.share > 0).select(log_weight, -kInfinity).maxCoeff();
  if (largest == -kInfinity) return Array::Ones(observed.size());
  return log_weight.unaryExpr([&](double x) { return std::exp(std::min(x - largest, 700.0)); });
}

}  // namespace

Array group_weights(const Groups& groups, double theta) {
  if (groups.weighting == Weighting::uniform) return Array::Ones(groups.share.size());
  const Array weight =
      groups.weighting == Weighting::given ? groups.given : precision_weights(groups, theta);
  return weight / (groups.share * weight).sum();
}

}  // namespace hetpca
