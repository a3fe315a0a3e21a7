#ifndef HETPCA_CORE_JUDGE_RANK_H
#define HETPCA_CORE_JUDGE_RANK_H

#include "core/engine/engine.h"

namespace hetpca {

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
  /// Of the accepted components.
  FittedAxes fit;
  /// Whether the search ended because what is left is too small to resolve.
  bool exhausted = false;
};

struct RankRequest {
  /// The first `least` components are taken for granted, and their steps are empty.
  Index least, most;
  double level;
  std::uint64_t key;
};

/// Adds components while the residual holds more structure than sign-flipped copies of it. Progress
/// counts the fits.
RankResult choose_rank(Engine& engine, const RankRequest& request, Monitor& monitor);

/// How many of the first `rank` eigenvalues exceed the mean of those of unrelated columns (Horn,
/// 1965).
Index count_major(Engine& engine, Index rank, std::uint64_t key);

}  // namespace hetpca

#endif
