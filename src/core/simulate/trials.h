#ifndef HETPCA_CORE_SIMULATE_TRIALS_H
#define HETPCA_CORE_SIMULATE_TRIALS_H

#include <vector>

#include "core/parallel/team.h"
#include "core/simulate/scenario.h"
#include "core/simulate/sweep.h"

namespace hetpca {

/// One row per trial; one column per scenario and component, with components running fastest.
struct TrialResults {
  Matrix recovery, eigenvalue;
};

/// One PCA per distinct set of weights, its estimates matched to components in order of strength.
std::vector<Outcome> measure(const Scenario& scenario, const Matrix& truth, MissingSweep& sweep);

/// Simulates each scenario, by the reduced sampler where `reduced` says so. Progress counts trials
/// times scenarios.
TrialResults simulate(const std::vector<Scenario>& scenarios, const std::vector<bool>& reduced,
                      const Distributions& distributions, const Estimator& estimator,
                      const Trials& trials, Team& team);

/// Adds white noise of each standard deviation to complete data, hides cells at each increasing
/// rate, and gives the first component's squared cosine to `truth`. One row per trial; one column
/// per noise level and rate, with rates running fastest.
Matrix degrade(const DataView& x, const Vector& truth, const Array& noise, const Array& rates,
               const Estimator& estimator, const Trials& trials, Team& team);

}  // namespace hetpca

#endif
