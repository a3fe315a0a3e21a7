#ifndef HETPCA_CORE_JUDGE_EM_ESTIMATOR_H
#define HETPCA_CORE_JUDGE_EM_ESTIMATOR_H

#include <vector>

#include "core/numeric/float_matrix.h"

namespace hetpca {

/// The fit, as an Estimator for the simulators. Members have one entry per row, or none.
struct EmEstimator {
  /// What each row of the data is to be multiplied by.
  Array unit = {};
  /// With labels the noise is fitted by group, and otherwise it is equal.
  std::vector<int> group = {};
  std::vector<double> weight = {};

  Eigenpairs operator()(const FloatMatrix& x, Index rank, Monitor& monitor) const;
};

}  // namespace hetpca

#endif
