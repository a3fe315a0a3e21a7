#ifndef HETPCA_CORE_FIT_FACTOR_PRIORS_H
#define HETPCA_CORE_FIT_FACTOR_PRIORS_H

#include "core/fit/step.h"

// Scores have the prior N(0, P), and column j's loadings N(0, s_j S). Only the product of P and S
// is identified, but estimating both speeds the fit up (PX-EM; Liu, Rubin and Wu, 1998).
namespace hetpca {

struct FactorPriors {
  std::array<VectorPrior, 2> side;
  /// n log det P + d log det S
  double log_determinant = 0;
  /// No eigenvalue of P S goes below this.
  double floor = kInfinity;
  /// With noise by column, s_j is the column's variance to this power: 0 if the columns are in the
  /// same units, and 1 if their loadings grow with their spread.
  double exponent = 1;

  /// Maximises over P and S, given the sums of E[z z'] and of E[f f'] / s.
  void update(const std::array<Moments, 2>& moment, const Pattern& pattern);
  /// The priors' part of -2 times the objective.
  double deviance(const std::array<Moments, 2>& moment) const;
  /// Takes a step towards the exponent that fits the loadings best, and sets s by it.
  void update_exponent(const Posterior& loadings, const Array& log_variance);
  void set_exponent(double value, const Array& log_variance);
};

/// The eigenvalue of P S of the weakest component that could be told from noise. A prior that
/// believed in less would switch off every component near that threshold.
double weakest_component(const Pattern& pattern, const std::array<Array, 2>& variance,
                         const Array& loading_weight);

/// Columns' log variances, with those that rest on few values shrunk towards the others'.
Array steady_logs(const Array& variance, const Array& count);

/// From 0 for a column whose values settle its `unknowns` parameters, to 1 for one with too few.
Array rarity(const Pattern& pattern, Index unknowns);

/// 1 / s when the columns share their noise. It is 1, but for a rare column in small units: the
/// noise of the others would not hold its loadings to its own size.
Array shared_noise_weight(const Array& variance, const Array& rarity);

}  // namespace hetpca

#endif
