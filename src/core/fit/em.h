#ifndef HETPCA_CORE_FIT_EM_H
#define HETPCA_CORE_FIT_EM_H

#include "core/fit/variances.h"

namespace hetpca {

struct Stopping {
  /// On the root-mean-square change in the scores, which have unit variance.
  double tolerance;
  int iterations;
  /// Whether iterations are the unit of progress, as they are not in a refit.
  bool counts_progress = false;
};

/// A model and the priors on its variances.
struct Estimate {
  Model model;
  VariancePrior rows, columns;
};

struct Trace {
  /// The log-likelihood plus the priors' log density, at each iteration.
  std::vector<double> objective;
  bool converged = false;
};

/// Accelerated, parameter-expanded EM on one set of cells.
class Em {
 public:
  Em(Cells& cells, const RowLevels& levels, bool column_noise, bool fit_mean, Estimate start);

  /// Iterates while estimating the priors, until they stop moving. They are then held fixed, so
  /// that climb() has one objective.
  void settle_priors(int iterations);
  Trace climb(const Stopping& stopping);

  const Estimate& estimate() const { return estimate_; }
  const Posterior& posterior() const { return posterior_; }

 private:
  bool rows_free() const { return levels_.kind() != RowNoise::equal || !column_noise_; }
  void estimate_row_prior();
  void estimate_column_prior(const Array& residual);
  void maximise(const Matrix& scores, bool settling, Model& next);
  double objective(const Model& model, const Posterior& posterior) const;
  double rounding() const;

  Cells& cells_;
  const RowLevels& levels_;
  bool column_noise_, fit_mean_;
  Array level_counts_, level_rows_, row_squares_, column_squares_;
  Estimate estimate_;
  Posterior posterior_;
};

}  // namespace hetpca

#endif
