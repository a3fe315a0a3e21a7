#ifndef HETPCA_CORE_FIT_SOLUTION_H
#define HETPCA_CORE_FIT_SOLUTION_H

#include "core/fit/scree.h"

namespace hetpca {

/// A fit, with all that is reported of its own rows.
struct Solution {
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
