#ifndef HETPCA_CORE_JUDGE_PLACING_H
#define HETPCA_CORE_JUDGE_PLACING_H

#include "core/fit/scores.h"

namespace hetpca {

struct PlacingRequest {
  /// Takes scores along the model's axes to those that are wanted.
  Matrix turn;
  /// Whether to take least squares, which has no pull to the centre, for the conditional mean.
  bool least_squares;
  /// Whether a row with larger residuals than the model expects gets larger errors.
  bool own_noise;
};

struct Placing {
  Matrix scores;
  /// About the rows' true signals.
  Matrix errors;
};

Placing place_rows(Problem& problem, const Model& model, const Scores& scores,
                   const PlacingRequest& request);

}  // namespace hetpca

#endif
