#ifndef HETPCA_CORE_FIT_COLUMN_STEP_H
#define HETPCA_CORE_FIT_COLUMN_STEP_H

#include "core/data/cells.h"
#include "core/fit/model.h"

namespace hetpca {

/// The M step for F and mu, given the scores' posterior and the row variances already in `model`.
/// The scores' own mean and covariance are then folded into them (PX-EM; Liu, Rubin and Wu, 1998).
/// With `want_residuals` it returns each column's expected sum of (x - mu - f' z)^2 / v.
Array maximise_columns(Cells& cells, const Matrix& mean, const Matrix& covariance, bool fit_mean,
                       bool want_residuals, Model& model);

}  // namespace hetpca

#endif
