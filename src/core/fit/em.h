#ifndef HETPCA_CORE_FIT_EM_H
#define HETPCA_CORE_FIT_EM_H

#include "core/fit/factor_priors.h"
#include "core/fit/problem.h"

// x_ij = g_i' h_j + noise of variance v_i psi_j, in the units of Cells. The posterior of the rows'
// vectors and that of the columns' are taken as independent (variational Bayes).
namespace hetpca {

/// Where a fit begins.
struct Start {
  /// d x (k + p): the loadings, for scores of unit variance, and then the coefficients.
  Matrix columns;
  std::array<Array, 2> variance;
  /// If rows can pass, this gets the scores that the first step of the columns rests on.
  Matrix* first_scores = nullptr;
};

/// All that the iteration holds, by side. For the rows' posterior, see Em::holds_rows().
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

struct PassedRows;
struct RowPass;

/// Coordinate ascent on one problem. climb.h drives it.
class Em {
 public:
  Em(Problem& problem, const Start& start);
  /// Goes on from an estimate for cells of the same pattern, with its priors. It need not hold
  /// rows that can pass.
  Em(Problem& problem, Estimate estimate);

  /// Both steps. With `settling`, the priors on the variances are estimated too.
  void cycle(bool settling);
  /// The lower bound on the log-likelihood, plus the variances' prior, after a cycle.
  double objective() const;
  /// How far the objective can fall for reasons other than a bad step.
  double rounding() const;
  /// The average variance of a cell's noise.
  double noise() const;
  /// Sets the floor of the loadings' prior by the noise.
  void set_floor(bool only_lower);

  /// Whether each cycle weighs the cells anew. It does until hold_weights().
  bool is_weighing() const { return weighed_[kRows].size() > 0; }
  void hold_weights();
  void resume_weighing() { weighed_ = state_.variance; }

  /// Whether the estimate has the rows' posterior. Rows that can pass (passing_rows.h) are not held
  /// until hold_rows().
  bool holds_rows() const { return state_.posterior[kRows].mean.rows() > 0; }
  void hold_rows();
  /// The scores of all rows or of evenly spaced ones, at unit variance.
  Matrix watched_scores() const;

  Problem& problem() const { return *problem_; }
  const Estimate& estimate() const { return state_; }
  Estimate& estimate() { return state_; }
  /// Whether this side's factor of the noise is estimated.
  bool is_free(Side side) const;
  /// What takes this side's vectors to those that go with scores of unit variance.
  Matrix to_unit_scores(Side side) const;
  /// To be called when a side's means were changed.
  void update_moment(Side side);

 private:
  Index size(Side side) const { return problem_->size(side); }
  const std::array<Array, 2>& weighed_variance() const {
    return is_weighing() ? weighed_ : state_.variance;
  }
  /// Whether the lines of `side` all have the same factor of the noise.
  bool is_level(Side side) const;
  bool means_share_a_prior() const;
  void count_cells();
  /// A side's sums, with those of the rows times their survey weights.
  Array weighted(Side side, const Array& sums) const;
  void set_column_priors();
  void estimate_mean_prior();
  void centre_scores();
  bool rough_steps_pay() const;
  void approach_roughly();
  void solve(Side side, PassedRows* passed = nullptr);
  /// Gives the scores of the rows that were watched.
  Matrix solve_in_one_pass(const RowPass& request);
  void cycle_with_passing_rows(bool settling);
  void estimate_prior_of(Side side, const Array& squares, const Array& dof);
  void update_variance(Side side, Array squares, Array count, bool settling);
  void update_noise(Side side, bool settling);
  void update_shared_noise();
  Tally weigh();
  void observe(bool settling);

  Problem* problem_;
  Estimate state_;
  /// The variances that the cells' weights were made for.
  std::array<Array, 2> weighed_;
  Matrix watched_;
  bool is_rough_ = false;
  /// Each line's sum of x^2, where that is all that a step needs. A column's is under the survey
  /// weights.
  std::array<Array, 2> squares_;
  /// Each line's cells, under the survey weights.
  std::array<Array, 2> counts_;
  Array level_counts_, log_variance_;
  /// The last step's expected squared residuals, by line.
  Array expected_;
};

}  // namespace hetpca

#endif
