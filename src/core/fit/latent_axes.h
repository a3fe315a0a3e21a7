#ifndef HETPCA_CORE_FIT_LATENT_AXES_H
#define HETPCA_CORE_FIT_LATENT_AXES_H

#include "core/fit/axes.h"

namespace hetpca {

struct LatentScree {
  /// Along the axes and the next ones, and what the axes leave.
  Vector squares;
  double remainder;
};

/// Latent columns each have noise of their own, so the fit is a factor analysis. This replaces its
/// `axes` by those of the PCA of the latent values, whose span need not hold the loadings, and
/// writes that noise into the estimate's variances. It also finds `extra` more values.
LatentScree turn_to_latent_axes(Problem& problem, Estimate& estimate, Index extra, Axes& axes);

}  // namespace hetpca

#endif
