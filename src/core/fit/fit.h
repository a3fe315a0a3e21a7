#ifndef HETPCA_CORE_FIT_FIT_H
#define HETPCA_CORE_FIT_FIT_H

#include "core/fit/em.h"

namespace hetpca {

/// For the many fits of a simulation or a resampling: far below their sampling error.
constexpr Stopping kRefitStopping{1e-4, 300};

struct FitOptions {
  Index rank;
  Scaling scaling;
  NoiseSetting noise;
  Stopping stopping;
};

/// A fitted model in the units of Standardised, over its columns: F = rotation diag(theta).
struct Components {
  Matrix rotation;
  Vector theta, mean;
  Array row_variance, column_variance;
  /// The prior on row variances, which new rows are shrunk by too.
  double row_centre = 1, row_strength = 0;

  double mean_noise() const { return row_variance.mean() * column_variance.mean(); }
  bool noiseless() const { return mean_noise() < 1e3 * kLeastVariance; }
};

struct Fit {
  Components components;
  Trace trace;
  /// Components that the data have no variance for.
  Index empty_components = 0;
  /// Whether this is ordinary PCA, found without EM.
  bool closed_form = false;
};

/// Probabilistic PCA on the observed cells. The rank is cut to what the shape allows.
Fit fit_cells(Cells& cells, const RowLevels& levels, const FitOptions& options);

/// EM at its starting model, with the priors settled.
Em start_em(Cells& cells, const RowLevels& levels, const FitOptions& options, Index rank);

/// Rotates F to orthogonal axes, each with its largest entry positive.
Components to_components(const Estimate& estimate, Index rows, Index columns);

/// A fit of raw data for its axes alone, with `rank` columns and one row per column of the data.
/// Axes that the data cannot give are zero. The values are the variances along them.
Eigenpairs fit_axes(const DataView& x, const FitOptions& options, Team& team);

}  // namespace hetpca

#endif
