#include <cmath>

#include "core/fit/em.h"
#include "core/fit/extrapolation.h"
#include "core/numeric/rotation.h"

namespace hetpca {
namespace {

/// The priors have settled when a cycle moves them by less than this, on a log scale.
constexpr double kSettled = 0.01;
constexpr int kFewestSettlingCycles = 3;
/// The noise may move this many times the tolerance. It matters far less than the scores.
constexpr double kNoiseSlack = 10;
/// Working cells are kept in single precision, so their fit settles no closer than this.
constexpr double kLeastWeighingTolerance = 1e-6;
/// An extrapolation has gone astray when the next cycle's squared step is this many times the last.
constexpr double kAstray = 4;
/// The iteration swings if this many cycles bring no shorter step, and end within this share of
/// their path's length from where they began. Leaving a saddle is slow too, but keeps its
/// direction.
constexpr int kStalledCycles = 20;
constexpr double kLeastHeadway = 0.3;

class Swings {
 public:
  /// Takes each cycle's starting point and squared step.
  bool after(const Vector& point, double step) {
    const bool has_stalled =
        !(step < shortest_) && first_.size() > 0 && ++cycles_ == kStalledCycles;
    if (cycles_ > 0 && last_.size() > 0) path_ += (point - last_).norm();
    last_ = point;
    const bool swings = has_stalled && (point - first_).norm() < kLeastHeadway * path_;
    if (has_stalled || step < shortest_) {
      shortest_ = std::min(shortest_, step);
      first_ = point;
      path_ = 0;
      cycles_ = 0;
    }
    return swings;
  }

 private:
  Vector first_, last_;
  double shortest_ = kInfinity, path_ = 0;
  int cycles_ = 0;
};

double relative_change(double before, double after) { return std::abs(std::log(after / before)); }

/// Runs a cycle, and says whether it left the fit where it was.
bool cycle_settles(Em& em, double tolerance) {
  Matrix moved = em.watched_scores();
  const double noise = em.noise();
  em.cycle(false);
  const Matrix now = em.watched_scores();
  if (moved.rows() != now.rows()) return false;
  // With no one objective, the components may go on turning among themselves in a settled fit.
  moved -= em.is_reweighting() ? product(now, turn_towards(now, moved)) : now;
  return moved.squaredNorm() <= square(tolerance) * static_cast<double>(moved.size()) &&
         relative_change(noise, em.noise()) <= kNoiseSlack * tolerance;
}

void count_iteration(const Em& em, const Stopping& stopping, Trace& trace) {
  ++trace.iterations;
  if (stopping.counts_progress) em.problem().cells.team().monitor().advance();
}

// The weights follow the fit, so there is no one objective, and a fixed point is sought instead.
Trace settle_weights(Em& em, const Stopping& stopping) {
  Trace trace;
  Extrapolation extrapolation(em);
  Likelihood& likelihood = *em.problem().likelihood;
  Swings swings;
  for (double last = kInfinity;;) {
    trace.converged = cycle_settles(em, std::max(stopping.tolerance, kLeastWeighingTolerance));
    count_iteration(em, stopping, trace);
    if (trace.converged || trace.iterations >= stopping.iterations) break;
    extrapolation.follow_turn();
    const double length = extrapolation.step_length();
    if (length > kAstray * last) extrapolation.forget();
    last = length;
    // Latent values that predict each other almost without fail can answer each other for ever.
    if (likelihood.traits().latent_values && swings.after(extrapolation.point(), length)) {
      likelihood.pace /= 2;
      extrapolation.forget();
    }
    em.set_floor(false);
    extrapolation.advance();
  }
  likelihood.pace = 1;
  return trace;
}

// An extrapolated step counts only if it raises the objective.
Trace ascend(Em& em, const Stopping& stopping) {
  Trace trace;
  Extrapolation extrapolation(em);
  for (bool extrapolated = false;;) {
    const bool settled = cycle_settles(em, stopping.tolerance);
    const double reached = em.objective();
    const double gain = trace.objective.empty() ? 0 : reached - trace.objective.back();
    if (gain >= 0) {
      trace.objective.push_back(reached);
      trace.converged = settled;
      count_iteration(em, stopping, trace);
      if (settled || trace.iterations >= stopping.iterations) return trace;
      // A lower floor only frees the objective, so the floor may follow the noise down.
      em.set_floor(true);
      extrapolated = extrapolation.advance();
    } else if (extrapolated) {
      extrapolation.undo();
      extrapolated = false;
    } else {
      trace.converged = -gain <= em.rounding();
      return trace;
    }
  }
}

}  // namespace

void settle_priors(Em& em, int iterations) {
  if (em.problem().likelihood && !em.is_reweighting()) em.resume_reweighting();
  if (em.problem().has_equal_noise()) return;
  const EmState& state = em.state();
  const auto centre = [&] { return state.noise[kRows].centre * state.noise[kColumns].centre; };
  for (int done = 1; done <= iterations; ++done) {
    const double before = centre();
    const double exponent = state.factors.exponent;
    em.cycle(true);
    em.set_floor(false);
    const double moved =
        relative_change(before, centre()) + std::abs(state.factors.exponent - exponent);
    if (done >= kFewestSettlingCycles && moved < kSettled) break;
  }
}

Trace climb(Em& em, const Stopping& stopping) {
  if (!em.is_reweighting()) return ascend(em, stopping);
  Trace trace = settle_weights(em, stopping);
  em.freeze_weights();
  em.cycle(false);
  trace.objective = {em.objective()};
  return trace;
}

}  // namespace hetpca
