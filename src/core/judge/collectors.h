#ifndef HETPCA_CORE_JUDGE_COLLECTORS_H
#define HETPCA_CORE_JUDGE_COLLECTORS_H

#include "core/judge/refits.h"

// What is gathered from the refits.
namespace hetpca {

/// One row per replicate. It holds a k x k matrix of squared cosines, column by column, between
/// axes that were made orthogonal in their order; and then the k between the axes as they are.
struct Agreements {
  /// Between the fit's axes (rows) and those of half its rows.
  Matrix whole;
  /// Between the axes of two halves of the rows.
  Matrix halves;
  /// Between the axes of two quarters.
  Matrix quarters;
};

Agreements collect_agreements(Refitting job, Range replicates, Team& team);

/// One row per share of the replicates, so that memory does not grow with their number.
struct LoadingSums {
  /// Of the halves' loadings, and of their squares, column by column.
  Matrix first, second;
};

LoadingSums collect_loadings(const Refitting& job, Index replicates, Index shares, Range wanted,
                             Team& team);

}  // namespace hetpca

#endif
