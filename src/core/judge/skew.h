#ifndef HETPCA_CORE_JUDGE_SKEW_H
#define HETPCA_CORE_JUDGE_SKEW_H

#include "core/fit/em.h"

namespace hetpca {

/// The strength, in cells, that the prior on rows' variances needs for the residuals' skew not to
/// pass for a component. It may be negative.
double strength_against_skew(const Problem& problem, const Estimate& estimate);

}  // namespace hetpca

#endif
