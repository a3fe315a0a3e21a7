#ifndef HETPCA_CORE_FIT_VARIANCES_H
#define HETPCA_CORE_FIT_VARIANCES_H

#include "core/data/cells.h"
#include "core/fit/model.h"

namespace hetpca {

/// No noise variance goes below this share of the data's. Noiseless data come to rest on it.
constexpr double kLeastVariance = 1e-12;

/// Rows that share a variance form a level: all rows, a group, or one row.
class RowLevels {
 public:
  RowLevels(const DataView& x, const Standardised& standardised, const NoiseSetting& setting);

  RowNoise kind() const { return kind_; }
  /// Sums the first n entries within each level.
  Array pool(const Array& per_row) const;
  /// Writes each level's value to its rows.
  void spread(const Array& per_level, Array& per_row) const;
  /// 1 for a row that is its own level and gives one answer throughout, else 0. Such a row looks
  /// noiseless and would take over the fit, so its variance is held at the common value or above.
  const Array& flat() const { return flat_; }

 private:
  RowNoise kind_;
  std::vector<int> level_;
  Array flat_;
};

/// An inverse-gamma prior on each free variance: `strength` imagined cells whose squares sum to
/// `squares`. Without it a variance can collapse to zero.
struct VariancePrior {
  double strength = 0;
  /// The common value that variances are shrunk towards.
  double centre = 1;
  Array squares, floor;

  /// The posterior mode, given the sum of squares of `count` cells.
  Array mode(const Array& residual, const Array& count) const;
  /// Up to a constant, and 0 where every variance is at its prior mode.
  double log_density(const Array& variance) const;
};

/// Empirical Bayes: the centre and strength that match the mean and spread of log(residual /
/// freedom), allowing for their sampling error (Smyth, 2004). Lines with no freedom are skipped.
VariancePrior estimate_prior(const Array& residual, const Array& freedom);

/// The prior on the levels of rows, for a given centre and strength.
VariancePrior row_prior(const RowLevels& levels, double centre, double strength, double least);

/// The share of each row's fitted values that comes from its own pull on the loadings.
Array row_leverage(const Mask& mask, const Posterior& posterior, const Array& row_variance,
                   bool fit_mean);

}  // namespace hetpca

#endif
