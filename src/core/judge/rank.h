#ifndef HETPCA_CORE_JUDGE_RANK_H
#define HETPCA_CORE_JUDGE_RANK_H

#include <cstdint>

#include "core/fit/fit.h"
#include "core/judge/flipping.h"

namespace hetpca {

/// The test reads only residuals, which settle long before the axes do.
constexpr Stopping kRankStopping{1e-3, 50};

/// The test of one more component.
struct RankStep {
  /// An eigenvalue of the equalised residual, over its mean eigenvalue.
  double statistic;
  /// The top one of copies of the data, whose residuals had their signs flipped at random.
  Array copies;
  double p_value;
  bool accepted;
};

struct RankResult {
  std::vector<RankStep> steps;
  /// The axes of the accepted components.
  Matrix rotation;
  /// The rows' and the columns' factors of the noise that they leave.
  std::array<Array, 2> variance;
  /// Whether the search ended because what is left is too small to resolve.
  bool exhausted = false;
};

struct RankRequest {
  Index most;
  double level;
  std::uint64_t key;
  Together together;
};

/// Adds components while the residual holds more structure than sign-flipped copies of it.
/// Progress counts the fits.
RankResult choose_rank(Problem& problem, const RankRequest& request);

}  // namespace hetpca

#endif
