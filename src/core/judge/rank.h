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
  /// The first `least` components are taken for granted, and their steps are empty.
  Index least, most;
  double level;
  std::uint64_t key;
  Together together;
};

/// What a fit leaves, and copies of it that hold no further component. See null_copies.h.
class RankEvidence {
 public:
  virtual ~RankEvidence() = default;

  /// It is called first.
  virtual Vector spectrum(Index count) = 0;
  virtual Array quick(const std::vector<std::uint64_t>& keys) = 0;
  virtual Array refitted(const std::vector<std::uint64_t>& keys) = 0;
  virtual double crowding() const = 0;
};

/// A fit of some rank, of whose components the data support those that are `live`.
struct RankCandidate {
  Matrix rotation;
  std::array<Array, 2> variance;
  Index live;
  bool exhausted;
  std::unique_ptr<RankEvidence> evidence;
};

/// Adds components while the residual holds more structure than sign-flipped copies of it.
/// `size` is that of the table's shorter side.
RankResult search_rank(const std::function<RankCandidate(Index rank)>& fit, Index size,
                       const RankRequest& request);

/// Progress counts the fits.
RankResult choose_rank(Problem& problem, const RankRequest& request);

}  // namespace hetpca

#endif
