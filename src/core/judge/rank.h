#ifndef HETPCA_CORE_JUDGE_RANK_H
#define HETPCA_CORE_JUDGE_RANK_H

#include <cstdint>

#include "core/fit/fit.h"

namespace hetpca {

/// The test reads only residuals, which settle long before the axes do.
constexpr Stopping kRankStopping{1e-3, 50};

/// The test of one more component.
struct RankStep {
  /// The top eigenvalue of the equalised residual, over its mean eigenvalue.
  double statistic;
  /// The same for copies of the data whose residuals had their signs flipped at random.
  std::vector<double> copies;
  double p_value;
  bool accepted;
};

struct RankResult {
  std::vector<RankStep> steps;
  /// The model with the accepted components.
  Components components;
};

/// Adds components while the residual holds more structure than sign-flipped copies of it, up to
/// `options.rank`. Progress counts the steps.
RankResult choose_rank(Cells& cells, const RowLevels& levels, const FitOptions& options,
                       double level, std::uint64_t key);

}  // namespace hetpca

#endif
