#ifndef HETPCA_CORE_FIT_SCORES_H
#define HETPCA_CORE_FIT_SCORES_H

#include "core/fit/fit.h"

namespace hetpca {

/// One row per row of the data, in the units of Cells.
struct Scores {
  /// The row, completed by its conditional mean, times the rotation.
  Matrix projected;
  /// theta times the posterior mean of z. Times the rotation, it gives the conditional mean.
  Matrix signal;
  /// The standard error of `projected` about the row's true signal; empty unless asked for.
  Matrix error;
  Array row_variance;
  double log_likelihood;
};

/// Scores rows under a fitted model. `fitted.row_variance` has one entry per row of `cells`, and
/// the levels that are NaN there are estimated.
Scores score_rows(Cells& cells, const RowLevels& levels, const Components& fitted, bool want_error);

/// Scores the rows that `fit` came from just as score_rows() would score them if they were new.
Scores score_training_rows(Cells& cells, const RowLevels& levels, const Fit& fit);

}  // namespace hetpca

#endif
