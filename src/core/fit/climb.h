#ifndef HETPCA_CORE_FIT_CLIMB_H
#define HETPCA_CORE_FIT_CLIMB_H

#include "core/fit/em.h"

namespace hetpca {

struct Trace {
  /// At each iteration, once the cells' weights are held.
  std::vector<double> objective;
  int iterations = 0;
  bool converged = false;
};

/// Iterates while estimating the priors on the variances, until they stop moving. They are then
/// held fixed, so that climb() has one objective.
void settle_priors(Em& em, int iterations);

Trace climb(Em& em, const Stopping& stopping);

}  // namespace hetpca

#endif
