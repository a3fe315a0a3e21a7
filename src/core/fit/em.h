#ifndef HETPCA_CORE_FIT_EM_H
#define HETPCA_CORE_FIT_EM_H

#include "core/fit/factor_priors.h"
#include "core/fit/problem.h"

// The EM algorithm for x_ij = g_i' h_j + noise of variance v_i psi_j, on standardised cells. A
// row's vector g holds its scores z and then its design. A column's h holds its loadings f and then
// its coefficients. The posteriors of the two are taken as independent (variational Bayes).
namespace hetpca {

/// Where a fit begins.
struct Start {
  /// d x (k + p): the loadings, for scores of unit variance, and then the coefficients.
  Matrix columns;
  std::array<Array, 2> variance;
};

/// All that the iteration holds, for the rows and for the columns. In a one-pass cycle the rows'
/// posterior is empty.
struct EmState {
  std::array<Posterior, 2> posterior;
  /// v and psi.
  std::array<Array, 2> variance;
  /// Of the scores, and of the loadings over the roots of their prior's scales s_j.
  std::array<Moments, 2> moment;
  FactorPriors factors;
  std::array<VariancePrior, 2> noise;
  RowPrior row_prior;

  Index rank() const { return moment[kRows].means.rows(); }
};

class Em;

/// One way to go round the rows' and the columns' steps. It owns whatever only that way needs.
class Cycle {
 public:
  virtual ~Cycle() = default;

  /// The first steps, from the starting loadings.
  virtual void begin(Em& em);
  /// With `settling`, the priors on the variances are estimated too.
  virtual void run(Em& em, bool settling) = 0;
  /// The scores by which convergence is judged: those of all rows, or of evenly spaced ones.
  virtual MatrixRef watched_scores(const Em& em) const;
  /// If each cycle gives the cells new weights: the variances that the last ones were made for.
  virtual const std::array<Array, 2>* weighed_variance() const { return nullptr; }
};

/// Holds every row's posterior, and leaves the cells as they are.
std::unique_ptr<Cycle> plain_cycle();
/// Also weighs the cells anew by their likelihood, as iteratively reweighted least squares does.
std::unique_ptr<Cycle> reweighting_cycle(const EmState& state);
/// Takes both steps in one pass, and holds nothing of a row but its variance. See one_pass.h.
std::unique_ptr<Cycle> one_pass_cycle();

/// Coordinate ascent on one problem: the state, and the steps that a Cycle is made of. climb() runs
/// it to convergence.
class Em {
 public:
  Em(Problem& problem, const Start& start);
  /// Goes on from the state of a fit to cells with the same gaps, and keeps its priors.
  Em(Problem& problem, EmState state);

  Problem& problem() const { return *problem_; }
  const EmState& state() const { return state_; }
  EmState& state() { return state_; }
  Index size(Side side) const { return problem_->size(side); }

  void cycle(bool settling) { cycle_->run(*this, settling); }
  /// The lower bound on the log-likelihood, plus the variances' prior, after a cycle.
  double objective() const;
  /// How far the objective can fall for reasons other than a bad step.
  double rounding() const;
  /// The average variance of a cell's noise.
  double noise() const;
  /// The cycle's watched scores, at unit variance.
  Matrix watched_scores() const;
  /// Whether this side's factor of the noise is estimated.
  bool is_free(Side side) const;
  /// What takes this side's vectors to those that go with scores of unit variance.
  Matrix to_unit_scores(Side side) const;

  // These change the kind of cycle.
  bool is_reweighting() const { return cycle_->weighed_variance() != nullptr; }
  void resume_reweighting() { cycle_ = reweighting_cycle(state_); }
  void freeze_weights();
  /// Makes sure that the state has the rows' posterior.
  void store_row_posterior();

  // The steps.
  /// A side's posterior, given the other's. `sums` and `squares` are as in Regression.
  void solve(Side side, Matrix* sums = nullptr, Array squares = {});
  /// Sets E[RSS] = residual + variance * absorbed, the last being the fit's degrees of freedom.
  void take_residuals(Side side);
  /// To be called when a side's means were changed.
  void update_moment(Side side);
  void update_factor_priors() { state_.factors.update(state_.moment, problem_->cells.pattern()); }
  /// Sets the floor of the loadings' prior by the noise.
  void set_floor(bool only_lower);
  /// Takes the scores' regression on the design out of them.
  void centre_scores();
  /// A side's variances, from each line's sum of squared residuals over `count` cells.
  void update_variance(Side side, Array squares, Array count, bool settling);
  /// The same, from the residuals of that side's last step.
  void update_noise(Side side, bool settling);
  /// The one variance of all cells, from the residuals of the columns' step.
  void update_shared_noise();
  /// A side's sums, with those of the rows times their survey weights.
  Array weighted(Side side, const Array& sums) const;

 private:
  const std::array<Array, 2>& step_variance() const {
    return is_reweighting() ? *cycle_->weighed_variance() : state_.variance;
  }
  bool is_equal(Side side) const { return problem_->groups[side].are_equal(); }
  void count_cells();
  void set_column_priors();
  void estimate_prior_of(Side side, const Array& squares, const Array& dof);

  Problem* problem_;
  EmState state_;
  std::unique_ptr<Cycle> cycle_;
  /// By side, each line's sum of x^2 and its number of cells, under the survey weights. The first
  /// is kept only where it saves a pass.
  std::array<Array, 2> squares_, counts_;
  /// The cells in each group of rows, and the logarithm of each column's variance.
  Array group_counts_, log_variance_;
  /// The last step's expected sum of squared residuals, by line.
  Array expected_rss_;
};

/// The scores' weighted regression on the design, from the design's Gram matrix and its products
/// with the scores.
Matrix slope_on_design(Matrix gram, const Matrix& overlap);

struct Trace {
  /// At each iteration, once the cells' weights are held.
  std::vector<double> objective;
  int iterations = 0;
  bool converged = false;
};

/// Iterates while estimating the priors on the variances, until they stop moving. They are then
/// held fixed, so that climb() has one objective.
void settle_priors(Em& em, int iterations);

Trace climb(Em& em, const Stopping& stopping);

}  // namespace hetpca

#endif
