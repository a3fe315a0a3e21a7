#ifndef HETPCA_CORE_FIT_START_H
#define HETPCA_CORE_FIT_START_H

#include "core/fit/em.h"

namespace hetpca {

/// A first model of `cells`, from the truncated SVD of the zero-filled data, with no coefficients.
/// Lines are weighted so that neither their noise, where the model lets it vary, nor their number
/// of gaps makes a component.
struct Sketch {
  Matrix loadings;
  std::array<Array, 2> variance;
  /// The top eigenvalue over the one that noise alone would reach.
  double prominence = 0;
};

Sketch sketch_components(Cells& cells, const Problem& problem, Index rank);

/// The iteration at its starting point, with the priors settled.
Em start_em(Problem& problem, Index rank, int iterations);

/// The iteration at `start`, with the priors settled.
Em settled_em(Problem& problem, const Start& start, int iterations);

/// A rough fit with no component: the columns' means and coefficients alone.
EmState fit_design(Problem& problem, int iterations = 10);

/// The cells less the estimate's predictions.
Cells residual_of(const Cells& cells, const EmState& state);

/// The estimate as a start, with its leading `rank` components alone.
Start leading_part(const Problem& problem, const EmState& state, Index rank);

}  // namespace hetpca

#endif
