#ifndef HETPCA_CORE_FIT_PLACING_H
#define HETPCA_CORE_FIT_PLACING_H

#include "core/fit/scores.h"

namespace hetpca {

struct PlacingRequest {
  /// Takes scores along the model's axes to those that are wanted.
  Matrix turn;
  /// Whether to take least squares, which does not shrink to the centre, for the conditional mean.
  bool least_squares;
  /// Whether the errors are wanted. Least squares always gives them.
  bool errors = true;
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

/// The posterior of each row's noise-free part along each of the model's axes.
struct Signal {
  Matrix mean, variance;
};

Signal signal_along_axes(Problem& problem, const Model& model, const Scores& scores);

}  // namespace hetpca

#endif
