#ifndef HETPCA_CORE_ENGINE_NULL_COPIES_H
#define HETPCA_CORE_ENGINE_NULL_COPIES_H

#include "core/engine/engine.h"
#include "core/engine/flipping.h"

namespace hetpca {

/// The evidence of an EM fit. A null copy is its fitted values, plus its residuals with their signs
/// flipped at random. The fit's problem and the `signs` must outlive it.
std::unique_ptr<RankEvidence> em_evidence(Em em, const Signs& signs);

/// The strength, in cells, that the prior on rows' variances needs for the residuals' skew not to
/// pass for a component. It may be negative.
double strength_against_skew(const Problem& problem, const EmState& state);

}  // namespace hetpca

#endif
