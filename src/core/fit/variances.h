#ifndef HETPCA_CORE_FIT_VARIANCES_H
#define HETPCA_CORE_FIT_VARIANCES_H

#include "core/data/source.h"

namespace hetpca {

/// No noise variance goes below this share of the data's. Noiseless data come to rest on it.
constexpr double kLeastVariance = 1e-12;
/// Data with less noise than this count as having none.
constexpr double kNoiseless = 1e3 * kLeastVariance;
/// A scoring step can overshoot, so a variance keeps at least this share of itself.
constexpr double kLeastKeptVariance = 0.1;

enum class RowNoise { equal, group, row };

/// Which variances are free.
struct NoiseSetting {
  RowNoise rows = RowNoise::equal;
  bool columns = false;
};

/// Rows that share a variance form a level: all rows, a group, or one row.
class RowLevels {
 public:
  /// `group` holds each row's, from 0, and is read only for noise by group.
  RowLevels(const Source& source, const std::vector<Index>& columns, RowNoise kind,
            const std::vector<int>& group);

  RowNoise kind() const { return kind_; }
  /// The rows in each level.
  const Array& sizes() const { return sizes_; }
  /// Sums the first n entries within each level.
  Array pool(const Array& per_row) const;
  /// Each level's value, or 1 for a level with no rows.
  Array of(const Array& per_row) const;
  /// Writes each level's value to its rows.
  void spread(const Array& per_level, Array& per_row) const;
  /// 1 for a row that is its own level and gives one answer throughout, else 0. Such a row looks
  /// noiseless and would take over the fit, so its variance is held at the common value or above.
  const Array& flat() const { return flat_; }

 private:
  RowNoise kind_;
  std::vector<int> level_;
  Array sizes_, flat_;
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
  /// For each variance, up to a constant: 0 at its prior mode.
  Array deviance(const Array& variance) const;
};

/// Empirical Bayes: the centre and strength that match the mean and spread of log(residual /
/// dof), allowing for their sampling error (Smyth, 2004). Lines with no dof are skipped.
VariancePrior estimate_prior(const Array& residual, const Array& dof);

/// What a fit keeps of the prior on rows' variances, to treat new rows alike.
struct RowPrior {
  double centre = 1, strength = 0;
  /// The least variance of a level that the loadings could fit exactly, as a share of the centre.
  double least_share = 0;
};

/// The least share for n rows and columns with `unknowns` parameters each.
double least_row_share(Index n, Index unknowns);

VariancePrior level_prior(const RowLevels& levels, const RowPrior& prior, Index unknowns,
                          double least);

/// The prior on columns' variances. `unit` is each column's variance in relation to the others',
/// as far as it comes from its units, and `own` is its whole variance.
VariancePrior column_prior(const Array& residual, const Array& dof, const Array& unit,
                           const Array& own);

}  // namespace hetpca

#endif
