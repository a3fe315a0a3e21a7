#ifndef HETPCA_CORE_FIT_EM_H
#define HETPCA_CORE_FIT_EM_H

#include "core/fit/factor_priors.h"
#include "core/fit/problem.h"

// x_ij = g_i' h_j + noise of variance v_i psi_j, in the units of Cells. The posterior of the rows'
// vectors and that of the columns' are taken as independent (variational Bayes).
namespace hetpca {

constexpr double kLogTwoPi = 1.8378770664093453;

/// Where a fit begins.
struct Start {
  /// d x (k + p): the loadings, for scores of unit variance, and then the coefficients.
  Matrix columns;
  std::array<Array, 2> variance;
};

/// All that the iteration holds, by side.
struct Estimate {
  std::array<Posterior, 2> posterior;
  /// v and psi.
  std::array<Array, 2> variance;
  /// Of the scores, and of the loadings over the roots of their s.
  std::array<Moments, 2> moment;
  FactorPriors factors;
  std::array<VariancePrior, 2> noise;
  RowPrior row_prior;

  Index rank() const { return moment[kRows].means.rows(); }
};

struct Trace {
  /// The lower bound on the log-likelihood, plus the variances' prior, at each iteration.
  std::vector<double> objective;
  bool converged = false;
};

/// Accelerated coordinate ascent on one problem.
class Em {
 public:
  Em(Problem& problem, const Start& start);
  /// Goes on from an estimate for cells of the same pattern, with its priors.
  Em(Problem& problem, Estimate estimate);

  /// Iterates while estimating the priors on the variances, until they stop moving. They are then
  /// held fixed, so that climb() has one objective.
  void settle_priors(int iterations);
  Trace climb(const Stopping& stopping);

  const Estimate& estimate() const { return state_; }
  Estimate release() { return std::move(state_); }
  /// The average variance of a cell's noise.
  double noise() const;

 private:
  Index size(Side side) const { return problem_->size(side); }
  /// Whether the lines of `side` all have the same factor of the noise.
  bool is_level(Side side) const;
  bool is_free(Side side) const;
  void set_column_priors();
  void update_moment(Side side);
  void centre_scores();
  void solve(Side side);
  void estimate_prior_of(Side side);
  void update_variance(Side side, bool settling);
  void cycle(bool settling);
  double objective() const;
  double rounding() const;
  Matrix pack(const Array& scale) const;
  void unpack(const Matrix& point, const Array& scale);

  Problem* problem_;
  Estimate state_;
  /// Each line's sum of x^2, where that is all that a step needs.
  std::array<Array, 2> squares_;
  Array level_counts_, log_variance_;
  /// The last step's expected squared residuals, by line.
  Array expected_;
};

}  // namespace hetpca

#endif
