#ifndef HETPCA_CORE_FIT_PASSING_ROWS_H
#define HETPCA_CORE_FIT_PASSING_ROWS_H

#include "core/fit/problem.h"
#include "core/fit/step.h"

// The rows' step where they share one level of noise. Each row's posterior goes into the columns'
// sums as soon as it is made, and is not kept. So a cycle takes one pass, and what it holds or
// sends to a worker does not grow with the rows.
namespace hetpca {

bool rows_can_pass(const Problem& problem);

struct PassedRows {
  /// Of the scores, which are centred.
  Moments moment;
  /// As in Posterior.
  double penalty;
  /// The scores of evenly spaced rows, or of all.
  Matrix watched;
  /// For the columns' Regression.
  Matrix sums;
};

/// `variance` is the rows', and `precision` that of the scores' prior.
PassedRows pass_rows(Problem& problem, const Posterior& columns, const Array& column_variance,
                     double variance, const Matrix& precision, bool watches_all);

/// The rows, or those that stand in for them, less their predictions. The arguments are as above.
WeightedRows passed_residual(Problem& problem, const Posterior& columns,
                             const Array& column_variance, double variance,
                             const Matrix& precision);

/// Those of all the rows' scores that pass_rows() would give.
Matrix watched_rows(const MatrixRef& scores);

/// The RowWork of pass_rows().
RowWork::Sums step_passing_rows(const RowWork& work, Cells& rows);

/// The scores' weighted regression on the design, from the design's gram and its overlap with them.
Matrix slope_on_design(Matrix gram, const Matrix& overlap);

}  // namespace hetpca

#endif
