#ifndef HETPCA_CORE_COUNTS_ASCENT_H
#define HETPCA_CORE_COUNTS_ASCENT_H

#include "core/counts/table.h"
#include "core/fit/em.h"

namespace hetpca {

/// Steps the rows and the columns in turn, until the scores rest. The first sweep takes
/// `first_steps` for the rows, and finds their depths if they have none.
Trace ascend_counts(const CountTable& table, CountState& state, const Stopping& stopping,
                    int first_steps);

/// The loadings have the prior N(0, S), so column j's have the covariance (S^-1 + information_j
/// I)^-1. This estimates S from the loadings, and sets their covariances by it. Gives the inverse
/// of S.
Matrix settle_loading_prior(CountState& state);

/// The prior would switch off a component that is weaker than the noise, and leave it no axis and
/// no scores. This keeps its loadings at `share` of the variance that those of a barely visible one
/// have. Gives the number of components that needed it.
Index keep_weak_components(CountState& state, double share);

}  // namespace hetpca

#endif
