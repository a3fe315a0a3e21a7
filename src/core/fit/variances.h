#ifndef HETPCA_CORE_FIT_VARIANCES_H
#define HETPCA_CORE_FIT_VARIANCES_H

#include "core/data/lines.h"

namespace hetpca {

/// No noise variance goes below this share of the data's. Noiseless data come to rest on it.
constexpr double kLeastVariance = 1e-12;
/// Data with less noise than this count as having none.
constexpr double kNoiseless = 1e3 * kLeastVariance;
/// A scoring step can overshoot, so a variance keeps at least this share of itself.
constexpr double kLeastKeptVariance = 0.1;

/// How the noise differs among the rows, or among the columns: not at all, by group, or by line.
enum class NoiseKind { equal, group, own };

/// The lines of one side that share a variance: all of them, those with one label, or each alone.
class NoiseGroups {
 public:
  /// `label` has each line's group, from 0.
  NoiseGroups(NoiseKind kind, std::vector<int> label);

  NoiseKind kind() const { return kind_; }
  bool are_equal() const { return kind_ == NoiseKind::equal; }
  /// The lines in each group.
  const Array& sizes() const { return sizes_; }
  /// Sums the lines' entries within each group. Any padding is ignored.
  Array pool(const Array& per_line) const;
  /// Each line's entry becomes the mean of its group's.
  Array averaged(Array per_line) const;
  /// Each group's value, or 1 for an empty group.
  Array of(const Array& per_line) const;
  /// Writes each group's value to its lines.
  void spread(const Array& per_group, Array& per_line) const;

  /// By group: 1 for a row that is alone in it and gives one answer throughout, else 0. Such a row
  /// looks noiseless and would take over the fit, so its variance is held at the common one or
  /// above.
  Array flat;

 private:
  NoiseKind kind_;
  std::vector<int> label_;
  Array sizes_;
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
  /// The least variance of a group that the loadings could fit exactly, as a share of the centre.
  double least_share = 0;
};

/// The least share for n rows and columns with `unknowns` parameters each.
double least_row_share(Index n, Index unknowns);

VariancePrior row_group_prior(const NoiseGroups& groups, const RowPrior& prior, Index unknowns,
                              double least);

/// The prior on columns' variances. `unit` is each column's variance in relation to the others',
/// as far as it comes from its units, and `own` is its whole variance.
VariancePrior column_prior(const Array& residual, const Array& dof, const Array& unit,
                           const Array& own, double least_strength = 0);

}  // namespace hetpca

#endif
