#ifndef HETPCA_CORE_FIT_PREDICTOR_H
#define HETPCA_CORE_FIT_PREDICTOR_H

#include "core/data/low_rank.h"
#include "core/family/likelihood.h"
#include "core/fit/posterior.h"

namespace hetpca {

/// A cell's mean, the variance of that, and its noise.
Predict predictions(const Posterior& rows, const Posterior& columns,
                    const std::array<Array, 2>& variance);

/// Gives the cells their weights and working values under these predictions.
inline Tally weigh_cells(Likelihood& likelihood, const std::array<Posterior, 2>& posterior,
                         const std::array<Array, 2>& variance) {
  return likelihood.weigh(predictions(posterior[kRows], posterior[kColumns], variance), variance);
}

/// The variance of a cell's mean that comes from the posterior of one side's vectors.
LowRank variance_from(Side side, const std::array<Posterior, 2>& posterior);

/// By column, padded: the variance of its predictions over the rows, with their own uncertainty.
Array signal_variance(const std::array<Posterior, 2>& posterior, const Array& row_weight,
                      Team& team);

}  // namespace hetpca

#endif
