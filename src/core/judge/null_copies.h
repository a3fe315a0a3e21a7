#ifndef HETPCA_CORE_JUDGE_NULL_COPIES_H
#define HETPCA_CORE_JUDGE_NULL_COPIES_H

#include <cstdint>
#include <optional>

#include "core/fit/em.h"
#include "core/judge/flipping.h"

namespace hetpca {

/// The leading eigenvalues of an estimate's residual, in units of the noise and zero-filled, over
/// their mean.
Vector residual_spectrum(const Problem& problem, const Estimate& estimate, Index count);

/// Copies of the data under the hypothesis that an estimate holds all of their components: its
/// fitted values, plus its residuals with their signs flipped at random.
class NullCopies {
 public:
  /// All arguments must outlive this.
  NullCopies(const Problem& problem, const Estimate& estimate, const Signs& signs);

  /// Each key's copy's top residual eigenvalue after a refit, so that it loses what the data lost.
  Array refitted(const std::vector<std::uint64_t>& keys);
  /// The same for the flipped residuals alone, in a fraction of the time. They have not lost the
  /// fit's dimensions, which raises the data's eigenvalues by a factor of at most crowding().
  Array quick(const std::vector<std::uint64_t>& keys) const;
  double crowding() const;

 private:
  Array for_keys(const std::vector<std::uint64_t>& keys,
                 const std::function<double(const VisitRun& flip, Team& alone)>& statistic) const;

  const Problem& problem_;
  const Estimate& estimate_;
  const Signs& signs_;
  Cells residual_;
  std::optional<Cells> restored_;
};

}  // namespace hetpca

#endif
