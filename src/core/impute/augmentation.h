#ifndef HETPCA_CORE_IMPUTE_AUGMENTATION_H
#define HETPCA_CORE_IMPUTE_AUGMENTATION_H

#include <vector>

#include "core/numeric/dense.h"
#include "core/parallel/monitor.h"
#include "core/random/stream.h"

// Data augmentation (Tanner and Wong, 1987) for y_i = H'g_i + a_subject + e_i, with normal a and e:
// draw the parameters given a complete table, and the table given the parameters, in turn.
namespace hetpca {

/// What is known of each value y: that y plus normal noise of standard deviation `blur` lies from
/// `low` to `high`. So a plain value has low = high and no blur, and a random gap has no bounds.
struct Evidence {
  Matrix start, low, high, blur;
};

/// A factor: the columns of its levels, and what each holds when the level is absent and present.
struct Factor {
  std::vector<Index> columns;
  std::vector<double> absent, present;
};

/// Columns that are drawn together. Each matrix has one column per row of the data.
struct Block {
  Evidence evidence;
  /// The centre of the inverse-Wishart prior on Cov(e), which counts for `strength` rows.
  Matrix covariance;
  double strength;
  /// Whether the columns' e are independent.
  bool diagonal;
  /// The prior mean of H', with one row per column.
  Matrix coefficients;
  /// The columns that have a subject's effect.
  std::vector<Index> varying;
  int sweeps;
  std::vector<Factor> factors = {};
};

/// What all blocks share.
struct Predictors {
  /// One row per row of the data.
  Matrix values;
  /// For how many rows the prior on each coefficient counts.
  Array ridge;
  /// Each row's noise over the usual one.
  Array row_spread;
  /// Labels from 0, or empty.
  std::vector<int> subject;
};

/// The block's values at the end of one chain.
Matrix augment(const Block& block, const Predictors& predictors, Stream& stream, Monitor& monitor);

}  // namespace hetpca

#endif
