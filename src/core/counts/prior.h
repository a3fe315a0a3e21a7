#ifndef HETPCA_CORE_COUNTS_PRIOR_H
#define HETPCA_CORE_COUNTS_PRIOR_H

#include "core/counts/table.h"

// The loadings have the prior N(0, S), so column j's have the covariance (S^-1 + information_j
// I)^-1.
namespace hetpca {

/// Estimates S from the loadings, and sets their covariances by it. Gives the inverse of S.
Matrix settle_loading_prior(CountState& state);

/// The prior would switch off a component that is weaker than the noise, and leave it no axis and
/// no scores. This keeps its loadings at `share` of the variance that those of a barely visible one
/// have. Gives the number of components that needed it.
Index keep_weak_components(CountState& state, double share);

}  // namespace hetpca

#endif
