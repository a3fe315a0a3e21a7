#ifndef HETPCA_CORE_SIMULATE_SCENARIO_H
#define HETPCA_CORE_SIMULATE_SCENARIO_H

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/autocorrelation.h"
#include "core/random/stream.h"

namespace hetpca {

/// One setting of the model. Counts are doubles, since the reduced sampler goes far past 2^31.
struct Scenario {
  double d = 0;
  /// One per component.
  Array theta;
  /// One per group.
  Array rows, sigma, missing;
  /// Groups x components.
  Matrix weight;
  /// For the reduced sampler: the cosines of the true axes (rows) to the planted ones, both in
  /// order of strength. Empty if they are the same.
  Matrix cosines = {};
  Autocorrelation autocorrelation = {};
};

struct Distributions {
  Distribution loading, score, noise;
};

/// Trials `first` to `first + count - 1` of the run that `key` names. Any split of a run into
/// such ranges gives the same results.
struct Trials {
  std::uint64_t key;
  Index first, count;
};

struct Outcome {
  double recovery, eigenvalue;
};

/// The components from the strongest down, which is how estimates are matched to them.
inline void order_by_strength(const Array& theta, std::vector<Index>& order) {
  order.resize(theta.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return theta[a] != theta[b] ? theta[a] > theta[b] : a < b; });
}

}  // namespace hetpca

#endif
