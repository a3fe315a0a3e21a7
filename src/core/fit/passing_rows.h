#ifndef HETPCA_CORE_FIT_PASSING_ROWS_H
#define HETPCA_CORE_FIT_PASSING_ROWS_H

#include "core/fit/em.h"
#include "core/fit/step.h"

// The rows' step of a tall table. Each row's posterior goes into the columns' sums as soon as it is
// made, and is not kept. So a cycle takes one pass, and holds nothing of a row but its variance.
namespace hetpca {

bool rows_can_pass(const Problem& problem);

struct RowPass {
  /// The variances that the columns' sums are weighted by. Empty for those of the rows' step.
  Array next_variance = {};
  /// Or whether each row updates its own, under the estimate's prior.
  bool updates_variance = false;
  bool watches_all = false;
};

struct PassedRows {
  /// Of the scores, which are centred.
  Moments moment;
  /// As in Posterior.
  double penalty;
  /// The scores of evenly spaced rows, or of all.
  Matrix watched;
  /// For the columns' Regression. With one level of noise there are no squares.
  Matrix sums;
  Array squares;
  /// If they were updated.
  Array variance;
};

PassedRows pass_rows(Problem& problem, const Estimate& estimate, const RowPass& request);

/// The rows' step alone, where their noise is unequal. It gives only `residual` and `absorbed`.
Posterior row_residuals(Problem& problem, const Estimate& estimate);

/// The rows, or those that stand in for them, less their predictions. The weights are over their
/// noise.
WeightedRows passed_residual(Problem& problem, const Estimate& estimate);

/// Those of all the rows' scores that pass_rows() would give.
Matrix watched_rows(const MatrixRef& scores);

/// The scores' weighted regression on the design, from the design's gram and its overlap with them.
Matrix slope_on_design(Matrix gram, const Matrix& overlap);

}  // namespace hetpca

#endif
