#ifndef HETPCA_CORE_THEORY_RECOVERY_H
#define HETPCA_CORE_THEORY_RECOVERY_H

#include "core/theory/groups.h"

namespace hetpca {

/// The limits for one component as n and d grow. The defaults describe data with no observed cell.
struct Prediction {
  double recovery = 0, score_recovery = 0, eigenvalue = 0, bulk_edge = 0;
  double critical_theta = kInfinity;
  /// The largest roots of B and A; NaN where there is none.
  double beta = kNaN, alpha = kNaN;
  bool recoverable = false;
  Array weight;
};

/// Hong, Balzano and Fessler's prediction, with gains g = w q^2 and noise levels v = w q sigma^2.
Prediction predict_recovery(double ratio, double theta, const Groups& groups);

/// The functions whose largest roots are alpha and beta, at some points.
struct SecularValues {
  Array a, b;
  /// The noise levels v of the groups that enter PCA.
  Array poles;
};

SecularValues secular_values(double ratio, double theta, const Groups& groups, const Array& x);

}  // namespace hetpca

#endif
