#ifndef HETPCA_CORE_FIT_SCORES_H
#define HETPCA_CORE_FIT_SCORES_H

#include "core/fit/fit.h"
#include "core/fit/step.h"

namespace hetpca {

/// Rows under a fitted model, in the units of Cells.
struct Scores {
  Posterior rows;
  Array row_variance;
  /// Each row, less its design's part and completed by its conditional mean, times the rotation.
  Matrix projected = {};
  /// Along each axis, the rows' summed variance of the signal in their gaps.
  Vector unseen = {};
  /// With gaps, the triangle of the rows' summed covariances.
  Vector spread = {};
  /// For plain cells with gaps, if no covariances are kept: the part of -2 log_likelihood() that
  /// takes a pass.
  std::optional<double> deviance = {};
};

/// The rows' and the columns' factors of the noise.
std::array<Array, 2> noise_factors(const Model& model, const Scores& scores);

/// `row_variance` has one entry per row, and the levels that are NaN there are estimated.
Scores score_rows(Problem& problem, const Model& model, const Array& row_variance,
                  Keep keep = Keep::covariances);

/// Scores the rows that `fit` came from just as score_rows() would score them if they were new.
/// Their covariances need not be kept.
Scores score_training_rows(Problem& problem, const Fit& fit);

/// Of the observed cells, with the loadings taken as the model's rotation times its theta. For
/// wild cells and low gaps it is a lower bound.
double log_likelihood(Problem& problem, const Model& model, const Scores& scores);

struct GapScoring {
  /// The survey weights, padded.
  Array row_weight;
  OwnVariances own;
  Keep keep;
};

/// One pass over rows with gaps finds each one's posterior, the score of the completed row, and its
/// share of the likelihood. `scores` has the rows' designs and variances, and gets the rest.
void score_with_gaps(Cells& cells, const Model& model, const GapScoring& request, Scores& scores);

/// The rows' regression on these vectors of the columns, weighted by their noise.
Regression row_regression(const Model& model, const Posterior& columns, const Scores& scores);

/// The rows' regression on the axes, with one weight per column. It lacks the squares.
class AxisRegression {
 public:
  AxisRegression(const Model& model, const Scores& scores, const Array& weight);
  AxisRegression(const AxisRegression&) = delete;
  AxisRegression& operator=(const AxisRegression&) = delete;

  const Regression* get() const { return &regression_; }

 private:
  Posterior axes_;
  Array no_squares_;
  Regression regression_;
};

}  // namespace hetpca

#endif
