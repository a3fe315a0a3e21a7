#ifndef HETPCA_CORE_FIT_PROBLEM_H
#define HETPCA_CORE_FIT_PROBLEM_H

#include "core/data/spectrum.h"
#include "core/family/gaussian.h"
#include "core/family/likelihood.h"
#include "core/fit/variances.h"

namespace hetpca {

struct Stopping {
  /// On the root-mean-square change in the scores, which have unit variance.
  double tolerance;
  int iterations;
  /// Whether iterations are the unit of progress, as they are not in a refit.
  bool counts_progress = false;
};

/// The settings of a fit.
struct Spec {
  Index rank;
  Scaling scaling;
  /// Among the rows, and among the columns.
  std::array<NoiseKind, 2> noise;
  Stopping stopping;
  CellSetting cells = {};
  /// Whether the columns are variants, whose units of dependence are stretches of the genome.
  bool are_genotypes = false;
  /// Above 0, the columns' groups are tables, and their fit starts with at most this many factors.
  Index most_factors = 0;
};

inline Standardised survey_columns(const Dataset& data, const Spec& spec, Team& team) {
  return standardise(data, summarise(data, spec.cells, team), spec.scaling, spec.cells);
}

/// A data set with its settings, ready for the closed form or for the EM iteration.
struct Problem {
  Problem(const Dataset& data, const Standardised& columns, const Spec& spec, Team& team);

  Index size(Side side) const { return cells.size(side); }
  Index largest_rank() const { return std::min(size(kRows) - 1, size(kColumns)); }
  const Array& counts(Side side) const { return cells.pattern().counts(side); }
  /// Each line's cells, under the survey weights.
  Array weighted_counts(Side side);
  /// The survey weights for the rows, and ones for the columns.
  LineWeights line_weights() const;
  /// The rows over their effective number (Kish).
  double design_effect() const { return row_weight.head(size(kRows)).square().mean(); }
  /// What a sum of squares about the mean is divided by: n - 1, less under uneven weights.
  double variance_divisor() const { return static_cast<double>(size(kRows)) - design_effect(); }
  bool has_covariates() const { return design.cols() > (fit_mean ? 1 : 0); }
  bool has_mean_prior() const { return fit_mean && likelihood && traits.mean_prior; }
  bool has_equal_noise() const { return groups[kRows].are_equal() && groups[kColumns].are_equal(); }
  /// The same problem, on other cells of the same pattern and weights.
  Problem with_cells(Cells others) const;
  /// Residuals as plain cells, which have mean 0 if the model is right and nearly equal noise.
  Cells evened(const Cells& residual) const;
  /// Rows' vectors with these scores, which may have no column.
  Matrix with_design(const MatrixRef& scores) const;

  Standardised standardised;
  /// The data, and what turns them into the working cells; null if they are plain.
  Cells seen;
  std::shared_ptr<Likelihood> likelihood;
  /// What the steps fit: the working cells, or else the data.
  Cells cells;
  /// Whether the cells have weights that were made for one level of noise, which must then stay.
  bool noise_is_held = false;
  /// Among the fitted columns.
  Dependence dependence;
  /// The share of a dimension that each column's noise fills. A factor's levels have an exact sum,
  /// so together they lack one.
  Array dimensions;
  /// The columns of each factor's levels.
  std::vector<Range> factors;
  /// For the rows, and for the columns.
  std::array<NoiseGroups, 2> groups;
  bool fit_mean;
  CellTraits traits;
  /// The known part of each row's vector: a 1 if the mean is fitted, and then the covariates.
  Matrix design;
  /// The survey weights, with mean 1 and padded.
  Array row_weight;
  bool is_weighted;
  /// The prior on each side's variances counts for at least this many cells.
  std::array<double, 2> least_strength{};
};

}  // namespace hetpca

#endif
