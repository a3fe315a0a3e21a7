#ifndef HETPCA_CORE_ENGINE_NULL_COPIES_H
#define HETPCA_CORE_ENGINE_NULL_COPIES_H

#include "core/engine/engine.h"
#include "core/engine/flipping.h"

namespace hetpca {

/// No residual is taken to have lost more to the fit than all but this share of its variance.
constexpr double kLeastKept = 0.05;

/// The evidence of an EM fit. A null copy is its fitted values, plus its residuals with their signs
/// flipped at random. The fit's problem and the `signs` must outlive it.
std::unique_ptr<RankEvidence> em_evidence(Em em, const Signs& signs);

/// Whether the rank test can work on the rows' Gram matrix: the table must be wide, complete and
/// plain, with independent rows and columns.
bool suits_gram_test(const Problem& problem);
/// A fit for the rank test, whose null copies cost nothing for each column.
RankCandidate gram_candidate(Problem& problem, Index rank);

/// The strength, in cells, that the prior on each side's variances needs for the residuals' skew
/// not to pass for a component. It may be negative.
std::array<double, 2> strengths_against_skew(const Cells& residual, const Array& row_variance);

}  // namespace hetpca

#endif
