#ifndef HETPCA_CORE_JUDGE_EM_ESTIMATOR_H
#define HETPCA_CORE_JUDGE_EM_ESTIMATOR_H

#include "core/numeric/float_matrix.h"

namespace hetpca {

/// The fit with equal noise, as an Estimator for the simulators.
Eigenpairs estimate_by_em(const FloatMatrix& x, Index rank, Monitor& monitor);

}  // namespace hetpca

#endif
