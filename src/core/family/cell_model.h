#ifndef HETPCA_CORE_FAMILY_CELL_MODEL_H
#define HETPCA_CORE_FAMILY_CELL_MODEL_H

#include <map>
#include <string>

#include "core/data/run.h"
#include "core/random/stream.h"

namespace hetpca {

/// A run of cells and their predictions, which a column's cell models turn into what the fit needs.
struct WorkingRun {
  WorkingRun(const Run& cells, double* density) : run(cells), log_density(density) {}

  /// With NaN in any gaps. Its rows need not follow each other, so use Run::gather().
  const Run& run;
  /// A lower bound on the expected log density, or null if it is not wanted.
  double* log_density;
  /// Given: the prediction, its posterior variance, and the fitted variance of the noise.
  alignas(64) double mean[kRun], mean_variance[kRun], noise[kRun];
  /// What the steps fit: a precision times `noise`, which is 0 for a gap, and a working value.
  alignas(64) double weight[kRun], value[kRun];
  /// The noise is the sum of these squares over that of these degrees of freedom. A family whose
  /// noise is fixed gives 0 for both.
  alignas(64) double squares[kRun], dof[kRun];
  /// A gap's expected value.
  alignas(64) double expected[kRun];
  /// The variance of a known error, which starts at 0.
  alignas(64) double error[kRun];
  /// The chance that a value is not wild, which starts at 1, and its residual on the scale that
  /// it is judged by.
  alignas(64) double sound[kRun], z[kRun];
};

/// One array for each sum that a cell model asks for.
using Terms = double (*)[kRun];

/// What each cell says of the normal value behind it: that value, plus independent normal noise of
/// `variance`, lies from `low` to `high`. They start as those of a random gap.
struct Bounds {
  double *low, *high, *variance;
};

/// Parameters by name, as a fit saves them.
using Parameters = std::map<std::string, Array>;

/// A normal prior for each column's mean, as its precision and its precision times its centre.
struct MeanPrior {
  Array precision, shift;
};

/// What the rest of the fit must allow for.
struct CellTraits {
  /// A gap says something about its value.
  bool informative_gaps = false;
  /// A value may not be sound.
  bool wild_values = false;
  /// CellModel::set_mean_prior() gives a prior.
  bool mean_prior = false;
  /// The components are those of standard normal values behind the cells, and each such column has
  /// the noise that CellModel::set_latent_noise() gives.
  bool latent_values = false;
};

/// How cells follow from their predictions: a family, or a modifier that rewrites what the Gaussian
/// family has written. A family defines read(), and for draws bound() and draw(). The const
/// functions may run on any thread.
class CellModel {
 public:
  virtual ~CellModel() = default;

  virtual void describe(CellTraits& /*traits*/) const {}
  /// Writes the working values, the expected ones and the density, and the terms of its sums.
  virtual void read(WorkingRun& cells, Terms terms) const = 0;
  /// Rewrites values, or working residuals, so that their PCA is a safe start.
  virtual void prepare_start(const Run& /*run*/) const {}

  /// For each of its sums, whether there is one for each row or for each column.
  virtual std::vector<Side> sums() const { return {}; }
  /// For latent values, before learn(): the variance of each column's predictions over all rows.
  virtual void set_signal(const Array& /*variance*/) {}
  /// Improves its parameters, or only those of the rows, from those sums.
  virtual void learn(const Array* /*sums*/, bool /*rows_only*/) {}
  /// Improves the prior, from the posterior that it gave the columns' means.
  virtual void set_mean_prior(const Array& /*mean*/, const Array& /*variance*/,
                              MeanPrior& /*prior*/) const {}

  virtual void set_latent_noise(Array& /*by_column*/) const {}

  /// The parameters that converge slowly, as one vector to extrapolate, and each one's weight in
  /// the length of a step. A parameter that bears on a share s of the cells weighs about sqrt(s)
  /// / 2.
  virtual Array packed() const { return {}; }
  virtual Array packed_weight() const { return {}; }
  virtual void move_towards(const Array& /*packed*/) {}

  /// What new rows need.
  virtual void save(Parameters& /*out*/) const {}
  virtual void restore(const Parameters& /*saved*/) {}

  /// For outliers, after read(). A family whose residuals are not normal rewrites `z`, `sound` and
  /// `mean`, and says so.
  virtual bool judge_values(WorkingRun& /*cells*/) const { return false; }

  /// For multiple imputation: the variance of the normal value behind a cell, given the `noise`.
  virtual double latent_variance(double noise) const { return noise; }
  /// The same, after read().
  virtual void bound(const WorkingRun& /*cells*/, const Bounds& /*out*/) const {}
  /// A cell's value, given a draw of the normal value behind it.
  virtual double draw(Index /*row*/, Index /*column*/, double latent, Stream& /*stream*/) const {
    return latent;
  }
};

}  // namespace hetpca

#endif
