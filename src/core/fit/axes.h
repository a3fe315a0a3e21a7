#ifndef HETPCA_CORE_FIT_AXES_H
#define HETPCA_CORE_FIT_AXES_H

#include "core/fit/em.h"

namespace hetpca {

/// The orthogonal axes of an estimate's signal, by decreasing strength.
struct Axes {
  Matrix rotation;
  /// The amplitudes of maximum likelihood, which overstate weak components, and the true ones.
  Vector theta, amplitude;
  /// The leading ones that the data support. The prior has switched off the rest, whose theta is 0
  /// and whose axes are the residual's.
  Index live;
  /// Loadings for those, if the residual shows that they were switched off too soon.
  Matrix seeds = {};
};

Axes principal_axes(Em& em);

/// Makes each column's largest entry positive.
void fix_signs(Matrix& rotation);

struct LatentScree {
  /// Along the axes and the next ones, and what the axes leave.
  Vector squares;
  double remainder;
};

/// Latent columns each have noise of their own, so the fit is a factor analysis. This replaces its
/// `axes` by those of the PCA of the latent values, whose span need not hold the loadings, and
/// writes that noise into the estimate's variances. It also finds `extra` more values.
LatentScree turn_to_latent_axes(Problem& problem, EmState& state, Index extra, Axes& axes);

}  // namespace hetpca

#endif
