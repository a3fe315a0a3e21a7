#include <cmath>

#include "core/counts/fit.h"

namespace hetpca {
namespace {

constexpr int kMostPriorSteps = 20;

/// As weakest_component(), with each line counted by its weights.
double weakest_variance(const CountState& state) {
  return state.total[kColumns].sum() /
         (state.total[kRows].matrix().norm() * state.total[kColumns].matrix().norm());
}

/// Under a prior variance s, the posterior means have the mean square s E[c s / (1 + c s)]. Gives
/// that, and the slope of its logarithm in that of s.
std::pair<double, double> mean_square_under(double variance, const Array& information) {
  const auto left = (1 + variance * information).inverse();
  const double determined = 1 - left.mean();
  return {variance * determined, 1 + (left * (1 - left)).mean() / determined};
}

Eigenpairs loading_moment(const CountState& state) {
  const auto loadings = state.loadings();
  return symmetric_eigen(cross_product(loadings, loadings) / static_cast<double>(loadings.rows()));
}

}  // namespace

Matrix settle_loading_prior(CountState& state) {
  if (state.rank() == 0) return {};
  const Array& information = state.information[kColumns];
  const Eigenpairs moment = loading_moment(state);
  const double floor = weakest_variance(state);
  Array variance = moment.values.array().max(floor);
  state.covariance = {Matrix(information.size(), state.rank()), moment.vectors};
  for (Index c = 0; c < state.rank(); ++c) {
    for (int step = 0; step < kMostPriorSteps; ++step) {
      const auto [expected, slope] = mean_square_under(variance[c], information);
      const double move = std::log(moment.values[c] / expected) / slope;
      if (!(move > 1e-7)) break;
      variance[c] *= std::exp(move);
    }
    state.covariance.entries.col(c) = (1 / variance[c] + information).inverse();
  }
  return product(moment.vectors * variance.inverse().matrix().asDiagonal(),
                 moment.vectors.transpose());
}

Index keep_weak_components(CountState& state, double share) {
  if (state.rank() == 0) return 0;
  const Eigenpairs moment = loading_moment(state);
  const double least =
      share * mean_square_under(weakest_variance(state), state.information[kColumns]).first;
  const Index weak = (moment.values.array() < least).count();
  if (weak == 0) return 0;
  const Vector stretch = (least / moment.values.array().max(1e-12 * least)).max(1.0).sqrt();
  state.loadings() = product(
      state.loadings(), product(moment.vectors * stretch.asDiagonal(), moment.vectors.transpose()));
  return weak;
}

}  // namespace hetpca
