#ifndef HETPCA_CORE_JUDGE_PLACING_H
#define HETPCA_CORE_JUDGE_PLACING_H

#include "core/fit/scores.h"

namespace hetpca {

struct PlacingRequest {
  /// Takes scores along the model's axes to those that are wanted.
  Matrix turn;
  /// Whether to take least squares, which does not shrink to the centre, for the conditional mean.
  bool least_squares;
};

struct Placing {
  Matrix scores;
  /// About the rows' true signals.
  Matrix errors;
};

Placing place_rows(Problem& problem, const Model& model, const Scores& scores,
                   const PlacingRequest& request);

/// Along each axis, the slope of the rows' scores on their least-squares ones.
Array score_shrinkage(const Problem& problem, const Model& model, const Scores& scores);

}  // namespace hetpca

#endif
