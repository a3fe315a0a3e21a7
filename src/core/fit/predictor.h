#ifndef HETPCA_CORE_FIT_PREDICTOR_H
#define HETPCA_CORE_FIT_PREDICTOR_H

#include "core/data/low_rank.h"
#include "core/fit/posterior.h"
#include "core/observe/observer.h"

namespace hetpca {

/// A cell's mean, the variance of that, and its noise. `variance` must outlive the result.
Predict predictions(const Posterior& rows, const Posterior& columns,
                    const std::array<Array, 2>& variance);

/// The variance of a cell's mean that comes from the doubt about one side's vectors.
LowRank doubt_from(Side side, const std::array<Posterior, 2>& posterior);

}  // namespace hetpca

#endif
