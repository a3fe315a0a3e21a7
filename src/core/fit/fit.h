#ifndef HETPCA_CORE_FIT_FIT_H
#define HETPCA_CORE_FIT_FIT_H

#include "core/fit/axes.h"
#include "core/fit/em.h"
#include "core/fit/model.h"

namespace hetpca {

/// For the many fits of a simulation or a resampling: far below their sampling error.
constexpr Stopping kRefitStopping{1e-4, 300};

/// A model, and how it was found.
struct Fit {
  Model model;
  Array row_variance;
  Trace trace;
  /// Components that the data have no variance for.
  Index empty_components = 0;
  /// Whether this is ordinary PCA, found without iterating.
  bool closed_form = false;
  /// If so, or for latent values: the sums of squares along the axes and the next ones, and the sum
  /// that the axes leave.
  Vector squares = {};
  double remainder = 0;
  /// The average variance of a cell's noise, known errors included.
  double noise = 0;
  /// Estimates of the true amplitudes, which the closed form leaves to the theory.
  Vector amplitude = {};
};

/// Probabilistic PCA on the observed cells. The rank is cut to what the shape allows. The closed
/// form also finds `extra` more values.
Fit fit_problem(Problem& problem, Index rank, const Stopping& stopping, Index extra = 0);

/// Climbs, and climbs again if components were switched off while the noise was still too high.
std::pair<Trace, Axes> climb_to_axes(Problem& problem, Em& em, const Stopping& stopping);

}  // namespace hetpca

#endif
