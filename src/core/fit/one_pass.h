#ifndef HETPCA_CORE_FIT_ONE_PASS_H
#define HETPCA_CORE_FIT_ONE_PASS_H

#include "core/fit/em.h"

// In a tall table with gaps, the rows' posteriors would be most of a fit's memory and time. So each
// goes into the columns' sums as soon as it is made, and is not kept. A cycle then reads the data
// once.
namespace hetpca {

bool allows_one_pass(const Problem& problem);

/// The rows' step, and the sums for the columns' step.
///
/// | Input | By | |
/// |---|---|---|
/// | score_precision, watch_every | all | |
/// | mean, covariance, precision | column | The posterior, and 1 / psi |
/// | variance | all, or row | |
/// | design, weight | row | Left out if they are all 1 |
/// | next_variance | row | What the columns' sums are weighted by, if not `variance` |
/// | variance_divisor, variance_floor | row | With prior_squares, if each has its own variance |
/// | only_residuals | all | If no sums are wanted for the columns |
///
/// It gives the columns' "sums" for a Regression, the vectors of the "watched" rows, and the rows'
/// weighted "totals" of g g', of their covariances and of their penalties. It gives each row's
/// "variance", or its "residual" and "absorbed", if those were asked for.
extern const TaskKind kOnePass;

/// The data less their predictions, for a state that lacks the rows' posterior.
Cells one_pass_residual(Problem& problem, const EmState& state);

}  // namespace hetpca

#endif
