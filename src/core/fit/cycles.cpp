#include <cmath>

#include "core/fit/em.h"
#include "core/fit/predictor.h"
#include "core/numeric/elementary.h"

// The cycles that hold every row's posterior.
namespace hetpca {
namespace {

/// A scoring step has no bound where the fit uses up every degree of freedom.
constexpr double kMostGrowth = 100;

/// The longer side goes first, so that the shorter one's vectors hold the whole state.
template <class After>
void step_both_sides(Em& em, const After& after_step) {
  const Cells& cells = em.problem().cells;
  for (const Side side : {cells.longer(), cells.shorter()}) {
    if (side == kColumns) em.centre_scores();
    em.update_factor_priors();
    em.solve(side);
    after_step(side);
  }
}

class PlainCycle : public Cycle {
 public:
  void run(Em& em, bool settling) override {
    step_both_sides(em, [&](Side side) { em.update_noise(side, settling); });
  }
};

// The columns' posterior means move to where the new prior puts them, by a rank-one update.
void estimate_mean_prior(Em& em) {
  const Problem& problem = em.problem();
  EmState& state = em.state();
  const Index d = em.size(kColumns);
  const Index k = state.rank();
  Posterior& columns = state.posterior[kColumns];
  const auto covariance_with_mean = [&](Index c) -> Array {
    return columns.covariance.entries.col(triangle(std::max(c, k), std::min(c, k))).head(d);
  };
  VectorPrior& prior = state.factors.side[kColumns];
  const MeanPrior last{prior.ridge.col(0).head(d), prior.shift.col(0).head(d)};
  const Array mean = columns.mean.col(k).head(d);
  const Array variance = covariance_with_mean(k);
  const MeanPrior found = problem.likelihood->mean_prior(mean, variance, last);
  const Array added = found.precision - last.precision;
  const Array pull = (found.shift - last.shift - added * mean) / (1 + added * variance);
  for (Index c = 0; c < columns.mean.cols(); ++c)
    columns.mean.col(c).head(d).array() += pull * covariance_with_mean(c);
  em.update_moment(kColumns);
  prior.ridge.col(0) = pad(found.precision, 1);
  prior.shift.col(0) = pad(found.shift, 0);
}

/// Updates the cell models and the variances from the sums of a weighing.
void learn_from(const Tally& tally, Em& em, bool settling) {
  const Problem& problem = em.problem();
  EmState& state = em.state();
  if (problem.traits.latent_values) {
    problem.likelihood->set_signal(
        signal_variance(state.posterior, problem.line_weights()[kRows], problem.cells.team()));
  }
  problem.likelihood->learn(tally, false);
  double taken = 1;
  // One shared variance overshoots by about twice the share of the cells that the fit uses up.
  const double used = static_cast<double>(state.rank() * (em.size(kRows) + em.size(kColumns))) /
                      problem.cells.pattern().observed();
  const double shared_step = std::max(0.5, (1 - used) / (1 + used));
  for (const Side side : kSides) {
    const Array before = state.variance[side].head(em.size(side));
    // A line whose cells say nothing of the noise keeps its variance.
    const Array dof = em.weighted(side, tally.dof[side]).max(1e-100);
    const Array least = (tally.dof[side] > 0).select(kLeastKeptVariance * before, before) * dof;
    em.update_variance(side, (em.weighted(side, tally.squares[side]) / taken).max(least), dof,
                       settling);
    // A variance answers to residuals that are a cycle old, and a whole step would overshoot.
    auto variance = state.variance[side].head(em.size(side));
    const double step =
        problem.likelihood->pace * (problem.groups[side].are_equal() ? shared_step : 0.5);
    variance = before * exps(step * logs((variance / before).min(kMostGrowth)));
    // The columns must not answer again to what the rows just did.
    taken = std::exp(logs(variance / before).mean());
  }
}

// New variances wait for the next weighing: until then the steps keep those of the weights.
class ReweightingCycle : public Cycle {
 public:
  explicit ReweightingCycle(const EmState& state) : weighed_(state.variance) {}

  const std::array<Array, 2>* weighed_variance() const override { return &weighed_; }

  void run(Em& em, bool settling) override {
    const Problem& problem = em.problem();
    step_both_sides(em, [&](Side side) {
      if (side == kColumns && problem.has_mean_prior()) estimate_mean_prior(em);
      if (side != problem.cells.longer()) return;
      weighed_ = em.state().variance;
      learn_from(weigh_cells(*problem.likelihood, em.state().posterior, weighed_), em, settling);
    });
  }

 private:
  std::array<Array, 2> weighed_;
};

}  // namespace

void Cycle::begin(Em& em) {
  em.solve(kRows);
  if (em.problem().cells.longer() == kColumns) return;
  em.centre_scores();
  em.update_factor_priors();
  em.solve(kColumns);
}

MatrixRef Cycle::watched_scores(const Em& em) const {
  return em.state().posterior[kRows].mean.topLeftCorner(em.size(kRows), em.state().rank());
}

std::unique_ptr<Cycle> plain_cycle() { return std::make_unique<PlainCycle>(); }

std::unique_ptr<Cycle> reweighting_cycle(const EmState& state) {
  return std::make_unique<ReweightingCycle>(state);
}

}  // namespace hetpca
