#ifndef HETPCA_CORE_FIT_SCREE_H
#define HETPCA_CORE_FIT_SCREE_H

#include "core/fit/scores.h"

namespace hetpca {

/// How many of the data's values after the fit's own are found.
constexpr Index kNextValues = 10;

/// How the data's sum of squares divides, with the gaps at what the model expects of them.
struct Scree {
  /// Along each axis.
  Vector along;
  /// Outside their span, and the leading eigenvalues of that part.
  double remainder;
  Vector next;
  /// What the sums were multiplied by, to add up to the data's.
  double scale = 1;
};

Scree measure_scree(Problem& problem, const Fit& fit, const Scores& scores,
                    Index next_count = kNextValues);

/// In a file the next values take as many passes as the fit. So they are found in the same passes,
/// from what the fit's first step leaves, and kept if the fit ends close to that step.
class EarlyScree {
 public:
  static bool pays(const Problem& problem, Index rank);

  EarlyScree(Problem& problem, const Matrix& scores, Matrix columns);

  /// Still to be multiplied by Scree::scale.
  Vector next();
  bool holds_for(const Fit& fit) const;

 private:
  Problem& problem_;
  Cells residual_;
  /// The loadings for scores of unit variance, and then the coefficients.
  Matrix columns_;
};

}  // namespace hetpca

#endif
