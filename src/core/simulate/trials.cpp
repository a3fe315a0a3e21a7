#include "core/simulate/trials.h"

#include <algorithm>
#include <cmath>

#include "core/simulate/planted.h"
#include "core/simulate/reduced.h"

namespace hetpca {
namespace {

using Chain = std::vector<Index>;

/// What the complete data depend on.
std::vector<double> data_settings(const Scenario& scenario) {
  std::vector<double> settings{scenario.d, scenario.autocorrelation.signal,
                               scenario.autocorrelation.noise};
  for (const Array* part : {&scenario.theta, &scenario.rows, &scenario.sigma}) {
    settings.insert(settings.end(), part->data(), part->data() + part->size());
  }
  return settings;
}

/// Strings together scenarios that differ only by rising missing rates, and so can share a draw.
std::vector<Chain> make_chains(const std::vector<Scenario>& scenarios, Chain members) {
  const auto key = [&](Index s) {
    return std::make_pair(data_settings(scenarios[s]), scenarios[s].missing.sum());
  };
  std::stable_sort(members.begin(), members.end(),
                   [&](Index a, Index b) { return key(a) < key(b); });
  const auto follows = [&](Index before, Index after) {
    return key(before).first == key(after).first && key(before).second < key(after).second &&
           (scenarios[before].missing <= scenarios[after].missing).all();
  };
  std::vector<Chain> chains;
  for (const Index s : members) {
    if (chains.empty() || !follows(chains.back().back(), s)) chains.emplace_back();
    chains.back().push_back(s);
  }
  return chains;
}

}  // namespace

std::vector<Outcome> measure(const Scenario& scenario, const Matrix& truth, MissingSweep& sweep) {
  const Index k = scenario.theta.size();
  Chain by_strength;
  order_by_strength(scenario.theta, by_strength);
  std::vector<Outcome> outcomes(k);
  Eigenpairs found;
  double unit = 0;
  for (Index place = k; place-- > 0;) {
    const Index c = by_strength[place];
    if (place == k - 1 || scenario.weight.col(c) != scenario.weight.col(by_strength[place + 1])) {
      const Array amplitude =
          (scenario.rows > 0)
              .select(scenario.weight.col(c).array().sqrt() * group_units(scenario), 0.0);
      unit = amplitude.maxCoeff();
      const Array weight = (amplitude / unit).square() / scenario.rows.sum();
      found = sweep.estimate(per_row(scenario, weight), place + 1);
    }
    outcomes[c] = {squared_cosine(found, place, truth.col(c)), found.values[place] * unit * unit};
  }
  return outcomes;
}

TrialResults simulate(const std::vector<Scenario>& scenarios, const std::vector<bool>& reduced,
                      const Distributions& distributions, const Estimator& estimator,
                      const Trials& trials, Team& team) {
  const auto count = static_cast<Index>(scenarios.size());
  const Index k = scenarios.front().theta.size();
  TrialResults results{Matrix(trials.count, count * k), Matrix(trials.count, count * k)};
  const auto record = [&](Index trial, Index column, const Outcome& outcome) {
    results.recovery(trial, column) = outcome.recovery;
    results.eigenvalue(trial, column) = outcome.eigenvalue;
  };
  Chain small;
  Chain full;
  for (Index s = 0; s < count; ++s) (reduced[s] ? small : full).push_back(s);
  Monitor& monitor = team.monitor();

  const Index batches = divide_up(trials.count, kReducedBatch);
  team.for_each(static_cast<Index>(small.size()) * batches, [&](Index item, int /*worker*/) {
    const Index s = small[item / batches];
    const Index first = item % batches * kReducedBatch;
    const Index last = std::min(trials.count, first + kReducedBatch);
    ReducedSampler sampler;
    for (Index trial = first; trial < last; ++trial) {
      Stream stream(trials.key, s, trials.first + trial);
      const std::vector<Outcome>& outcomes = sampler.run(scenarios[s], stream, monitor);
      for (Index c = 0; c < k; ++c) record(trial, s * k + c, outcomes[c]);
    }
    monitor.advance(last - first);
  });

  const std::vector<Chain> chains = make_chains(scenarios, full);
  std::vector<FloatMatrix> data(team.size());
  team.for_each(static_cast<Index>(chains.size()) * trials.count, [&](Index item, int worker) {
    const Chain& chain = chains[item / trials.count];
    const Index trial = item % trials.count;
    Stream stream(trials.key, chain[0], trials.first + trial);
    const Matrix truth =
        draw_single(scenarios[chain[0]], distributions, stream, data[worker], monitor).rotation;
    MissingSweep sweep(data[worker], truth, stream, estimator, monitor);
    for (const Index s : chain) {
      sweep.hide(per_row(scenarios[s], scenarios[s].missing));
      const std::vector<Outcome> outcomes = measure(scenarios[s], truth, sweep);
      for (Index c = 0; c < k; ++c) record(trial, s * k + c, outcomes[c]);
      monitor.advance();
    }
  });
  return results;
}

Matrix degrade(const DataView& x, const Vector& truth, const Array& noise, const Array& rates,
               const Estimator& estimator, const Trials& trials, Team& team) {
  Matrix agreement(trials.count, noise.size() * rates.size());
  std::vector<FloatMatrix> data(team.size());
  const Array weight = Array::Ones(x.rows());
  team.for_each(noise.size() * trials.count, [&](Index item, int worker) {
    const Index level = item / trials.count;
    const Index trial = item % trials.count;
    Stream stream(trials.key, level, trials.first + trial);
    FloatMatrix& noisy = data[worker];
    noisy.reshape(x.rows(), x.cols());
    const double unit = std::hypot(1.0, noise[level]);
    for (Index i = 0; i < x.rows(); ++i) {
      team.monitor().check();
      Eigen::Map<Eigen::RowVectorXf> row(noisy.row(i), x.cols());
      stream.fill(Distribution::gaussian, row.data(), row.size());
      row = ((x.row(i) + noise[level] * row.cast<double>()) / unit).cast<float>();
    }
    MissingSweep sweep(noisy, truth, stream, estimator, team.monitor());
    for (Index r = 0; r < rates.size(); ++r) {
      sweep.hide(rates[r] * weight);
      agreement(trial, level * rates.size() + r) =
          squared_cosine(sweep.estimate(weight, 1), 0, truth);
      team.monitor().advance();
    }
  });
  return agreement;
}

}  // namespace hetpca
