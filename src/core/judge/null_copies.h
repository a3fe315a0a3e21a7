#ifndef HETPCA_CORE_JUDGE_NULL_COPIES_H
#define HETPCA_CORE_JUDGE_NULL_COPIES_H

#include <cstdint>

#include "core/fit/em.h"
#include "core/fit/predictor.h"

namespace hetpca {

/// The leading eigenvalues of an estimate's residual, in units of the noise and zero-filled, over
/// their mean.
Vector residual_spectrum(const Cells& cells, const Estimate& estimate, Index count);

/// Copies of the data under the hypothesis that an estimate holds all of their components: its
/// fitted values, plus its residuals with their signs flipped at random.
class NullCopies {
 public:
  /// Rows of one `subject` are flipped together. All arguments must outlive this.
  NullCopies(const Problem& problem, const Estimate& estimate, const std::vector<int>& subject);

  /// A copy's top residual eigenvalue after a refit, so that it loses what the data lost.
  double refitted(std::uint64_t key) const;
  /// The same with no refit. It takes a fraction of the time, and errs on the high side.
  double quick(std::uint64_t key) const;

 private:
  VisitRun flipping(std::uint64_t key) const;

  const Problem& problem_;
  const Estimate& estimate_;
  const std::vector<int>& subject_;
  Predictor fitted_;
  Cells residuals_;
};

}  // namespace hetpca

#endif
