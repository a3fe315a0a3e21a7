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
};

Scree measure_scree(Problem& problem, const Fit& fit, const Scores& scores);

/// A fit, with all that is reported of its own rows.
struct FitReport {
  Fit fit;
  Matrix scores;
  Scree scree;
  double log_likelihood = 0;
  /// By row: its factor of the noise, and its cells' worth of weight.
  Array row_variance, row_weight;
  /// See gap_heights() and score_shrinkage().
  Array gap_heights, shrinkage;
};

}  // namespace hetpca

#endif
